"""Bringing back the state that an earlier run left, with no network."""

import time
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from mirror import extras
from mirror.history.versions import find_url
from mirror.model import Capture, Extent, Use
from mirror.offline import rescan
from mirror.offline.builder import Builder
from mirror.store.facts import LastRun
from mirror.store.files import Files
from mirror.store.history import Run
from mirror.store.snapshot import find_copy
from mirror.store.store import Store


class Restored(NamedTuple):
    run: Run | None  # The restore itself. None if the copy was in that state already.
    home: Path
    set_aside: dict[str, str]
    failures: list[str]


def restore(folder: str | PathLike[str], number: int, typed_url: str = "") -> Restored:
    """The journal changes in one commit. After a kill, the same call finishes the files."""
    with Store.open(find_copy(folder)) as store:
        store.history.check(number)
        only = find_url(store, typed_url) if typed_url else ""
        wanted, lost = _differing(store, number, only)
        redirects = store.history.redirects_after(number)
        redirects = [each for each in redirects if not only or each[0] == only]
        if wanted:
            store.revert(wanted, number)
        for url, status, location in redirects:
            store.put_redirect(url, status, location) if status else store.drop_redirect(url)
        for url in (*wanted, *(url for url, _, _ in redirects)):  # The next run must ask again.
            store.attempts.drop(url)
            store.listings.drop(url)
        if wanted:
            store.remember(gone=[url for url in store.facts.gone if url not in wanted])
            store.remember(last_run=LastRun(time.time(), store.facts.last_run.stopped))
            store.end_run(True, store.options.history, restored=number)
        builder = Builder(store, store.options)
        rescan.if_outdated(store)
        builder.finish()
        extras.refresh(store, store.options)
        failures = [f"{url}: that version is no longer kept, so today's stays" for url in lost]
        failures += [f"{each.url}: {each.reason}" for each in builder.take_failures()]
        run = store.history.last() if wanted else None
        return Restored(run, store.root / store.home, store.set_aside, failures)


def _differing(store: Store, number: int, only: str) -> tuple[dict[str, Extent], list[str]]:
    """The URLs to put back, and those whose bodies are missing."""
    touched = store.history.touched(number)
    wanted, lost = {}, []
    for url in _with_needs(store, number, only) if only else touched:
        old, now = store.history.version(url, number).capture, store.captures.get(url)
        if (old and (old.digest, old.path)) == (now and (now.digest, now.path)):
            continue
        if old and old.path and not _has_body(store, old):
            lost.append(url)
        else:
            wanted[url] = touched[url]
    return wanted, lost


def _with_needs(store: Store, number: int, url: str) -> list[str]:
    """A URL, and what it showed then that has since been removed."""
    found = [url]
    for each in found:
        for link, use in store.history.version(each, number).links.items():
            key = store.key(link)
            if use & Use.ASSET and key not in store.paths and key not in found:
                found.append(key)
    return found


def _has_body(store: Store, capture: Capture) -> bool:
    if body := Files(store).true_original(capture):
        body.close()
    return body is not None
