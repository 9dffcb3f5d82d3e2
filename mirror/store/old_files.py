"""Files that were taken out of the tree: earlier versions, and what the user had edited."""

import contextlib
import os
import re
import shutil
from collections.abc import Container, Iterable
from pathlib import Path

from mirror import limits
from mirror.store.tree import digest_of
from mirror.system import disk
from mirror.urls.naming import STATE

REPLACED = f"{STATE}/replaced"
_DIGEST = re.compile("[0-9a-f]{64}")


class OldFiles:
    """The folders `.mirror/history/` and `.mirror/replaced/`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._versions = root / STATE / "history"

    def find(self, digest: str) -> Path | None:
        file = self._versions / digest
        return (
            file if _DIGEST.fullmatch(digest) and file.is_file() and not file.is_symlink() else None
        )

    def size(self) -> int:
        return sum(self._sizes().values())

    def keep_version(self, path: str, digest: str) -> None:
        _duplicate(self._root / path, self._versions / digest)

    def keep_bytes(self, data: bytes, digest: str) -> None:
        self._versions.mkdir(exist_ok=True)
        (self._versions / digest).write_bytes(data)
        disk.sync(self._versions, [digest])

    def set_aside(self, path: str, digest: str) -> str:
        """Returns where the file is now kept. One that was set aside before is never replaced."""
        kept = f"{REPLACED}/{path}"
        with contextlib.suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
            if digest_of(self._root / kept) in ("", digest):
                _duplicate(self._root / path, self._root / kept)
                return kept
        kept = f"{REPLACED}/{digest[:12]}/{path}"
        _duplicate(self._root / path, self._root / kept)
        return kept

    def discard_set_aside(self, path: str) -> None:
        folder = self._root / REPLACED
        for place in (folder, *folder.glob("[0-9a-f]" * 12)):
            with contextlib.suppress(OSError):
                os.unlink(place / path)

    def trim(self, wanted: Iterable[str], needed: Container[str]) -> None:
        """Keep what is `needed`, and as much else that is `wanted` as fits."""
        unwanted, room = self._sizes(), limits.HISTORY_SIZE
        for digest in wanted:
            size = 0 if digest in needed else unwanted.get(digest, 0)
            if size <= room:
                room -= size
                unwanted.pop(digest, None)
        for name in unwanted:
            with contextlib.suppress(OSError):  # The next run tries again.
                os.unlink(self._versions / name)

    def _sizes(self) -> dict[str, int]:
        if not self._versions.is_dir() or self._versions.is_symlink():
            return {}
        with os.scandir(self._versions) as entries:
            return {entry.name: entry.stat(follow_symlinks=False).st_size for entry in entries}


def _duplicate(source: Path, target: Path) -> None:
    """The source stays until its successor takes its name, so the copy never lacks the file."""
    if target.is_file():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # FAT and some shares have no hard links.
        draft = target.with_name(f"{target.name}.tmp")
        shutil.copy2(source, draft)
        disk.sync(draft.parent, [draft.name])
        os.replace(draft, target)
    disk.sync_folder(target.parent)
