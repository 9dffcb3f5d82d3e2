"""CSS with all that it refers to written into it."""

import re
from urllib.parse import quote

from mirror import urls
from mirror.export.html.files import NOTHING, Files
from mirror.links import css
from mirror.links.context import Context, Mapper
from mirror.links.text import Edit, splice
from mirror.urls.media import Kind

_IMPORT_NESTING = 8
# A picture that the page did not show is kept up to this size, as one for :hover or a phone.
_SPARE_PICTURE_SIZE = 16 * 1024
_FONT_FACE = re.compile(r"@font-face\s*+\{[^{}]*+\}", re.I)
_SOURCE = re.compile(r"(?<![\w-])src\s*+:", re.I)
_OBSOLETE_FONTS = (".eot", ".svg")
_DEFINED = re.compile(r":defined(?![\w-])")
_UNESCAPED = "/:;,=+@{}[]!*$&>~"


class Styles:
    """Embeds the CSS of one page."""

    def __init__(self, files: Files, encoding: str) -> None:
        self._files = files
        self._encoding = encoding
        self._open: list[str] = []  # The sheets that are being read, each importing the next.

    def sheet(self, url: str) -> str:
        """The text of a style sheet. It is empty if a browser would not have used it."""
        if url in self._open or len(self._open) > _IMPORT_NESTING:
            return ""
        document = self._files.document(url, self._encoding)
        if document is None or document.page:
            return ""
        self._open.append(url)
        text = self.embedded(document.text.value, document.url)
        self._open.pop()
        return text

    def embedded(self, text: str, base: str) -> str:
        edits, start = [], 0
        for face in _FONT_FACE.finditer(text):
            # Of several `src` lines, the last one counts.
            last = max((each.start() for each in _SOURCE.finditer(face[0])), default=0)
            edits += self._edits(text, start, face.start(), base, self._file)
            start = face.start() + last
            edits += self._edits(text, face.start(), start, base, lambda url, use: NOTHING)
            edits += self._edits(text, start, face.end(), base, self._first_font())
            start = face.end()
        edits += self._edits(text, start, len(text), base, self._file)
        # No script will define a custom element, and pages hide those that are not defined.
        return _DEFINED.sub(":nth-child(n)", splice(text, edits))

    def _edits(self, text: str, start: int, end: int, base: str, mapper: Mapper) -> list[Edit]:
        context = Context(base, self._encoding, mapper, blocks_files=True)
        found = css.edits(text[start:end], context)
        return [Edit(start + each.start, start + each.end, each.text) for each in found]

    def _file(self, url: str, use: int) -> str:
        capture = self._files.find(url)
        if capture is None:
            return NOTHING
        if capture.kind is Kind.CSS:
            # It stays an import, and so keeps its layer and its conditions.
            text = quote(self.sheet(url), _UNESCAPED, errors="replace")
            return f"data:text/css;charset=utf-8,{text}"
        if self._files.is_unused(capture) and capture.size > _SPARE_PICTURE_SIZE:
            return NOTHING
        return self._files.data_url(url)

    def _first_font(self) -> Mapper:
        """A font comes in several formats, of which one is enough."""
        is_found = False

        def mapper(url: str, use: int) -> str:
            nonlocal is_found
            capture = self._files.find(url)
            if is_found or capture is None or self._files.is_unused(capture):
                return NOTHING
            if urls.extension(url) in _OBSOLETE_FONTS:
                return NOTHING
            is_found = True
            return self._files.data_url(url)

        return mapper
