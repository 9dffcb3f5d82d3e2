"""Making files survive a power cut."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Collection
from pathlib import Path

_FEW = 64


def sync(root: Path, paths: Collection[str]) -> None:
    """Return once some files under a folder, and their names, are on the disk."""
    if len(paths) > _FEW and _sync_file_system(root):
        return
    folders = {root}
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            # Windows flushes only a file that is open for writing.
            _sync(root / path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
            folders.update(root / parent for parent in Path(path).parents)
    if paths:
        for folder in folders:
            sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """Windows and some file systems cannot, and keep names safe in their own way."""
    with contextlib.suppress(OSError):
        _sync(folder, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    handle = os.open(path, flags)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _sync_file_system(folder: Path) -> bool:
    """One call is far quicker than one for each file. Only Linux has it."""
    if sys.platform != "linux":
        return False
    handle = os.open(folder, os.O_RDONLY)
    try:
        return bool(ctypes.CDLL(None).syncfs(handle) == 0)
    finally:
        os.close(handle)
