"""Bringing back what an earlier run left, with no network. The result is a run of its own."""

import time

from mirror.assets.words import command_line
from mirror.history.versions import find_url
from mirror.model import Use
from mirror.offline import rescan
from mirror.report.rebuild import rebuild
from mirror.results import Restored
from mirror.store.facts import LastRun, Trial
from mirror.store.history import Version
from mirror.store.store import Store


def restore(store: Store, number: int, typed_url: str = "") -> Restored:
    """The journal changes in one commit. After a kill, the same call finishes the files."""
    only = find_url(store, typed_url) if typed_url else ""
    store.history.check(number, only)
    rescan.if_outdated(store)
    candidates = _with_needs(store, number, only) if only else _all_that_may_differ(store, number)
    wanted, lost = _differing(store, number, candidates)
    is_new_run = any(not then.is_same(store.history.today(url)) for url, then in wanted.items())

    store.seal_open_run()  # So that the restore can be undone.
    store.put_back(wanted)
    for url in wanted:  # The next run must ask again.
        store.attempts.drop(url)
        store.listings.drop(url)
        store.skips.drop(url)
    _restore_facts(store, number, only, wanted)
    store.end_run(restored=number if is_new_run else 0)

    converted = rebuild(store, store.options)
    return Restored(
        run=store.history.last() if is_new_run else None,
        home=converted.home,
        notices=converted.notices,
        failures=(*lost, *converted.failures),
    )


def _all_that_may_differ(store: Store, number: int) -> list[str]:
    """What has changed since a run, and the files that have gone from the disk."""
    missing = (
        each.url for each in store.captures if not each.is_parsed and not store.has_body(each)
    )
    return sorted({*store.history.changed_after(number), *missing})


def _with_needs(store: Store, number: int, url: str) -> list[str]:
    """A URL, and what it showed then that has since been removed."""
    found = [url]
    for each in found:
        for link, use in store.history.version(each, number).links.items():
            key = store.key(link)
            if Use.is_asset(use) and key not in store.paths and key not in found:
                found.append(key)
    return found


def _differing(
    store: Store, number: int, candidates: list[str]
) -> tuple[dict[str, Version], list[str]]:
    """The versions to put back, and a line for each whose body is missing."""
    wanted, lost = {}, []
    for url in candidates:
        then, now = store.history.version(url, number), store.history.today(url)
        is_same = then.is_same(now)
        if is_same and (now.file is None or store.has_body(now.file)):
            continue
        if then.file is None or store.is_stored(then.file):
            wanted[url] = then
        elif is_same:
            repair = command_line("mirror", "verify", "--repair", store.root)
            lost.append(f"{url}: {then.file.path} is missing. To fetch it, run {repair}")
        else:
            lost.append(f"{url}: that version is no longer kept, so today's stays")
    return wanted, lost


def _restore_facts(store: Store, number: int, only: str, wanted: dict[str, Version]) -> None:
    if only:
        store.remember(gone=[url for url in store.facts.gone if url not in wanted])
    else:
        # A new round, so that the next run asks about every URL again.
        store.remember(**store.facts_of(number), round=store.facts.round + 1)
        store.put_back_gaps(number)
    if wanted:
        store.remember(trial=Trial(explored=store.facts.trial.explored))  # It was of other files.
    if wanted or not only:
        store.remember(last_run=LastRun(time.time()))
