"""Joins a `Run` to the packages above it. Each is imported when first used, for a quick start."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from mirror.crawl.browser import Browser
from mirror.options import Options
from mirror.results.status import Status
from mirror.run import Run, Services
from mirror.store.store import Store
from mirror.system.processes import Processes


def _browser(run: Run) -> Browser:
    from mirror.browser.exploration import Exploration

    return Exploration(run)


def _sign_in_by_hand(options: Options, url: str) -> Sequence[Mapping[str, Any]]:
    from mirror.browser import window

    return window.sign_in(options, url)


def _write_own_pages(store: Store, options: Options) -> Status:
    from mirror.report import own_pages

    return own_pages.refresh(store, options, hurries=True)


def _prepare_own_pages(store: Store, processes: Processes) -> Future[None] | None:
    from mirror.report import own_pages

    return own_pages.prepare(store, processes)


def _preload_own_pages() -> Iterator[str]:
    from mirror.report import own_pages

    yield from own_pages.preload()


def _say_unfinished(store: Store) -> None:
    from mirror.report import unfinished

    unfinished.write(store)


SERVICES = Services(
    browser=_browser,
    sign_in_by_hand=_sign_in_by_hand,
    write_own_pages=_write_own_pages,
    prepare_own_pages=_prepare_own_pages,
    preload_own_pages=_preload_own_pages,
    say_unfinished=_say_unfinished,
)
