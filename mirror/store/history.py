"""The copy's runs, each an unchanging map from URL to response.

The tables `captures` and `redirects` hold today's map. The table `versions` holds each response
that a run had and today's map has not, with the first and the last run that had it. `held_since`
says in which run each of today's responses came, unless that was the first. So a run costs only
what it changed, and the map of run N is the versions that span N together with whatever has been
held since N or before.

Changes gather in the *open* run, whose number is one past the last *sealed* run's. Triggers move a
response to `versions` just before anything changes it, so no writer can forget to. Nothing else
writes to a sealed run, and a number is never used again once it is sealed.

A run is sealed when it ends with more than noise changed. One that is stopped or killed stays open,
and so does one that met only new nonces. The next run carries on in it.

`retention.py` decides which runs and versions are dropped in the end.
"""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from mirror.errors import UsageError
from mirror.model import Capture, Links, Redirect
from mirror.policy.changes import Extent
from mirror.results import Run
from mirror.store.captures import COLUMNS, from_row, packed, unpacked
from mirror.store.journal import Journal, loads
from mirror.store.signatures import Signatures

_FIELDS = COLUMNS.removeprefix("url, ") + ", links"
# A capture's other columns are about the file that is made from it, or about the crawl.
_RESPONSE = ("address", "headers", "media_type", "digest", "preferred", "path", "uses")
_TODAY = f"""SELECT ?1, {_FIELDS}, status, target FROM (SELECT ?1 AS url)
    LEFT JOIN captures USING (url) LEFT JOIN redirects USING (url)"""
_EARLIER = f"SELECT url, {_FIELDS}, status, target FROM versions"
_RUN_COLUMNS = "number, at, added, changed, removed, restored, finished, kept, reworked"


class Version(NamedTuple):
    """What a run had for a URL. A page that has begun to redirect has both parts."""

    capture: Capture | None = None
    redirect: Redirect | None = None
    links: Links = {}  # noqa: RUF012

    @property
    def file(self) -> Capture | None:
        """Its capture, if that has a file."""
        return self.capture if self.capture and self.capture.path else None

    def is_same(self, other: "Version") -> bool:
        return (
            _response(self.capture) == _response(other.capture) and self.redirect == other.redirect
        )


class Span(NamedTuple):
    """An earlier version of a URL, and the runs that had it."""

    first: int
    last: int
    version: Version


