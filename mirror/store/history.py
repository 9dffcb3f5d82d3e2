"""What each run replaced, so that an earlier state of the copy can be read or restored.

Runs that changed something are numbered from 1. A row for run N holds what a URL was before that
run, so the state that N left is the present one with all later rows undone. The rows of a run that
was killed, or that changed only markup, pass to the next run that gets a number.
"""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from mirror.errors import UsageError
from mirror.model import Capture, Extent, Links
from mirror.store.captures import COLUMNS, from_row, unpacked
from mirror.store.journal import Journal

_FIELDS = COLUMNS.removeprefix("url, ") + ", links"
_NOTE = f"""INSERT INTO old_captures (run, extent, url, {_FIELDS})
SELECT ?1, ?2, ?3, {_FIELDS} FROM (SELECT 1) LEFT JOIN captures ON url = ?3 WHERE true
ON CONFLICT (url, run) DO UPDATE SET extent = max(extent, excluded.extent)"""
_COUNT = """SELECT count(*) FILTER (WHERE old.digest IS NULL AND now.digest IS NOT NULL),
count(*) FILTER (WHERE old.digest != now.digest),
count(*) FILTER (WHERE old.digest IS NOT NULL AND now.digest IS NULL)
FROM old_captures AS old LEFT JOIN captures AS now USING (url) WHERE run = ? AND extent = ?"""


class Run(NamedTuple):
    number: int
    at: float
    added: int
    changed: int
    removed: int
    restored: int  # The run that it went back to, if it was a restore.
    is_finished: bool
    is_kept: bool  # Whether the state that it left can still be restored.


class Version(NamedTuple):
    """What the copy held for a URL at some time."""

    capture: Capture | None
    links: Links


class History:
    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value
        self._number = last.number + 1 if (last := self.last()) else 1
        self._has_noted = False

    def runs(self) -> list[Run]:
        return [_run(*row) for row in self._run("SELECT * FROM runs ORDER BY number")]

    def last(self) -> Run | None:
        row = self._run("SELECT * FROM runs ORDER BY number DESC LIMIT 1").fetchone()
        return _run(*row) if row else None

    def check(self, number: int) -> None:
        """Raises UsageError unless the state that a run left is kept."""
        kept = [run.number for run in self.runs() if run.is_kept]
        if number not in kept:
            fate = "is no longer kept" if kept and 0 < number < kept[0] else "does not exist"
            span = " to ".join(map(str, dict.fromkeys([*kept[:1], *kept[-1:]])))
            raise UsageError(f"Run {number} {fate}. The copy has: {span or 'none'}.")

    def version(self, url: str, number: int) -> Version:
        """A URL as a run left it."""
        sql = f"SELECT {COLUMNS}, links FROM old_captures WHERE url = ? AND run > ? ORDER BY run"
        row = self._run(f"{sql} LIMIT 1", url, number).fetchone()
        sql = f"SELECT {COLUMNS}, links FROM captures WHERE url = ?"
        row = row or self._run(sql, url).fetchone()
        return (
            Version(from_row(row[:-1]), unpacked(row[-1])) if row and row[1] else Version(None, {})
        )

    def touched(self, after: int, up_to: int | None = None) -> dict[str, Extent]:
        """The URLs that some runs replaced, added or removed."""
        sql = """SELECT url, max(extent) FROM old_captures WHERE run > ?1 AND (?2 IS NULL OR
                 run <= ?2) GROUP BY url"""
        return {url: Extent(extent) for url, extent in self._run(sql, after, up_to)}

    def changes_to(self, url: str) -> list[int]:
        sql = "SELECT run FROM old_captures WHERE url = ? AND extent = ? ORDER BY run"
        return [number for (number,) in self._run(sql, url, Extent.CONTENT)]

    def redirects_after(self, number: int) -> list[tuple[str, int | None, str]]:
        """Each redirect that has changed since a run, as it was. No status means none."""
        sql = """SELECT url, status, target, min(run) FROM old_redirects WHERE run > ?
                 GROUP BY url"""
        return [row[:3] for row in self._run(sql, number)]

    def digests(self) -> list[str]:
        """Of the earlier bodies, newest first."""
        sql = """SELECT digest FROM old_captures WHERE digest IS NOT NULL GROUP BY digest
                 ORDER BY max(run) DESC, min(size)"""
        return [digest for (digest,) in self._run(sql)]

    def latest_digests(self) -> set[str]:
        sql = "SELECT digest FROM old_captures WHERE run >= (SELECT max(number) FROM runs)"
        return {digest for (digest,) in self._run(sql)}

    def size(self) -> int:
        """What earlier pages, sheets and scripts take in the journal."""
        sql = """SELECT (SELECT total(length(data)) FROM originals WHERE digest IN
                 (SELECT digest FROM old_captures EXCEPT SELECT digest FROM captures))
                 + (SELECT total(length(links)) FROM old_captures)"""
        return int(self._value(sql))

    # Writing

    @property
    def has_noted(self) -> bool:
        return self._has_noted

    def carry_on(self) -> None:
        """A run that finishes a stopped one shares its number."""
        if (last := self.last()) and not last.is_finished:
            self._number = last.number

    def note(self, url: str, extent: Extent) -> None:
        """Call it before a capture is added, replaced or removed."""
        self._has_noted = True
        if self._number > 1:
            self._run(_NOTE, self._number, extent, url)

    def note_redirect(self, url: str) -> None:
        if self._number > 1:
            sql = """INSERT OR IGNORE INTO old_redirects SELECT ?1, ?2, status, target
                     FROM (SELECT 1) LEFT JOIN redirects ON url = ?2"""
            self._run(sql, self._number, url)

    def end(self, is_finished: bool, restored: int = 0) -> None:
        """Give the run its number, if it has changed something."""
        number = self._number
        counts = self._run(_COUNT, number, Extent.CONTENT).fetchone()
        if number == 1:
            counts = self._value("SELECT count(*) FROM captures WHERE path != ''"), 0, 0
        if any(counts) or restored or self._value("SELECT 1 FROM runs WHERE number = ?", number):
            row = number, time.time(), *counts, restored, is_finished
            self._run("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, 1)", *row)
            self._number += 1
        else:
            sql = "DELETE FROM old_captures WHERE run = ? AND extent = ?"
            self._run(sql, number, Extent.TOKENS)

    def trim(self, earlier_runs: int) -> bool:
        """Forget all but the latest run and some before it. Returns whether any row went."""
        oldest = self._number - 1 - earlier_runs
        self._run("UPDATE runs SET kept = 0 WHERE kept AND number < ?", oldest)
        up_to = oldest if earlier_runs else self._number
        self._run("DELETE FROM old_redirects WHERE run <= ?", up_to)
        return self._run("DELETE FROM old_captures WHERE run <= ?", up_to).rowcount > 0


def _run(*row: Any) -> Run:
    return Run._make([*row[:-2], *map(bool, row[-2:])])


def statements_for(number: int) -> Iterator[str]:
    """Temporary tables that hide the real ones, so that a connection sees what a run left."""
    for table, fields, exists in (
        ("captures", _FIELDS, "digest"),
        ("redirects", "status, target", "status"),
    ):
        later = f"FROM old_{table} WHERE run > {number:d}"
        yield f"""CREATE TEMP TABLE {table} AS
            SELECT url, {fields} FROM main.{table} WHERE url NOT IN (SELECT url {later})
            UNION ALL SELECT url, {fields} FROM (SELECT *, min(run) {later} GROUP BY url)
            WHERE {exists} IS NOT NULL"""
        yield f"CREATE UNIQUE INDEX temp.{table}_by_url ON {table} (url)"
