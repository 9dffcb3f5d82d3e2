"""Reading a copy that may be damaged, or that someone else made: nothing outside it is opened."""

import hashlib
import io
import os
import zlib
from pathlib import Path

from mirror.model import Capture
from mirror.store.snapshot import Snapshot
from mirror.urls.naming import STATE, fold


class Files:
    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._root = Path(os.path.realpath(copy.root))

    def find(self, path: str) -> Path | None:
        """The regular file at a path, unless the way there leads through a link or `..`."""
        file = self._root / path
        is_plain = "\0" not in path and Path(os.path.realpath(file)) == file
        if not (is_plain and file.is_relative_to(self._root) and os.path.isfile(file)):
            return None
        return None if fold(file.relative_to(self._root).parts[0]) == STATE else file

    def original(self, capture: Capture) -> io.BytesIO | io.BufferedReader | None:
        """The server's body, if something of the right size is stored."""
        try:
            if capture.is_parsed:
                data = self._copy.originals.get(capture.digest)
                return None if data is None else io.BytesIO(data)
            file = self._copy.old_files.find(capture.digest)
            if file is None and (path := self._copy.captures.path_today(capture)):
                file = self.find(path)
            return file.open("rb") if file and file.stat().st_size == capture.size else None
        except (OSError, zlib.error):
            return None

    def true_original(self, capture: Capture) -> io.BytesIO | io.BufferedReader | None:
        """The server's body, if every byte of it is as it came."""
        if (body := self.original(capture)) is None:
            return None
        if hashlib.file_digest(body, "sha256").hexdigest() != capture.digest:
            body.close()
            return None
        body.seek(0)
        return body