class History:
    """Reads any run, and ends the open one."""

    def __init__(self, journal: Journal, signatures: Signatures) -> None:
        self._run = journal.run
        self._value = journal.value
        self._signatures = signatures

    @property
    def sealed(self) -> int:
        """The number of the last run that can no longer change, or 0."""
        return int(self._value("SELECT coalesce(max(number), 0) FROM history WHERE sealed"))

    def runs(self) -> list[Run]:
        rows = self._run(f"SELECT {_RUN_COLUMNS} FROM history ORDER BY number")
        return [_run(row) for row in rows]

    def last(self) -> Run | None:
        rows = self._run(f"SELECT {_RUN_COLUMNS} FROM history ORDER BY number DESC LIMIT 1")
        return next(map(_run, rows), None)

    def facts(self, number: int) -> dict[str, Any]:
        """Those of the copy's facts that belong to a run. A run of an older format has none."""
        return dict(
            loads(self._value("SELECT facts FROM history WHERE number = ?", number) or "{}")
        )

    def check(self, number: int, url: str = "") -> None:
        """Raises UsageError unless a run is kept, or at least its version of one URL is."""
        runs = self.runs()
        kept = [run.number for run in runs if run.kept]
        exists = any(run.number == number for run in runs)
        if number in kept or (exists and url and self.version(url, number) != Version()):
            return
        fate = "is no longer kept" if exists else "does not exist"
        raise UsageError(f"Run {number} {fate}. The copy has: {_listed(kept)}.")

    def today(self, url: str) -> Version:
        return _version(self._run(_TODAY, url).fetchone())

    def version(self, url: str, number: int) -> Version:
        """A URL as a run left it."""
        if self.held_since(url) <= number:
            return self.today(url)
        sql = f"{_EARLIER} WHERE url = ?1 AND first_run <= ?2 AND last_run >= ?2"
        row = self._run(sql, url, number).fetchone()
        return _version(row) if row else Version()

    def held_since(self, url: str) -> int:
        return int(self._value("SELECT run FROM held_since WHERE url = ?", url) or 1)

    def spans(self, url: str) -> list[Span]:
        """A URL's earlier versions, oldest first."""
        sql = f"""SELECT first_run, last_run, url, {_FIELDS}, status, target FROM versions
                  WHERE url = ? ORDER BY first_run"""
        return [Span(row[0], row[1], _version(row[2:])) for row in self._run(sql, url)]

    def urls(self) -> list[str]:
        """Each that has an earlier version."""
        return [url for (url,) in self._run("SELECT DISTINCT url FROM versions")]

    def changed_after(self, number: int) -> list[str]:
        """The URLs for which a run may have had something else than today."""
        sql = "SELECT url FROM held_since WHERE run > ? ORDER BY url"
        return [url for (url,) in self._run(sql, number)]

    def extent(self, old: Version, new: Version) -> Extent:
        """How far two versions of one URL differ."""
        if old.is_same(new):
            return Extent.NONE
        return max(self._file_extent(old.file, new.file), _redirect_extent(old, new))

    def size(self) -> int:
        """What earlier pages, sheets and scripts take in the journal."""
        sql = """SELECT (SELECT total(length(data)) FROM originals WHERE digest IN
                 (SELECT digest FROM versions EXCEPT SELECT digest FROM captures))
                 + (SELECT total(length(links)) FROM versions)"""
        return int(self._value(sql))

    def _file_extent(self, old: Capture | None, new: Capture | None) -> Extent:
        if old is None or new is None:
            return Extent.NOISE if old is new else Extent.CONTENT
        return max(self._signatures.extent(old, new), Extent.NOISE)

    # Writing

    def watch(self) -> None:
        """Install the triggers on a connection that is about to write."""
        self.stop_watching()
        for sql in _triggers(self.sealed) if self.sealed else ():
            self._run(sql)

    def stop_watching(self) -> None:
        """From here on, a change rewrites every run that has the response."""
        names = self._run("SELECT name FROM sqlite_temp_master WHERE type = 'trigger'").fetchall()
        for (name,) in names:
            self._run(f"DROP TRIGGER {name}")

    def end(self, facts: Mapping[str, Any], is_finished: bool, seals: bool, restored: int) -> None:
        """Enter the open run in the list, if more than noise has changed."""
        sealed = self.sealed
        counts = self._count_changes(sealed)
        self._run("DELETE FROM history WHERE NOT sealed")
        if not (counts.total() or restored):
            if seals and is_finished:  # The same map, and perhaps more is known of it.
                sql = "UPDATE history SET facts = ? WHERE number = ? AND finished"
                self._run(sql, json.dumps(facts), sealed)
            return
        figures = [counts[name] for name in ("added", "changed", "removed")]
        row = [sealed + 1, time.time(), *figures, restored, is_finished, True, counts["reworked"]]
        sql = f"INSERT INTO history ({_RUN_COLUMNS}, sealed, facts) VALUES ({'?, ' * 10} ?)"
        self._run(sql, *row, seals, json.dumps(facts))
        self.watch()

    def amend(self, change: Callable[[Capture, Links], tuple[Capture, Links]]) -> None:
        """Change the headers and links that are stored with each earlier capture."""
        sql = "SELECT rowid FROM versions WHERE digest NOTNULL"
        for (row,) in self._run(sql).fetchall():
            old = _version(self._run(f"{_EARLIER} WHERE rowid = ?", row).fetchone())
            if old.capture:
                capture, links = change(old.capture, old.links)
                sql = "UPDATE versions SET headers = ?, links = ? WHERE rowid = ?"
                self._run(sql, json.dumps(capture.headers), packed(links), row)

    def _count_changes(self, sealed: int) -> Counter[str]:
        if not sealed:
            return Counter(added=self._value("SELECT count(*) FROM captures WHERE path != ''"))
        counts: Counter[str] = Counter()
        for url in self.changed_after(sealed):
            old, new = self.version(url, sealed), self.today(url)
            extent = self.extent(old, new)
            if extent is Extent.NONE:
                self._rejoin(url, sealed)
            elif extent is Extent.MARKUP:
                counts["reworked"] += 1
            elif extent is Extent.CONTENT:
                counts[_kind_of_change(old, new)] += 1
        return counts

    def _rejoin(self, url: str, sealed: int) -> None:
        """A URL has changed back within one run, so it needs no version of its own."""
        sql = "DELETE FROM versions WHERE url = ? AND last_run = ? RETURNING first_run"
        for (first,) in self._run(sql, url, sealed).fetchall():
            self._run("UPDATE held_since SET run = ? WHERE url = ?", first, url)


