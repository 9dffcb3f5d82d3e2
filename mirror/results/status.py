"""What `Copy.status` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether a copy is whole, in a heading and a sentence."""

    mood: Literal["good", "warn", "bad"]
    heading: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    """A copy as its journal describes it."""

    folder: Path
    title: str
    verdict: Verdict
    starts: tuple[str, ...]
    home: str
    at: float
    pages: int
    files: int
    size: int
    is_update: bool
    is_finished: bool
    is_bounded: bool
    is_signed_in: bool
    options: Mapping[str, Any]
