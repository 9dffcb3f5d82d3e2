"""A round is one walk over the whole site.

A run that is stopped leaves its round open, and the next run resumes it. Once a round is complete,
the next run starts a new one: an update.
"""

import time

from mirror.crawl import departures
from mirror.crawl.stats import Stats
from mirror.model import Fault, State
from mirror.options import Options
from mirror.policy.rules import Rule
from mirror.store.facts import LastRun, Round
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store

_BOUNDS = (Rule.MAX_PAGES, Rule.MAX_SIZE)


class Rounds:
    """Begins and ends the round that a run belongs to."""

    def __init__(self, options: Options, store: Store, stats: Stats) -> None:
        self._options = options
        self._store = store
        self._stats = stats
        self._bounds = [options.max_pages, options.max_file_size]
        self._pruned = 0

    def begin(self, carries_on: bool, says_so: bool) -> None:
        """Open the last round again, or start the next."""
        store, facts = self._store, self._store.facts
        # A round that stopped at a limit is resumed only if the limit has changed.
        is_lifted = facts.bounds is not None and facts.bounds != self._bounds
        resumes = bool(facts.round) and (carries_on or facts.state is Round.OPEN or is_lifted)
        store.remember(round=facts.round + (not resumes), state=Round.OPEN, bounds=None)
        store.skips.clear()
        if not resumes:
            store.listings.forget_dates()
        elif store.paths and says_so:
            self._stats.notice(f"Carrying on from the {len(store.paths)} files already saved.")

    def reopen(self) -> None:
        if self._store.facts.state is not Round.OPEN:
            self._store.remember(state=Round.OPEN, bounds=None)

    def find_gone(self, is_complete: bool) -> None:
        """Note what the site has dropped, and with --prune remove it."""
        store = self._store
        if is_complete and store.history.sealed:
            if not self._options.accept_changes:
                departures.undo_outage(store, self._stats)
            departures.settle_passing_redirects(store, self._stats, self._options.accept_changes)
        is_whole = is_complete and not self._is_bounded()
        store.remember(gone=gone(store) if is_whole else [])
        if not self._options.prune:
            return
        if not is_whole or self._stats.exit_code:
            self._stats.notice("Nothing was pruned, because the run was not complete.")
            return
        for capture in filter(None, map(store.captures.get, store.facts.gone)):
            store.drop(capture)
            self._pruned += 1
        for url in _dead(store):
            store.drop_redirect(url)
        store.remember(gone=[])

    def end(self, is_complete: bool) -> None:
        store, stats = self._store, self._stats
        if is_complete:
            store.captures.pin_names()
            store.remember(
                state=Round.COMPLETE, bounds=self._bounds if self._is_bounded() else None
            )
            if not stats.failures:
                store.clear_partials()
        for notice in store.notices():
            stats.notice(notice)
        store.remember(last_run=LastRun(time.time(), stats.stopped, self._pruned))
        store.end_run(is_finished=is_complete, seals=is_complete)

    def end_without_round(self) -> None:
        """What was added outside any round joins the last one's run if that is still open."""
        is_complete = self._store.facts.state is Round.COMPLETE
        self._store.end_run(is_finished=is_complete, seals=is_complete)

    def _is_bounded(self) -> bool:
        return any(rule in _BOUNDS for rule, _, _ in self._store.skips.counts())


def gone(copy: Snapshot) -> list[str]:
    """Captures that now answer 404 or 410, or that no chain of links from a start leads to.

    The walk ignores this run's limits, so a page that it merely did not ask for is not gone.
    """
    doubtful = set(copy.attempts.unconfirmed(copy.facts.round))
    if not doubtful:
        return []
    dead, reached = _dead(copy), set[str]()
    waiting = [*copy.starts, *copy.facts.sitemaps]
    met = set(waiting)
    while waiting:
        link = waiting.pop()
        url, hops = copy.place(link).url, copy.hops(link)
        way = hops[: hops.index(url) + 1] if url in hops else [url]
        if url in copy.paths and url not in reached and dead.isdisjoint(way):
            reached.add(url)
            waiting += (new := copy.captures.links(url).keys() - met)
            met |= new
    return sorted(doubtful - reached)


def _dead(copy: Snapshot) -> set[str]:
    return {each.url for each in copy.attempts.having(State.FAILED) if each.fault is Fault.GONE}
