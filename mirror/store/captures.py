"""The journal's captures, with their links and their originals."""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from mirror import limits
from mirror.model import UNCONVERTED, Capture, Links, Use, is_parsed
from mirror.policy.claims import Wish
from mirror.store.journal import Journal, loads
from mirror.urls import media

_NAMES = Capture._fields
COLUMNS = ", ".join(_NAMES)
_UPSERT = f"""INSERT INTO captures ({COLUMNS}, links) VALUES ({"?, " * len(_NAMES)} ?)
ON CONFLICT (url) DO UPDATE SET
{", ".join(f"{name} = excluded.{name}" for name in (*_NAMES[1:], "links"))},
pinned = CASE WHEN path = excluded.path THEN pinned END"""
_BATCH = 500
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def from_row(row: tuple[Any, ...]) -> Capture:
    return Capture(row[0], row[1], loads(row[2]), *row[3:])


def packed(links: Links) -> bytes:
    # Setting up zlib's usual tables would take longer than compressing so little.
    packer = zlib.compressobj(1, wbits=12, memLevel=4)
    return packer.compress(_COMPACT.encode(links).encode()) + packer.flush()


def unpacked(data: bytes | None) -> Links:
    links: Links = loads(zlib.decompress(data)) if data else {}
    return links


class Captures:
    """The table of today's responses."""

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value

    def __iter__(self) -> Iterator[Capture]:
        """In batches, so that memory stays flat and rows may be changed on the way."""
        sql = f"SELECT {COLUMNS}, rowid FROM captures WHERE rowid > ? ORDER BY rowid LIMIT ?"
        last = 0
        while rows := self._run(sql, last, _BATCH).fetchall():
            last = rows[-1][-1]
            yield from (from_row(row[:-1]) for row in rows)

    def get(self, url: str) -> Capture | None:
        row = self._run(f"SELECT {COLUMNS} FROM captures WHERE url = ?", url).fetchone()
        return from_row(row) if row else None

    def paths(self) -> Iterable[tuple[str, str]]:
        return self._run("SELECT url, path FROM captures")

    def conversions(self) -> Iterator[tuple[str, str, int]]:
        """The URL, conversion and uses of each file that is made from an original."""
        sql = "SELECT url, conversion, uses, media_type, size FROM captures WHERE path != ''"
        return (row[:3] for row in self._run(sql) if is_parsed(*row[3:]))

    def put(self, capture: Capture, links: Links) -> None:
        url, address, headers, *rest = capture
        row = url, address, json.dumps(headers), *rest, packed(links)
        self._run(_UPSERT, *row)

    def change(self, url: str, **fields: object) -> None:
        """The keywords are fields of `Capture`."""
        names = ", ".join(f"{name} = ?" for name in fields)
        self._run(f"UPDATE captures SET {names} WHERE url = ?", *fields.values(), url)

    def add_uses(self, capture: Capture, uses: int) -> None:
        if Use.adds_to(uses, capture.uses):
            self.change(capture.url, uses=capture.uses | uses)

    def drop(self, url: str) -> None:
        self._run("DELETE FROM captures WHERE url = ?", url)

    def links(self, url: str) -> Links:
        return unpacked(self._value("SELECT links FROM captures WHERE url = ?", url))

    def linking_to(self, wanted: Collection[str]) -> Iterator[tuple[str, list[str]]]:
        """Each capture that refers to any of some URLs, with those that it refers to."""
        wanted = set(wanted)
        for url, data in self._run("SELECT url, links FROM captures"):
            if found := wanted.intersection(unpacked(data)):
                yield url, sorted(found)

    def has_file(self, path: str, digest: str) -> bool:
        sql = "SELECT 1 FROM captures WHERE path = ? AND file_digest = ?"
        return bool(self._value(sql, path, digest))

    def path_today(self, capture: Capture) -> str:
        """Where a version's file is if it is still current, even for an earlier run's snapshot."""
        sql = "SELECT path FROM main.captures WHERE url = ? AND digest = ?"
        return self._value(sql, capture.url, capture.digest) or ""

    def any_has_runtime(self) -> bool:
        return bool(self._value("SELECT 1 FROM captures WHERE has_runtime"))

    def with_search_boxes(self, limit: int) -> list[str]:
        """For each set of search boxes, the URL of the smallest page that has it."""
        sql = """SELECT url, min(size) FROM captures WHERE search_boxes != ''
                 GROUP BY search_boxes ORDER BY count(*) DESC, url LIMIT ?"""
        return [url for url, _ in self._run(sql, limit)]

    def unwritten(self) -> list[str]:
        """The URLs whose files could not be converted, or could not take their names."""
        sql = "SELECT url FROM captures WHERE path != '' AND (file_digest = '' OR conversion = ?)"
        return [url for (url,) in self._run(sql, UNCONVERTED)]

    def unparsed_pages(self) -> list[str]:
        sql = "SELECT url, media_type FROM captures WHERE size > ? ORDER BY url"
        rows = self._run(sql, limits.PARSED_SIZE)
        return [url for url, media_type in rows if media_type in media.PAGE_TYPES]

    def has_contested_names(self) -> bool:
        sql = "SELECT 1 FROM captures WHERE path NOT IN ('', preferred) AND pinned IS NOT path"
        return bool(self._value(sql))

    def equal_but_for_query(self) -> list[list[str]]:
        """Each group of pages with one path and the same bytes, unless its names are all final."""
        sql = """SELECT json_group_array(url) FROM captures
                 WHERE digest IN (SELECT digest FROM captures WHERE instr(url, '?'))
                 AND path != '' AND media_type = ?
                 GROUP BY digest, substr(url, 1, instr(url || '?', '?') - 1)
                 HAVING count(DISTINCT path) > 1 AND max(pinned IS NOT path)"""
        return [sorted(loads(urls)) for (urls,) in self._run(sql, media.HTML)]

    def name_wishes(self) -> Iterable[Wish]:
        sql = "SELECT url, preferred, coalesce(pinned, ''), digest FROM captures WHERE path != ''"
        return map(Wish._make, self._run(sql))

    def pin_names(self) -> None:
        self._run("UPDATE captures SET pinned = path WHERE pinned IS NOT path")

    def pages(self, types: Collection[str] = media.PAGE_TYPES) -> Iterable[tuple[str, str, str]]:
        """The URL, path and digest of each saved page, shortest path first."""
        sql = f"""SELECT url, path, digest FROM captures
                  WHERE path != '' AND media_type IN ({", ".join("?" * len(types))})
                  ORDER BY length(path), path, length(url), url"""
        return self._run(sql, *types)

    def folders(self) -> list[tuple[str, str, int, int]]:
        """Each folder and media type, with its number of files and their size."""
        # Trimming every character but the slash leaves the folder.
        sql = """SELECT rtrim(path, replace(path, '/', '')), media_type, count(*), sum(file_size)
                 FROM (SELECT path, media_type, file_size FROM captures WHERE path != ''
                       GROUP BY path) GROUP BY 1, 2"""
        return self._run(sql).fetchall()

    def largest(self, limit: int) -> list[tuple[str, int]]:
        sql = """SELECT DISTINCT path, file_size FROM captures WHERE path != ''
                 ORDER BY file_size DESC, path LIMIT ?"""
        return self._run(sql, limit).fetchall()

    def added(self, round: int, limit: int) -> tuple[int, list[str]]:
        return self._listed("added_in = ?1", round, limit)

    def changed(self, round: int, limit: int) -> tuple[int, list[str]]:
        return self._listed("changed_in = ?1 AND added_in != ?1", round, limit)

    def _listed(self, condition: str, round: int, limit: int) -> tuple[int, list[str]]:
        """How many captures meet a condition, and the first of their URLs."""
        sql = f"SELECT url, count(*) OVER () FROM captures WHERE {condition} ORDER BY url LIMIT ?2"
        rows = self._run(sql, round, limit).fetchall()
        return rows[0][1] if rows else 0, [url for url, _ in rows]


