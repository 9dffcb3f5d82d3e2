"""What `verify` has to say. The values of both enums appear in `--json`, so they are fixed."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mirror.model import Links


class Group(StrEnum):
    LOST = "lost"  # Only these fail a copy.
    SITE = "site"
    LEFT_OUT = "left-out"
    NETWORK = "network"
    WARNING = "warning"


class Problem(StrEnum):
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


class Finding(NamedTuple):
    group: Group
    kind: Problem
    subject: str  # A path in the copy, or a URL.
    detail: str
    source: str = ""  # A page that refers to it.

    def __str__(self) -> str:
        source = f" (from {self.source})" if self.source else ""
        return f"{self.subject}: {self.detail}{source}"


@dataclass(slots=True)
class Verification:
    folder: Path
    files: int = 0
    references: int = 0
    cut: int = 0  # URLs that are known, and that a limit or the site's robots rules kept out.
    has_scripts: bool = False
    opened: int = 0
    controls: int = 0
    pages: int = 0  # Those that could have been opened.
    lacking: dict[str, Links] = field(default_factory=dict)  # What they asked for in vain.
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        """Whether the copy has all that it was meant to, as far as was checked."""
        return not self.of(Group.LOST)

    @property
    def whole(self) -> bool:
        return self.is_sound and not self.cut

    def of(self, group: Group) -> list[Finding]:
        return [finding for finding in self.findings if finding.group is group]
