"""The WARCs in the files that a user names, each in a form that can be read at any offset."""

import contextlib
import gzip
import json
import shutil
import struct
import tempfile
import weakref
import zipfile
import zlib
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from mirror import limits
from mirror.archives import warc
from mirror.archives.warc import Part
from mirror.errors import UsageError

_ZIP = b"PK\x03\x04"
_ZIP_HEADER = struct.Struct("<26xHH")  # It ends with the lengths of the two fields that follow it.
_UNREADABLE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


class Parts:
    """A WARC that is compressed as a whole is unpacked into a temporary folder."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.main_pages: list[str] = []  # Where each WACZ says that reading begins.
        self._folder: Path | None = None

    def add(self, path: Path) -> None:
        with open(path, "rb") as file:
            is_zip = file.read(len(_ZIP)) == _ZIP
        if is_zip:
            self._add_wacz(path)
        else:
            self._add_warc(Part(path.name, path, 0, path.stat().st_size))

    def _add_warc(self, part: Part) -> None:
        with open(part.path, "rb") as file:
            file.seek(part.start)
            try:
                warc.Record(file).skip_rest()
            except warc.DamageError:
                pass  # The scan says so.
            except warc.OneStreamError:
                file.seek(part.start)
                part = self._unpacked(part.name, gzip.GzipFile(fileobj=file), part.end - part.start)
        self.parts.append(part)

    def _add_wacz(self, path: Path) -> None:
        try:
            wacz = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError):
            self._add_cut_wacz(path)
            return
        with wacz:
            for member in sorted(wacz.infolist(), key=lambda member: member.filename):
                if member.filename.startswith("archive/") and not member.is_dir():
                    self._add_warc(self._member(path, wacz, member))
            if page := _main_page(wacz):
                self.main_pages.append(page)

    def _add_cut_wacz(self, path: Path) -> None:
        """A zip's list of members is at its end. The records are still there, as in a WARC."""
        self.parts.append(Part(path.name, path, 0, path.stat().st_size))

    def _member(self, path: Path, wacz: zipfile.ZipFile, member: zipfile.ZipInfo) -> Part:
        name = f"{member.filename} in {path.name}"
        try:
            with wacz.open(member) as stream:  # This checks the member's header.
                if member.compress_type != zipfile.ZIP_STORED:
                    return self._unpacked(name, stream, member.compress_size)
        except _UNREADABLE:
            raise UsageError(f"{name} cannot be unpacked.") from None
        with open(path, "rb") as file:
            file.seek(member.header_offset)
            lengths = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))
            start = file.tell() + sum(lengths)
        return Part(name, path, start, min(start + member.file_size, path.stat().st_size))

    def _unpacked(self, name: str, stream: IO[bytes] | BufferedIOBase, packed_size: int) -> Part:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="mirror-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        most = max(limits.COMPRESSION_FREE, limits.COMPRESSION_RATIO * packed_size)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            try:
                while piece := stream.read(8192):
                    file.write(piece)
                    if file.tell() > most:
                        ratio = limits.COMPRESSION_RATIO
                        raise UsageError(f"{name} expands more than {ratio} times.")
            except _UNREADABLE:
                file.write(b"\0")  # So that the scan reports damage, even between two records.
            return Part(f"{name} (unpacked)", Path(file.name), 0, file.tell())


def _main_page(wacz: zipfile.ZipFile) -> str:
    """The one that the package names, or else the first in its list of pages."""
    described = _start_of(wacz, "datapackage.json")
    listed = _start_of(wacz, "pages/pages.jsonl").splitlines()
    for text in (described, *listed):
        with contextlib.suppress(ValueError, AttributeError, RecursionError):
            fields = json.loads(text)
            if url := fields.get("mainPageUrl") or fields.get("mainPageURL") or fields.get("url"):
                return warc.web_url(url)
    return ""


def _start_of(wacz: zipfile.ZipFile, name: str) -> bytes:
    try:
        with wacz.open(name) as file:
            return file.read(limits.MB)
    except (KeyError, *_UNREADABLE):
        return b""
