"""The records of one WARC, read in a stream or by their offsets.

warcio parses each record. Gzip is undone here, because warcio prints a decompression error and
reads on, where we must know which record is damaged and find the next one.
"""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from mirror import limits, urls

T = TypeVar("T")

GZIP = b"\x1f\x8b\x08"
_VERSION = b"WARC/"
_BLOCK = 64 * 1024
_STATUS = re.compile(r"HTTP/\S+ +([1-5]\d\d)")
_LOADER = ArcWarcRecordLoader(verify_http=False, arc2warc=False)


class DamageError(Exception):
    """A record is cut short, or is no record."""


class OneStreamError(Exception):
    """The file was compressed as a whole, so no record can be read by its offset."""


class Part(NamedTuple):
    """A WARC: a whole file, or the stretch of a WACZ that holds one."""

    name: str
    path: Path
    start: int
    end: int


class Head(NamedTuple):
    """The first line and the headers of an HTTP message, as Latin-1 text."""

    line: str
    fields: list[tuple[str, str]]  # With names in lower case.

    @property
    def status(self) -> int:
        match = _STATUS.match(self.line)
        return int(match[1]) if match else 0

    def get(self, name: str) -> str:
        return next((value for each, value in self.fields if each == name), "")


class Record:
    """The record at a file's position. Its body can be read once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.offset = file.tell()
        self._file = file
        self._member = _GzipMember(file) if is_compressed(file) else None
        self._stream: IO[bytes] = io.BufferedReader(self._member) if self._member else file
        first_line = self._stream.readline(len(b"WARC/0.17\r\n"))
        if not first_line.startswith(_VERSION):
            raise DamageError
        try:
            self._parsed = _LOADER.parse_record_stream(
                self._stream, first_line, known_format="warc", no_record_parse=True
            )
        except (ArchiveLoadFailed, EOFError):
            raise DamageError from None
        if not self.field("Content-Length").isdecimal():
            raise DamageError
        self._block = self._parsed.raw_stream
        self.kind = self.field("WARC-Type")
        self.url = web_url(self.field("WARC-Target-URI"))
        self.head = self._read_head()
        self.size: int = self._block.limit  # Of the body, as it was sent.

    @property
    def date(self) -> float:
        """0 if it has none that can be read."""
        try:
            date = datetime.fromisoformat(self.field("WARC-Date"))
            return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp())
        except ValueError:
            return 0.0

    def field(self, name: str) -> str:
        return str(self._parsed.rec_headers.get_header(name) or "")

    def body(self) -> Iterator[bytes]:
        is_chunked = "chunked" in self.head.get("transfer-encoding").lower()
        stream = ChunkedDataReader(self._block) if is_chunked else self._block
        while piece := stream.read(_BLOCK):
            yield piece

    def skip_rest(self) -> None:
        """Check that the record is whole, and leave the file at the next one."""
        while self._block.read(_BLOCK):
            pass
        if self._block.limit:
            raise DamageError
        position = self._file.tell()
        following = self._stream.read(64)
        rest = following.lstrip(b"\r\n")
        if rest and not _VERSION.startswith(rest[: len(_VERSION)]):
            # In a WACZ, the next member of the zip follows the last record.
            is_closed = following.startswith(b"\r\n\r\n")
            if self._member or not is_closed:
                raise DamageError
        if not self._member:
            self._file.seek(position + len(following) - len(rest))
        elif rest:
            raise OneStreamError

    def _read_head(self) -> Head:
        if self.kind == "resource":
            return Head("HTTP/1.1 200", [("content-type", self.field("Content-Type"))])
        if self.kind not in ("request", "response", "revisit") or not self.url:
            return Head("", [])
        lines, room = [], limits.HEADERS_SIZE
        while room > 0 and (line := self._block.readline(room)).strip():
            room -= len(line)
            lines.append(line.decode("latin-1"))
        first, *others = re.sub(r"\r?\n[ \t]+", " ", "".join(lines)).split("\n")
        pairs = (each.partition(":") for each in others if ":" in each[1:])
        return Head(first, [(name.strip().lower(), value.strip()) for name, _, value in pairs])


class _GzipMember(io.RawIOBase):
    """One member of a gzip file. At its end, the file is left at the next one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._inflater = zlib.decompressobj(wbits=31)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        inflater, data = self._inflater, b""
        while not (data or inflater.eof):
            packed = inflater.unconsumed_tail or self._file.read(io.DEFAULT_BUFFER_SIZE)
            try:
                data = inflater.decompress(packed, len(buffer))
            except zlib.error:
                raise DamageError from None
            if inflater.eof:
                self._file.seek(-len(inflater.unused_data), io.SEEK_CUR)
            elif not (packed or data):
                raise DamageError
        buffer[: len(data)] = data
        return len(data)


def web_url(text: str) -> str:
    """Empty for what is not on the web, such as `dns:` and `urn:` records."""
    text = text.strip("<>")
    if not text.lower().startswith(("http://", "https://")) or len(text) > limits.URL_LENGTH:
        return ""
    return urls.resolve("http://any/", text) or ""


def is_compressed(file: IO[bytes]) -> bool:
    start = file.read(len(GZIP))
    file.seek(-len(start), io.SEEK_CUR)
    return start == GZIP


def scan(part: Part, read: Callable[[Record], T], on_damage: Callable[[int], None]) -> Iterator[T]:
    """What `read` makes of each whole record. `on_damage` gets the offset of any other."""
    with open(part.path, "rb") as file:
        file.seek(part.start)
        is_plain = file.read(len(_VERSION)) == _VERSION
        mark = _VERSION + b"1." if is_plain else GZIP
        file.seek(part.start)
        is_searching = False
        while (offset := file.tell()) < part.end:
            try:
                record = Record(file)
                result = read(record)
                record.skip_rest()
            except (DamageError, OneStreamError):
                if not is_searching:
                    on_damage(offset - part.start)
                is_searching = True
                file.seek(_find(file, mark, offset + 1, part.end))
            else:
                is_searching = False
                yield result


def _find(file: IO[bytes], mark: bytes, start: int, end: int) -> int:
    for position in range(start, end, _BLOCK):
        file.seek(position)
        if (found := file.read(_BLOCK + len(mark)).find(mark)) >= 0:
            return position + found
    return end
