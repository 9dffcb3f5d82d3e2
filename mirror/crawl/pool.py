"""The threads that run Retrievers. Nothing here knows of HTTP.

Workers pull jobs and free their slots themselves, so a connection never idles while the owner of
the crawl writes files. They are daemons, so that a blocked read cannot hold the process.
"""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator

from mirror.crawl.inbox import Inbox, Message
from mirror.crawl.queue import Queue
from mirror.crawl.result import Result
from mirror.crawl.worker import Fetch, Worker
from mirror.model import Body, Job
from mirror.system.processes import Processes

# This bounds memory, and what a kill can lose. A parsed page is many times the size of its body.
_FETCHED_BACKLOG = 12
_PARSERS = 8  # Most of them wait for a worker process.


class Pool:
    """Downloads on many threads and parses on a few. With none, `next` does the work itself."""

    def __init__(
        self,
        jobs: Queue,
        inbox: Inbox,
        worker: Worker,
        threads: int,
        processes: Processes,
    ) -> None:
        """`processes` is told what parsing costs, so that it can decide when to help."""
        self._processes = processes
        self._threads = threads
        self._jobs = jobs
        self._worker = worker
        self._fetched: queue.Queue[Fetch | None] = queue.Queue(_FETCHED_BACKLOG)
        self._inbox = inbox
        self._closed = False
        self._shift = jobs.shift
        self._fetchers = [_thread(self._fetching) for _ in range(threads)]
        self._parsers = [_thread(self._parsing) for _ in range(_PARSERS if threads else 0)]

    @property
    def is_quiet(self) -> bool:
        """Whether the network is all that there is to wait for."""
        return bool(self._fetchers) and not (self._inbox or self._fetched.unfinished_tasks)

    def next(self, timeout: float) -> Message | None:
        if result := self._jobs.take_answered():
            return result
        if not self._fetchers and self._jobs.has_requests:
            job = self._jobs.take(self._jobs.shift)
            return self._worker.parse(self._fetch(job)) if job else None
        return self._inbox.take(timeout)

    def drain(self, patience: float) -> Iterator[Result]:
        """Yield what the workers still deliver, waiting at most `patience` for a blocked one."""
        self._jobs.dismiss_workers()
        deadline = time.monotonic() + patience
        while (
            self._fetched.unfinished_tasks
            or self._inbox
            or (time.monotonic() < deadline and any(thread.is_alive() for thread in self._fetchers))
        ):
            if isinstance(message := self._inbox.take(0.005), Result):
                yield message

    def close(self) -> None:
        if not self._fetchers:
            return
        self._jobs.dismiss_workers()
        self._closed = True
        while self._inbox.take(timeout=0):  # Free any thread that waits for room.
            pass
        with contextlib.suppress(queue.Empty):
            while True:
                self._fetched.get_nowait()
        for _ in self._parsers:
            self._hand_over(None)
        deadline = time.monotonic() + 0.25
        for thread in (*self._fetchers, *self._parsers):
            thread.join(max(0.0, deadline - time.monotonic()))

    def _fetch(self, job: Job) -> Fetch:
        started, outcome = time.monotonic(), None
        try:
            fetch = self._worker.fetch(job)
            outcome = fetch.outcome
        finally:  # Ctrl-C can strike here on the calling thread.
            if not self._closed:
                self._jobs.release(job, outcome, started)
        return fetch

    def _fetching(self) -> None:
        while job := self._jobs.take(self._shift):
            fetch = self._fetch(job)
            is_held = isinstance(fetch.outcome, Body) and self._fetched.full()
            started = time.monotonic()
            self._hand_over(fetch)
            del fetch  # Do not hold a page while idle.
            if is_held:
                self._processes.report_wait((time.monotonic() - started) / self._threads)

    def _parsing(self) -> None:
        while not self._closed and (fetch := self._fetched.get()) is not None:
            started = time.thread_time()
            result = self._worker.parse(fetch)
            if self._jobs.is_long:
                self._processes.report_work(time.thread_time() - started)
            while not (self._inbox.deliver(result, timeout=0.2) or self._closed):
                pass
            del fetch, result  # Do not hold a page while idle.
            self._fetched.task_done()

    def _hand_over(self, fetch: Fetch | None) -> None:
        while True:
            try:
                return self._fetched.put(fetch, timeout=0.2)
            except queue.Full:
                if self._closed:
                    return None


def _thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="mirror-worker", daemon=True)
    thread.start()
    return thread
