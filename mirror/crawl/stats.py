"""What a run has done so far. It tells the listener, and gives the exit code."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from mirror import urls
from mirror.errors import combined
from mirror.events import Event, Failure, Fetched, Listener, Notice, Size, Verdict
from mirror.model import Capture


class Seen:
    """`Crawler.seen`: the processed URLs, in order. Like a list, with a constant-time `in`."""

    def __init__(self) -> None:
        self._order: list[str] = []
        self._members: dict[str, None] = {}

    def append(self, url: str) -> None:
        if url not in self._members:
            self._members[url] = None
            self._order.append(url)

    def __contains__(self, url: object) -> bool:
        return url in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> str:
        return self._order[index]

    def __eq__(self, other: object) -> bool:
        return self._order == (other._order if isinstance(other, Seen) else other)

    def __repr__(self) -> str:
        return repr(self._order)


class Tally:
    def __init__(self, listener: Listener | None, verbose: bool, count: int = 0) -> None:
        self.started = time.monotonic()
        self.verbose = verbose and listener is not None
        self.count = count
        self.changes: Counter[str] = Counter()
        self.failures: list[Failure] = []
        self.notices: list[str] = []
        self.stopped = ""
        self.stop_code = 0
        self._listener = listener
        self._codes: set[int] = set()
        self._sizes: defaultdict[str, list[int | None]] = defaultdict(list)

    def tell(self, event: Event) -> None:
        if self._listener:
            self._listener(event)

    def fetched(self, capture: Capture, root: Path, change: str) -> None:
        self.count += 1
        self.changes[change] += 1
        if self._listener:
            file = root / capture.path if capture.path else None
            url, size = capture.address, capture.size
            self.tell(Fetched(number=self.count, url=url, file=file, size=size, change=change))

    def measured(self, url: str, is_own: bool, size: int | None) -> None:
        first, slash, _ = urls.path(url)[1:].partition("/")
        section = f"/{first}/" if slash else "/"
        self._sizes[section if is_own else urls.authority(url)].append(size)

    def verdict(self, url: str, verdict: str) -> None:
        self.tell(Verdict(url=url, verdict=verdict))

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)
            self.tell(Notice(message=message))

    def failed(self, failure: Failure, code: int) -> None:
        self.failures.append(failure)
        if failure.counts:
            self._codes.add(code)
        self.tell(failure)

    def stop(self, reason: str, code: int) -> None:
        if not self.stopped:
            self.stopped, self.stop_code = reason, code

    @property
    def exit_code(self) -> int:
        return int(self.stop_code or combined(self._codes))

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
