"""What a Crawler tells its listener, and what it returns. All arrive on the thread in `go()`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mirror.results import LeftOut
from mirror.results.status import Status


@dataclass(frozen=True, slots=True, kw_only=True)
class Fetched:
    """A URL is in the copy. `change` is "added", "changed" or "unchanged"."""

    number: int
    url: str
    file: Path | None  # None when it was read only for its links.
    size: int
    change: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """A URL was given up. It `counts` unless it is the site's own dead link or another host's."""

    url: str
    reason: str
    referrer: str
    status: int
    counts: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What became of one link. Sent only with `verbose=True`."""

    url: str
    verdict: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Notice:
    """Something that the user should know, in a sentence or two."""

    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """Sent a few times a second."""

    saved: int
    queued: int
    failed: int
    received: int
    active: tuple[str, ...]
    browsing: str = ""  # What a browser is doing.
    # These two come once a run has lasted a while.
    seconds_left: float | None = None  # For the URLs that are queued now, which may lead to more.
    sections: tuple[tuple[str, int], ...] = ()  # Where most of those are, and about how many.


@dataclass(frozen=True, slots=True, kw_only=True)
class Size:
    """One line of a dry run: a section of the site, or another host."""

    section: str
    files: int
    known_bytes: int
    unknown: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """How a run went. `stopped` says why it ended early, and is empty when it did not."""

    folder: Path
    home: Path | None
    report: Path | None
    exit_code: int
    stopped: str
    fetched: int
    received: int
    seconds: float
    concurrency: int
    files: int
    update: bool
    added: int
    changed: int
    gone: int
    pruned: int
    failures: tuple[Failure, ...]
    left_out: tuple[LeftOut, ...]
    notices: tuple[str, ...]
    sizes: tuple[Size, ...]
    browsing: tuple[str, ...] = ()  # Lines on what a browser tried, or on the lack of one.
    status: Status | None = None  # The copy as the run left it. None if there is no copy.


Event = Fetched | Failure | Verdict | Notice | Progress
Listener = Callable[[Event], object]