def _triggers(sealed: int) -> Iterator[str]:
    def differs(columns: tuple[str, ...]) -> str:
        return " OR ".join(f"old.{name} IS NOT new.{name}" for name in columns)

    for table, columns in (("captures", _RESPONSE), ("redirects", ("status", "target"))):
        is_new = f"NOT EXISTS (SELECT 1 FROM {table} WHERE url = new.url)"
        events = (
            ("INSERT", "new", is_new),
            ("UPDATE", "old", differs(columns)),
            ("DELETE", "old", "1"),
        )
        for event, row, condition in events:
            since = f"coalesce((SELECT run FROM held_since WHERE url = {row}.url), 1)"
            yield f"""CREATE TEMP TRIGGER {table}_{event} BEFORE {event} ON {table}
                WHEN ({condition}) AND {since} <= {sealed:d} BEGIN
                INSERT INTO versions (first_run, last_run, url, {_FIELDS}, status, target)
                    SELECT {since}, {sealed:d}, url, {_FIELDS}, status, target
                    FROM (SELECT {row}.url AS url)
                    LEFT JOIN captures USING (url) LEFT JOIN redirects USING (url)
                    WHERE digest NOTNULL OR status NOTNULL;
                DELETE FROM held_since WHERE url = {row}.url;
                INSERT INTO held_since VALUES ({row}.url, {sealed + 1:d});
                END"""


def statements_for(number: int) -> Iterator[str]:
    """Temporary tables that hide the real ones, so that a connection sees what a run left."""
    for table, fields, required in (
        ("captures", _FIELDS, "digest"),
        ("redirects", "status, target", "status"),
    ):
        yield f"""CREATE TEMP TABLE earlier AS
            SELECT url, {fields} FROM {table}
            WHERE url NOT IN (SELECT url FROM held_since WHERE run > {number:d})
            UNION ALL SELECT url, {fields} FROM versions
            WHERE {number:d} BETWEEN first_run AND last_run AND {required} NOTNULL"""
        yield f"DROP TABLE IF EXISTS temp.{table}"  # An old format is read through one already.
        yield f"ALTER TABLE earlier RENAME TO {table}"
        yield f"CREATE UNIQUE INDEX temp.{table}_by_url ON {table} (url)"
    for table, key, columns in (
        ("attempts", "failed", "url state referrer status detail fault round"),
        ("skipped", "skipped", "url rule referrer"),
    ):
        values = (
            f"json_extract(value, '$[{n}]') AS {name}" for n, name in enumerate(columns.split())
        )
        yield f"DROP TABLE IF EXISTS temp.{table}"
        yield f"""CREATE TEMP TABLE {table} AS SELECT {", ".join(values)}
            FROM history, json_each(history.facts, '$.{key}') WHERE number = {number:d}"""
    yield "ALTER TABLE temp.skipped ADD COLUMN walk INTEGER DEFAULT 0"


def _response(capture: Capture | None) -> list[object]:
    return [getattr(capture, name) for name in _RESPONSE] if capture else []


def _redirect_extent(old: Version, new: Version) -> Extent:
    """A redirect that merely comes or goes with its link is no news to a reader."""
    if old.redirect == new.redirect:
        return Extent.NOISE
    if old.redirect and new.redirect and old.redirect.location != new.redirect.location:
        return Extent.CONTENT
    hid_page, hides_page = (
        bool(v.file and v.redirect and v.redirect.is_permanent) for v in (old, new)
    )
    return Extent.CONTENT if hid_page != hides_page else Extent.MARKUP


def _kind_of_change(old: Version, new: Version) -> str:
    if new.file and not old.file:
        return "added"
    return "removed" if old.file and not new.file else "changed"


def _version(row: tuple[Any, ...]) -> Version:
    *fields, links, status, target = row
    capture = from_row(tuple(fields)) if links is not None else None
    return Version(capture, Redirect(status, target) if status else None, unpacked(links))


def _run(row: tuple[Any, ...]) -> Run:
    fields = dict(zip(_RUN_COLUMNS.split(", "), row, strict=True))
    return Run(**fields | {"finished": bool(fields["finished"]), "kept": bool(fields["kept"])})


def _listed(numbers: list[int]) -> str:
    """Such as "1, 4 to 9"."""
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and ranges[-1][-1] == number - 1:
            ranges[-1][1:] = [number]
        else:
            ranges.append([number])
    return ", ".join(" to ".join(map(str, ends)) for ends in ranges) or "none"
