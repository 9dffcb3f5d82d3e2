"""A reader of ZIM files, from the specification. scripts/trials/zim.py uses the real ones."""

import hashlib
import struct
import sys
from typing import NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Entry(NamedTuple):
    title: str
    type: str = ""
    body: bytes = b""
    redirect: int | None = None


class Zim(NamedTuple):
    entries: dict[str, Entry]
    main: int

    def name(self, number):
        return list(self.entries)[number]


def read(file):
    data = file.read_bytes()
    header = struct.unpack_from("<IHH16xIIQQQQIIQ", data)
    magic, major, _, count, _, paths_at, _, clusters_at, types_at, main, _, end = header
    assert (magic, major) == (0x44D495A, 6)
    assert data[end:] == hashlib.md5(data[:end]).digest()
    types = data[types_at : data.index(b"\0\0", types_at)].decode().split("\0")
    entries = {}
    for at in struct.unpack_from(f"<{count}Q", data, paths_at):
        kind, namespace, first, second = struct.unpack_from("<Hxc4xII", data, at)
        is_redirect = kind == 0xFFFF
        path, title, _ = data[at + (12 if is_redirect else 16) :].split(b"\0", 2)
        name = f"{namespace.decode()}/{path.decode()}"
        if is_redirect:
            entries[name] = Entry(title.decode(), redirect=first)
        else:
            (start,) = struct.unpack_from("<Q", data, clusters_at + 8 * first)
            entries[name] = Entry(title.decode(), types[kind], _blob(data[start:], second))
    assert list(entries) == sorted(entries, key=str.encode)
    return Zim(entries, main)


def _blob(cluster, number):
    held = {1: bytes, 5: zstd.ZstdDecompressor().decompress}[cluster[0]](cluster[1:])
    return held[slice(*struct.unpack_from("<II", held, 4 * number))]
