"""The book's pictures, in the formats that every EPUB reader must show."""

import hashlib
import re
from collections.abc import Sequence
from xml.parsers import expat

from mirror.export import articles
from mirror.export.epub.package import Package
from mirror.export.task import Task
from mirror.links.markup import Markup, sniff
from mirror.readable.pictures import as_svg_file

# Servers mislabel files, and a book must not. Each has its extension and its media type.
_SIGNATURES = {
    re.compile(rb"\x89PNG\r\n"): ("png", "image/png"),
    re.compile(rb"\xff\xd8\xff"): ("jpg", "image/jpeg"),
    re.compile(rb"GIF8[79]a"): ("gif", "image/gif"),
    re.compile(rb"RIFF....WEBP", re.S): ("webp", "image/webp"),
}
_SVG = re.compile(rb"<svg[\s>]")
_LONGEST_PROLOGUE = 8192


class Pictures:
    """Adds each picture to the book once."""

    def __init__(self, task: Task, book: Package) -> None:
        self._task = task
        self._book = book
        self._names: dict[str, str] = {}  # By digest. Empty for what a book cannot hold.
        self._left_out: dict[str, None] = {}

    @property
    def left_out(self) -> list[str]:
        return list(self._left_out)

    def add_one_of(self, choices: Sequence[str]) -> str:
        """Returns the file of the first URL that a book can hold, or "" if there is none."""
        files = [url for url in choices if not url.startswith("data:")]
        for url in files or choices:  # Beside a file, a data: URL is only a placeholder.
            if name := self._add(url):
                return name
        self._left_out.update(dict.fromkeys(files[:1]))
        return ""

    def _add(self, url: str) -> str:
        if url.startswith("data:"):
            data = articles.embedded(url)
            digest = hashlib.sha256(data).hexdigest()
            if digest not in self._names:
                self._names[digest] = self._pack(digest, data)
            return self._names[digest]
        capture = self._task.copy.capture_at(url)
        if capture is None or capture.media_type == "text/html":
            return ""
        if capture.digest not in self._names:
            self._names[capture.digest] = self._pack(
                capture.digest, self._task.read(capture) or b""
            )
        return self._names[capture.digest]

    def _pack(self, digest: str, data: bytes) -> str:
        kind = next((kind for start, kind in _SIGNATURES.items() if start.match(data)), None)
        if kind is None:
            data, kind = _drawing(data), ("svg", "image/svg+xml")
        if not data:
            return ""
        extension, media_type = kind
        name = f"images/{digest[:24]}.{extension}"
        self._book.add(name, data, media_type)
        return name


def _drawing(data: bytes) -> bytes:
    """An SVG file without what a book may not have. Nothing if it is not one."""
    if not _SVG.search(data, 0, _LONGEST_PROLOGUE):
        return b""
    try:
        text = data.decode(sniff(data, "", xml=True), errors="replace")
        found = Markup(text).select("svg")
        cleaned = as_svg_file(found[0]) if found else b""
        expat.ParserCreate(namespace_separator=" ").Parse(cleaned, True)
    except (LookupError, expat.ExpatError):
        return b""
    return cleaned
