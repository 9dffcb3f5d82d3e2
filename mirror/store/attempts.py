"""The journal's record of each URL that was asked for, left out, or listed in a sitemap."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mirror import limits
from mirror.model import Attempt, Fault, State
from mirror.store.journal import Journal

_SKIPS = "SELECT url, rule, referrer FROM skipped"


class Attempts:
    """How the last request for each URL ended."""

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value

    def get(self, url: str) -> Attempt | None:
        row = self._run("SELECT * FROM attempts WHERE url = ?", url).fetchone()
        return _attempt(*row) if row else None

    def having(self, state: State) -> list[Attempt]:
        rows = self._run("SELECT * FROM attempts WHERE state = ? ORDER BY url", state)
        return [_attempt(*row) for row in rows]

    def put(self, attempt: Attempt) -> None:
        *first, fault, round = attempt
        self._run("REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", *first, fault or "", round)

    def drop(self, url: str) -> None:
        self._run("DELETE FROM attempts WHERE url = ?", url)

    def put_row(self, row: Sequence[Any]) -> None:
        """An attempt that has been through JSON."""
        self.put(_attempt(*row))

    def was_saved(self, url: str, round: int) -> bool:
        sql = "SELECT 1 FROM attempts WHERE url = ? AND state = ? AND round = ?"
        return bool(self._value(sql, url, State.SAVED, round))

    def unconfirmed(self, round: int) -> list[str]:
        """Captures that the site did not serve in a round."""
        sql = """SELECT url FROM captures LEFT JOIN attempts USING (url)
                 WHERE state IS NOT ? OR round != ?"""
        return [url for (url,) in self._run(sql, State.SAVED, round)]


def _attempt(url: str, state: str, referrer: str, status: int, *rest: Any) -> Attempt:
    detail, fault, round = rest
    reason = detail if fault else ""
    return Attempt(
        url=url,
        state=State(state),
        referrer=referrer,
        status=status,
        reason=reason,
        fault=Fault(fault) if fault else None,
        round=round,
    )


class Skip(NamedTuple):
    """A URL that a rule refused, and one page that refers to it."""

    url: str
    rule: str
    referrer: str


class Skips:
    """The URLs that the rules have left out of the copy.

    A run may stop early, or walk from only some of the start URLs, so it does not begin by clearing
    these. Each row has the number of the last *walk* that met it.
    """

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value
        self._walk = 0

    def __iter__(self) -> Iterator[Skip]:
        return map(Skip._make, self._run(_SKIPS))

    def get(self, url: str) -> Skip | None:
        row = self._run(f"{_SKIPS} WHERE url = ?", url).fetchone()
        return Skip(*row) if row else None

    def by_rules(self, rules: Sequence[str]) -> Iterator[Skip]:
        """Whatever pattern follows a rule's name."""
        name = "substr(rule, 1, instr(rule || ' ', ' ') - 1)"
        sql = f"{_SKIPS} WHERE {name} IN ({', '.join('?' * len(rules))}) ORDER BY url"
        return map(Skip._make, self._run(sql, *rules))

    def counts(self, of_this_walk: bool = False) -> list[tuple[str, int, str]]:
        """Each rule, with how many URLs it refused and the first of them."""
        sql = """SELECT rule, count(*), min(url) FROM skipped WHERE walk >= ?
                 GROUP BY rule ORDER BY 2 DESC, 1"""
        return self._run(sql, self._walk if of_this_walk else 0).fetchall()

    def examples(self, limit: int) -> Iterable[tuple[str, str]]:
        """The first URLs that each rule refused, as (rule, URL)."""
        sql = """SELECT rule, url FROM (
                     SELECT rule, url, row_number() OVER (PARTITION BY rule ORDER BY url) AS n
                     FROM skipped) WHERE n <= ?"""
        return self._run(sql, limit)

    def put(self, url: str, rule: str, referrer: str) -> None:
        sql = "REPLACE INTO skipped VALUES (?, ?, ?, ?)"
        self._run(sql, url[: limits.URL_LENGTH], rule, referrer, self._walk)

    def drop(self, url: str) -> None:
        self._run("DELETE FROM skipped WHERE url = ?", url)

    def begin_walk(self) -> None:
        self._walk = self._value("SELECT coalesce(max(walk), 0) + 1 FROM skipped")

    def stale(self) -> list[str]:
        """The URLs that this walk has not met."""
        return [url for (url,) in self._run("SELECT url FROM skipped WHERE walk < ?", self._walk)]


class Listings:
    """Each URL's date in a sitemap, and what that date was when the URL was last fetched."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def put(self, dates: Iterable[tuple[str, str]]) -> None:
        sql = """INSERT INTO listings VALUES (?, ?, NULL)
                 ON CONFLICT (url) DO UPDATE SET listed = excluded.listed"""
        self._journal.run_for_each(sql, dates)

    def forget_dates(self) -> None:
        self._journal.run("UPDATE listings SET listed = '' WHERE listed != ''")

    def confirm(self, url: str) -> None:
        self._journal.run("UPDATE listings SET fetched = listed WHERE url = ?", url)

    def drop(self, url: str) -> None:
        self._journal.run("DELETE FROM listings WHERE url = ?", url)

    def is_unchanged(self, url: str) -> bool:
        sql = "SELECT 1 FROM listings WHERE url = ? AND listed != '' AND fetched = listed"
        return bool(self._journal.value(sql, url))
