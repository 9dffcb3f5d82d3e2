"""The response headers that a static host cannot work out from a file.

A page, a style sheet or an XML file states its own encoding, and a page its own rules for robots.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mirror import urls
from mirror.export.site import robots
from mirror.model import Capture
from mirror.urls import media
from mirror.urls.media import Kind

_PLAIN_EXTENSION = re.compile(r"\.[a-z0-9]{1,12}")
_LONGEST_VALUE = 200
_KNOWN_EXTENSIONS = {each for extensions in media.EXTENSIONS.values() for each in extensions}
_SELF_DESCRIBING = media.PAGES | {Kind.CSS, Kind.SVG, Kind.XML}


class FileHeaders(NamedTuple):
    """One file's Content-Type and X-Robots-Tag. Either may be empty."""

    content_type: str
    robots: str


class Headers(NamedTuple):
    """A Content-Type for each extension, and headers for each path that needs more than that."""

    by_extension: Mapping[str, str]
    by_path: Mapping[str, FileHeaders]  # Paths are not escaped.


class Collector:
    """Gathers the headers of files as they are written."""

    def __init__(self) -> None:
        self._files: dict[str, FileHeaders] = {}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, file: str, capture: Capture) -> None:
        if capture.is_page:
            return
        content_type, extension = _content_type(capture), urls.extension(file)
        rules = robots.header_rules(capture)[:_LONGEST_VALUE]
        self._files[f"/{file}"] = FileHeaders(content_type, rules)
        if content_type and _suits_any_file(capture, extension):
            self._counts[extension][content_type] += 1

    def headers(self) -> Headers:
        usual = {name: types.most_common(1)[0][0] for name, types in sorted(self._counts.items())}
        by_path = {
            path: own
            for path, own in sorted(self._files.items())
            if own.robots or own.content_type not in ("", usual.get(urls.extension(path)))
        }
        return Headers(usual, by_path)


def _content_type(capture: Capture) -> str:
    """Empty where the host's own choice is as good."""
    value = capture.media_type
    if capture.kind in _SELF_DESCRIBING or value == media.BINARY or not media.declared(value):
        return ""
    if capture.charset and media.is_text(value):
        value += f"; charset={capture.charset.lower()}"
    return value if value.isascii() and len(value) <= _LONGEST_VALUE else ""


def _suits_any_file(capture: Capture, extension: str) -> bool:
    """An extension's type also applies to the files that we add, which are in UTF-8."""
    if not _PLAIN_EXTENSION.fullmatch(extension) or capture.charset.lower() not in ("", "utf-8"):
        return False
    is_usual = extension in media.EXTENSIONS.get(capture.media_type, ())
    return is_usual or extension not in _KNOWN_EXTENSIONS
