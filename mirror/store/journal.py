"""The journal: all of the SQL. docs/format.md describes the tables."""

import contextlib
import json
import os
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from mirror.errors import DISK_FULL, DiskError
from mirror.model import Attempt, Capture, Links

FORMAT = 1
FILE = "journal.sqlite"

_SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE attempts (
    url TEXT PRIMARY KEY, state TEXT NOT NULL, referrer TEXT NOT NULL, status INTEGER NOT NULL,
    detail TEXT NOT NULL, fault TEXT NOT NULL, round INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE captures (
    url TEXT NOT NULL UNIQUE, address TEXT NOT NULL, headers TEXT NOT NULL,
    fetched_at REAL NOT NULL, media_type TEXT NOT NULL, size INTEGER NOT NULL,
    digest TEXT NOT NULL, preferred TEXT NOT NULL, path TEXT NOT NULL, file_size INTEGER NOT NULL,
    file_digest TEXT NOT NULL, stamp TEXT NOT NULL, uses INTEGER NOT NULL,
    novelty INTEGER NOT NULL, added_in INTEGER NOT NULL, changed_in INTEGER NOT NULL,
    pinned TEXT, links BLOB NOT NULL);
CREATE TABLE originals (digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE redirects (
    url TEXT PRIMARY KEY, status INTEGER NOT NULL, target TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE skipped (
    url TEXT PRIMARY KEY, rule TEXT NOT NULL, referrer TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE listings (url TEXT PRIMARY KEY, listed TEXT NOT NULL, fetched TEXT) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
_CAPTURE = ", ".join(Capture._fields)
_UPSERT = f"""INSERT INTO captures ({_CAPTURE}, links) VALUES ({"?, " * len(Capture._fields)} ?)
ON CONFLICT (url) DO UPDATE SET
{", ".join(f"{name} = excluded.{name}" for name in (*Capture._fields[1:], "links"))},
pinned = CASE WHEN path = excluded.path THEN pinned END"""
_BATCH = 500


def pack(links: Links) -> bytes:
    return zlib.compress(json.dumps(links, separators=(",", ":")).encode(), 1)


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

    def __init__(self, file: Path, writable: bool = False) -> None:
        self._root = file.parent.parent
        self._writable = writable
        # Even a reader opens for writing when it may, so that SQLite can finish a cut commit.
        uri = f"{file.absolute().as_uri()}?mode=rw"
        self._db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
        try:
            self._check()
        except BaseException:
            self._db.close()
            raise
        if not writable:
            self._db.execute("PRAGMA query_only = ON")

    def prepare(self) -> None:
        """Get ready for many commits. This changes the file, so it follows every check."""
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")

    @staticmethod
    def create(file: Path) -> None:
        """Under another name first, so that an empty journal always means damage."""
        draft = file.with_suffix(".tmp")
        draft.unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(draft)) as db:
            db.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA} COMMIT;")
        os.replace(draft, file)

    def _check(self) -> None:
        version = self._value("PRAGMA user_version")
        if version > FORMAT:
            raise DiskError(
                f"{self._root} was made by a newer mirror (format {version}; this one reads "
                f"{FORMAT}). Nothing was changed. Upgrade mirror to use it."
            )
        if version < 1:
            raise damaged(self._root, "it is empty")
        if self._writable and self._value("PRAGMA quick_check(1)") != "ok":
            raise damaged(self._root, "it fails SQLite's check")

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        """Drops what was not committed. At rest the journal is one file, readable from a DVD."""
        with contextlib.suppress(sqlite3.Error):
            self._db.rollback()
            if self._writable:
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    def _value(self, sql: str, *arguments: object) -> Any:
        row = self._db.execute(sql, arguments).fetchone()
        return row[0] if row else None

    def _run(self, sql: str, *arguments: object) -> sqlite3.Cursor:
        return self._db.execute(sql, arguments)

    def get(self, key: str, default: Any = None) -> Any:
        text = self._value("SELECT value FROM meta WHERE key = ?", key)
        return default if text is None else _loads(text)

    def set(self, key: str, value: object) -> None:
        self._run("REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def attempt(self, url: str) -> Attempt | None:
        row = self._run("SELECT * FROM attempts WHERE url = ?", url).fetchone()
        return Attempt(*row) if row else None

    def attempts(self, state: str) -> list[Attempt]:
        rows = self._run("SELECT * FROM attempts WHERE state = ? ORDER BY url", state)
        return [Attempt(*row) for row in rows]

    def put_attempt(self, attempt: Attempt) -> None:
        self._run("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", *attempt)

    def unconfirmed(self, round: int) -> list[str]:
        """Captures that the site did not serve in a round."""
        sql = """SELECT url FROM captures LEFT JOIN attempts USING (url)
                 WHERE state IS NOT 'saved' OR round != ?"""
        return [url for (url,) in self._run(sql, round)]

    def capture(self, url: str) -> Capture | None:
        row = self._run(f"SELECT {_CAPTURE} FROM captures WHERE url = ?", url).fetchone()
        return _capture(row) if row else None

    def captures(self) -> Iterator[Capture]:
        """In batches, so that memory stays flat and rows may be changed on the way."""
        sql = f"SELECT {_CAPTURE}, rowid FROM captures WHERE rowid > ? ORDER BY rowid LIMIT ?"
        last = 0
        while rows := self._run(sql, last, _BATCH).fetchall():
            last = rows[-1][-1]
            yield from (_capture(row[:-1]) for row in rows)

    def paths(self) -> Iterable[tuple[str, str]]:
        return self._run("SELECT url, path FROM captures")

    def links(self, url: str) -> Links:
        data = self._value("SELECT links FROM captures WHERE url = ?", url)
        found: Links = _loads(zlib.decompress(data)) if data else {}
        return found

    def links_among(self, wanted: Collection[str]) -> Iterator[tuple[str, list[str]]]:
        """Each capture that refers to any of some URLs, with those that it refers to."""
        # For a few URLs, searching the JSON's text is several times quicker than parsing it.
        keys = {url: json.dumps(url).encode() + b":" for url in wanted} if len(wanted) < 20 else {}
        for url, packed in self._run("SELECT url, links FROM captures"):
            text = zlib.decompress(packed)
            if keys:
                found = [link for link, key in keys.items() if key in text]
            else:
                found = [link for link in _loads(text) if link in wanted]
            if found:
                yield url, found

    def put_capture(self, capture: Capture, links: Links) -> None:
        url, address, headers, *rest = capture
        self._run(_UPSERT, url, address, json.dumps(headers), *rest, pack(links))

    def change(self, url: str, **columns: object) -> None:
        names = ", ".join(f"{name} = ?" for name in columns)
        self._run(f"UPDATE captures SET {names} WHERE url = ?", *columns.values(), url)

    def drop_capture(self, url: str) -> None:
        self._run("DELETE FROM captures WHERE url = ?", url)

    def has_stamp_ending(self, mark: str) -> bool:
        return bool(self._value("SELECT 1 FROM captures WHERE stamp LIKE '%' || ?", mark))

    def has_contested_names(self) -> bool:
        sql = "SELECT 1 FROM captures WHERE path NOT IN ('', preferred) AND pinned IS NOT path"
        return bool(self._value(sql))

    def name_wishes(self) -> Iterable[tuple[str, str, str, str]]:
        sql = "SELECT url, preferred, coalesce(pinned, ''), digest FROM captures WHERE path != ''"
        return self._run(sql)

    def pin_names(self) -> None:
        self._run("UPDATE captures SET pinned = path WHERE pinned IS NOT path")

    def original(self, digest: str) -> bytes | None:
        data = self._value("SELECT data FROM originals WHERE digest = ?", digest)
        return None if data is None else zlib.decompress(data)

    def has_original(self, digest: str) -> bool:
        return bool(self._value("SELECT 1 FROM originals WHERE digest = ?", digest))

    def put_original(self, digest: str, compressed: bytes) -> None:
        self._run("INSERT OR IGNORE INTO originals VALUES (?, ?)", digest, compressed)

    def drop_unused_originals(self) -> None:
        self._run("DELETE FROM originals WHERE digest NOT IN (SELECT digest FROM captures)")

    def redirects(self) -> Iterable[tuple[str, int, str]]:
        return self._run("SELECT * FROM redirects")

    def put_redirect(self, url: str, status: int, target: str) -> None:
        self._run("REPLACE INTO redirects VALUES (?, ?, ?)", url, status, target)

    def drop_redirect(self, url: str) -> None:
        self._run("DELETE FROM redirects WHERE url = ?", url)

    def skipped(self) -> Iterable[tuple[str, str, str]]:
        """Each refused URL, with its rule and its referrer."""
        return self._run("SELECT * FROM skipped")

    def skip_of(self, url: str) -> tuple[str, str] | None:
        row = self._run("SELECT rule, referrer FROM skipped WHERE url = ?", url).fetchone()
        return (row[0], row[1]) if row else None

    def skip_counts(self) -> list[tuple[str, int, str]]:
        sql = "SELECT rule, count(*), min(url) FROM skipped GROUP BY rule ORDER BY 2 DESC, 1"
        return self._run(sql).fetchall()

    def put_skip(self, url: str, rule: str, referrer: str) -> None:
        self._run("REPLACE INTO skipped VALUES (?, ?, ?)", url, rule, referrer)

    def drop_skip(self, url: str) -> None:
        self._run("DELETE FROM skipped WHERE url = ?", url)

    def drop_skips(self) -> None:
        self._run("DELETE FROM skipped")

    def put_listings(self, dates: Iterable[tuple[str, str]]) -> None:
        sql = """INSERT INTO listings VALUES (?, ?, NULL)
                 ON CONFLICT (url) DO UPDATE SET listed = excluded.listed"""
        self._db.executemany(sql, dates)

    def forget_listings(self) -> None:
        self._run("UPDATE listings SET listed = ''")

    def confirm_listing(self, url: str) -> None:
        self._run("UPDATE listings SET fetched = listed WHERE url = ?", url)

    def listing_is_unchanged(self, url: str) -> bool:
        sql = "SELECT 1 FROM listings WHERE url = ? AND listed != '' AND fetched = listed"
        return bool(self._value(sql, url))


def _capture(row: tuple[Any, ...]) -> Capture:
    return Capture(row[0], row[1], _loads(row[2]), *row[3:])


def _loads(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise sqlite3.DataError("a row is not JSON") from None
