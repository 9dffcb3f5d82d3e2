"""Which saved response may answer an address that is not saved just as it is spelled.

Scripts and people spell a page loosely, and add parameters that change nothing. But another item's
data is worse than none, so each difference between two addresses needs a reason to be overlooked.

`offline/runtime/lookup.js` is the same in JavaScript, and one table of cases tests both. An address
here is a *key*: a path and query for the site's own URLs, and `//host/path?query` for others.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import Enum
from functools import partial
from typing import NamedTuple

from mirror.urls import conventions, exchanges

# These go into the runtime too, so they use only what both languages read in the same way.
PATTERNS = {
    "tracking": f"^(?:{conventions.TRACKING_NAME})$",
    "version": f"^(?:{conventions.VERSION_NAME})$",
    "sizeName": f"^(?:{conventions.SIZE_NAME})$",
    "sizeInPath": conventions.SIZE_IN_PATH,
    "file": rf"(?!{conventions.SERVER_ENDING}$|\.html?$)\.\w{{1,12}}$",
    "picture": r"\.(?:png|jpe?g|gif|webp|avif)$",
    "index": r"(?:/index\.html|\.html|/)$",
}
_TRACKING, _VERSION, _SIZE_NAME, _SIZE_IN_PATH, _FILE, _PICTURE, _INDEX = (
    re.compile(pattern, re.I | re.A) for pattern in PATTERNS.values()
)
_RANDOM_FRACTION = re.compile(r"0\.\d{10,}", re.A)
_CLOCK = re.compile(r"\d{10}(\.\d+)?|\d{13}", re.A)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", re.A)
_CLOCK_SLACK = 3600  # Seconds. A library may take the time once, and count on from it.
_ESCAPE = re.compile(r"%([0-9a-f]{2})", re.I)
_RESERVED = "#%&+/;=?"

Parameters = Mapping[str, str]


class Purpose(Enum):
    """What an answer is wanted for. The less that a wrong one would mislead, the more may do."""

    PAGE = "page"  # To be shown. Its own scripts may make sense of a query.
    ASSET = "asset"  # For an element, such as a script or a picture.
    DATA = "data"  # For a script to read.


class Candidate(NamedTuple):
    """A saved address, and what is known of its parameters. Each set holds their names."""

    key: str
    is_static: bool = False  # It came from a file on the server's disk.
    significant: Sequence[str] = ()  # They have been seen to change the answer.
    varying: Sequence[str] = ()  # The page gives them another value on each visit.
    clocks: Sequence[str] = ()  # They held the time of the visit, or a random fraction.
    callback: str = ""  # The one that names a function, which the answer calls.


def stem(key: str) -> str:
    """What every spelling of one path shares. Static hosts take /a, /a/ and /a.html for one."""
    return _INDEX.sub("", _unescaped(key.partition("?")[0], keeping=_RESERVED))


def parameters(key: str) -> dict[str, str]:
    """A word with no `=` has no name. The values of one name are joined."""
    found: dict[str, str] = {}
    for part in filter(None, key.partition("?")[2].replace("+", " ").split("&")):
        name, _, value = part.partition("=") if "=" in part else ("", "", part)
        name, value = _unescaped(name), _unescaped(value)
        found[name] = f"{found[name]}\n{value}" if name in found else value
    return found


def differing(first: Parameters, second: Parameters) -> list[str]:
    return [name for name in {**first, **second} if first.get(name) != second.get(name)]


def is_file(key: str) -> bool:
    """Whether a path ends as a file's name does, and not as a page's or a program's."""
    return bool(_FILE.search(key.partition("?")[0]))


def is_clock(value: str, now: float) -> bool:
    """Whether a value is the time, as a number or in ISO 8601, or is what Math.random gives."""
    if _CLOCK.fullmatch(value):
        seconds = float(value) / 1000 if len(value.partition(".")[0]) > 10 else float(value)
        return abs(seconds - now) < _CLOCK_SLACK
    if moment := _MOMENT.match(value):
        return any(abs(each - now) < _CLOCK_SLACK for each in _readings(moment[0]))
    return bool(_RANDOM_FRACTION.fullmatch(value))


def holds_clock(name: str, value: str, now: float) -> bool:
    """jQuery and its like put the time in `_`, so there it counts even if a clock was wrong."""
    return is_clock(value, now) or (name == "_" and bool(_CLOCK.fullmatch(value)))


def _readings(moment: str) -> list[float]:
    """Scripts cut the zone from a time, so it may be local or universal."""
    try:
        local = datetime.fromisoformat(moment)
        return [local.timestamp(), local.replace(tzinfo=UTC).timestamp()]
    except (ValueError, OverflowError, OSError):
        return []


def best(
    key: str, purpose: Purpose, candidates: Iterable[Candidate], now: float
) -> Candidate | None:
    """Of the candidates with the key's stem, the nearest whose differences can be overlooked."""
    asked, path = parameters(key), _path(key)
    ranked = []
    for candidate in candidates:
        saved = parameters(candidate.key)
        names = differing(asked, saved)
        is_harmless = partial(_is_harmless, candidate=candidate, purpose=purpose, now=now)
        if all(is_harmless(name, asked, saved) for name in names):
            ranked.append((len(names), _path(candidate.key) != path, candidate.key, candidate))
    return min(ranked)[-1] if ranked else None


def _is_harmless(
    name: str,
    asked: Parameters,
    saved: Parameters,
    *,
    candidate: Candidate,
    purpose: Purpose,
    now: float,
) -> bool:
    if _TRACKING.match(name) or name in candidate.varying or (name and name == candidate.callback):
        return True
    was_clock = name not in saved or name in candidate.clocks
    if was_clock and (name not in asked or holds_clock(name, asked[name], now)):
        return True
    if name in candidate.significant:
        return False
    if name.startswith(exchanges.HEADER):
        return name not in saved
    if name.startswith(exchanges.PREFIX):
        return False
    if name not in saved and (purpose is not Purpose.DATA or candidate.is_static):
        return True
    if not (is_file(candidate.key) and _VERSION.match(name)):
        return False
    is_in_both = name in saved and name in asked
    return not is_in_both or purpose is not Purpose.DATA or candidate.is_static


def is_picture(path: str) -> bool:
    return bool(_PICTURE.search(path))


def picture_of(key: str) -> str:
    """What all the sizes of one picture share."""
    rest = [
        f"{name}={value}"
        for name, value in parameters(key).items()
        if not (_SIZE_NAME.match(name) or _VERSION.match(name) or _TRACKING.match(name))
    ]
    return f"{_SIZE_IN_PATH.sub('', _path(key))}?{'&'.join(sorted(rest))}"


def picture_size(key: str) -> float:
    """The original names no size, and counts as the largest."""
    sizes = [match[0] for match in _SIZE_IN_PATH.finditer(_path(key))]
    sizes += (value for name, value in parameters(key).items() if _SIZE_NAME.match(name))
    numbers = re.findall(r"[0-9]{1,9}", " ".join(sizes))
    return max(map(float, numbers), default=float("inf"))


def _path(key: str) -> str:
    return _unescaped(key.partition("?")[0], keeping=_RESERVED)


def _unescaped(text: str, keeping: str = "") -> str:
    """Clients differ in what they escape. Each byte becomes one character."""

    def character(match: re.Match[str]) -> str:
        plain = chr(int(match[1], 16))
        return match[0].upper() if plain in keeping else plain

    return _ESCAPE.sub(character, text) if "%" in text else text
