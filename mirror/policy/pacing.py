"""How many requests one host gets at once, and when the next may start."""

import random

from mirror import limits
from mirror.model import Failed, Fault, Outcome
from mirror.options import Options

_FIRST_AUTO = 4
_STRAIN = (Fault.BUSY, Fault.BROKEN, Fault.UNREACHABLE)


class Pace:
    """One host's limit and delay, which adapt to how it answers."""

    def __init__(self, options: Options) -> None:
        self.active = 0
        self.not_before = 0.0
        self._options = options
        self._delay = 0.0
        self._tuner = Tuner(options.connections) if options.jobs == "auto" else None
        self._limit = float(options.connections)
        self._cut_at = 0.0
        self._refusals = 0

    @property
    def limit(self) -> int:
        if self._delay or self._options.wait:
            return 1
        return min(int(self._limit), self._tuner.limit) if self._tuner else int(self._limit)

    def slow_to(self, delay: float, now: float) -> None:
        """Keep to a Crawl-delay."""
        self._delay = max(self._delay, delay)
        self.not_before = max(self.not_before, now + delay)

    def finished(self, outcome: Outcome | None, started: float, now: float) -> None:
        self.active -= 1
        wait = self._options.wait * (random.uniform(0.5, 1.5) if self._options.random_wait else 1)
        pause = max(wait, self._delay)
        if isinstance(outcome, Failed) and outcome.fault in _STRAIN:
            pause = max(pause, self._back_off(outcome, started, now))
        elif not isinstance(outcome, Failed):  # A quick error says nothing of capacity.
            self._refusals = 0
            self._limit = min(self._limit + 1 / self._limit, self._options.connections)
            if self._tuner:
                self._tuner.observe(started, now)
        self.not_before = max(self.not_before, now + pause)

    def _back_off(self, failed: Failed, started: float, now: float) -> float:
        if started >= self._cut_at:  # Requests that were already on their way count as one.
            self._limit = max(1.0, self.limit / 2)
            self._cut_at = now
            self._refusals += 1
        if failed.retry_after is not None:
            # A wait past the limit closes the origin, and must not hold up the end of the run.
            return failed.retry_after if failed.retry_after <= limits.RETRY_AFTER else 1.0
        return 2.0 ** min(self._refusals - 2, 3) if failed.status == 429 else 0.0


class Tuner:
    """`-j auto`: adds connections while response times stay flat, and gives them back."""

    _FLAT = 1.2
    _RISEN = 1.4
    _NOISE = 0.003  # Seconds.

    def __init__(self, most: int) -> None:
        self.limit = _FIRST_AUTO
        self._most = most
        self._best = float("inf")
        self._doubling = True
        self._changed_at = 0.0
        self._times: list[float] = []

    def observe(self, started: float, now: float) -> None:
        if started < self._changed_at:
            return
        self._times.append(now - started)
        if len(self._times) < max(self.limit, _FIRST_AUTO):
            return
        # Large files and new connections are slow at any load, so look at the quicker answers.
        times, self._times = sorted(self._times), []
        typical, middle = times[len(times) // 3], times[len(times) // 2]
        # With one connection nothing of ours is queued, so that is the server's own speed now.
        self._best = typical if self.limit == 1 else min(self._best, typical)
        limit = self.limit
        if middle <= self._best * self._FLAT + self._NOISE:  # The first to queue are still quick.
            limit = min(self._most, limit * 2 if self._doubling else limit + 1)
        elif typical > self._best * self._RISEN + self._NOISE:
            limit = max(1, int(limit * max(0.5, self._best / typical)))
            self._doubling = False
        if limit != self.limit:
            self.limit, self._changed_at = limit, now
