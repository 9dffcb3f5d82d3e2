"""Mending a copy. A crawl fills the gaps, as though the last round had stopped just short of them.

So a repair is no update: it starts no round, and takes the site's old answers for all else.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mirror import limits
from mirror.crawl.settings import Settings
from mirror.errors import Exit, InterruptedRun
from mirror.events import Listener
from mirror.library.services import SERVICES
from mirror.model import Abandoned, Failed, Fault, Links, Outcome, Redirected, State, Use
from mirror.report import gaps, own_pages
from mirror.report.rebuild import rebuild
from mirror.results import OnProgress
from mirror.results.status import Cause
from mirror.results.verification import Repairs, Verification
from mirror.run import Mode, Run
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls.naming import ADDED
from mirror.verify.files import damaged_files, damaged_originals

_STOPPED = "The repair was stopped. Run it again to finish it."

Check = Callable[[OnProgress], tuple[Verification, Mapping[str, Links]]]
"""Verifies the copy. It also gives what each page asked a browser for in vain."""


class Repair:
    """One repair of one copy."""

    def __init__(
        self,
        root: Path,
        given: Mapping[str, Any],
        listener: Listener | None,
        is_stopping: Callable[[], bool],
        progress: OnProgress,
    ) -> None:
        """`given` has the options that a copy does not remember, such as a login."""
        self._root = root
        self._given = given
        self._listener = listener
        self._is_stopping = is_stopping
        self._progress = progress
        self._fetched = 0
        self._notices: list[str] = []

    def run(self, verify: Check) -> Verification:
        self._advance("Rebuilding", 0, 0)
        with Store.open(self._root) as store:
            lost = _drop_damaged_originals(store)
            rebuilt = self._rebuild(store)
            wanted = lost | {each.url for each in store.captures if not store.has_body(each)}
            has_gaps = store.unfinished or any(
                gap.cause is not Cause.LIMIT for gap in gaps.absent(store)
            )
        if wanted or has_gaps:
            self._fetch(wanted)

        # A script that has come may ask for more, so a browser looks until nothing new appears.
        result, lacking = verify(self._advance)
        explored: set[str] = set()
        for _ in range(limits.REPAIRS):
            if not (pages := lacking.keys() - explored):
                break
            explored |= pages
            self._fetch({url for page in pages for url in lacking[page]}, to_explore=pages)
            result, lacking = verify(self._advance)
        if result.opened:
            self._record_trial(result)
        repairs = Repairs(rebuilt=rebuilt, fetched=self._fetched, notices=tuple(self._notices))
        return replace(result, repairs=repairs)

    def _advance(self, stage: str, done: int, total: int) -> None:
        if self._is_stopping():
            raise self._interruption()
        self._progress(stage, done, total)

    def _interruption(self) -> InterruptedRun:
        """An edit that was set aside must be told of, even so."""
        return InterruptedRun(" ".join([_STOPPED, *self._notices]))

    def _fetch(self, wanted: set[str], to_explore: Iterable[str] = ()) -> None:
        """Crawl again, asking for nothing that the site has answered, unless it is `wanted`."""
        self._advance("Fetching", 0, 0)
        with Snapshot.read(self._root) as copy:
            wanted = set(map(copy.key, wanted))
            settings = Settings.of_copy(self._root, {**_options(copy), **self._given}, resumes=True)
            answers = _answers(copy, wanted)
            unlinked = sorted(wanted.intersection(copy.facts.gone))
        run = Run(
            settings, SERVICES, Mode.CRAWL, listener=self._listener, is_stopping=self._is_stopping
        )
        with self._keeping_round(), run:
            run.dispatcher.assume(answers)
            run.browser.explore_again(to_explore)
            run.add_start_urls()
            for url in unlinked:
                run.q.append(url)
            run.work()
            summary = run.finish()
        if summary.exit_code == Exit.INTERRUPTED:
            raise self._interruption()
        self._fetched += summary.fetched
        if summary.stopped:
            self._notices.append(summary.stopped)

    @contextlib.contextmanager
    def _keeping_round(self) -> Iterator[None]:
        """A crawl that is stopped and has brought nothing new leaves the last round as it was."""
        with Snapshot.read(self._root) as copy:
            before = copy.facts
        try:
            yield
        finally:
            with Store.open(self._root) as store:
                if before.state is Round.COMPLETE and not store.unfinished:
                    store.remember(state=Round.COMPLETE)  # Or the next update would only resume it.
                self._rebuild(store)  # For what is made from the files just fetched.

    def _rebuild(self, store: Store) -> int:
        """Convert every original again, and count the files that this changes."""
        damaged = {each.subject for each in damaged_files(store)}
        _set_aside(store, damaged)
        before = {}
        for capture in store.captures:
            if capture.path in damaged:
                store.captures.change(capture.url, file_digest="")
            if not (capture.path and capture.digest in store.originals):
                continue
            if capture.path in damaged or not _inlines_any(store, capture.url, damaged):
                before[capture.path] = "" if capture.path in damaged else capture.file_digest
                store.captures.change(capture.url, conversion="")
        additions = [path for path in damaged if path.startswith(f"{ADDED}/")]
        for path in additions:
            store.tree.remove(path)
        for notice in rebuild(store, store.options).notices:
            if notice not in self._notices:
                self._notices.append(notice)
        after = {each.path: each.file_digest for each in store.captures}
        return len(additions) + sum(after.get(path, old) != old for path, old in before.items())

    def _record_trial(self, result: Verification) -> None:
        """Let the report tell how the mended copy did in a browser."""
        from mirror.browser import trial

        with Store.open(self._root) as store:
            explored = store.facts.trial.explored
            store.remember(
                trial=trial.summed_up(explored, result.opened, result.controls, result.findings)
            )
            own_pages.refresh(store, store.options)


def _drop_damaged_originals(store: Store) -> set[str]:
    """Returns their URLs."""
    lost = {each.subject for each in damaged_originals(store)}
    for capture in filter(None, map(store.captures.get, lost)):
        store.originals.drop(capture.digest)
    return lost


def _inlines_any(copy: Snapshot, url: str, paths: set[str]) -> bool:
    """Such a file may hold the last good bytes of a damaged one."""
    links = copy.captures.links(url).items() if paths else ()
    return any(Use.is_inlined(use) and copy.place(link).path in paths for link, use in links)


def _set_aside(store: Store, paths: Iterable[str]) -> None:
    """An altered file may hold the user's own edits."""
    for path in paths:
        if (file := store.tree.find(path)) and file.stat().st_size:
            with contextlib.suppress(PermissionError):
                store.set_aside(path, digest_of(file))


def _options(copy: Snapshot) -> dict[str, Any]:
    max_pages, max_file_size = copy.facts.bounds or (0, 0)
    # What other start URLs led to is from earlier rounds, and would be asked for again.
    spans_rounds = copy.facts.latest_starts != copy.facts.starts
    return {
        "max_pages": max_pages,
        "max_file_size": max_file_size,
        "no_clobber": spans_rounds,
    }


def _answers(copy: Snapshot, wanted: set[str]) -> dict[str, Outcome]:
    answers: dict[str, Outcome] = {}
    for attempt in [*copy.attempts.having(State.FAILED), *copy.attempts.having(State.MISSED)]:
        if attempt.fault is Fault.GONE or attempt.state is State.MISSED:
            answers[attempt.url] = Abandoned(Failed(Fault.GONE, attempt.reason, attempt.status))
    for url, (status, location) in copy.redirects.items():
        if copy.place(url).url != url:
            target, _, fragment = location.partition("#")
            answers[url] = Redirected(status, target, fragment)
    unsaved = (place.url for place in map(copy.place, copy.starts) if not place.path)
    for url in (*wanted, *unsaved):
        answers.pop(url, None)
    return answers
