"""The ZIM format, version 6.1, written in one pass: https://wiki.openzim.org/wiki/ZIM_file_format

libzim is under the GPL, and python-zim goes over all entries for each that it adds.
"""

import hashlib
import shutil
import struct
import sys
import uuid
from collections.abc import Iterable
from itertools import accumulate
from typing import BinaryIO, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_HEADER = struct.Struct("<IHH16sIIQQQQIIQ")
_MAGIC, _NO_PAGE, _REDIRECT = 72173914, 0xFFFFFFFF, 0xFFFF
_STORED, _ZSTD, _WIDE = 1, 5, 0x10  # A cluster's first byte. A wide one has offsets of 8 bytes.
_LARGEST_NARROW = 0xFFFFFF00  # Past this, a cluster needs offsets of 8 bytes.
_CLUSTER_SIZE = 2 << 20  # A reader unpacks this much to show one page.
_LEVEL = 9
_LISTING_TYPE = "application/octet-stream+zimlisting"
_MAIN = "WmainPage"
_ALL_TITLES, _PAGE_TITLES = "Xlisting/titleOrdered/v0", "Xlisting/titleOrdered/v1"


class _Blob(NamedTuple):
    type: int
    cluster: int
    number: int


class Writer:
    """A name is a namespace's letter and a path: `C` for content, and `M` for metadata."""

    def __init__(self, file: BinaryIO, media_types: Iterable[str]) -> None:
        """The file must be open for reading too, as it ends with its own digest."""
        self._file = file
        self._types = {name: n for n, name in enumerate(sorted({*media_types, _LISTING_TYPE}))}
        self._entries: dict[str, _Blob | str] = {}  # Or the name that it redirects to.
        self._titles: dict[str, str] = {}
        self._clusters: list[int] = []  # Where each begins.
        self._waiting: dict[int, list[tuple[str, str, bytes]]] = {_STORED: [], _ZSTD: []}
        self._waiting_size = {_STORED: 0, _ZSTD: 0}
        file.write(bytes(_HEADER.size) + "".join(f"{n}\0" for n in [*self._types, ""]).encode())

    def add(
        self, name: str, media_type: str, body: BinaryIO, is_packed: bool, title: str = ""
    ) -> None:
        """Those with a title are the pages that a reader suggests."""
        if title:
            self._titles[name] = title.replace("\0", "")
        size = body.seek(0, 2)
        body.seek(0)
        if size > (_CLUSTER_SIZE if is_packed else 16 * _CLUSTER_SIZE):
            is_wide = size > _LARGEST_NARROW
            self._begin_cluster(_STORED | _WIDE if is_wide else _STORED, [(name, media_type)])
            self._file.write(_offsets([size], is_wide=is_wide))
            shutil.copyfileobj(body, self._file)
            return
        kind = _STORED if is_packed else _ZSTD
        self._waiting[kind].append((name, media_type, body.read()))
        self._waiting_size[kind] += size + 64
        if self._waiting_size[kind] > _CLUSTER_SIZE:
            self._flush(kind)

    def add_redirect(self, name: str, target: str) -> None:
        self._entries[name] = target

    def finish(self, main: str) -> None:
        self._flush(_STORED)
        self._flush(_ZSTD)
        self.add_redirect(_MAIN, main)
        names = sorted([*self._entries, _ALL_TITLES, _PAGE_TITLES])
        numbers = {name: number for number, name in enumerate(names)}
        by_title = sorted(names, key=lambda name: (name[0], self._titles.get(name, name[1:])))
        all_titles = _packed("I", [numbers[name] for name in by_title])
        page_titles = _packed("I", [numbers[name] for name in by_title if name in self._titles])
        self._waiting[_STORED] += [
            (_ALL_TITLES, _LISTING_TYPE, all_titles),
            (_PAGE_TITLES, _LISTING_TYPE, page_titles),
        ]
        self._flush(_STORED)
        entries = [self._append(self._entry(name, numbers)) for name in names]
        lists = map(self._append, (_packed("Q", entries), all_titles, _packed("Q", self._clusters)))
        places = *lists, _HEADER.size, numbers[_MAIN], _NO_PAGE, self._file.tell()
        counts = len(names), len(self._clusters)
        self._file.seek(0)
        self._file.write(_HEADER.pack(_MAGIC, 6, 1, uuid.uuid4().bytes, *counts, *places))
        self._file.seek(0)
        digest = hashlib.md5(usedforsecurity=False)
        while chunk := self._file.read(_CLUSTER_SIZE):
            digest.update(chunk)
        self._file.write(digest.digest())

    def _append(self, data: bytes) -> int:
        at = self._file.tell()
        self._file.write(data)
        return at

    def _entry(self, name: str, numbers: dict[str, int]) -> bytes:
        entry, namespace = self._entries[name], name[0].encode()
        if isinstance(entry, str):
            head = struct.pack("<HBcII", _REDIRECT, 0, namespace, 0, numbers[entry])
        else:
            head = struct.pack("<HBcIII", entry.type, 0, namespace, 0, entry.cluster, entry.number)
        return head + f"{name[1:]}\0{self._titles.get(name, '')}\0".encode()

    def _begin_cluster(self, kind: int, blobs: Iterable[tuple[str, str]]) -> None:
        for number, (name, media_type) in enumerate(blobs):
            self._entries[name] = _Blob(self._types[media_type], len(self._clusters), number)
        self._clusters.append(self._append(bytes([kind])))

    def _flush(self, kind: int) -> None:
        blobs, self._waiting[kind], self._waiting_size[kind] = self._waiting[kind], [], 0
        if blobs:
            self._begin_cluster(kind, [blob[:2] for blob in blobs])
            bodies = [body for _, _, body in blobs]
            data = b"".join([_offsets(list(map(len, bodies)), is_wide=False), *bodies])
            self._file.write(zstd.compress(data, _LEVEL) if kind == _ZSTD else data)


def _offsets(sizes: list[int], is_wide: bool) -> bytes:
    code, width = ("Q", 8) if is_wide else ("I", 4)
    return _packed(code, list(accumulate(sizes, initial=width * (len(sizes) + 1))))


def _packed(code: str, numbers: list[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}{code}", *numbers)
