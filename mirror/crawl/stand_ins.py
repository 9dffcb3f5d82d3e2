"""Keeps a stand-in from being saved over a good page or file.

One changed page proves nothing, so a page that has lost anything is held until a few others have
come. If several that differed are now one page, that page is refused wherever it appears.
"""

from collections import deque
from itertools import islice
from typing import NamedTuple

from mirror import urls
from mirror.crawl.hosts import Hosts
from mirror.crawl.stats import Stats
from mirror.errors import Exit
from mirror.model import Body, Capture, Failed, Fault, PageCheck, Redirected, Result, StartJob, Use
from mirror.options import Options
from mirror.policy import stand_ins
from mirror.policy.stand_ins import Turn
from mirror.store.store import Store

_MOST_HELD = 12
_MERGED = 3  # Pages that must have become one.
_CHECKED = 4  # Saved pages to ask for, when no link leads on.
_MOST_REFUSED = 20
_ACCEPT = "--accept-changes takes the site as it now is"


class _Suspect(NamedTuple):
    result: Result
    turn: Turn


class StandIns:
    def __init__(self, options: Options, store: Store, stats: Stats, hosts: Hosts) -> None:
        self._is_off = options.accept_changes
        self._store = store
        self._stats = stats
        self._hosts = hosts
        self._held: deque[_Suspect] = deque()
        self._proven: list[Turn] = []
        self._has_checked = False
        self._refused = 0

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def holds(self, result: Result) -> bool:
        return bool(self._held) and self._held[-1].result is result

    def review(self, result: Result) -> list[Result]:
        """The results that may now be recorded."""
        job, outcome = result.job, result.outcome
        if self._is_off or not isinstance(outcome, Body | Redirected):
            return _recordable([result])
        if (old := self._saved(result)) is None:
            return self._review_new(result)
        if isinstance(outcome, Body) and (loss := stand_ins.lost_file(old, outcome)):
            if isinstance(job, StartJob) and self._is_only_start():
                return self._stop(f"{job.address} is not what it was: {loss}.", result)
            return self._refuse([result], loss)
        if (turn := self._turn(result, old)) is None or not stand_ins.has_lost_anything(turn):
            return _recordable([result])
        is_home = isinstance(job, StartJob) and isinstance(outcome, Body)
        if is_home and stand_ins.is_dead_end(turn):
            if self._is_only_start():
                return self._stop(f"{job.address} has lost nearly all its links and text.", result)
            return self._refuse([result], "it has lost nearly all its links and text")
        return self._compare(_Suspect(result, turn))

    def release(self) -> list[Result]:
        """Nothing more is coming. Ask for other saved pages once if in doubt, or else let go."""
        doubted = (turn for _, turn in self._held if turn.old.pages)
        if not self._has_checked and any(map(stand_ins.has_lost_nearly_all, doubted)):
            self._has_checked = True
            for url in self._unasked():
                self._hosts.send(PageCheck(url), first=True)
            return []
        held, self._held = self._held, deque()
        return _recordable([result for result, _ in held])

    def discard(self) -> None:
        """A run that was stopped leaves what is held to the next."""
        while self._held:
            self._held.pop().result.discard()

    def _review_new(self, result: Result) -> list[Result]:
        job, body, document = result.job, result.outcome, result.document
        is_start = isinstance(job, StartJob) and job.url not in self._store.paths
        if (
            is_start
            and isinstance(body, Body)
            and document
            and stand_ins.is_bot_check(document, body)
        ):
            result.discard()
            reason = "the site blocks automated clients, and answered with a bot check (pass it "
            reason += "with --login-browser, or save it as it is with --accept-changes)"
            return [Result(job, Failed(Fault.REFUSED, reason))]
        return _recordable([result])

    def _saved(self, result: Result) -> Capture | None:
        """What a result would displace, if it differs."""
        job, outcome, store = result.job, result.outcome, self._store
        if isinstance(outcome, Redirected):
            # Sections are merged by redirects all the time. A whole site seldom is.
            is_judged = isinstance(job, StartJob | PageCheck) and job.url not in store.redirects
            is_own = urls.domain(outcome.target) == urls.domain(job.url)
            is_onward = is_own and store.key(outcome.target) != job.url
            return store.captures.get(job.url) if is_judged and is_onward else None
        if job.url not in store.paths and job.url not in store.redirects:
            return None
        old = store.capture_at(job.url)
        is_other = old and isinstance(outcome, Body) and old.digest != outcome.digest
        return old if is_other and old and old.path else None

    def _turn(self, result: Result, old: Capture) -> Turn | None:
        document = result.document
        if isinstance(result.outcome, Redirected):
            new = stand_ins.redirect_gist(result.outcome.target)
        elif document and document.page:
            new = stand_ins.gist(document)
        else:
            return None
        before = self._store.document(old)
        return Turn(stand_ins.gist(before), new) if before and before.page else None

    def _compare(self, suspect: _Suspect) -> list[Result]:
        reason = "it now gives the same page as other URLs that used to differ"
        if any(stand_ins.have_merged(suspect.turn, turn) for turn in self._proven):
            return self._refuse([suspect.result], reason)
        merged = [each for each in self._held if stand_ins.have_merged(suspect.turn, each.turn)]
        if len(merged) + 1 < _MERGED:
            self._held.append(suspect)
            is_full = len(self._held) > _MOST_HELD
            return _recordable([self._held.popleft().result]) if is_full else []
        self._held = deque(each for each in self._held if not any(each is m for m in merged))
        self._proven += suspect.turn, merged[0].turn
        results = [result for result, _ in (*merged, suspect)]
        if any(isinstance(result.job, StartJob | PageCheck) for result in results):
            examples = ", ".join(result.job.address for result in results[:_MERGED])
            return self._stop(f"URLs that used to differ now give one page: {examples}.", *results)
        return self._refuse(results, reason)

    def _refuse(self, results: list[Result], reason: str) -> list[Result]:
        self._refused += len(results)
        if self._refused > max(_MOST_REFUSED, self._stats.count):
            seen = f"{self._refused} URLs are not what they were. For {results[0].job.address}"
            return self._stop(f"{seen}, {reason}.", *results)
        failed = Failed(Fault.REFUSED, f"{reason}, so the saved one is kept ({_ACCEPT})")
        for result in results:
            result.discard()
        return _recordable([Result(result.job, failed) for result in results])

    def _stop(self, seen: str, *results: Result) -> list[Result]:
        for result in results:
            result.discard()
        advice = (
            f"The site seems to be down or blocking us, so the saved pages are kept ({_ACCEPT})."
        )
        self._stats.stop(f"{seen} {advice}", Exit.SERVER)
        return []

    def _is_only_start(self) -> bool:
        return len(self._store.facts.latest_starts) == 1

    def _unasked(self) -> list[str]:
        store, held = self._store, {result.job.url for result, _ in self._held}
        pages = (url for url, _, _ in store.captures.pages() if url not in held)
        own = (url for url in pages if url.startswith(store.origin + "/"))
        unasked = (url for url in own if not store.attempts.was_saved(url, store.facts.round))
        # A page that only a script asked for may be one that `policy.sending` would refuse.
        saved = filter(None, map(store.captures.get, unasked))
        linked = (each.url for each in saved if each.uses & (Use.LINK | Use.OBSERVED) == Use.LINK)
        return list(islice(linked, _CHECKED))


def _recordable(results: list[Result]) -> list[Result]:
    for result in results:
        if isinstance(result.job, PageCheck):
            result.discard()
    return [result for result in results if not isinstance(result.job, PageCheck)]
