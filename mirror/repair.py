"""Mending a copy. A crawl fills the gaps, as though the last round had stopped just short of them.

So a repair is no update: it starts no round, and takes the site's old answers for all else.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mirror import extras
from mirror.crawler import Crawler
from mirror.events import Summary
from mirror.model import (
    Abandoned,
    Failed,
    Fault,
    Job,
    Links,
    Outcome,
    Redirected,
    Revisit,
    State,
    Use,
)
from mirror.offline import rescan
from mirror.offline.builder import Builder
from mirror.store.facts import Round
from mirror.store.files import Files
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls.naming import ADDED
from mirror.verify import check, trial
from mirror.verify.files import damaged_files, damaged_originals
from mirror.verify.findings import Group, Verification


@dataclass(frozen=True, slots=True)
class Plan:
    """What was done with no network, and what a crawl needs to do the rest."""

    root: Path
    rebuilt: int
    set_aside: int
    needs_network: bool
    starts: list[str]
    unlinked: list[str]  # Damaged files that a walk from the start no longer reaches.
    options: dict[str, Any]
    answers: dict[str, Outcome]
    to_explore: tuple[str, ...] = ()  # Pages whose files lacked something in a browser.


class Repairer(Crawler):
    """A Crawler that does not ask again about redirects, dead links and wrong guesses."""

    def __init__(self, plan: Plan, given: Mapping[str, Any]) -> None:
        super().__init__(plan.starts, **plan.options, **given)
        self._root = plan.root
        self._answers = dict(plan.answers)
        self._to_explore = plan.to_explore
        for url in plan.unlinked:
            self.q.append(url)

    def go(self) -> Summary:
        with _reopened(self._root):
            return super().go()

    def _begin_round(self, is_stepped: bool, carries_on: bool) -> None:
        super()._begin_round(is_stepped, carries_on)
        self._run.rendering.explore_again(self._to_explore)

    def _send(self, job: Job) -> None:
        if not isinstance(job, Revisit) and (answer := self._answers.pop(job.url, None)):
            self.q.answer(job, answer)
        else:
            super()._send(job)


def prepare(root: Path) -> Plan:
    """Rebuild all that the originals allow, and mark the rest as not yet fetched."""
    with Store.open(root) as store:
        lost = {each.subject for each in damaged_originals(store)}
        for capture in filter(None, map(store.captures.get, lost)):
            store.originals.drop(capture.digest)
        damaged = _damaged(store)
        set_aside = _set_aside(store, damaged)
        rebuilt = _rebuild(store, damaged)
        extras.refresh(store, store.options)
        wanted = lost | {each.url for each in store.captures if not store.has_body(each)}
        gaps = [each for each in check.gaps(store) if each.group in (Group.LOST, Group.NETWORK)]
        unlinked = sorted(wanted.intersection(store.facts.gone))
        crawl = store.starts, unlinked, _options(store), _answers(store, wanted)
        return Plan(root, rebuilt, set_aside, bool(wanted or gaps), *crawl)


def prepare_for(root: Path, lacking: Mapping[str, Links]) -> Plan:
    """Plan to run some pages on the site, as they asked a browser for something in vain."""
    with Snapshot.read(root) as copy:
        wanted = {copy.key(url) for links in lacking.values() for url in links}
        return Plan(
            root,
            rebuilt=0,
            set_aside=0,
            needs_network=True,
            starts=copy.starts,
            unlinked=[],
            options=_options(copy),
            answers=_answers(copy, wanted),
            to_explore=tuple(lacking),
        )


def conclude(root: Path, result: Verification) -> None:
    """Let the report tell how the mended copy did in a browser."""
    with Store.open(root) as store:
        tried = store.facts.trial.explored, result.opened, result.controls
        store.remember(trial=trial.summed_up(*tried, result.findings))
        extras.refresh(store, store.options)


@contextlib.contextmanager
def _reopened(root: Path) -> Iterator[None]:
    """Open the last round again. If the crawl then brings nothing new, it is as it was before."""
    with Store.open(root) as store:
        before, skips, digests = store.facts, list(store.skips), _digests(store)
        store.remember(state=Round.OPEN)
    try:
        yield
    finally:
        with Store.open(root) as store:
            store.remember(latest_starts=before.latest_starts)
            is_stopped = store.facts.state is Round.OPEN
            if is_stopped and before.state is Round.COMPLETE and _digests(store) == digests:
                store.remember(state=before.state, bounds=before.bounds)
                store.remember(gone=before.gone, last_run=before.last_run)
                for skip in skips:
                    store.skips.put(*skip)
            _rebuild(store, _damaged(store))  # For what is made from the files just fetched.
            extras.refresh(store, store.options)


def _damaged(copy: Snapshot) -> set[str]:
    return {each.subject for each in damaged_files(copy)}


def _rebuild(store: Store, damaged: set[str]) -> int:
    """Convert every original again, and count the files that this changes."""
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
    builder = Builder(store, store.options)
    rescan.if_outdated(store)
    builder.finish()
    after = {each.path: each.file_digest for each in store.captures}
    return len(additions) + sum(after.get(path, old) != old for path, old in before.items())


def _inlines_any(copy: Snapshot, url: str, paths: set[str]) -> bool:
    """Such a file may hold the last good bytes of a damaged one."""
    links = copy.captures.links(url).items() if paths else ()
    return any(use & Use.INLINE and copy.place(link).path in paths for link, use in links)


def _digests(copy: Snapshot) -> int:
    return hash(frozenset((each.url, each.digest) for each in copy.captures))


def _set_aside(store: Store, paths: Iterable[str]) -> int:
    """An altered file may hold the user's own edits."""
    files, count = Files(store), 0
    for path in paths:
        if (file := files.find(path)) and file.stat().st_size:
            with contextlib.suppress(PermissionError):
                store.old_files.set_aside(path, digest_of(file))
                count += 1
    return count


def _options(copy: Snapshot) -> dict[str, Any]:
    max_pages, max_file_size = copy.facts.bounds or (0, 0)
    # What other start URLs led to is from earlier rounds, and would be asked for again.
    spans_rounds = copy.facts.latest_starts != copy.facts.starts
    return {
        "directory": copy.root,
        "host_directory": False,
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
