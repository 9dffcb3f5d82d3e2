"""A document as text, and edits put back so that every other byte stays as it was."""

import codecs
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import webencodings

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
# Browsers read these labels as the wider encodings.
_WIDER = {"shift_jis": "cp932", "gbk": "gb18030", "euc-kr": "cp949", "big5": "big5hkscs"}
_NOT_ASCII_BASED = ("utf-16", "iso2022")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def known_label(label: str) -> str:
    """The Encoding Standard's name for a label, or nothing when browsers would ignore it."""
    encoding = webencodings.lookup(label) if label else None
    name = str(encoding.name) if encoding else ""
    return "" if name in ("replacement", "x-user-defined", "iso-2022-kr", "hz-gb-2312") else name


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    cursor = 0
    for edit in _apart(edits):
        pieces += text[cursor : edit.start], edit.text
        cursor = edit.end
    return "".join([*pieces, text[cursor:]])


def _apart(edits: Iterable[Edit]) -> Iterator[Edit]:
    """In order, without those that lie inside another. Insertions keep the order given."""
    cursor = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.start >= cursor:
            cursor = edit.end
            yield edit


class Text:
    def __init__(self, data: bytes, label: str) -> None:
        self.data = data
        self.bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
        self.label = _BOMS.get(self.bom) or known_label(label) or "utf-8"
        self.codec: str = _WIDER.get(self.label) or webencodings.lookup(self.label).codec_info.name
        self._errors = "replace" if self.codec.startswith(_NOT_ASCII_BASED) else "surrogateescape"
        self.value = data[len(self.bom) :].decode(self.codec, self._errors)

    def edited(self, edits: list[Edit]) -> bytes:
        if not edits:
            return self.data
        if self.codec == "utf-8" or self._errors == "replace":
            return self.bom + self._encode(splice(self.value, edits))
        if len(self._encode(self.value)) != len(self.data):
            return b"".join(map(self._encode, self._pieces(edits)))
        # Some legacy encodings spell one character in two ways, so copy the bytes themselves.
        pieces: list[bytes] = []
        cursor = offset = 0
        for edit in _apart(edits):
            start = offset + len(self._encode(self.value[cursor : edit.start]))
            pieces += self.data[offset:start], self._encode(edit.text)
            cursor, offset = edit.end, start + len(self._encode(self.value[edit.start : edit.end]))
        return b"".join([*pieces, self.data[offset:]])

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
