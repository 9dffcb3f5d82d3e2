"""The job queue and the worker threads. Nothing here knows of HTTP.

Workers pull jobs and free their slots themselves, so a connection never idles while the owner of
the crawl writes files. They are daemons, so that a blocked read cannot hold the process.
"""

import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from mirror import urls
from mirror.model import Job, Outcome
from mirror.options import Options
from mirror.policy.frontier import Frontier

T = TypeVar("T")
R = TypeVar("R")

# These bound memory, and what a kill can lose. A parsed page is many times the size of its body.
_FETCHED_BACKLOG = 12
_PARSED_BACKLOG = 3
_PARSERS = 2


class JobQueue:
    """`Crawler.q`. It iterates and pops as URLs, and `append` adds one."""

    def __init__(self, options: Options) -> None:
        self._frontier = Frontier(options)
        self._changed = threading.Condition(threading.Lock())
        self._idle = 0
        self._generation = 0
        self._popped = 0  # Jobs that the user took away from the pool.
        self.added: list[str] = []  # Appended by the user, and not yet judged by the crawl.

    def __len__(self) -> int:
        return len(self._frontier) + len(self.added)

    def __iter__(self) -> Iterator[str]:
        with self._changed:
            return iter([*self.added, *(job.address for job in self._frontier)])

    def __contains__(self, url: object) -> bool:
        return any(url == each for each in self)

    def append(self, url: str) -> None:
        self.added.append(urls.parse_typed(url).url)

    def pop(self) -> str:
        with self._changed:
            if self.added:
                return self.added.pop(0)
            job = self._frontier.pop()
            self._popped += 1
            return job.address

    def _reset(self, options: Options) -> None:
        with self._changed:
            self._frontier = Frontier(options)

    def _clear(self) -> list[Job]:
        """Take out every job. What was learnt of each host's pace stays."""
        with self._changed:
            self._popped = 0
            return [self._frontier.pop() for _ in range(len(self._frontier))]

    def _push(self, job: Job, delay: float = 0.0, first: bool = False) -> None:
        with self._changed:
            self._frontier.push(job, delay and time.monotonic() + delay, first)
            if self._idle:
                self._changed.notify()

    def _withdraw(self, url: str) -> list[Job]:
        with self._changed:
            return self._frontier.withdraw(url)

    def _slow(self, url: str, delay: float) -> None:
        with self._changed:
            self._frontier.pace(url).slow_to(delay, time.monotonic())

    def _take(self, generation: int) -> Job | None:
        with self._changed:
            while generation == self._generation:
                if job := self._frontier.take(now := time.monotonic()):
                    if self._idle and len(self._frontier):
                        self._changed.notify()
                    return job
                self._idle += 1
                self._changed.wait(min(self._frontier.wake_at() - now, 60.0))
                self._idle -= 1
            return None

    def _release(self, job: Job, outcome: Outcome | None, started: float) -> None:
        with self._changed:
            self._frontier.pace(job.address).finished(outcome, started, time.monotonic())

    def _dismiss_workers(self) -> None:
        with self._changed:
            self._generation += 1
            self._changed.notify_all()


class Pool(Generic[T, R]):
    """Runs `fetch` on many threads and `parse` on a few. Neither may raise."""

    def __init__(
        self,
        jobs: JobQueue,
        fetch: Callable[[Job], tuple[T, Outcome | None]],
        parse: Callable[[T], R],
    ) -> None:
        self.jobs = jobs
        self._owed = 0
        self._fetch = fetch
        self._parse = parse
        self._fetched: queue.Queue[T | None] = queue.Queue(_FETCHED_BACKLOG)
        self._inbox: queue.Queue[R] = queue.Queue(_PARSED_BACKLOG)
        self._fetchers: list[threading.Thread] = []
        self._parsers: list[threading.Thread] = []
        self._closed = False

    @property
    def pending(self) -> int:
        """Jobs submitted whose results have not been taken."""
        return self._owed - self.jobs._popped

    @property
    def waiting(self) -> int:
        return len(self.jobs)

    @property
    def is_quiet(self) -> bool:
        """Whether workers are all that there is to wait for."""
        return bool(self._fetchers) and not (self._inbox.qsize() or self._fetched.unfinished_tasks)

    def start(self, connections: int) -> None:
        """Until this is called, `next` does the work on the calling thread."""
        generation = self.jobs._generation
        self._fetchers = [_thread(lambda: self._fetching(generation)) for _ in range(connections)]
        self._parsers = [_thread(self._parsing) for _ in range(_PARSERS)]

    def submit(self, job: Job, delay: float = 0.0, first: bool = False) -> None:
        self._owed += 1
        self.jobs._push(job, delay, first)

    def withdraw(self, url: str) -> list[Job]:
        jobs = self.jobs._withdraw(url)
        self._owed -= len(jobs)
        return jobs

    def slow(self, url: str, delay: float) -> None:
        self.jobs._slow(url, delay)

    def next(self, timeout: float) -> R | None:
        if not self._fetchers:
            job = self.jobs._take(self.jobs._generation)
            self._owed -= 1
            return self._parse(self._run(job)) if job else None
        try:
            result = self._inbox.get(timeout=timeout)
        except queue.Empty:
            return None
        self._owed -= 1
        return result

    def stop_dispatch(self) -> None:
        self.jobs._dismiss_workers()

    def drain(self, patience: float) -> Iterator[R]:
        """Yield what the workers still deliver, waiting at most `patience` for a blocked one."""
        self.stop_dispatch()
        deadline = time.monotonic() + patience
        while (
            self._fetched.unfinished_tasks
            or not self._inbox.empty()
            or (time.monotonic() < deadline and any(thread.is_alive() for thread in self._fetchers))
        ):
            if (result := self.next(0.005)) is not None:
                yield result

    def close(self) -> None:
        self.stop_dispatch()
        self._closed = True
        for stage in (self._inbox, self._fetched):  # Free any thread that is blocked on a put.
            with contextlib.suppress(queue.Empty):
                while True:
                    stage.get_nowait()
        for _ in self._parsers:
            self._offer(self._fetched, None)
        deadline = time.monotonic() + 0.25
        for thread in (*self._fetchers, *self._parsers):
            thread.join(max(0.0, deadline - time.monotonic()))

    def _run(self, job: Job) -> T:
        started = time.monotonic()
        outcome = None
        try:
            fetched, outcome = self._fetch(job)
        finally:  # Ctrl-C can strike here on the calling thread.
            self.jobs._release(job, outcome, started)
        return fetched

    def _fetching(self, generation: int) -> None:
        while job := self.jobs._take(generation):
            self._offer(self._fetched, self._run(job))

    def _parsing(self) -> None:
        while not self._closed and (fetched := self._fetched.get()) is not None:
            self._offer(self._inbox, self._parse(fetched))
            del fetched  # Do not hold a page while idle.
            self._fetched.task_done()

    def _offer(self, stage: "queue.Queue[T | None] | queue.Queue[R]", item: object) -> None:
        while True:
            try:
                return stage.put(item, timeout=0.2)  # type: ignore[arg-type]
            except queue.Full:
                if self._closed:
                    return None


def _thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="mirror-worker", daemon=True)
    thread.start()
    return thread
