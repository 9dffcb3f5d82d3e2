"""The full-text index, `.mirror/search.sqlite`. It is derived, so a bad one is thrown away.

Text arrives already cut into terms. Writes come in short transactions, each right by itself, so a
build that is stopped carries on, and two processes may build at once.
"""

import atexit
import contextlib
import functools
import json
import os
import shutil
import sqlite3
import tempfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mirror.errors import DISK_FULL, DiskError, disk_error
from mirror.urls.naming import STATE

T = TypeVar("T")

FILE = "search.sqlite"
_SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, url TEXT NOT NULL, stamp TEXT NOT NULL,
        digest TEXT NOT NULL, cleaning TEXT NOT NULL DEFAULT '', title_terms TEXT, length INTEGER,
        is_listing INTEGER, twins TEXT, source BLOB NOT NULL, entry BLOB)""",
    "CREATE VIRTUAL TABLE words USING fts5 (title, headings, body, content='', tokenize='ascii')",
    "CREATE VIRTUAL TABLE places USING fts5vocab (words, instance)",
)
_BATCH = 100
_PLACES_IN_PAGE = 1 << 33  # FTS5 counts offsets in 31 bits.
_PATIENCE = 60
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "FULL", "IOERR", "READONLY", "CANTOPEN"))


class Section(NamedTuple):
    """The text under one heading."""

    anchor: str
    heading: str
    text: str


class Entry(NamedTuple):
    """What is searched of one page."""

    title: str
    sections: list[Section]
    is_listing: bool  # Whether it mostly leads to other pages.
    group: str  # Equal for one page at several addresses.

    @property
    def columns(self) -> tuple[str, str, str]:
        headings = " ".join(heading for _, heading, _ in self.sections)
        return self.title, headings, " ".join(f"{head} {text}" for _, head, text in self.sections)


class Match(NamedTuple):
    """A page that has all of a query's phrases."""

    path: str
    title_terms: str
    is_listing: int
    group: str
    score: float


class Page(NamedTuple):
    """What the offline search page needs in order to rank a page."""

    id: int
    path: str
    title_terms: str
    is_listing: int
    group: str
    length: int  # In terms.


class Phrase(NamedTuple):
    """Terms that must stand together. With `is_prefix`, the last may go on."""

    terms: tuple[str, ...]
    is_prefix: bool = False


Splitter = Callable[[str], list[str]]


class _Outdated(sqlite3.DatabaseError):
    """Made by a version that cut text into other terms."""


def using(root: Path, version: str, split: Splitter, work: Callable[["Index"], T]) -> T:
    """Do some work on a copy's index. Where that cannot be written, a temporary one serves."""
    file = root / STATE / FILE

    def attempt(file: Path) -> T:
        db = sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)
        with contextlib.closing(db):
            return work(Index(db, version, split))

    def renewing(file: Path) -> T:
        try:
            return attempt(file)
        except (sqlite3.DatabaseError, zlib.error) as error:
            if _name(error).startswith(_NOT_DAMAGE):
                raise
            file.unlink(missing_ok=True)
            return attempt(file)

    try:
        try:
            return renewing(file)
        except (sqlite3.OperationalError, OSError):
            if os.access(file.parent, os.W_OK) and (os.access(file, os.W_OK) or not file.exists()):
                raise
            return renewing(_stand_in(file.absolute()))
    except sqlite3.DatabaseError as error:
        if _name(error) == "SQLITE_FULL":
            raise DiskError(DISK_FULL.format(root)) from None
        raise DiskError(f"Cannot use the search index {file}: {error}.") from None
    except OSError as error:
        raise disk_error(error, root) from None


def _name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


@functools.cache
def _stand_in(file: Path) -> Path:
    """Kept while the process lasts, so that a server builds it once."""
    folder = tempfile.mkdtemp(prefix="mirror-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        shutil.copyfile(file, Path(folder, FILE))
    return Path(folder, FILE)


def _pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value, ensure_ascii=False).encode(), 1)


def _unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def _entry(data: bytes) -> Entry:
    title, sections, *rest = _unpack(data)
    return Entry(title, list(map(Section._make, sections)), *rest)


