"""Looking at a copy from outside."""

import contextlib
import re
import zlib
from pathlib import Path

from mirror.store.tree import FRONT_PAGE_MARK


def tree(folder):
    """The site's own files in a copy, as {relative path: bytes}."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in files}
    ours = (".mirror/", "_mirror/")
    found = {name: path.read_bytes() for name, path in named.items() if not name.startswith(ours)}
    return {name: data for name, data in found.items() if not data.startswith(FRONT_PAGE_MARK)}


def holders(folder, text):
    """The files under a folder, hidden ones too, with a text in their name or inside them."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    wanted = text.encode()
    return [
        path.relative_to(folder).as_posix()
        for path in files
        if text in str(path) or any(wanted in data for data in _contents(path))
    ]


def _contents(path):
    data = path.read_bytes()
    yield data
    # Any zlib stream, which also finds those in a database's free pages.
    for start in re.finditer(
        rb"[\x48\x78][\x01\x0d\x5e\x9c\xda]", data if b"SQLite" in data[:6] else b""
    ):
        with contextlib.suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[start.start() :])
