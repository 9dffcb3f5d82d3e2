"""A round is one walk over the site from the start URLs that a run was given.

A run that is stopped leaves its round open, and the next run resumes it. Once a round is complete,
the next run starts a new one: an update.

Whether the *copy* is finished is another matter. A start URL becomes unfinished when a run first
stores something new, in the same commit, since the new links may not all be followed. It is
finished again when a round from it completes. So an update that stops before it changes anything
leaves a whole copy.
"""

import time
from collections.abc import Callable

from mirror.assets.words import counted
from mirror.crawl import departures
from mirror.crawl.stats import Stats
from mirror.errors import Exit
from mirror.model import Change, Fault, State
from mirror.options import Options
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.store.facts import LastRun, Round
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store

_BOUNDS = (Rule.MAX_PAGES, Rule.MAX_SIZE)
_CUT_OFF = "It was cut off, or is still going."


class Rounds:
    """Begins and ends the round that a run belongs to."""

    def __init__(
        self, options: Options, scope: Scope, store: Store, stats: Stats, is_partial: bool
    ) -> None:
        """A run `is_partial` if it leaves out some of what the copy should hold."""
        self._options = options
        self._scope = scope
        self._store = store
        self._stats = stats
        self._is_partial = is_partial
        self._starts = list(store.facts.latest_starts)
        self._bounds = [options.max_pages, options.max_file_size]
        self._was_open = store.facts.state is Round.OPEN
        self._has_said_unfinished = False
        self._pruned = 0
        self._had_wrong_start = False

    def begin(self, carries_on: bool, says_so: bool) -> None:
        """Open the last round again, or start the next."""
        store, facts = self._store, self._store.facts
        # A round that stopped at a limit is resumed only if the limit has changed.
        is_lifted = facts.bounds is not None and facts.bounds != self._bounds
        resumes = bool(facts.round) and (carries_on or self._was_open or is_lifted)
        store.remember(
            round=facts.round + (not resumes),
            state=Round.OPEN,
            last_run=LastRun(time.time(), _CUT_OFF, exit_code=Exit.OTHER),
        )
        store.propose(limits=self._bounds)
        store.skips.begin_walk()
        if not resumes:
            store.listings.forget_dates()
        elif store.unfinished and store.paths and says_so:
            self._stats.notice(f"Carrying on from the {len(store.paths)} files already saved.")

    def reopen(self) -> None:
        if self._store.facts.state is not Round.OPEN:
            self._store.remember(state=Round.OPEN)

    def note_changes(self) -> bool:
        """Call it before each commit. Returns True once, when the copy has become unfinished."""
        store, stats = self._store, self._stats
        is_unfinished = stats.has_changes or (store.unfinished and not store.has_proposals)
        if self._has_said_unfinished or not is_unfinished:
            return False
        self._has_said_unfinished = True
        store.remember(unfinished=list(dict.fromkeys([*store.unfinished, *self._starts])))
        return True

    def find_gone(self, is_complete: bool) -> None:
        """Note what the site has dropped, and with --prune remove it."""
        store, prunes = self._store, self._options.prune
        if is_complete and store.history.sealed:
            if not self._options.accept_changes:
                departures.undo_outage(store, self._stats)
            departures.settle_passing_redirects(store, self._stats, self._options.accept_changes)
        is_whole = is_complete and not self._is_bounded()
        if is_whole:
            store.remember(gone=gone(store))
        else:  # What was gone before still is, unless it has come back.
            unconfirmed = set(store.attempts.unconfirmed(store.facts.round))
            store.remember(gone=[url for url in store.facts.gone if url in unconfirmed])
        if prunes and is_whole and not self._stats.exit_code:
            self._prune()
        elif prunes:
            self._stats.notice("Nothing was pruned, because the run was not complete.")
        elif count := self._excluded_but_saved():
            self._stats.notice(
                f"The copy still has at least {counted(count, 'file')} that you now exclude. "
                "--prune takes such files out."
            )

    def end(self, is_complete: bool, has_achieved_nothing: bool = False) -> None:
        store, stats = self._store, self._stats
        self._forget_wrong_starts()
        if is_complete and not has_achieved_nothing:
            self._complete()
        is_closed = is_complete and not (self._was_open and self._is_partial)
        if is_closed and not store.unfinished:
            store.remember(state=Round.COMPLETE)
        for notice in store.notices():
            stats.notice(notice)
        store.remember(last_run=self._last_run())
        store.end_run(seals=is_complete)
        self._has_said_unfinished = stats.has_changes = False

    def _complete(self) -> None:
        store = self._store
        store.captures.pin_names()
        store.remember(unfinished=[url for url in store.unfinished if url not in self._starts])
        if self._is_bounded() or not self._is_partial:
            store.remember(bounds=self._bounds if self._is_bounded() else None)
        is_main = not self._is_partial or (
            store.main_start in self._starts and self._scope.follows_links
        )
        if (is_main and not self._stats.exit_code) or not store.facts.complete_at:
            store.remember(complete_at=time.time())
        self._drop_stale_gaps()
        if not (self._stats.failures or store.unfinished):
            store.clear_partials()

    def _last_run(self) -> LastRun:
        stats = self._stats
        errors = [failure for failure in stats.failures if failure.counts]
        failure = f"{errors[0].url} could not be fetched: {errors[0].reason}." if errors else ""
        if len(errors) > 1:
            failure += f" {counted(len(errors) - 1, 'other URL')} failed too."
        return LastRun(
            at=time.time(),
            stopped=stats.stopped,
            pruned=self._pruned,
            exit_code=stats.exit_code,
            failure=failure,
            added=stats.changes(Change.ADDED),
            changed=stats.changes(Change.CHANGED),
            had_wrong_start=self._had_wrong_start,
        )

    def _forget_wrong_starts(self) -> None:
        """A URL that the site does not have must not fail every later update."""
        store, wrong = self._store, set()
        for url in self._starts:
            attempt = store.attempts.get(store.hops(url)[-1])
            if not (attempt and attempt.fault) or store.place(url).path:
                continue
            if attempt.fault is Fault.GONE or url not in store.starts:
                wrong.add(url)
                self._had_wrong_start |= attempt.fault is Fault.GONE
                if not attempt.referrer:
                    store.attempts.drop(attempt.url)
        if wrong and (others := [url for url in store.starts if url not in wrong]):
            store.remember(
                starts=others,
                unfinished=[url for url in store.unfinished if url in others],
                latest_starts=[url for url in store.facts.latest_starts if url in others] or others,
            )

    def _drop_stale_gaps(self) -> None:
        """What an earlier run failed to fetch or left out counts only while a page links to it."""
        store = self._store
        failed = [each.url for each in store.failures() if each.round != store.facts.round]
        stale = {*failed, *store.skips.stale()}
        if self._is_partial and stale:
            stale -= {store.hops(url)[-1] for url in store.starts}
            for page in store.paths.keys() - set(store.facts.gone):
                stale -= {store.hops(link)[-1] for link in store.captures.links(page)}
        for url in stale.intersection(store.skips.stale()):
            store.skips.drop(url)
        for url in stale.intersection(failed):
            store.attempts.drop(url)

    def _prune(self) -> None:
        store, scope = self._store, self._scope
        starts = {store.place(url).url for url in store.starts}

        def is_excluded(url: str) -> bool:
            return url not in starts and scope.exclusion(url) is not None

        unwanted = set(gone(store, is_excluded))
        for capture in store.captures:  # Such a page is still fetched, for its links.
            if capture.path and not scope.keeps(capture.url, capture.preferred, capture.uses):
                unwanted.add(capture.url)
        for capture in filter(None, map(store.captures.get, sorted(unwanted))):
            store.drop(capture)
            self._pruned += bool(capture.path)
        for url in _dead(store):
            store.drop_redirect(url)
        store.remember(gone=[])

    def _excluded_but_saved(self) -> int:
        skips = self._store.skips.by_rules(rules.OF_FILTERS)
        return sum(bool(self._store.paths.get(skip.url)) for skip in skips)

    def _is_bounded(self) -> bool:
        return any(rule in _BOUNDS for rule, _, _ in self._store.skips.counts(of_this_walk=True))


def gone(copy: Snapshot, is_excluded: Callable[[str], bool] = lambda url: False) -> list[str]:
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
        if (
            url in copy.paths
            and url not in reached
            and dead.isdisjoint(way)
            and not is_excluded(url)
        ):
            reached.add(url)
            waiting += (new := copy.captures.links(url).keys() - met)
            met |= new
    return sorted(doubtful - reached)


def _dead(copy: Snapshot) -> set[str]:
    return {each.url for each in copy.attempts.having(State.FAILED) if each.fault is Fault.GONE}
