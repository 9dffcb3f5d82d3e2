"""Questions that the report and the search ask of a journal. SQLite does the counting."""

import sqlite3
from collections.abc import Iterable

from mirror.store.journal import Journal
from mirror.urls import media

PAGE_TYPES = tuple(name for name in media.EXTENSIONS if media.kind_of(name) in media.PAGES)
_IS_PAGE = f"media_type IN ({', '.join('?' * len(PAGE_TYPES))})"


class Figures:
    def __init__(self, journal: Journal) -> None:
        self._run = journal._run

    def pages(self) -> Iterable[tuple[str, str, str]]:
        """The URL, path and digest of each saved page, shortest path first."""
        sql = f"""SELECT url, path, digest FROM captures WHERE path != '' AND {_IS_PAGE}
                  ORDER BY length(path), path, length(url), url"""
        return self._run(sql, *PAGE_TYPES)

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

    def skip_examples(self, limit: int) -> sqlite3.Cursor:
        """The first URLs that each rule refused, as (rule, URL)."""
        sql = """SELECT rule, url FROM (
                     SELECT rule, url, row_number() OVER (PARTITION BY rule ORDER BY url) AS n
                     FROM skipped) WHERE n <= ?"""
        return self._run(sql, limit)
