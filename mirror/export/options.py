"""An export's options. One that only some formats take is also named in their rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from mirror.errors import UsageError


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOptions:
    """Each field is a keyword of `Copy.export`, and its metadata describes the command's flag."""

    section: str = field(
        default="",
        metadata={"metavar": "PATH", "help": "Only what is at or under this URL or /path."},
    )
    page: str = field(
        default="", metadata={"metavar": "PATH", "help": "Only the page at this URL or /path."}
    )
    base_url: str = field(
        default="", metadata={"metavar": "URL", "help": "Where a site will be published."}
    )
    include_gone: bool = field(
        default=False,
        metadata={"action": "store_true", "help": "Also publish what the live site has dropped."},
    )

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @classmethod
    def build(cls, values: Mapping[str, Any]) -> "ExportOptions":
        if unknown := values.keys() - cls.names():
            raise UsageError(f"An export has no option {min(unknown)!r}.")
        if values.get("section") and values.get("page"):
            raise UsageError("Give --section or --page, but not both.")
        return cls(**values)

    def given(self) -> list[str]:
        """The names of those that differ from their defaults."""
        return [each.name for each in fields(self) if getattr(self, each.name) != each.default]

    @staticmethod
    def flag(name: str) -> str:
        return "--" + name.replace("_", "-")
