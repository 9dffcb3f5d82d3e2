"""Where an export goes. It is drafted beside its target, which it replaces only when complete."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mirror.errors import UsageError, disk_error
from mirror.export import drafts, folder
from mirror.store.snapshot import Snapshot
from mirror.system import disk
from mirror.urls.naming import ADDED, STATE


class Placed(NamedTuple):
    """An export that is in place. Its size does not count the user's files."""

    path: Path
    size: int
    notes: list[str]


class Target:
    """The file or folder that the user named."""

    def __init__(self, copy: Snapshot, path: Path, suffix: str) -> None:
        """With no suffix it is a folder. Raises UsageError if writing it would cost something."""
        self._path = path
        self._suffix = suffix
        # A link to a folder stays, and the folder is written to.
        self._real = path if suffix else Path(os.path.realpath(path))
        self._draft = drafts.new_name(_place_for_draft(self._real))
        _check_apart(copy, path, is_folder=not suffix)
        self._check(path)

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        try:
            self._draft.parent.mkdir(parents=True, exist_ok=True)
            drafts.remove_abandoned(self._draft.parent)
            with drafts.claimed(self._draft):
                if not self._suffix:
                    self._draft.mkdir()
                yield self._draft
        except OSError as error:
            if str(error.filename).startswith(str(self._draft.with_suffix(""))):
                error.filename = None  # The user knows nothing of the draft or its lock.
            raise disk_error(error, self._path) from None

    def replace(self, is_whole: bool) -> Placed:
        """Put the draft in place, and say where. One that is not whole gets another name."""
        path, real = self._path, self._real
        if not is_whole:
            has_suffix = self._suffix and real.name.lower().endswith(self._suffix)
            stem = real.name[: -len(self._suffix)] if has_suffix else real.name
            path = real = real.with_name(f"{stem}.incomplete{self._suffix}")
        self._check(path)  # Again, as a long export leaves time to save something there.
        files = (self._draft, *self._draft.rglob("*"))
        size = sum(file.stat().st_size for file in files if file.is_file())
        notes = []
        if self._suffix:
            with open(self._draft, "r+b") as file:
                os.fsync(file.fileno())
            os.replace(self._draft, real)
        else:
            is_new = not real.exists()
            real.mkdir(exist_ok=True)
            changes = folder.update(self._draft, real)
            if changes.withheld or not is_new:
                notes = changes.notes()
        disk.sync_folder(real.parent)
        return Placed(path, size, notes)

    def _check(self, path: Path) -> None:
        if self._suffix:
            if os.path.isdir(path):
                raise UsageError(f"{path} is a folder. Name the file to write.")
        elif os.path.exists(path) and not os.path.isdir(path):
            raise UsageError(f"{path} is a file. This format is a folder.")


def _check_apart(copy: Snapshot, target: Path, is_folder: bool) -> None:
    real, root = Path(os.path.realpath(target)), Path(os.path.realpath(copy.root))
    if real.is_relative_to(root):
        path = real.relative_to(root).as_posix()
        if is_folder or path.partition("/")[0] in (STATE, ADDED) or path in copy.paths.values():
            raise UsageError(f"{target} belongs to the copy. Write the export somewhere else.")
    if is_folder and root.is_relative_to(real):
        raise UsageError(f"{target} holds the copy. Give the export a folder of its own.")


def _place_for_draft(target: Path) -> Path:
    """Beside the target, unless files could not be moved into it from there."""
    if os.path.isdir(target) and (os.path.ismount(target) or not os.access(target.parent, os.W_OK)):
        return target
    return target.parent
