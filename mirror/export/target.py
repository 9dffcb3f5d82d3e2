"""Where an export goes. It is drafted beside its target, which it replaces only when complete."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from mirror.errors import UsageError, disk_error
from mirror.export import drafts
from mirror.store.snapshot import Snapshot
from mirror.store.tree import digest_of
from mirror.system import disk
from mirror.urls.naming import ADDED, STATE

# In a folder: the digest of each file, by which the next export knows that nothing will be lost.
MANIFEST = ".mirror-export"
_LITTER = (MANIFEST, ".DS_Store", "Thumbs.db", "desktop.ini")


class Target:
    """The file or folder that the user named."""

    def __init__(self, copy: Snapshot, path: Path, suffix: str) -> None:
        """With no suffix it is a folder. Raises UsageError if writing it would cost something."""
        self._path = path
        self._suffix = suffix
        # A link to a folder stays, and the folder is replaced.
        self._real = path if suffix else Path(os.path.realpath(path))
        self._draft = drafts.new_name(self._real.parent)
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

    def replace(self, is_whole: bool) -> Path:
        """Put the draft in place, and say where. One that is not whole gets another name."""
        path, real = self._path, self._real
        if not is_whole:
            has_suffix = self._suffix and real.name.lower().endswith(self._suffix)
            stem = real.name[: -len(self._suffix)] if has_suffix else real.name
            path = real = real.with_name(f"{stem}.incomplete{self._suffix}")
        self._check(path)  # Again, as a long export leaves time to save something there.
        if self._suffix:
            with open(self._draft, "r+b") as file:
                os.fsync(file.fileno())
            os.replace(self._draft, real)
        else:
            _write_manifest(self._draft)
            disk.sync(self._draft, [MANIFEST, *_files_in(self._draft)])
            _swap(self._draft, real)
        disk.sync_folder(real.parent)
        return path

    def _check(self, path: Path) -> None:
        if self._suffix:
            if os.path.isdir(path):
                raise UsageError(f"{path} is a folder. Name the file to write.")
        elif os.path.isdir(path):
            if stray := _stray(path):
                raise UsageError(
                    f"{path} holds {stray}, which is not as an export left it. Name a new folder."
                )
            if Path.cwd().is_relative_to(os.path.realpath(path)):
                raise UsageError(f"{path} would be replaced, so run this from outside it.")
        elif os.path.exists(path):
            raise UsageError(f"{path} is a file. This format is a folder.")


def _check_apart(copy: Snapshot, target: Path, is_folder: bool) -> None:
    real, root = Path(os.path.realpath(target)), Path(os.path.realpath(copy.root))
    if real.is_relative_to(root):
        path = real.relative_to(root).as_posix()
        if is_folder or path.partition("/")[0] in (STATE, ADDED) or path in copy.paths.values():
            raise UsageError(f"{target} belongs to the copy. Write the export somewhere else.")


def _entries(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's path, and its line in the manifest. A link has no digest, so matches none."""
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        for name in sorted(files + links):
            file = Path(parent, name)
            if name not in _LITTER:
                digest = digest_of(file) if file.is_file() and not file.is_symlink() else ""
                path = file.relative_to(folder).as_posix()
                yield path, f"{digest}  {path}\n"
        folders.sort()


def _files_in(folder: Path) -> list[str]:
    return [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]


def _write_manifest(folder: Path) -> None:
    with open(folder / MANIFEST, "w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(line for _, line in _entries(folder))


def _stray(folder: Path) -> str:
    """The first file that an earlier export did not write, or that has been edited since."""
    written: set[str] = set()
    with (
        contextlib.suppress(OSError),
        open(folder / MANIFEST, encoding="utf-8", errors="replace") as file,
    ):
        written.update(file)
    return next((path for path, line in _entries(folder) if line not in written), "")


def _swap(draft: Path, folder: Path) -> None:
    old = drafts.replaced_name(draft)
    if folder.exists():
        shutil.copymode(folder, draft)
        folder.rename(old)
    try:
        draft.rename(folder)
    except BaseException:
        if old.exists():
            old.rename(folder)
        raise
