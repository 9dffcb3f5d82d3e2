"""The jobs that wait, by host, and which of them may start now."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterator

from mirror import urls
from mirror.model import HostCheck, Job, RobotsJob
from mirror.options import Options
from mirror.policy.pacing import Pace


class Frontier:
    """A queue for each host. Hosts take turns, and each has its own pace."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._size = 0
        self._paces: dict[str, Pace] = {}
        self._ready: dict[str, deque[Job]] = {}
        self._delayed: list[tuple[float, int, Job]] = []
        self._order = itertools.count()

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Job]:
        yield from itertools.chain.from_iterable(self._ready.values())
        yield from (job for _, _, job in self._delayed)

    def pace(self, url: str) -> Pace:
        return self._pace(urls.domain(url))

    def _pace(self, host: str) -> Pace:
        if host not in self._paces:
            self._paces[host] = Pace(self._options)
        return self._paces[host]

    def push(self, job: Job, due: float = 0.0, first: bool = False) -> None:
        self._size += 1
        if due:
            heapq.heappush(self._delayed, (due, next(self._order), job))
            return
        host = urls.domain(job.address)
        jobs = self._ready.get(host) or self._ready.setdefault(host, deque())
        (jobs.appendleft if first else jobs.append)(job)

    def take(self, now: float) -> Job | None:
        while self._delayed and self._delayed[0][0] <= now:
            self._size -= 1
            self.push(heapq.heappop(self._delayed)[2], first=True)
        for host in self._ready:
            pace = self._pace(host)
            if pace.active < pace.limit and pace.not_before <= now:
                pace.active += 1
                return self._next_of(host)
        return None

    def pop(self) -> Job:
        """The next job, whatever the pace. Raises IndexError when there is none."""
        if self._ready:
            return self._next_of(next(iter(self._ready)))
        job = heapq.heappop(self._delayed)[2]
        self._size -= 1
        return job

    def withdraw(self, url: str) -> list[Job]:
        """Take out the jobs for a URL's origin, apart from the crawl's own questions to it."""
        origin, host = urls.origin(url), urls.domain(url)

        def stays(job: Job) -> bool:
            return isinstance(job, RobotsJob | HostCheck) or urls.origin(job.address) != origin

        ready = self._ready.pop(host, deque())
        jobs = [job for job in (*(job for _, _, job in self._delayed), *ready) if not stays(job)]
        if staying := deque(filter(stays, ready)):
            self._ready[host] = staying
        self._delayed = sorted(entry for entry in self._delayed if stays(entry[2]))
        self._size -= len(jobs)
        return jobs

    def wake_at(self) -> float:
        """When time alone will next let a job start."""
        paces = map(self._pace, self._ready)
        times = [pace.not_before for pace in paces if pace.active < pace.limit]
        return min([*times, self._delayed[0][0] if self._delayed else math.inf])

    def _next_of(self, host: str) -> Job:
        jobs = self._ready.pop(host)
        job = jobs.popleft()
        if jobs:
            self._ready[host] = jobs  # At the back, so that hosts take turns.
        self._size -= 1
        return job
