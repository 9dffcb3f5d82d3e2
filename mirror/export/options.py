"""The options that only some formats take. A new one is a field here, named in a format's row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from mirror.errors import UsageError


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOptions:
    """Each field is a keyword of `Copy.export`, and its metadata describes the command's flag."""

    base_url: str = field(
        default="", metadata={"metavar": "URL", "help": "Where a site will be published."}
    )
    include_gone: bool = field(
        default=False,
        metadata={"action": "store_true", "help": "Also publish what the live site has dropped."},
    )

    @classmethod
    def build(cls, values: Mapping[str, Any]) -> "ExportOptions":
        if unknown := values.keys() - {each.name for each in fields(cls)}:
            raise UsageError(f"An export has no option {min(unknown)!r}.")
        return cls(**values)

    def given(self) -> list[str]:
        """The names of those that differ from their defaults."""
        return [each.name for each in fields(self) if getattr(self, each.name) != each.default]

    @staticmethod
    def flag(name: str) -> str:
        return "--" + name.replace("_", "-")
