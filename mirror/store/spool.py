"""A body on its way in: in memory while small, then in a partial file that can be resumed.

Beside a resumable file is a log: its headers, then a size and digest every few megabytes. A resume
starts from the last entry that the file still matches, so a power cut cannot corrupt it.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mirror.errors import disk_error
from mirror.limits import MB
from mirror.model import Headers

_IN_MEMORY = 4 * MB
_SLOW_FILE = MB // 4
_CHECKPOINT = MB // 4
_HEAD = 1024


def key(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:32]


class Spool:
    """One download's bytes, with their running digest."""

    def __init__(self, folder: Path, url: str) -> None:
        self.size = 0
        self.head = b""
        self.headers: Headers = {}
        self._folder = folder
        self._name = os.path.join(folder, key(url) + ".part")
        self._log = self._name + ".tmp"
        self._chunks: list[bytes] = []
        self._hash = hashlib.sha256()
        self._file: BinaryIO | None = None
        self._resumable = False
        self._logged = 0

    def recover(self) -> None:
        """Take up what an earlier try left."""
        if not os.access(self._log, os.F_OK):
            return
        damage = contextlib.suppress(OSError, ValueError, TypeError)
        with damage, open(self._log, encoding="utf-8") as log:
            self.headers = dict(json.loads(log.readline()))
            with open(self._name, "rb") as file:
                self.head = file.read(_HEAD)
                file.seek(0)
                for line in log:
                    if not self._verify(file, *line.split()):
                        break
        if not self.size:
            self.discard()
        self._resumable, self._logged = bool(self.size), self.size

    def _verify(self, file: BinaryIO, size: str = "0", digest: str = "", *_: str) -> bool:
        running = self._hash.copy()
        while (left := int(size) - file.tell()) > 0:
            block = file.read(min(left, MB))
            if not block:
                break
            running.update(block)
        if running.hexdigest() != digest:
            return False
        self._hash, self.size = running, int(size)
        return True

    def start(self, headers: Headers, resumable: bool) -> None:
        if self.size:
            self.discard()
        self.headers, self._resumable = headers, resumable

    def write(self, chunk: bytes) -> None:
        if self.size < _HEAD:
            self.head = self.head[: self.size] + chunk[: _HEAD - self.size]
        self._hash.update(chunk)
        self._chunks.append(chunk)
        self.size += len(chunk)
        # Many small chunks mean a slow download, which is worth resuming sooner.
        slow = len(self._chunks) > 64 and self.size > _SLOW_FILE
        if self._file or self._logged or slow or self.size > _IN_MEMORY:
            self._spill(checkpoint=self.size - self._logged > max(_CHECKPOINT, self.size >> 7))

    def finish(self) -> tuple[bytes | Path, str]:
        if not self._file and not self._logged:
            return b"".join(self._chunks), self._hash.hexdigest()
        with self._writing():
            self._spill(checkpoint=True)  # Whole but not yet recorded is also worth resuming.
            self._close()
        return Path(self._name), self._hash.hexdigest()

    def suspend(self) -> bool:
        """Keep what has arrived if the server can continue it. Returns whether it was kept."""
        if not (self._resumable and self.size):
            self.discard()
            return False
        with self._writing():
            self._spill(checkpoint=True)
            self._close()
        return True

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._close()
        for name in (self._log, self._name):
            with contextlib.suppress(OSError):
                os.unlink(name)
        self.size = self._logged = 0
        self.head, self._chunks, self._hash = b"", [], hashlib.sha256()

    def _spill(self, checkpoint: bool) -> None:
        with self._writing():
            if self._file is None:
                self._file = self._open()
            self._file.writelines(self._chunks)
            self._chunks = []
            if checkpoint and self._resumable and self.size > self._logged:
                self._file.flush()
                with open(self._log, "a" if self._logged else "w", encoding="utf-8") as log:
                    log.write("" if self._logged else json.dumps(self.headers) + "\n")
                    log.write(f"{self.size} {self._hash.hexdigest()}\n")
                self._logged = self.size

    def _open(self) -> BinaryIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._logged:
            return open(self._name, "wb")
        # Entries past the one that was verified no longer describe the file.
        lines = Path(self._log).read_text(encoding="utf-8").splitlines(keepends=True)
        last = next(n for n, line in enumerate(lines) if line.startswith(f"{self._logged} "))
        Path(self._log).write_text("".join(lines[: last + 1]).rstrip() + "\n", encoding="utf-8")
        os.truncate(self._name, self._logged)
        return open(self._name, "ab")

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """A disk error must not pass for a network one, which is an OSError too."""
        try:
            yield
        except OSError as error:
            with contextlib.suppress(OSError):
                self._close()
            raise disk_error(error, self._folder.parent.parent) from None
