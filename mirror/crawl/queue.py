"""`Crawler.q`: whatever waits, for any reason.

A link is `found`, then sent on to its host, where it may be parked until the host's rules are known
or be delayed for a retry. A worker takes it, and it is done once its result has been recorded. Only
the workers' side needs the lock.
"""

import threading
import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from mirror import urls
from mirror.crawl.result import Result
from mirror.model import Inquiry, Job, Outcome, Revisit
from mirror.options import Options
from mirror.policy.frontier import Frontier

_LONG = 100  # Requests.


class Queue:
    """To its users it holds URLs, with `len`, `in`, iteration, `pop` and `append`."""

    def __init__(self, options: Options) -> None:
        self._appended: deque[str] = deque()  # By the user, and not yet judged.
        self._found: OrderedDict[str, Job] = OrderedDict()
        self._popped: dict[str, Job] = {}  # By the user, who may bring them to `getPage`.
        self._parked = defaultdict[str, list[Job]](list)
        self._answered: deque[Result] = deque()  # Jobs that need no request.
        self._frontier = Frontier(options)
        self._taken: dict[int, Job] = {}
        self._changed = threading.Condition(threading.Lock())
        self._idle = 0
        self._shift = 0

    def __len__(self) -> int:
        unsent = len(self._appended) + len(self._found)
        parked = sum(map(len, self._parked.values()))
        return unsent + parked + len(self._answered) + len(self._frontier)

    def __iter__(self) -> Iterator[str]:
        with self._changed:
            jobs = chain(self._found.values(), self._sent())
            return iter([*self._appended, *(job.address for job in jobs)])

    def __contains__(self, url: object) -> bool:
        return any(url == each for each in self)

    def append(self, url: str) -> None:
        self._appended.append(urls.parse_typed(url).url)

    def pop(self) -> str:
        """The oldest URL. Raises IndexError when there is none."""
        with self._changed:
            if self._appended:
                return self._appended.popleft()
            job = self._found.popitem(last=False)[1] if self._found else self._frontier.pop()
            self._popped[job.url] = job
            return job.address

    # The crawl's side

    @property
    def is_busy(self) -> bool:
        """Whether a result is still to come for a job that was sent."""
        with self._changed:
            return bool(self._taken or self._answered or len(self._frontier))

    @property
    def has_requests(self) -> bool:
        return len(self._frontier) > 0

    @property
    def is_long(self) -> bool:
        """Whether the connections have work for some time, whatever the owner does meanwhile."""
        return len(self._frontier) > _LONG

    def configure(self, options: Options) -> None:
        """Begin a run, with nothing known of any host's pace."""
        self._frontier = Frontier(options)

    def add(self, job: Job) -> None:
        self._found[job.url] = job

    def claim(self, key: str) -> Job | None:
        """Take out the job for a URL that has not been sent."""
        return self._popped.pop(key, None) or self._found.pop(key, None)

    def remove(self, url: str) -> bool:
        """Take out a URL that was appended. Returns whether it was there."""
        if is_there := url in self._appended:
            self._appended.remove(url)
        return is_there

    def take_appended(self) -> Iterator[str]:
        while self._appended:
            yield self._appended.popleft()

    def take_found(self) -> Iterator[Job]:
        while self._found:
            yield self._found.popitem(last=False)[1]

    def send(self, job: Job, delay: float = 0.0, first: bool = False) -> None:
        with self._changed:
            self._frontier.push(job, delay and time.monotonic() + delay, first)
            if self._idle:
                self._changed.notify()

    def answer(self, job: Job, outcome: Outcome) -> None:
        self._answered.append(Result(job, outcome))

    def take_answered(self) -> Result | None:
        return self._answered.popleft() if self._answered else None

    def park(self, job: Job) -> None:
        self._parked[urls.origin(job.address)].append(job)

    def park_all(self, origin: str) -> None:
        with self._changed:
            self._parked[origin] += self._frontier.withdraw(origin)

    def unpark(self, origin: str) -> list[Job]:
        return self._parked.pop(origin, [])

    def slow(self, url: str, delay: float) -> None:
        with self._changed:
            self._frontier.pace(url).slow_to(delay, time.monotonic())

    def done(self, job: Job) -> None:
        self._taken.pop(id(job), None)

    def recall(self) -> list[Job]:
        """Take back every unfinished job for the site, as it was before it was sent."""
        with self._changed:
            jobs = [*self._taken.values(), *self._sent()]
            while len(self._frontier):  # What was learnt of each host's pace stays.
                self._frontier.pop()
            for lane in (self._taken, self._parked, self._answered):
                lane.clear()
        own = (job for job in jobs if not isinstance(job, Inquiry | Revisit))
        return [replace(job, attempt=1, hops=0, etag="", modified="") for job in own]

    def _sent(self) -> Iterator[Job]:
        answered = (result.job for result in self._answered)
        return chain(self._frontier, *self._parked.values(), answered)

    # The workers' side

    @property
    def shift(self) -> int:
        """What a worker shows to `take`, which gives it nothing after `dismiss_workers`."""
        return self._shift

    def take(self, shift: int) -> Job | None:
        """Wait for a job that its host's pace lets start."""
        with self._changed:
            while shift == self._shift:
                now = time.monotonic()
                if job := self._frontier.take(now):
                    self._taken[id(job)] = job
                    if self._idle and len(self._frontier):
                        self._changed.notify()
                    return job
                self._idle += 1
                self._changed.wait(min(self._frontier.wake_at() - now, 60.0))
                self._idle -= 1
            return None

    def release(self, job: Job, outcome: Outcome | None, started: float) -> None:
        """A request is over, so its host may have another."""
        with self._changed:
            self._frontier.pace(job.address).finished(outcome, started, time.monotonic())

    def dismiss_workers(self) -> None:
        with self._changed:
            self._shift += 1
            self._changed.notify_all()
