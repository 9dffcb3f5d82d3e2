"""Endless series of pages. They are judged by whether they still bring anything new.

Dropping a real page is the worse fault, so a series of pages that differ only in their numbers gets
a large allowance, unless its URLs look like a calendar's.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import unquote

from mirror import urls
from mirror.model import Ancestry, Capture, Links, Use
from mirror.policy.rules import Rule
from mirror.urls import media
from mirror.urls.conventions import PAGING_NAME

_NUMBERS = re.compile(r"[0-9][A-Za-z0-9]*")
_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_ZEROS = re.compile(rb"0[A-Za-z0]*")
_WORD = re.compile(r"[^\W_]+")
_CALENDAR = re.compile(
    r"(?<![a-z])(cal|[ck]alend\w*|agenda|month|year|week|day|date)(?![a-z])|[?&;][ymd]=\d"
    r"|(?<!\d)(19|2\d)\d\d[-/](0[1-9]|1[0-2])(?!\d)",
    re.I,
)
_PAGING = re.compile(rf"(?<![a-z])({PAGING_NAME})\W?\d", re.I)
# In units of --trap-limit: pages with nothing new, in a row and of one pattern in all.
_CALENDAR_ALLOWANCE = (1, 4)
_PAGING_ALLOWANCE = (100, 5000)
_QUERY_ALLOWANCE = (20, 400)
_PATH_ALLOWANCE = (20, 5000)
_MOST_DUPLICATES = 2
_MOST_REPEATS = 12
_PIXEL_SIZE = 200


def could_be_series(url: str) -> bool:
    target = urls.target(url)
    return "?" in target or bool(_NUMBERS.search(target)) or _repeats(target) > 1


def fingerprint(url: str, words: Callable[[], str], links: Links) -> int:
    """Nothing for a page that cannot be part of an endless series."""
    if _extends_itself(url, links):  # As a soft 404 with relative links does. It may echo its URL.
        echoes = set(_WORD.findall(f"{url} {unquote(url)}"))
        plain = (word for word in _WORD.findall(words()) if word.isalpha() and len(word) < 16)
        return _hash(" ".join(word for word in plain if word not in echoes))
    return _series_fingerprint(words(), links) if could_be_series(url) else 0


def _extends_itself(url: str, links: Links) -> bool:
    """Whether `/a/b/` links to something in `/a/b/b/`."""
    folder = urls.folder(url)
    deeper = folder + folder[folder.rfind("/", 0, -1) + 1 :]
    return f"\n{deeper}" in "\n".join(["", *links])  # Several times quicker than a loop.


def _series_fingerprint(words: str, links: Links) -> int:
    """Equal for pages that differ only in numbers and tokens, and that lead to the same files."""
    files = (url for url in links if "?" not in url and not url.endswith((".html", "/")))
    # A pattern that begins with one known character is found many times quicker.
    zeroed = words.encode("utf-8", "surrogatepass").translate(_TO_ZERO)
    text = _ZEROS.sub(b"", zeroed).decode("utf-8", "surrogatepass")
    text += " ".join(u for u in files if media.expected(u) != media.HTML)
    return _hash(text)


def _hash(text: str) -> int:
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
    return int.from_bytes(digest[:7]) or 1


def pattern(url: str) -> str:
    """`/cal?y=2031` gives `/cal?y=*`, and `/a/a/a/1` gives `/a/N`."""
    path, mark, query = urls.target(url).partition("?")
    segments = dict.fromkeys(_NUMBERS.sub("N", path).split("/")[1:])
    names = sorted({part.partition("=")[0] for part in _NUMBERS.sub("N", query).split("&")})
    return ("/" + "/".join(segments) + mark + "&".join(f"{n}=*" for n in names if n))[:120]


def _repeats(path: str) -> int:
    segments = [segment for segment in path.partition("?")[0].split("/") if segment]
    if len(set(segments)) == len(segments):
        return 1
    return max(Counter(segments).values())


class Traps:
    """Sees every response, and refuses the links that would prolong an endless series."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._known: set[int] = set()
        self._repeated: Counter[str] = Counter()
        self._soft_404s: Counter[int] = Counter()
        self._pixels: Counter[tuple[str, str]] = Counter()
        self._pixel_paths: set[str] = set()

    def observe(self, capture: Capture, ancestry: Ancestry, links: Links) -> Ancestry:
        """Take note of a response. Returns the ancestry for the URLs that it leads to."""
        is_repeat = capture.fingerprint in self._known
        if is_repeat:
            self._repeated[pattern(capture.url)] += 1
        elif capture.fingerprint:
            self._known.add(capture.fingerprint)
        if capture.size <= _PIXEL_SIZE and capture.media_type.startswith("image/"):
            self._observe_pixel(capture)
        duplicates = ancestry.duplicates + 1 if capture.digest == ancestry.digest else 0
        if capture.fingerprint and ancestry.fingerprint not in (0, capture.fingerprint):
            duplicates = 0  # One shell, in which scripts showed different pages.
        if is_repeat and _extends_itself(capture.url, links):
            self._soft_404s[capture.fingerprint] += 1
            duplicates = max(duplicates, self._soft_404s[capture.fingerprint])
        nothing_new = ancestry.nothing_new + 1 if is_repeat else 0
        return Ancestry(nothing_new, duplicates, capture.digest, capture.fingerprint)

    def _observe_pixel(self, capture: Capture) -> None:
        path, _, query = capture.url.partition("?")
        if re.search(r"\d{9}", query):
            self._pixels[path, capture.digest] += 1
            if self._pixels[path, capture.digest] > 1:
                self._pixel_paths.add(path)

    def cuts(self, url: str, use: int, ancestry: Ancestry) -> str:
        """The rule and the pattern of the series that a URL would prolong. Nothing if it may go."""
        if not self._limit:
            return ""
        if ancestry.duplicates >= _MOST_DUPLICATES:
            return f"{Rule.LOOP} every path gives the same page"
        if self._pixel_paths and url.partition("?")[0] in self._pixel_paths:
            return f"{Rule.LOOP} {pattern(url)}"
        if not Use.is_shown_page(use):
            return ""
        target = urls.target(url)
        repeats = _repeats(target)
        if repeats > _MOST_REPEATS or (repeats > 2 and ancestry.nothing_new > 1):
            return f"{Rule.LOOP} {pattern(url)}…"
        if not ancestry.nothing_new or not could_be_series(url):
            return ""
        in_a_row, in_all = _allowance(target)
        shape = pattern(url)
        spent = (
            ancestry.nothing_new >= in_a_row * self._limit
            or self._repeated[shape] >= in_all * self._limit
        )
        return f"{Rule.TRAP} {shape}" if spent else ""


def _allowance(target: str) -> tuple[int, int]:
    if _PAGING.search(target):
        return _PAGING_ALLOWANCE
    if _CALENDAR.search(target):
        return _CALENDAR_ALLOWANCE
    return _QUERY_ALLOWANCE if "?" in target else _PATH_ALLOWANCE
