"""What `Copy.status` and `Copy.settings` return.

Two questions are kept apart. `Status.whole` says whether the copy has all that it should, and
`Status.last_run` whether the last run succeeded. An update can fail and leave a whole copy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any


class Cause(StrEnum):
    """Why something is missing."""

    UNFINISHED = "unfinished"  # A run stopped before it came to it.
    LOGIN = "login"  # The site gives it only to someone who is signed in.
    FAILED = "failed"  # The site did not give it.
    OTHER_HOST = "other-host"  # Another host did not give it.
    LIMIT = "limit"  # A limit of ours, or the site's rules for robots, left it out.
    DISK = "disk"  # It was fetched, and could not be converted or written.
    OFFLINE = "offline"  # A browser found that it does not work in the copy.
    SERVER = "server"  # It cannot work without the site's server.


class Action(StrEnum):
    """What to do next."""

    READ = "read"
    CARRY_ON = "carry-on"
    SIGN_IN = "sign-in"
    RETRY = "retry"
    LIFT = "lift"
    REPAIR = "repair"


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """Some things that the copy lacks for one reason."""

    cause: Cause
    count: int  # 0 if it is not known. What is missing may have led to more.
    text: str  # One or two sentences, which name no flag.
    examples: tuple[str, ...] = ()
    flag: str = ""  # What lifts the limit.


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """The one thing that would help most. All but READ and REPAIR are an update with `options`."""

    action: Action
    text: str
    command: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class LastRun:
    """The last crawl, update or repair."""

    at: float | None
    succeeded: bool
    problem: str  # Why it did not.
    was_update: bool
    added: int
    changed: int
    gone: int  # Files that the site has dropped, whether they were kept or pruned.


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """A copy as its journal describes it."""

    whole: bool
    finished: bool
    verdict: str  # Such as "The copy is whole."
    missing: tuple[Gap, ...]
    checked: str  # What the verdict rests on, and what it does not cover.
    as_of: float | None  # When a run last went through the site without failing.
    last_run: LastRun
    next_step: Step
    folder: Path
    url: str  # The main start URL.
    title: str
    home: str  # The path of its page, inside the copy.
    pages: int
    files: int
    size: int  # On disk, with the journal and the history.
    signed_in: bool

    @property
    def mood(self) -> str:
        """For a colour: "bad" if the site's own files are missing, "warn" for any other gap."""
        serious = (Cause.UNFINISHED, Cause.LOGIN, Cause.FAILED, Cause.DISK, Cause.OFFLINE)
        if any(gap.cause in serious for gap in self.missing):
            return "bad"
        return "good" if self.whole else "warn"


@dataclass(frozen=True, slots=True, kw_only=True)
class Start:
    """A start URL, and how far links are followed from it: "site", "folder" or "page"."""

    url: str
    reach: str
    level: int  # The most links in a row, or 0 for no limit.


@dataclass(frozen=True, slots=True, kw_only=True)
class Remembered:
    """What decides what a copy holds. Every update keeps to it."""

    starts: tuple[Start, ...]
    options: Mapping[str, Any]
    removed: tuple[str, ...]
