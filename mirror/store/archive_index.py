"""Where each response of some WARC files is. It is a temporary file, so memory stays flat."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from mirror.errors import DiskError

_BATCH = 2000


class Entry(NamedTuple):
    """One recorded response."""

    url: str
    place: str  # The same for each alias of the URL.
    domain: str
    record_id: str
    concurrent_to: str
    date: float
    status: int
    content_type: str
    is_page: bool
    location: str
    digest: str
    refers_to: str  # For a revisit, the place of the record that has the body. Otherwise empty.
    part: int  # Which file it is in.
    offset: int
    deed: str = ""  # The request's method and body, unless it was a GET.
    variant: str = ""  # The headers that a script added to the request.


class Site(NamedTuple):
    """A domain of which there are pages."""

    domain: str
    first_page: str
    pages: int


_SCHEMA = f"""
PRAGMA journal_mode = OFF;
CREATE TABLE entries ({", ".join(Entry._fields)});
CREATE TABLE requests (record_id, concurrent_to, deed, variant);
"""
_FINISH = """
CREATE INDEX by_place ON entries (place);
CREATE INDEX by_digest ON entries (digest) WHERE refers_to = '';
CREATE INDEX request_ids ON requests (record_id);
CREATE INDEX request_partners ON requests (concurrent_to);
-- Either record of an exchange may name the other.
UPDATE entries SET (deed, variant) = (
    SELECT deed, variant FROM requests WHERE concurrent_to = entries.record_id)
WHERE record_id != '' AND record_id IN (SELECT concurrent_to FROM requests);
UPDATE entries SET (deed, variant) = (
    SELECT deed, variant FROM requests WHERE record_id = entries.concurrent_to)
WHERE concurrent_to != '' AND concurrent_to IN (SELECT record_id FROM requests);
"""


class ArchiveIndex:
    """It is filled and finished once. Then any thread may read it."""

    def __init__(self) -> None:
        # With no name, SQLite keeps the database in a file that it removes by itself.
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript(_SCHEMA)
        self._lock = threading.Lock()

    def add(self, entry: Entry) -> None:
        self._run(f"INSERT INTO entries VALUES ({', '.join('?' * len(entry))})", *entry)

    def add_request(self, record_id: str, concurrent_to: str, deed: str, variant: str) -> None:
        sql = "INSERT INTO requests VALUES (?, ?, ?, ?)"
        self._run(sql, record_id, concurrent_to, deed, variant)

    def finish(self) -> None:
        for statement in _FINISH.split(";"):
            self._run(statement)

    def at(self, place: str, deed: str = "") -> list[Entry]:
        rows = self._run("SELECT * FROM entries WHERE place = ? AND deed = ?", place, deed)
        return [Entry(*row) for row in rows]

    def original_of(self, revisit: Entry) -> Entry | None:
        """The record that has a revisit's body."""
        if revisit.digest:
            sql = "SELECT * FROM entries WHERE digest = ? AND refers_to = '' LIMIT 1"
            rows = self._run(sql, revisit.digest)
        else:
            sql = """SELECT * FROM entries WHERE place = ? AND refers_to = '' AND status = 200
                AND date <= ? ORDER BY date DESC LIMIT 1"""
            rows = self._run(sql, revisit.refers_to, revisit.date)
        return Entry(*rows[0]) if rows else None

    def sites(self) -> list[Site]:
        """In the order of their first pages."""
        sql = """SELECT domain, url, count(DISTINCT place), min(rowid) AS first FROM entries
            WHERE is_page AND status = 200 AND deed = '' GROUP BY domain ORDER BY first"""
        return [Site(*row[:3]) for row in self._run(sql)]

    def urls(self, domain: str, are_pages: bool) -> Iterator[list[str]]:
        """In batches, those that a plain GET was answered for."""
        sql = """SELECT rowid, url FROM entries WHERE rowid > ? AND domain = ? AND is_page = ?
            AND status = 200 AND deed = '' AND variant = '' ORDER BY rowid LIMIT ?"""
        last = 0
        while rows := self._run(sql, last, domain, are_pages, _BATCH):
            last = rows[-1][0]
            yield [url for _, url in rows]

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise DiskError(
                f"Cannot keep the archive's index in a temporary file: {error}."
            ) from None
