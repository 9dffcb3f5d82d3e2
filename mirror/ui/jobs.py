"""Work that outlasts a request. It belongs to the program, so closing the tab stops nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from mirror import limits
from mirror.batch.local import Local
from mirror.batch.sites import News, Outcome, Running
from mirror.errors import Exit, MirrorError, UsageError
from mirror.results import OnProgress
from mirror.ui.form import Order

_SPEED_SPAN = 3.0  # Seconds.
_PATIENCE = 10.0  # For a crawl to wind down. One that waits at a login window never does.


class State(StrEnum):
    """Where a crawl stands."""

    WAITING = "waiting"
    RUNNING = "running"
    PAUSING = "pausing"
    PAUSED = "paused"
    ENDED = "ended"


class Crawl:
    """One run, in a process of its own. `before` is what earlier runs of the round had saved."""

    def __init__(self, order: Order, before: Running, slots: threading.Semaphore) -> None:
        self.order = order
        self.outcome: Outcome | None = None
        self._before = before
        self._now: Running | None = None
        self._samples: deque[tuple[float, int]] = deque()
        self._is_pausing = False
        self._local = Local(1)
        self._thread = threading.Thread(target=self._run, args=(slots,), daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._thread.is_alive()

    @property
    def state(self) -> State:
        if self.is_busy:
            if self._is_pausing:
                return State.PAUSING
            return State.RUNNING if self._now else State.WAITING
        was_cut = not self.outcome or self.outcome.exit_code == Exit.INTERRUPTED
        return State.PAUSED if self._is_pausing and was_cut else State.ENDED

    @property
    def is_signing_in(self) -> bool:
        """Whether it waits for the user to close a browser window. No figure moves until then."""
        has_window = bool(self.order.site.options.get("login_browser"))
        return has_window and self.is_busy and self._now == Running(self.order.site.name)

    @property
    def needs_login(self) -> bool:
        return bool(self.outcome and self.outcome.exit_code == Exit.AUTH)

    @property
    def figures(self) -> Running:
        before, now = self._before, self._now or Running("")
        sums = {n: getattr(before, n) + getattr(now, n) for n in ("saved", "pages", "received")}
        return replace(now, **sums)

    @property
    def speed(self) -> float:
        """Bytes a second, of late."""
        if not (samples := list(self._samples)):
            return 0.0
        (began, first), (ended, last) = samples[0], samples[-1]
        return (last - first) / (ended - began) if ended > began else 0.0

    def pause(self) -> None:
        self._is_pausing = True
        self._local.stop()

    def end(self) -> None:
        """Returns once nothing writes to the copy."""
        self.pause()
        if not self.is_signing_in:
            self._thread.join(_PATIENCE)
        self._local.kill()
        self._thread.join()

    def _run(self, slots: threading.Semaphore) -> None:
        while not self._is_pausing:
            if slots.acquire(timeout=0.2):
                try:
                    return self._local.run([self.order.site], self._hear)
                finally:
                    slots.release()
        return None

    def _hear(self, news: News) -> None:
        if isinstance(news, Outcome):
            self.outcome = news
            return
        self._now = news
        self._samples.append((now := time.monotonic(), news.received))
        while self._samples[0][0] < now - _SPEED_SPAN:
            self._samples.popleft()


class Task:
    """Anything else that takes a while, such as a check. It ends with a `result` or an `error`."""

    def __init__(
        self, kind: str, work: Callable[[OnProgress], object], stop: Callable[[], None] | None
    ) -> None:
        self.kind = kind
        self.can_stop = stop is not None
        self.is_stopping = False
        self._stop = stop
        self.progress = ("", 0, 0)
        self.result: object = None
        self.error = ""
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        if self._stop:
            self.is_stopping = True
            self._stop()

    def _run(self, work: Callable[[OnProgress], object]) -> None:
        try:
            self.result = work(self._advance)
        except MirrorError as error:
            self.error = str(error)
        except Exception as error:
            self.error = f"{type(error).__name__}: {error}"

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.progress = stage, done, total


class Jobs:
    """Each copy's latest crawl and latest task. At most one of the two is at work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(limits.UI_CRAWLS)
        self._crawls: dict[Path, Crawl] = {}
        self._tasks: dict[Path, Task] = {}

    def crawls(self) -> dict[Path, Crawl]:
        return dict(self._crawls)

    def task(self, root: Path) -> Task | None:
        return self._tasks.get(root)

    def is_busy(self, root: Path) -> bool:
        return any(job and job.is_busy for job in (self._crawls.get(root), self._tasks.get(root)))

    def crawl(self, order: Order, before: Running) -> None:
        with self._lock:
            self._clear(order.root)
            self._crawls[order.root] = Crawl(order, before, self._slots)

    def run(
        self,
        root: Path,
        kind: str,
        work: Callable[[OnProgress], object],
        stop: Callable[[], None] | None = None,
    ) -> None:
        """A paused crawl stays, with its options and its login."""
        with self._lock:
            crawl = self._crawls.get(root)
            self._clear(root)
            if crawl and crawl.state is State.PAUSED:
                self._crawls[root] = crawl
            self._tasks[root] = Task(kind, work, stop)

    def cancel(self, root: Path) -> None:
        if crawl := self._crawls.get(root):
            crawl.end()
            self._crawls.pop(root, None)

    def close_task(self, root: Path) -> None:
        with self._lock:
            if not self.is_busy(root):
                self._tasks.pop(root, None)

    def forget(self, root: Path) -> None:
        with self._lock:
            self._clear(root)

    def close(self) -> None:
        crawls = self.crawls().values()
        for crawl in crawls:
            crawl.pause()
        for crawl in crawls:
            crawl.end()

    def _clear(self, root: Path) -> None:
        if self.is_busy(root):
            raise UsageError(f"mirror is still working on {root.name}. Pause it, or let it end.")
        self._crawls.pop(root, None)
        self._tasks.pop(root, None)
