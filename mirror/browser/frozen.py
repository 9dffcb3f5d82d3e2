"""One page of a copy, run from its originals and returned as a reader would see it."""

import contextlib
import queue
from typing import NamedTuple

from mirror.browser import replay, requests
from mirror.browser.driver import Driver
from mirror.browser.visits import YES, Content, News, Report, Request, Visit
from mirror.errors import MirrorError
from mirror.model import Capture
from mirror.offline.resolver import Resolver
from mirror.policy.matching import Purpose
from mirror.results import OnProgress
from mirror.store.snapshot import Snapshot


class Frozen(NamedTuple):
    """A page after its scripts ran. Each frame's document is in a `srcdoc` attribute."""

    html: str
    loaded: frozenset[str]  # The URLs of the captures that the browser asked for.


def freeze(copy: Snapshot, capture: Capture, progress: OnProgress) -> Frozen:
    """Raises MirrorError if there is no browser, or the page does not run in it."""
    content = replay.content(copy, capture)
    if content is None:
        raise MirrorError(f"{capture.url} cannot be read.")
    resolver, loaded = Resolver(copy), set[str]()

    def answer(request: Request) -> Content | None:
        if not request.is_read:
            return YES if resolver.has_path_of(request.url) else None
        if not (asked := requests.wanted(request)):
            return None
        purpose = Purpose.DATA if request.kind in ("fetch", "xhr") else Purpose.ASSET
        if not (place := resolver.resolve(asked[0], purpose)):
            return replay.refusal(copy, asked[0])
        loaded.add(place.url)
        return replay.content(copy, copy.captures.get(place.url))

    inbox = queue.SimpleQueue[News]()
    with contextlib.closing(Driver(copy.options.user_agent)) as driver:
        driver.visit(Visit(capture.address, content, freezes=True), inbox.put)
        while not isinstance(news := _next(inbox, progress), Report):
            if isinstance(news, MirrorError):
                raise news
            news.answer(answer(news.request))
    if news.trouble or news.is_blank:
        raise MirrorError(f"In a browser, the page {news.trouble or 'showed nothing'}.")
    return Frozen(news.html, frozenset(loaded))


def _next(inbox: queue.SimpleQueue[News], progress: OnProgress) -> News:
    """`progress` may raise, to stop the export."""
    while True:
        progress("Running the page", 0, 0)
        with contextlib.suppress(queue.Empty):
            return inbox.get(timeout=0.2)
