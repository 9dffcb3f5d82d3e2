"""What a format is given: the copy to read, and somewhere to say how it went."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from mirror import limits
from mirror.export.options import ExportOptions
from mirror.model import Capture
from mirror.results import OnProgress
from mirror.store.snapshot import Snapshot

if TYPE_CHECKING:
    from mirror.links.html import Page

T = TypeVar("T")


def create(file: Path) -> BinaryIO:
    file.parent.mkdir(parents=True, exist_ok=True)
    return open(file, "wb")


def title_of(page: "Page | None") -> str:
    titles = page.markup.select("title:not(svg *)") if page else []
    return " ".join(titles[0].text.split()).encode(errors="replace").decode() if titles else ""


class Task:
    """One export. A format reads bodies through it, so that any damage is noticed."""

    def __init__(
        self,
        copy: Snapshot,
        name: str,
        progress: OnProgress,
        options: ExportOptions,
        is_earlier: bool,
    ) -> None:
        self.copy = copy
        self.name = name  # Of the file or folder that the user asked for.
        self.options = options
        # Whether the browsable files are those of `copy`, and link to nothing else.
        self.is_on_disk = not (is_earlier or options.section or options.page)
        self.progress = progress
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
        self.progress(name, 0, 0)

    def counting(self, stage: str, items: Iterable[T], total: int) -> Iterator[T]:
        for done, item in enumerate(items):
            self.progress(stage, done, total)
            yield item
        self.progress(stage, total, total)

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
        body = self.copy.original(capture, checks_digest=True)
        if body is None:
            self.mark_damaged(capture.path or capture.url)
        return body
