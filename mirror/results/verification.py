"""What `verify` has to say. The values of both enums appear in `--json`, so they are fixed."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from mirror.results.status import Gap


class Group(StrEnum):
    """Whose fault a finding is."""

    LOST = "lost"  # Only these fail a copy.
    SITE = "site"
    LEFT_OUT = "left-out"
    NETWORK = "network"
    WARNING = "warning"


class Problem(StrEnum):
    """The kinds of finding, in the order in which they are listed."""

    UNFINISHED = "unfinished"
    MISSING = "missing"
    CUT_SHORT = "cut-short"
    ALTERED = "altered"
    ORIGINAL = "original"
    FAILED = "failed"
    LINK = "link"
    ANCHOR = "anchor"
    RULE = "rule"
    ASSET = "asset"
    HOST = "host"
    LOAD = "load"
    REQUEST = "request"
    SERVER = "server"
    SCRIPT = "script"
    BLANK = "blank"
    STALLED = "stalled"


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong with a copy, or that its user should know."""

    group: Group
    kind: Problem
    subject: str  # A path in the copy, or a URL.
    detail: str
    source: str = ""  # A page that refers to it.

    def __str__(self) -> str:
        source = f" (from {self.source})" if self.source else ""
        return f"{self.subject}: {self.detail}{source}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Repairs:
    """What a repair did before the copy was checked again."""

    rebuilt: int
    fetched: int
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """What was checked, and what was found."""

    whole: bool  # As `Status.whole`, unless something has turned out to be lost.
    verdict: str
    missing: tuple[Gap, ...]  # As in `Status`.
    folder: Path
    files: int
    links: int
    cut: int  # URLs that are known, and that a limit or the site's robots rules kept out.
    has_scripts: bool
    opened: int = 0  # Pages that a browser used.
    pages: int = 0  # Those that it could have.
    controls: int = 0
    findings: tuple[Finding, ...]
    repairs: Repairs | None = None

    @property
    def is_sound(self) -> bool:
        """Whether nothing that the copy was meant to have is lost, as far as was checked."""
        return not self.of(Group.LOST)

    def of(self, group: Group) -> list[Finding]:
        return [finding for finding in self.findings if finding.group is group]
