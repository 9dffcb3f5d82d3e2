"""An export's draft, with a lock beside it that tells a live draft from an abandoned one."""

import contextlib
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

_PREFIX = ".mirror-export-"
_RANDOM_BYTES = 4


def new_name(folder: Path) -> Path:
    return folder / f"{_PREFIX}{secrets.token_hex(_RANDOM_BYTES)}.part"


@contextlib.contextmanager
def claimed(draft: Path) -> Iterator[None]:
    """Keep other exports from removing a draft, and remove what is left of it afterwards."""
    from filelock import FileLock

    lock = draft.with_suffix(".lock")
    try:
        with FileLock(lock):
            try:
                yield
            finally:
                _remove(draft)
    finally:
        with contextlib.suppress(OSError):
            lock.unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove the drafts of exports that were killed. A lock ends with the program that holds it."""
    from filelock import FileLock, Timeout

    for lock in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 2 * _RANDOM_BYTES}.lock"):
        with contextlib.suppress(Timeout, OSError):
            with FileLock(lock, blocking=False):
                _remove(lock.with_suffix(".part"))
            lock.unlink()


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with contextlib.suppress(OSError):
        draft.unlink()
