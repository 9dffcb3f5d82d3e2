"""What a format is given: the copy to read, and somewhere to say how it went."""

import contextlib
import hashlib
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from mirror import limits
from mirror.model import Capture
from mirror.store.snapshot import Snapshot

if TYPE_CHECKING:
    from mirror.links.html import Page

T = TypeVar("T")
Progress = Callable[[str, int, int], object]
"""Takes the name of a stage, how many of its items are done, and how many it has (0 if unknown)."""

_CHUNK = 1 << 20


def create(file: Path) -> BinaryIO:
    file.parent.mkdir(parents=True, exist_ok=True)
    return open(file, "wb")


def title_of(page: "Page | None") -> str:
    titles = page.markup.select("title:not(svg *)") if page else []
    return " ".join(titles[0].text.split()).encode(errors="replace").decode() if titles else ""


class Task:
    def __init__(
        self, copy: Snapshot, name: str, progress: Progress, base_url: str, is_earlier: bool
    ) -> None:
        self.copy = copy
        self.name = name  # Of the file or folder that the user asked for.
        self.base_url = base_url
        self.is_earlier = is_earlier  # Then the files on disk are not those of `copy`.
        self._progress = progress
        self._damaged: dict[str, None] = {}
        self._notes: list[str] = []

    @property
    def damaged(self) -> list[str]:
        return list(self._damaged)

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def note(self, *lines: str) -> None:
        self._notes += lines

    def mark_damaged(self, name: str) -> None:
        self._damaged[name] = None

    def stage(self, name: str) -> None:
        """Begin one that has nothing to count."""
        self._progress(name, 0, 0)

    def counting(self, stage: str, items: Iterable[T], total: int) -> Iterator[T]:
        for done, item in enumerate(items):
            self._progress(stage, done, total)
            yield item
        self._progress(stage, total, total)

    def captures(self, stage: str) -> Iterator[Capture]:
        return self.counting(stage, self.copy.captures, len(self.copy.paths))

    def read(self, capture: Capture) -> bytes | None:
        """As `open`, for a body that is small enough to parse."""
        body = self.open(capture) if capture.size <= limits.PARSED_SIZE else None
        with body or contextlib.nullcontext():
            return body.read() if body else None

    def open(self, capture: Capture) -> BinaryIO | None:
        """The server's body, if every byte of it is as it came. Otherwise it counts as damaged."""
        if not (capture.path or capture.is_parsed):
            return None  # It was read only for its links.
        try:
            body = self.copy.original(capture)
        except (OSError, zlib.error):
            self.mark_damaged(capture.path or capture.url)
            return None
        digest = hashlib.sha256()
        while chunk := body.read(_CHUNK):
            digest.update(chunk)
        if digest.hexdigest() != capture.digest:
            body.close()
            self.mark_damaged(capture.path or capture.url)
            return None
        body.seek(0)
        return body
