"""The browsable files. Each is staged under `.mirror/`, and appears under its name only whole."""

import contextlib
import errno
import hashlib
import io
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mirror.store.spool import key
from mirror.system import disk
from mirror.system.locked_files import LockedFiles
from mirror.urls.naming import ADDED, STATE, fold

FRONT_PAGE = "index.html"
FRONT_PAGE_MARK = b"<!doctype html><!-- Written by mirror, which may replace it. -->\n"
_WHOLE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


def digest_of(file: str | Path) -> str:
    """Nothing when the file cannot be read."""
    try:
        with open(file, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""


class Unwritten(NamedTuple):
    """A file that could not take its name."""

    url: str
    path: str
    reason: str


class Tree:
    """Reads, stages, places and removes files. Paths are relative to the copy's folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = Path(os.path.realpath(root))
        self._prefix = os.path.join(root, "")
        self._staging = os.path.join(root, STATE, "staged", "")
        self._real_folders = {""}
        self._waiting: dict[str, str] = {}  # Each path whose file is staged, and its URL.
        self._unsynced: list[str] = []
        self._unwritten: list[Unwritten] = []
        self._retry_if_locked = LockedFiles().retry_if_locked

    def prepare(self) -> None:
        self._make_folders(f"{STATE}/staged")
        self._make_folders(f"{STATE}/partial")

    def size(self, path: str) -> int | None:
        """None unless a regular file is there."""
        try:
            status = os.lstat(self._prefix + path)
        except OSError:
            return None
        return status.st_size if stat.S_ISREG(status.st_mode) else None

    def occupied(self, path: str, as_folder: bool) -> bool:
        """Whether something on disk stands where we would put a file, or a folder."""
        if as_folder and path in self._real_folders:
            return False
        if self.is_front_page(path):
            return as_folder
        try:
            mode = os.lstat(self._prefix + path).st_mode
        except OSError:
            return False
        return not (as_folder and stat.S_ISDIR(mode))

    def is_front_page(self, path: str) -> bool:
        """Whether a path holds our own `index.html`, which gives way to the site's."""
        if path != FRONT_PAGE or not self.size(path):
            return False
        with contextlib.suppress(PermissionError), open(self._prefix + path, "rb") as file:
            return file.read(len(FRONT_PAGE_MARK)) == FRONT_PAGE_MARK
        return False

    def put_front_page(self, content: bytes) -> None:
        self._write_own(FRONT_PAGE, content)

    def is_staged(self, path: str) -> bool:
        return path in self._waiting

    def find(self, path: str) -> Path | None:
        """The regular file at a path, unless the way there leads through a link or `..`.

        A copy may have been made by someone else, so nothing outside it is ever opened.
        """
        file = self._real_root / path
        is_plain = "\0" not in path and Path(os.path.realpath(file)) == file
        if not (is_plain and file.is_relative_to(self._real_root) and os.path.isfile(file)):
            return None
        return None if fold(file.relative_to(self._real_root).parts[0]) == STATE else file

    def open(self, path: str) -> io.BufferedReader | None:
        """A file as it will be after the next commit."""
        file = self._staged(path) if path in self._waiting else self.find(path)
        return open(file, "rb") if file else None

    def leftovers(self) -> list[str]:
        return [self._staging + name for name in os.listdir(self._staging)]

    def stage(
        self, url: str, path: str, content: bytes | Path, mtime: float | None, sync: bool = False
    ) -> None:
        """`sync` is for a file that replaces the only good copy."""
        self._waiting.pop(path, None)
        with self._skip_if_locked(url, path):
            staged = self._staged(path)
            if isinstance(content, Path):
                self._retry_if_locked(os.replace, content, staged)
                with contextlib.suppress(OSError):
                    os.unlink(f"{content}.tmp")
            else:
                with self._retry_if_locked(lambda: open(staged, "wb")) as file:
                    file.write(content)
            if sync:
                with self._retry_if_locked(lambda: open(staged, "ab")) as file:
                    os.fsync(file.fileno())
            if mtime is not None:
                with contextlib.suppress(OSError, OverflowError):
                    os.utime(staged, (mtime, mtime))
            self._waiting[path] = url

    def unstage(self, path: str) -> None:
        """Nothing needs the file any more, so it must not take its name."""
        if self._waiting.pop(path, None) is not None:
            with contextlib.suppress(OSError):
                os.unlink(self._staged(path))

    def adopt(self, url: str, path: str, leftover: str) -> None:
        """Give its name to a file that a killed run had staged and committed."""
        self._place(url, path, leftover)

    def note_unsynced(self, path: str) -> None:
        """A killed run placed it, so it may not have reached the disk."""
        self._unsynced.append(path)

    def restage(self, url: str, old: str, new: str) -> None:
        """Take a file out of the tree, to put it back under a new name with the next `place`."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            self._check_folders(old)
            with self._skip_if_locked(url, new):
                self._retry_if_locked(os.replace, self._prefix + old, self._staged(new))
                self._waiting[new] = url
            self._remove_empty_folders(old)

    def copy(self, url: str, old: str, new: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            shutil.copy2(self._prefix + old, self._staged(new))
            self._waiting[new] = url

    def place(self) -> None:
        """Give staged files their names. Call it only once the journal has committed them."""
        for path, url in list(self._waiting.items()):
            self._place(url, path, self._staged(path))
            del self._waiting[path]

    def sync(self) -> None:
        """Make all that has been placed survive a power cut."""
        disk.sync(self.root, self._unsynced)
        self._unsynced.clear()

    def take_unwritten(self) -> list[Unwritten]:
        unwritten, self._unwritten = self._unwritten, []
        return unwritten

    def remove(self, path: str) -> None:
        """What cannot be removed stays, as a file of the user's would."""
        with contextlib.suppress(OSError):
            self._check_folders(path)
            self._retry_if_locked(os.unlink, self._prefix + path)
            self._remove_empty_folders(path)

    def add(self, name: str, content: bytes) -> Path:
        """Write a file of our own into `_mirror/`, unless it is there already."""
        return self._write_own(f"{ADDED}/{name}", content)

    def _write_own(self, path: str, content: bytes) -> Path:
        file = self.root / path
        with self._skip_if_locked(path, path):
            if self.size(path) != len(content) or self._retry_if_locked(file.read_bytes) != content:
                self._retry_if_locked(Path(self._staged(path)).write_bytes, content)
                self._put(self._staged(path), path)
        return file

    @contextlib.contextmanager
    def _skip_if_locked(self, url: str, path: str) -> Iterator[None]:
        """A file that stays held by another program is given up, and `take_unwritten` names it."""
        try:
            yield
        except PermissionError as error:
            self._give_up(url, path, error)

    def _give_up(self, url: str, path: str, error: OSError) -> None:
        reason = f"cannot write {self.root / path}: {error.strerror}"
        if isinstance(error, PermissionError):
            reason = reason.rstrip(".") + " (is it open in another program?)"
        elif isinstance(error, NotADirectoryError):
            reason = f"cannot write {error.filename2 or error.filename}: {error.strerror}"
        self._unwritten.append(Unwritten(url, path, reason))
        with contextlib.suppress(OSError):
            os.unlink(self._staged(path))

    def added(self, folder: str) -> list[str]:
        """The names of our own files in a folder of `_mirror/`."""
        try:
            return os.listdir(f"{self._prefix}{ADDED}/{folder}")
        except OSError:
            return []

    def _place(self, url: str, path: str, staged: str) -> None:
        try:
            self._put(staged, path)
        except OSError as error:
            if error.errno in _WHOLE_DISK:
                raise
            self._give_up(url, path, error)

    def _put(self, staged: str, path: str) -> None:
        self._make_folders(path.rpartition("/")[0])
        self._retry_if_locked(os.replace, staged, self._prefix + path)
        self._unsynced.append(path)

    def _staged(self, path: str) -> str:
        return self._staging + key(path)

    def _make_folders(self, folder: str) -> None:
        if folder in self._real_folders:
            return
        self._make_folders(folder.rpartition("/")[0])
        with contextlib.suppress(FileExistsError):
            os.mkdir(self._prefix + folder)
        self._check_folder(folder)
        self._real_folders.add(folder)

    def _check_folders(self, path: str) -> None:
        while path := path.rpartition("/")[0]:
            self._check_folder(path)

    def _check_folder(self, folder: str) -> None:
        if self.occupied(folder, as_folder=True):
            reason = "it is a symbolic link or a file, where the copy needs a folder"
            raise NotADirectoryError(errno.ENOTDIR, reason, self._prefix + folder)

    def _remove_empty_folders(self, path: str) -> None:
        with contextlib.suppress(OSError):
            while path := path.rpartition("/")[0]:
                os.rmdir(self._prefix + path)
                self._real_folders.discard(path)
