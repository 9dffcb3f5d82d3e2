"""`serve --fill`: what a reader's browser asks of a copy in vain is fetched, and kept.

It starts no round and follows no link. It takes one URL and what that needs, by the copy's rules.
One thread owns the run, and the server's threads wait for it. The copy is locked from a request
until a moment after the last one, when what has come is converted.
"""

import contextlib
import queue
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mirror import urls
from mirror.crawl.follower import as_page
from mirror.crawl.result import Result
from mirror.crawl.settings import Settings
from mirror.errors import MirrorError
from mirror.events import Listener, Notice
from mirror.library.services import SERVICES
from mirror.model import Ancestry, Fault, Job, Use
from mirror.policy.rules import Rule
from mirror.report import unsaved
from mirror.run import Mode, Run

_IDLE = 1.5  # Seconds with no request, after which what has come is converted.


@dataclass(slots=True, eq=False)
class _Request:
    """A URL that one of the server's threads is waiting for."""

    url: str
    use: int
    page: str
    was_known: bool = False  # Whether a crawl had tried it, or left it out.
    problem: str = ""
    is_answered: threading.Event = field(default_factory=threading.Event)


class Filler:
    """Any thread may call `fetch`."""

    def __init__(self, root: Path, given: Mapping[str, Any], on_event: Listener | None) -> None:
        # A reader is waiting, and tries again by reloading.
        defaults = {"no_clobber": True, "max_pages": 0, "tries": 1}
        self._settings = Settings.of_copy(root, {**defaults, **given})
        self._listener = on_event
        self._requests: queue.SimpleQueue[_Request] = queue.SimpleQueue()
        self._has_news = threading.Event()
        self._is_closing = False
        self._run = self._new_run()
        self._owner = threading.Thread(target=self._serve, name="mirror-fill", daemon=True)
        self._owner.start()

    def fetch(self, url: str, use: int, page: str) -> str:
        """Wait for a URL's outcome, and return why it failed if it did.

        `page` is the saved page that asks for it.
        """
        request = _Request(url, use, page)
        self._requests.put(request)
        self._has_news.set()
        self._run.inbox.post(lambda: None)  # The owner may be waiting there.
        while self._owner.is_alive() and not request.is_answered.wait(_IDLE):
            pass
        return request.problem

    def close(self) -> None:
        self._is_closing = True
        self._has_news.set()
        self._owner.join()

    def _new_run(self) -> Run:
        return Run(
            self._settings,
            SERVICES._replace(browser=lambda run: _ReadersBrowser(run, self._requests)),
            Mode.FILL,
            listener=self._listener,
            is_stopping=lambda: self._is_closing,
        )

    def _serve(self) -> None:
        has_fetched = False
        while self._has_news.wait() and not self._is_closing:
            self._has_news.clear()
            if not self._requests.empty():
                has_fetched = True
                self._fill()
        if has_fetched:
            with self._telling_errors(), self._run as run:
                run.finish()

    def _fill(self) -> None:
        with self._telling_errors(), self._run as run:
            run.work()
            run.convert()
        if not self._run.can_step or self._run.stats.failures:  # So that a reload tries again.
            self._run = self._new_run()

    @contextlib.contextmanager
    def _telling_errors(self) -> Iterator[None]:
        try:
            yield
        except MirrorError as error:
            if self._listener:
                self._listener(Notice(message=str(error)))
            while not self._requests.empty():
                request = self._requests.get()
                request.problem = str(error)
                request.is_answered.set()


class _ReadersBrowser:
    """The run's `Browser`. The reader's own is the only one that runs pages."""

    def __init__(self, run: Run, requests: queue.SimpleQueue[_Request]) -> None:
        self._run = run
        self._requests = requests
        self._waiting: list[_Request] = []
        self._idle_at = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting) or time.monotonic() < self._idle_at

    def advance(self, is_queue_empty: bool) -> bool:
        run = self._run
        while not self._requests.empty():
            self._waiting.append(request := self._requests.get())
            key = run.store.key(request.url)
            request.was_known = bool(run.store.attempts.get(key) or run.store.skips.get(key))
            parent = as_page(Job(request.page))
            run.dispatcher.enqueue(
                run.follower.admit(request.url, request.use, 0, parent, Ancestry())
            )
        for request in list(self._waiting):
            hops = run.store.hops(request.url)
            if any(map(run.seen.is_waiting, hops)):
                run.dispatcher.hurry(hops[-1])
            else:
                self._answer(request)
        return False

    def close(self) -> None:
        while self._waiting:
            request = self._waiting.pop()
            request.problem = self._run.stats.stopped
            request.is_answered.set()

    def _answer(self, request: _Request) -> None:
        store = self._run.store
        if store.place(request.url).path:
            store.fill(request.page, {request.url: _as_stored(request.use)})
        else:
            request.problem = self._problem(request.url)
            if not request.was_known:
                self._forget(request.url)
        store.commit()  # The server reads through a connection of its own.
        self._waiting.remove(request)
        self._idle_at = time.monotonic() + _IDLE
        request.is_answered.set()

    def _problem(self, url: str) -> str:
        store = self._run.store
        end = store.hops(url)[-1]
        skip, attempt = store.skips.get(end), store.attempts.get(end)
        if skip and skip.rule == Rule.ROBOTS_DOWN:
            attempt = store.attempts.get(f"{urls.origin(end)}/robots.txt")
            return f"The live site does not answer ({attempt.reason if attempt else 'no reply'})."
        if skip or not (attempt and attempt.fault):
            return unsaved.reason(store, url).text
        if attempt.fault is Fault.GONE:
            return f"The live site has no page at this address ({attempt.reason})."
        return f"The live site did not send it ({attempt.reason}). Reload to try again."

    def _forget(self, url: str) -> None:
        """A reader's typo is no broken link of the site's, and nothing that the copy lacks."""
        store = self._run.store
        for hop in store.hops(url):
            store.attempts.drop(hop)
            store.skips.drop(hop)
            if hop not in store.paths:
                store.drop_redirect(hop)

    # The rest is for a browser that the run drives itself.

    def begin(self) -> None:
        pass

    def explore_again(self, pages: Iterable[str]) -> None:
        pass

    def settled(self, job: Job, result: Result | None) -> None:
        pass

    def try_copy(self) -> bool:
        return False

    def finish(self, is_complete: bool) -> None:
        pass


def _as_stored(use: int) -> int:
    """The reader may have pressed a button for it, which is no leave to send it every night."""
    return Use.with_initiator(use, 0 if Use.is_link(use) else Use.UNPROVEN)