class Index:
    """A page's `source` is all of its text. Its entry is what is left once that is cleaned."""

    def __init__(self, db: sqlite3.Connection, version: str, split: Splitter) -> None:
        self._db = db
        self._split = split
        if self._is_empty():
            with self.transaction("IMMEDIATE"):
                if self._is_empty():
                    for statement in _SCHEMA:
                        db.execute(statement)
                    self.set("version", version)
        if self.get("version") != version:
            raise _Outdated("it is of another version")

    def _is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM sqlite_master").fetchone()

    @contextlib.contextmanager
    def transaction(self, mode: str = "DEFERRED") -> Iterator[None]:
        self._db.execute(f"BEGIN {mode}")
        with self._db:
            yield

    def get(self, key: str) -> Any:
        row = self._db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def set(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM pages"))

    def replace(self, paths: Iterable[str], rows: Iterable[tuple[str, str, str, str, Any]]) -> None:
        """Drop some pages, and add others as (path, URL, stamp, digest, source), still unclean."""
        with self.transaction("IMMEDIATE"):
            self.set("holds", None)
            for path in paths:
                sql = "SELECT id, entry FROM pages WHERE path = ?"
                if old := self._db.execute(sql, (path,)).fetchone():
                    self._unindex(*old)
                    self._db.execute("DELETE FROM pages WHERE id = ?", old[:1])
            sql = "INSERT INTO pages (path, url, stamp, digest, source) VALUES (?, ?, ?, ?, ?)"
            self._db.executemany(sql, ((*row[:-1], _pack(row[-1])) for row in rows))

    def sample(self, size: int) -> Iterator[Any]:
        """Sources picked by digest: at random, yet the same for the same pages."""
        sql = """SELECT source FROM pages
                 WHERE id IN (SELECT id FROM pages ORDER BY digest, path LIMIT ?)"""
        return (_unpack(source) for (source,) in self._db.execute(sql, (size,)))

    def clean(self, cleaning: str, entry_of: Callable[[Any], Entry]) -> None:
        """Make each page's entry, unless the cleaning of this name has already made it."""
        sql = (
            "SELECT id, source, entry FROM pages WHERE id > ? AND cleaning != ? ORDER BY id LIMIT ?"
        )
        last = 0
        while True:
            with self.transaction("IMMEDIATE"):
                rows = self._db.execute(sql, (last, cleaning, _BATCH)).fetchall()
                if not rows:
                    return
                for last, source, old in rows:
                    entry = entry_of(_unpack(source))
                    if old is None or _entry(old) != entry:
                        self._unindex(last, old)
                        self._index(last, entry)
                    self._db.execute("UPDATE pages SET cleaning = ? WHERE id = ?", (cleaning, last))

    def _index(self, id: int, entry: Entry) -> None:
        terms = [self._split(text) for text in entry.columns]
        columns = [" ".join(each) for each in terms]
        sql = "INSERT INTO words (rowid, title, headings, body) VALUES (?, ?, ?, ?)"
        self._db.execute(sql, (id, *columns))
        sql = """UPDATE pages SET title_terms = ?, length = ?, is_listing = ?, twins = ?, entry = ?
                 WHERE id = ?"""
        length = sum(map(len, terms))
        self._db.execute(sql, (columns[0], length, entry.is_listing, entry.group, _pack(entry), id))

    def _unindex(self, id: int, entry: bytes | None) -> None:
        """FTS5 keeps no text, so it must be told the very terms that it was given."""
        if entry is not None:
            columns = (" ".join(self._split(text)) for text in _entry(entry).columns)
            sql = """INSERT INTO words (words, rowid, title, headings, body)
                     VALUES ('delete', ?, ?, ?, ?)"""
            self._db.execute(sql, (id, *columns))

    def matches(
        self, phrases: Sequence[Phrase], weights: Sequence[float], near: int = 0
    ) -> list[Match]:
        """Each page that has every phrase, with its BM25 score. `near` bounds the words between."""
        quoted = (" ".join(phrase.terms).replace('"', '""') for phrase in phrases)
        pairs = zip(quoted, phrases, strict=True)
        query = " ".join(
            f'"{text}"*' if phrase.is_prefix else f'"{text}"' for text, phrase in pairs
        )
        sql = """SELECT path, title_terms, is_listing, twins, -bm25(words, ?, ?, ?)
                 FROM words JOIN pages ON pages.id = words.rowid WHERE words MATCH ?"""
        rows = self._db.execute(sql, (*weights, f"NEAR({query}, {near})" if near else query))
        return list(map(Match._make, rows))

    def page(self, path: str) -> tuple[str, Entry]:
        """A page's URL and entry."""
        sql = "SELECT url, entry FROM pages WHERE path = ?"
        url, entry = self._db.execute(sql, (path,)).fetchone()
        return url, _entry(entry)

    def pages(self) -> list[Page]:
        """Those that are indexed, in order of path."""
        sql = """SELECT id, path, title_terms, is_listing, twins, length FROM pages
                 WHERE length NOTNULL ORDER BY path"""
        return list(map(Page._make, self._db.execute(sql)))

    def places(self) -> Iterator[tuple[str, dict[int, list[int]]]]:
        """Each term in order, with its places by page id. A place is 3 * offset + column.

        SQLite hands over one number for an id and a place. On a manual, a row for each takes
        nearly twice as long.
        """
        sql = """SELECT term, json_group_array(
                     doc * ? + 3 * offset + (col = 'headings') + 2 * (col = 'body'))
                 FROM places GROUP BY term ORDER BY term"""
        for term, text in self._db.execute(sql, (_PLACES_IN_PAGE,)):
            numbers, by_page, start = sorted(json.loads(text)), {}, 0
            while start < len(numbers):
                id = numbers[start] // _PLACES_IN_PAGE
                first = id * _PLACES_IN_PAGE
                end = bisect_left(numbers, first + _PLACES_IN_PAGE, start)
                by_page[id] = [number - first for number in numbers[start:end]]
                start = end
            yield term, by_page
