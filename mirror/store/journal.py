"""The connection to a copy's journal. The modules beside this one hold its tables' SQL."""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mirror.errors import DISK_FULL, DiskError
from mirror.store import migrations
from mirror.system.locked_files import LockedFiles
from mirror.urls.naming import STATE

FILE = f"{STATE}/journal.sqlite"
_LOGS = ("-wal", "-journal")
# A write-ahead log needs a file of shared memory, which some disks cannot map or lock.
_NO_SHARED_MEMORY = ("SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMMAP", "SQLITE_IOERR_SHMLOCK")
_NO_RECOVERY = (*_NO_SHARED_MEMORY, "SQLITE_CANTOPEN", "SQLITE_READONLY")


@contextlib.contextmanager
def translated(folder: Path) -> Iterator[None]:
    """Turn SQLite's errors, and those of a damaged row, into ones that say what to do."""
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
            raise DiskError(DISK_FULL.format(folder)) from None
        if name.startswith(("SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise DiskError(f"Cannot use the journal in {folder}: {error}.") from None
        raise damaged(folder, str(error)) from None


def damaged(folder: Path, detail: str) -> DiskError:
    return DiskError(
        f"The journal in {folder} is damaged ({detail}). Nothing was changed, and the pages still "
        "open. Restore .mirror from a backup, or rename the folder and run again for a new copy."
    )


class Journal:
    """Writes gather in one transaction until `commit`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._db: sqlite3.Connection
        self._is_simulated = False
        self.is_writing = False

    @contextlib.contextmanager
    def reading(self, setup: Iterable[str] = (), as_it_is: bool = False) -> Iterator[None]:
        """`setup` may make temporary tables. `as_it_is` leaves an old format looking old."""
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(self._connected(self._root / FILE))
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith(_NO_RECOVERY):
                    raise
                stack.enter_context(self._connected_without_writing())
            self._is_simulated = not as_it_is and migrations.simulate(self._db)
            for sql in setup:
                self._db.execute(sql)
            self._db.execute("PRAGMA query_only = ON")
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Drops what was not committed. At rest the journal is one file, readable from a DVD."""
        if not (self._root / FILE).exists():
            self._create()
        self._db = _connect(self._root / FILE)
        self.is_writing = True
        try:
            self._leave_unusable_log()
            self._check_version()
            try:
                yield
            finally:
                with contextlib.suppress(sqlite3.Error):
                    self._db.rollback()
                    self._db.execute("PRAGMA busy_timeout = 0")
                    self._db.execute("PRAGMA journal_mode = DELETE")
        finally:
            self._db.close()

    def catch_up(self) -> bool:
        """Returns True, and stops simulating, once a writer has migrated to the newest format."""
        if not self._is_simulated or self.value("PRAGMA user_version") < len(migrations.STEPS):
            return False
        self._is_simulated = False
        self._db.execute("PRAGMA query_only = OFF")
        sql = "SELECT name FROM sqlite_temp_master WHERE type = 'table'"
        for (table,) in self._db.execute(sql).fetchall():
            self._db.execute(f"DROP TABLE temp.{table}")
        self._db.execute("PRAGMA query_only = ON")
        return True

    def check(self) -> None:
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise damaged(self._root, "it fails SQLite's check")

    def prepare(self) -> None:
        """Get ready for many commits. This changes the file, so it follows every check."""
        self._db.execute("PRAGMA journal_mode = WAL")
        self._leave_unusable_log()
        self._db.execute("PRAGMA synchronous = FULL")

    def migrate(self) -> None:
        migrations.migrate(self._db)

    def commit(self) -> None:
        self._db.commit()

    def wipe_free_pages(self) -> None:
        """Rewrite the file and empty its log, so that nothing deleted can be read from either."""
        self._db.commit()
        self._db.execute("VACUUM")
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Let SQL call a function of one value."""
        self._db.create_function(name, 1, function, deterministic=True)

    def run(self, sql: str, *arguments: object) -> sqlite3.Cursor:
        return self._db.execute(sql, arguments)

    def run_for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)

    def value(self, sql: str, *arguments: object) -> Any:
        row = self._db.execute(sql, arguments).fetchone()
        return row[0] if row else None

    def _create(self) -> None:
        """Under another name first, so that an empty journal always means damage."""
        file = self._root / FILE
        draft = file.with_suffix(".tmp")
        draft.unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(draft)) as db:
            db.execute("PRAGMA journal_mode = OFF")
            migrations.migrate(db)
        LockedFiles().retry_if_locked(os.replace, draft, file)

    def _leave_unusable_log(self) -> None:
        """Go back to a rollback journal, which is slower, if the disk cannot hold a WAL."""
        try:
            self.value("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname not in _NO_SHARED_MEMORY:
                raise
            self._db.close()
            file = self._root / FILE
            with contextlib.closing(_connect(file)) as alone:
                alone.execute("PRAGMA locking_mode = EXCLUSIVE")  # So that it shares no memory.
                alone.execute("PRAGMA journal_mode = DELETE")
            Path(f"{file}-shm").unlink(missing_ok=True)
            self._db = _connect(file)

    @contextlib.contextmanager
    def _connected(self, file: Path, mode: str = "mode=rw") -> Iterator[None]:
        self._db = _connect(file, mode)
        with contextlib.closing(self._db):
            self._check_version()
            yield

    @contextlib.contextmanager
    def _connected_without_writing(self) -> Iterator[None]:
        """What a killed run left in a log must be played back, so that is done to a duplicate."""
        file = self._root / FILE
        with contextlib.ExitStack() as stack:
            logs = [log for end in _LOGS if (log := Path(f"{file}{end}")).exists()]
            if logs:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mirror-")))
                try:
                    for each in (file, *logs):
                        shutil.copyfile(each, folder / each.name)
                except OSError as error:
                    raise DiskError(f"Cannot use the journal in {self._root}: {error}.") from None
                stack.enter_context(self._connected(folder / file.name))
            else:
                stack.enter_context(self._connected(file, "immutable=1"))
            yield

    def _check_version(self) -> None:
        version, newest = self.value("PRAGMA user_version"), len(migrations.STEPS)
        if version > newest:
            raise DiskError(
                f"{self._root} was made by a newer mirror (format {version}; this one reads "
                f"{newest}). Nothing was changed. Upgrade mirror to use it."
            )
        if version < 1:
            raise damaged(self._root, "it is empty")


def _connect(file: Path, mode: str = "mode=rw") -> sqlite3.Connection:
    """Even a reader opens for writing when it may, so that SQLite can finish a cut commit."""
    # Not `as_uri`, which gives a network share's server as a host, and SQLite accepts none.
    uri = f"file:{quote(os.fsencode(file.absolute()), safe='')}?{mode}"
    return sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)


def loads(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise sqlite3.DataError("a row is not JSON") from None
