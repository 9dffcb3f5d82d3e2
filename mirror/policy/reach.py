"""How far links are followed from one start URL, and the parts of a site that a user removed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self


class Reach(NamedTuple):
    """--page, --no-parent and --level, which belong to the start URLs that they came with."""

    page: bool = False
    no_parent: bool = False
    level: int = 0

    @property
    def name(self) -> str:
        if self.page:
            return "page"
        return "folder" if self.no_parent else "site"

    def changed_by(self, options: Mapping[str, Any]) -> Self:
        changed = self._replace(**{name: options[name] for name in self._fields if name in options})
        return type(self)(page=True) if changed.page else changed

    def joined(self, other: Self) -> Self:
        """The least reach that takes all that either does."""
        if self.page or other.page:
            return other if self.page else self
        level = max(self.level, other.level) if self.level and other.level else 0
        return type(self)(no_parent=self.no_parent and other.no_parent, level=level)

    def narrowness(self) -> tuple[bool, bool, bool]:
        """For sorting, with the widest first."""
        return self.page, self.no_parent, bool(self.level)


def is_within(url: str, parts: Iterable[str]) -> bool:
    """`/board` holds `/board/`, `/board/1` and `/board?p=2`, but not `/boardroom`.

    A part with a query holds only itself.
    """
    for part in parts:
        stem = part.removesuffix("/")
        if url == part or ("?" not in part and f"{url}/".startswith((f"{stem}/", f"{stem}?"))):
            return True
    return False
