"""A copy as it would be without what the live site has dropped."""

from collections.abc import Collection, Iterable, Iterator

from mirror.model import Capture
from mirror.store.captures import Captures
from mirror.store.journal import Journal
from mirror.store.snapshot import Snapshot
from mirror.urls import media


class WithoutGone(Snapshot):
    """Links, redirects and the search index all read this, so none leads to a dropped page."""

    def __init__(self, copy: Snapshot) -> None:
        journal = copy._journal  # noqa: SLF001
        super().__init__(copy.root, journal)
        self.facts = copy.facts
        self.captures = _CapturesExcept(journal, frozenset(copy.facts.gone))
        self.paths = dict(self.captures.paths())


class _CapturesExcept(Captures):
    """The responses, less those of some URLs."""

    def __init__(self, journal: Journal, hidden: frozenset[str]) -> None:
        super().__init__(journal)
        self._hidden = hidden

    def __iter__(self) -> Iterator[Capture]:
        return (each for each in super().__iter__() if each.url not in self._hidden)

    def get(self, url: str) -> Capture | None:
        return None if url in self._hidden else super().get(url)

    def paths(self) -> Iterable[tuple[str, str]]:
        return (row for row in super().paths() if row[0] not in self._hidden)

    def pages(self, types: Collection[str] = media.PAGE_TYPES) -> Iterable[tuple[str, str, str]]:
        return (row for row in super().pages(types) if row[0] not in self._hidden)
