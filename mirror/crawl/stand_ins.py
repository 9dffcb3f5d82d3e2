"""Keeps a stand-in, such as a maintenance notice, from being saved over a good page or file.

One changed response proves nothing, so one that has lost anything is *held*: it is not yet
recorded. Each new suspect is compared with those that are held. Once three URLs that used to differ
give one thing, that is *proven* to be a stand-in, and is refused wherever it appears in this run.

Only so many can be held. When room runs out, the suspect that has lost least is let go, so that
scattered notices still meet on a night when every page has changed a little. Whatever is still held
at the end of the run is recorded.

A refused response leaves the saved one as it was, and fails the run, so nothing is pruned. What
slips through is still in the history. `policy/stand_ins.py` has the judgements, and
`departures.py` the outage that comes as redirects or 404s.
"""

from itertools import islice
from typing import NamedTuple

from mirror import urls
from mirror.crawl.hosts import Hosts
from mirror.crawl.result import Result
from mirror.crawl.stats import Stats
from mirror.errors import Exit
from mirror.limits import MB
from mirror.model import Body, Capture, Failed, Fault, PageCheck, Redirected, StartJob, Use
from mirror.options import Options
from mirror.policy import stand_ins
from mirror.policy.stand_ins import Outline, PageChange
from mirror.store.store import Store
from mirror.urls import media

_GREAT_LOSS = 0.5
_MOST_HELD = 12  # Of those that have lost less than that.
_MOST_HELD_IN_ALL = 200
_MOST_HELD_BYTES = 32 * MB
_LARGEST_STAND_IN = 2 * MB
_MERGED = 3  # URLs that must have become one.
_CHECKED = 4  # Saved pages to ask for, when no link leads on.
_MOST_REFUSED = 20
_ACCEPT = "--accept-changes takes the site as it now is"


class _Suspect(NamedTuple):
    """A held response, and how it differs from the saved one."""

    result: Result
    change: PageChange
    loss: float
    size: int


class StandIns:
    """Every result passes through `review`, which gives back those that may be recorded."""

    def __init__(self, options: Options, store: Store, stats: Stats, hosts: Hosts) -> None:
        self._is_off = options.accept_changes
        self._store = store
        self._stats = stats
        self._hosts = hosts
        self._held: list[_Suspect] = []
        self._proven: list[PageChange] = []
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
        if isinstance(outcome, Body) and (loss := stand_ins.plain_loss(old, outcome)):
            if isinstance(job, StartJob) and self._is_only_start():
                return self._stop(f"{job.address} is not what it was: {loss}.", result)
            return self._refuse([result], loss)
        change = self._change(result, old)
        if change is None or not stand_ins.has_lost_anything(change):
            return _recordable([result])
        is_home = isinstance(job, StartJob) and isinstance(outcome, Body) and old.is_page
        if is_home and stand_ins.is_dead_end(change):
            if self._is_only_start():
                return self._stop(f"{job.address} has lost nearly all its links and text.", result)
            return self._refuse([result], "it has lost nearly all its links and text")
        size = outcome.size if isinstance(outcome, Body) else 0
        return self._compare(_Suspect(result, change, change.loss, size))

    def release(self) -> list[Result]:
        """Nothing more is coming. Ask for other saved pages once if in doubt, or else let go."""
        doubted = (each.change for each in self._held if each.change.old.linked_pages)
        if not self._has_checked and any(map(stand_ins.has_lost_nearly_all, doubted)):
            self._has_checked = True
            for url in self._unasked():
                self._hosts.send(PageCheck(url), first=True)
            return []
        held, self._held = self._held, []
        return _recordable([each.result for each in held])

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
        if old is None or not old.path or not isinstance(outcome, Body):
            return None
        return old if old.digest != outcome.digest else None

    def _change(self, result: Result, old: Capture) -> PageChange | None:
        """None if the result could not be a stand-in."""
        outcome, document = result.outcome, result.document
        if isinstance(outcome, Redirected):
            new = stand_ins.outline_of_redirect(outcome.target)
        elif not isinstance(outcome, Body) or outcome.size > _LARGEST_STAND_IN:
            return None
        elif document and document.kind in media.PAGES:
            new = stand_ins.outline_of_page(document)
        else:
            is_short = stand_ins.is_short_text(outcome.media_type, outcome.size)
            text = outcome.read().decode(errors="replace") if is_short else None
            new = stand_ins.outline_of_file(old.url, outcome.digest, outcome.size, text)
        return PageChange(self._outline_of(old), new)

    def _outline_of(self, old: Capture) -> Outline:
        if old.is_page and (document := self._store.document(old)):
            return stand_ins.outline_of_page(document)
        body = self._store.body(old) if stand_ins.is_short_text(old.media_type, old.size) else None
        text = None if body is None else body.decode(errors="replace")
        return stand_ins.outline_of_file(old.url, old.digest, old.size, text)

    def _hold(self, suspect: _Suspect) -> list[Result]:
        """Returns what is let go to make room."""
        if document := suspect.result.document:  # Its tree is many times the size of its bytes.
            suspect.result.document = document.at(document.url)
        self._held.append(suspect)
        let_go = []
        while self._is_full():
            least = min(range(len(self._held)), key=lambda at: self._held[at].loss)
            let_go.append(self._held.pop(least).result)
        return _recordable(let_go)

    def _is_full(self) -> bool:
        held = self._held
        if len(held) > _MOST_HELD_IN_ALL or sum(each.size for each in held) > _MOST_HELD_BYTES:
            return True
        return sum(each.loss < _GREAT_LOSS for each in held) > _MOST_HELD

    def _compare(self, suspect: _Suspect) -> list[Result]:
        reason = "it now gives the same as other URLs that used to differ"
        if any(stand_ins.have_merged(suspect.change, proven) for proven in self._proven):
            return self._refuse([suspect.result], reason)
        merged = [each for each in self._held if stand_ins.have_merged(suspect.change, each.change)]
        if len(merged) + 1 < _MERGED:
            return self._hold(suspect)
        self._held = [each for each in self._held if not any(each is other for other in merged)]
        self._proven += suspect.change, merged[0].change
        results = [each.result for each in (*merged, suspect)]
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
        store, held = self._store, {each.result.job.url for each in self._held}
        pages = (url for url, _, _ in store.captures.pages() if url not in held)
        own = (url for url in pages if url.startswith(store.origin + "/"))
        unasked = (url for url in own if not store.attempts.was_saved(url, store.facts.round))
        # A page that only a script asked for may be one that `policy.sending` would refuse.
        saved = filter(None, map(store.captures.get, unasked))
        linked = (
            each.url for each in saved if Use.is_link(each.uses) and not Use.is_observed(each.uses)
        )
        return list(islice(linked, _CHECKED))


def _recordable(results: list[Result]) -> list[Result]:
    for result in results:
        if isinstance(result.job, PageCheck):
            result.discard()
    return [result for result in results if not isinstance(result.job, PageCheck)]
