"""For a long run: how long the queue will take, and which parts of the site fill it."""

import time
from collections import Counter, deque
from collections.abc import Callable

from mirror.crawl.seen import Seen

_LONG = 5.0  # Seconds. A shorter run is over before anyone could act on a forecast.
_EVERY = 1.0
_SPAN = 30  # Samples over which the rate is taken.
_SAMPLED = 1000  # Of the waiting URLs.
_SECTIONS = 4


class Forecast:
    """Works its figures out again at most once a second."""

    def __init__(self, seen: Seen, section_of: Callable[[str], str]) -> None:
        self.seconds_left: float | None = None
        self.sections: tuple[tuple[str, int], ...] = ()
        self._seen = seen
        self._section_of = section_of
        self._started = time.monotonic()
        self._samples = deque([(self._started, len(seen))], maxlen=_SPAN)

    def refresh(self) -> None:
        now, waiting = time.monotonic(), self._seen.waiting
        if now < self._samples[-1][0] + _EVERY:
            return
        self._samples.append((now, len(self._seen)))
        if now < self._started + _LONG:
            return
        then, done_then = self._samples[0]
        done = len(self._seen) - done_then
        self.seconds_left = waiting * (now - then) / done if done and waiting else None
        sample = self._seen.some_waiting(_SAMPLED)
        largest = Counter(map(self._section_of, sample)).most_common(_SECTIONS)
        self.sections = tuple((name, round(n * waiting / len(sample))) for name, n in largest)
