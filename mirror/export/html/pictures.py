"""Choosing one file for a picture that comes in several sizes and formats."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mirror.links.markup import Element

_WIDTH = 1280  # Of the window that a picture should fill.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|\s+([^,]*+)|\Z)")
_DESCRIPTOR = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)([wx])")
_SHOWN_TYPES = re.compile(r"(image/(avif|webp|a?png|jpe?g|gif|svg\+xml))?", re.I)
# Where a script that loads pictures late finds their addresses.
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo")


class Candidate(NamedTuple):
    """One entry of a `srcset`."""

    reference: str
    descriptor: str = ""


def is_lazy(element: Element) -> bool:
    return any(element.attr(name) for name in (*_LAZY_SETS, *_LAZY_SOURCES))


def is_usable(source: Element) -> bool:
    """Whether today's browsers show the format of a <source>."""
    return bool(_SHOWN_TYPES.fullmatch((source.attr("type") or "").strip()))


def choose(element: Element, is_saved: Callable[[str], bool], was_run: bool) -> Candidate | None:
    """The best saved file of an <img> or a <source>."""
    own, lazy = _offers(element, ("srcset",), ("src",)), _offers(element, _LAZY_SETS, _LAZY_SOURCES)
    # A picture that no script has reached has a placeholder, or nothing.
    has_loaded = was_run and any(not each.reference.startswith("data:") for each in own)
    ranked = [*own, *lazy] if has_loaded else [*lazy, *own]
    return next((each for each in ranked if is_saved(each.reference)), None)


def _offers(element: Element, sets: tuple[str, ...], sources: tuple[str, ...]) -> list[Candidate]:
    listed = [
        Candidate(reference, descriptor.strip())
        for name in sets
        for reference, descriptor in _CANDIDATE.findall(element.attr(name) or "")
    ]
    single = [Candidate(value.strip()) for name in sources if (value := element.attr(name))]
    if any(each.descriptor.endswith("w") for each in listed):
        return sorted(listed, key=_rank) + single
    return sorted(listed + single, key=_rank)


def _rank(candidate: Candidate) -> tuple[bool, float]:
    """First the smallest that is sharp enough, and after those the largest that is not."""
    scale = 1.0
    if match := _DESCRIPTOR.fullmatch(candidate.descriptor):
        scale = float(match[1]) / (_WIDTH if match[2] == "w" else 1)
    return scale < 1, abs(scale - 1)