class CapturesExcept(Captures):
    """The responses, less those of some URLs."""

    def __init__(self, journal: Journal, hidden: frozenset[str]) -> None:
        super().__init__(journal)
        self._hidden = hidden

    def __iter__(self) -> Iterator[Capture]:
        return (each for each in super().__iter__() if each.url not in self._hidden)

    def get(self, url: str) -> Capture | None:
        return None if url in self._hidden else super().get(url)

    def paths(self) -> Iterable[tuple[str, str]]:
        return (row for row in super().paths() if row[0] not in self._hidden)

    def pages(self, types: Collection[str] = media.PAGE_TYPES) -> Iterable[tuple[str, str, str]]:
        return (row for row in super().pages(types) if row[0] not in self._hidden)


class Originals:
    """Bodies as the server sent them, each stored once under its digest."""

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value

    def __contains__(self, digest: str) -> bool:
        return bool(self._value("SELECT 1 FROM originals WHERE digest = ?", digest))

    def get(self, digest: str) -> bytes | None:
        data = self._value("SELECT data FROM originals WHERE digest = ?", digest)
        return None if data is None else zlib.decompress(data)

    def put(self, digest: str, compressed: bytes) -> None:
        self._run("INSERT OR IGNORE INTO originals VALUES (?, ?)", digest, compressed)

    def drop(self, digest: str) -> None:
        self._run("DELETE FROM originals WHERE digest = ?", digest)

    def drop_unused(self) -> None:
        used = "SELECT digest FROM captures UNION SELECT coalesce(digest, '') FROM versions"
        self._run(f"DELETE FROM originals WHERE digest NOT IN ({used})")
