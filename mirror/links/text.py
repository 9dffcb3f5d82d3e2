"""A document as text, and edits put back so that every other byte stays as it was."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, cycle
from typing import NamedTuple

import webencodings

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
# Browsers read these labels as the wider encodings.
_WIDER = {"shift_jis": "cp932", "gbk": "gb18030", "euc-kr": "cp949", "big5": "big5hkscs"}
_JIS_RUN = re.compile(rb"((?:\x1b(?:\$[@B]|\(I)[^\x1b]*+)++(?:\x1b\([BJ])?|\x1b\([BJ])")


class Edit(NamedTuple):
    """Replace the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str


@lru_cache(maxsize=64)
def known_label(label: str) -> str:
    """The Encoding Standard's name for a label, or nothing when browsers would ignore it."""
    encoding = webencodings.lookup(label) if label else None
    name = str(encoding.name) if encoding else ""
    return "" if name in ("replacement", "x-user-defined", "iso-2022-kr", "hz-gb-2312") else name


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    cursor = 0
    for start, end, new in _apart(edits):
        pieces += text[cursor:start], new
        cursor = end
    return "".join([*pieces, text[cursor:]])


def _apart(edits: Iterable[Edit]) -> Iterator[Edit]:
    """In order, without those that lie inside another. Insertions keep the order given."""
    cursor = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.start >= cursor:
            cursor = edit.end
            yield edit


class Text:
    """A body, decoded."""

    def __init__(self, data: bytes, label: str) -> None:
        self.data = data
        self.bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
        self.label = _BOMS.get(self.bom) or known_label(label) or "utf-8"
        self.codec: str = _WIDER.get(self.label) or webencodings.lookup(self.label).codec_info.name
        self._errors = "replace" if self.codec.startswith("utf-16") else "surrogateescape"
        body = data[len(self.bom) :]
        self._runs = _jis_runs(body) if self.label == "iso-2022-jp" else []
        if self._runs:
            self.value = "".join(text for _, text in self._runs)
        else:
            self.value = body.decode(self.codec, self._errors)

    def edited(self, edits: list[Edit]) -> bytes:
        if not edits:
            return self.data
        if self.codec.startswith("utf"):
            return self.bom + self._encode(splice(self.value, edits))
        if not self._runs and self.value.isascii():  # Then each character is one byte.
            spliced = splice(self.value, edits)
            if spliced.isascii():
                return spliced.encode()
        if self._runs:
            offset = self._jis_offsets()
        elif len(self._encode(self.value)) == len(self.data):
            offset = self._counted_offsets()
        else:
            return b"".join(map(self._encode, self._pieces(edits)))
        # Legacy encodings can spell one character in two ways, so copy the bytes themselves.
        pieces: list[bytes] = []
        cursor = 0
        for edit in _apart(edits):
            pieces += self.data[cursor : offset(edit.start)], self._encode(edit.text)
            cursor = offset(edit.end)
        return b"".join([*pieces, self.data[cursor:]])

    def _counted_offsets(self) -> Callable[[int], int]:
        """From a place in the text to one in the bytes. Places must be asked for in order."""
        cursor = size = 0

        def offset(at: int) -> int:
            nonlocal cursor, size
            cursor, size = at, size + len(self._encode(self.value[cursor:at]))
            return size

        return offset

    def _jis_offsets(self) -> Callable[[int], int]:
        """Edits begin and end in ASCII, where a character is a byte."""
        in_bytes = [0, *accumulate(size for size, _ in self._runs)]
        in_text = [0, *accumulate(len(text) for _, text in self._runs)]

        def offset(at: int) -> int:
            run = bisect_right(in_text, at) - 1
            return in_bytes[run] + at - in_text[run]

        return offset

    def _pieces(self, edits: list[Edit]) -> Iterator[str]:
        cursor = 0
        for edit in _apart(edits):
            yield from (self.value[cursor : edit.start], edit.text)
            cursor = edit.end
        yield self.value[cursor:]

    def _encode(self, text: str) -> bytes:
        try:
            return text.encode(self.codec, self._errors)
        except UnicodeEncodeError:  # The page wrote this character as an entity.
            return text.encode(self.codec, "xmlcharrefreplace")


def _jis_runs(data: bytes) -> list[tuple[int, str]]:
    """The size and text of each run. Python's codec lacks characters that real pages use."""
    codings = cycle([("ascii", "surrogateescape"), ("iso2022_jp_ext", "replace")])
    return [(len(run), run.decode(*next(codings))) for run in _JIS_RUN.split(data)]
