"""What the methods of `Copy` return. A command's `--json` prints the same fields."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from urllib.parse import quote

from mirror.results.passages import Passage
from mirror.urls.naming import FOUND

OnProgress = Callable[[str, int, int], object]
"""Takes the name of a stage, how many of its items are done, and how many it has (0 if unknown)."""


def no_progress(stage: str, done: int, total: int) -> None:
    """For a caller that shows none."""


def as_json(result: object, **first: object) -> str:
    """A result or an event as one line. A field such as `from_` loses its underscore."""

    def plain(value: object) -> object:
        if dataclasses.is_dataclass(value):
            names = (field.name for field in dataclasses.fields(value))
            return {name.removesuffix("_"): getattr(value, name) for name in names}
        return dict(value) if isinstance(value, Mapping) else str(value)

    fields = result if isinstance(result, dict) else plain(result)
    return json.dumps(first | cast(dict[str, object], fields), default=plain)


@dataclass(frozen=True, slots=True)
class Page:
    """A saved page. `path` is inside the copy."""

    url: str
    path: str
    title: str


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of a snippet, and whether it is one of the words that were searched for."""

    text: str
    matched: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A page that a search found. `path` is inside the copy, and every string is plain text."""

    url: str
    path: str
    title: str
    snippet: tuple[Piece, ...]
    section: str = ""  # The heading that the snippet is under, unless that is the title.
    fragment: str = ""  # The section's, with its "#".
    found: str = ""  # What the page needs in order to mark the words.

    def link(self, href: str) -> str:
        """A link to the page, made to open it at the match with the words marked."""
        if self.found:
            separator = "&" if "?" in href else "?"
            href += f"{separator}{FOUND}=" + quote(self.found, "!'()*")
        return href + self.fragment


@dataclass(frozen=True, slots=True)
class Hits:
    """The best pages of a search, and how many there are in all. It iterates over `hits`."""

    total: int = 0
    hits: tuple[Hit, ...] = ()
    unread_pdfs: int = 0  # Not searched, as the library for PDFs is not installed.

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]


@dataclass(frozen=True, slots=True, kw_only=True)
class LeftOut:
    """The URLs that one rule refused, and the flag that would include them, if there is one."""

    rule: str
    reason: str
    flag: str
    count: int
    example: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """What became of one URL, and the chain of pages that led to it."""

    url: str
    route: tuple[str, ...]  # From a start URL to the page that refers to this one.
    is_start: bool
    redirect: str  # Where its redirects end.
    file: Path | None
    failure: str
    left_out: LeftOut | None
    is_met: bool  # If not, `left_out` is the rule that a link to it would meet.


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One entry of the history. The counts are of URLs, against the run before."""

    number: int
    at: float
    added: int
    changed: int
    removed: int
    restored: int  # The run that it went back to, if it was a restore.
    finished: bool
    kept: bool  # Whether the whole of it can still be restored.
    reworked: int  # Changed in markup alone.

    @property
    def is_visible(self) -> bool:
        """Whether a reader, or the user, would know that it happened."""
        return bool(self.added or self.changed or self.removed or self.restored)


@dataclass(frozen=True, slots=True)
class History:
    """The runs that changed a copy, oldest first. It iterates over `runs`."""

    runs: tuple[Run, ...]
    size: int  # The bytes that earlier versions take.

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, index: int) -> Run:
        return self.runs[index]


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """What one run made of a URL: "added", "changed", "redirected" or "removed"."""

    run: int
    at: float
    change: str
    size: int | None


@dataclass(frozen=True, slots=True)
class Versions:
    """The versions of one URL that are kept, oldest first. It iterates over `versions`."""

    url: str
    versions: tuple[Version, ...]

    def __iter__(self) -> Iterator[Version]:
        return iter(self.versions)

    def __len__(self) -> int:
        return len(self.versions)


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """One URL that differs between two runs. A file that is not text has no passages."""

    url: str
    path: str
    title: str = ""
    old_size: int | None = None
    new_size: int | None = None
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True, slots=True)
class SharedPassage(Passage):
    """A change that many pages have, such as one in a menu."""

    pages: int
    example: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    """What a reader would find added, removed and reworded between two runs."""

    from_: int
    to: int
    added: tuple[Difference, ...]
    removed: tuple[Difference, ...]
    changed: tuple[Difference, ...]  # Those with a change of their own.
    shared: tuple[SharedPassage, ...]
    only_shared: int  # How many more pages have changed in shared ways alone.
    uncompared: int  # How many more have changed, past the limit that was asked for.
    reworked: int  # How many files have changed in their markup alone.
    gone: tuple[str, ...]  # URLs that the site no longer had at run `to`, and that the copy keeps.

    @property
    def is_empty(self) -> bool:
        return not (
            self.added
            or self.removed
            or self.changed
            or self.shared
            or self.uncompared
            or self.gone
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Converted:
    """What came of making the browsable files again."""

    rebuilt: int
    home: Path
    notices: tuple[str, ...]  # Such as where an edited file was set aside.
    failures: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Restored:
    """What came of a restore."""

    run: Run | None  # The restore itself. None if the copy was in that state already.
    home: Path
    notices: tuple[str, ...]
    failures: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Removed:
    """What a removal took out of the copy, or would take. Each is a URL."""

    pages: tuple[str, ...]
    files: tuple[str, ...]  # Those in the same part of the site, and those that only it uses.
    run: Run | None  # None for a purge, which leaves no run, and for a dry run.
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Exported:
    """A file or folder that an export wrote. It can be used wherever a path can."""

    path: Path
    size: int
    whole: bool  # As `Status.whole`, for the copy that was exported.
    warning: str  # If it is not, what the export lacks.
    notes: tuple[str, ...]  # What the user should know, such as what cannot work in this format.

    def __fspath__(self) -> str:
        return os.fspath(self.path)
