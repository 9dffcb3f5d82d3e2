"""What a run has done so far. It tells the listener, and gives the exit code."""

import time
from collections import Counter, defaultdict
from pathlib import Path

from mirror.crawl.forecast import Forecast
from mirror.errors import combined
from mirror.events import Failure, Fetched, Listener, Notice, Progress, Size, Verdict
from mirror.model import Capture, Change


class Stats:
    """Counts and messages, for the listener as they come and for the summary at the end."""

    def __init__(self, listener: Listener | None, verbose: bool = False, count: int = 0) -> None:
        self.is_verbose = verbose and listener is not None
        self.count = count
        self.stopped = ""
        self.stop_code = 0
        self.has_changes = False
        self._started = time.monotonic()
        self._listener = listener or (lambda event: None)
        self._is_heard = listener is not None
        self._changes: Counter[Change] = Counter()
        self._failures: list[Failure] = []
        self._notices: dict[str, None] = {}
        self._conclusions: dict[str, None] = {}
        self._browsing = ""
        self._codes: set[int] = set()
        self._sizes: defaultdict[str, list[int | None]] = defaultdict(list)

    @property
    def exit_code(self) -> int:
        return int(self.stop_code or combined(self._codes))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(self._failures)

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._notices)

    @property
    def conclusions(self) -> tuple[str, ...]:
        return tuple(self._conclusions)

    @property
    def sizes(self) -> tuple[Size, ...]:
        lines = (
            Size(
                section=name,
                files=len(all),
                known_bytes=sum(filter(None, all)),
                unknown=all.count(None),
            )
            for name, all in self._sizes.items()
        )
        return tuple(sorted(lines, key=lambda line: (-line.known_bytes, line.section)))

    def changes(self, change: Change) -> int:
        return self._changes[change]

    def fetched(self, capture: Capture, root: Path, change: Change) -> None:
        self.count += 1
        self._changes[change] += 1
        if self._is_heard:
            file = root / capture.path if capture.path else None
            url, size, word = capture.address, capture.size, change.value
            self._listener(Fetched(number=self.count, url=url, file=file, size=size, change=word))

    def note_change(self) -> None:
        """The copy now has a response that it did not have, whose links may be new."""
        self.has_changes = True

    def skimmed(self, section: str, size: int | None) -> None:
        self.count += 1
        self.measured(section, size)

    def measured(self, section: str, size: int | None) -> None:
        self._sizes[section].append(size)

    def verdict(self, url: str, verdict: str) -> None:
        self._listener(Verdict(url=url, verdict=verdict))

    def notice(self, message: str) -> None:
        if message not in self._notices:
            self._notices[message] = None
            self._listener(Notice(message=message))

    def browse(self, activity: str) -> None:
        self._browsing = activity

    def conclude(self, line: str) -> None:
        """A line for the summary, on the browser's part."""
        self._conclusions[line] = None

    def failed(self, failure: Failure, code: int) -> None:
        self._failures.append(failure)
        if failure.counts:
            self._codes.add(code)
        self._listener(failure)

    def progress(
        self, queued: int, received: int, active: tuple[str, ...], forecast: Forecast
    ) -> None:
        failed = len(self._failures)
        self._listener(
            Progress(
                saved=self.count,
                queued=queued,
                failed=failed,
                received=received,
                active=active,
                browsing=self._browsing,
                seconds_left=forecast.seconds_left,
                sections=forecast.sections,
            )
        )

    def stop(self, reason: str, code: int) -> None:
        if not self.stopped:
            self.stopped, self.stop_code = reason, code
