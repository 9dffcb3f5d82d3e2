"""Mending a copy. A crawl fills the gaps, as though the last round had stopped just short of them.

So a repair is no update: it starts no round, and takes the site's old answers for all else.
"""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mirror import extras
from mirror.model import Failed, Fault, Outcome, Redirected, Use
from mirror.offline.builder import Builder
from mirror.retriever import Retriever
from mirror.store.files import Files
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.urls.naming import ADDED, STATE
from mirror.verify import check
from mirror.verify.files import damaged_files, damaged_originals
from mirror.verify.findings import Group

REPLACED = f"{STATE}/replaced"
_OF_A_ROUND = ("latest_starts", "bounds", "state", "gone", "last_run")


@dataclass(slots=True)
class Plan:
    """What was done with no network, and the crawl that would do the rest."""

    rebuilt: int
    set_aside: int
    needs_network: bool
    starts: list[str]
    unlinked: list[str]  # Damaged files that a walk from the start no longer reaches.
    options: dict[str, Any]
    retriever_class: type[Retriever]


def prepare(root: Path) -> Plan:
    """Rebuild all that the originals allow, and mark the rest as not yet fetched."""
    with Store.open(root) as store:
        journal = store.journal
        lost = {each.subject for each in damaged_originals(store)}
        for url in lost:
            journal.change(url, digest="")
        journal.drop_unused_originals()
        damaged = _damaged(store)
        set_aside = _set_aside(store, damaged)
        rebuilt = _rebuild(store, damaged)
        extras.refresh(store, store.options)
        wanted = lost | {each.url for each in journal.captures() if not store.can_restore(each)}
        gaps = [each for each in check.gaps(store) if each.group in (Group.LOST, Group.NETWORK)]
        unlinked = sorted(wanted.intersection(journal.get("gone", [])))
        crawl = store.starts, unlinked, _options(store), _remembering(store, wanted)
        return Plan(rebuilt, set_aside, bool(wanted or gaps), *crawl)


@contextlib.contextmanager
def reopened(root: Path) -> Iterator[None]:
    """Open the last round again. If the crawl then brings nothing new, it is as it was before."""
    with Store.open(root) as store:
        journal = store.journal
        before = {key: journal.get(key) for key in _OF_A_ROUND}
        skips, digests = list(journal.skipped()), _digests(store)
        journal.set("state", "open")
    try:
        yield
    finally:
        with Store.open(root) as store:
            journal = store.journal
            is_stopped = journal.get("state") == "open"
            restores = is_stopped and before["state"] == "complete" and _digests(store) == digests
            for key in before if restores else ("latest_starts",):
                journal.set(key, before[key])
            for skip in skips if restores else ():
                journal.put_skip(*skip)
            _rebuild(store, _damaged(store))  # For what is made from the files just fetched.
            extras.refresh(store, store.options)


def _damaged(copy: Snapshot) -> set[str]:
    return {each.subject for each in damaged_files(copy)}


def _rebuild(store: Store, damaged: set[str]) -> int:
    """Convert every original again, and count the files that this changes."""
    journal, before = store.journal, {}
    for capture in journal.captures():
        if capture.path in damaged:
            journal.change(capture.url, file_digest="")
        if not (capture.path and journal.has_original(capture.digest)):
            continue
        if capture.path in damaged or not _inlines_any(store, capture.url, damaged):
            before[capture.path] = "" if capture.path in damaged else capture.file_digest
            journal.change(capture.url, stamp="")
    additions = [path for path in damaged if path.startswith(f"{ADDED}/")]
    for path in additions:
        store.tree.remove(path)
    builder = Builder(store, store.options)
    builder.rescan()
    builder.finish()
    after = {each.path: each.file_digest for each in journal.captures()}
    return len(additions) + sum(after.get(path, old) != old for path, old in before.items())


def _inlines_any(copy: Snapshot, url: str, paths: set[str]) -> bool:
    """Such a file may hold the last good bytes of a damaged one."""
    links = copy.journal.links(url).items() if paths else ()
    return any(use & Use.INLINE and copy.place(link).path in paths for link, use in links)


def _digests(copy: Snapshot) -> int:
    return hash(frozenset((each.url, each.digest) for each in copy.journal.captures()))


def _set_aside(store: Store, paths: Iterable[str]) -> int:
    """An altered file may hold the user's own edits."""
    files, count = Files(store), 0
    for path in paths:
        if (file := files.find(path)) and file.stat().st_size:
            kept = store.root / REPLACED / path
            kept.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(PermissionError):
                shutil.copyfile(file, kept)
                count += 1
    return count


def _options(copy: Snapshot) -> dict[str, Any]:
    max_pages, max_file_size = copy.journal.get("bounds") or (0, 0)
    # What other start URLs led to is from earlier rounds, and would be asked for again.
    spans_rounds = copy.journal.get("latest_starts") != copy.starts
    return {
        "directory": copy.root,
        "host_directory": False,
        "max_pages": max_pages,
        "max_file_size": max_file_size,
        "no_clobber": spans_rounds,
    }


def _remembering(copy: Snapshot, wanted: set[str]) -> type[Retriever]:
    """A Retriever that does not ask again about redirects, dead links and wrong guesses."""
    journal = copy.journal
    answers: dict[str, Outcome] = {}
    for attempt in [*journal.attempts("failed"), *journal.attempts("missed")]:
        if attempt.fault == Fault.GONE or attempt.state == "missed":
            answers[attempt.url] = Failed(Fault.GONE, attempt.detail, attempt.status)
    for url, (status, location) in copy.redirects.items():
        if copy.place(url).url != url:
            target, _, fragment = location.partition("#")
            answers[url] = Redirected(status, target, fragment)
    unsaved = (place.url for place in map(copy.place, copy.starts) if not place.path)
    for url in (*wanted, *unsaved):
        answers.pop(url, None)

    class Remembering(Retriever):
        def download(self) -> bool:
            known = answers.pop(self._assignment.job.url, None) if self._assignment else None
            if known is None:
                return super().download()
            self._outcome = known
            return False

    return Remembering
