"""Worker processes, which run pure functions on the other cores.

Each ends with its input, so it cannot outlive a killed parent.
"""

import contextlib
import math
import pickle
import queue
import sys
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import IO, Any, NamedTuple, TypeVar, cast

from mirror.system import children, cores

T = TypeVar("T")

_MOST = 4  # The thread that records results cannot keep more than this busy.
_WINDOW = 1.0  # Seconds.
_BEHIND = 0.1  # The share of it lost at which they save more than handing work over costs.
# Seconds. Another process is started when calls wait this long. Small pages never do, and one
# process parses them as fast as the crawl's owner can record them.
_SLOW_CALL = 0.05
_LARGE_CALL = 0.015  # Seconds. A small page is parsed in a tenth of that.
_AVERAGED = 4  # Batches.
_REMEMBERED = 64
_PRELOAD = "mirror.crawl.parsing"  # A process is ready only once it has loaded the parsers.


class CallError(Exception):
    """A call raised an error or crashed its process, as a C parser or a lack of memory can."""


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    future: Future[Any]


class Processes:
    """Starts none until a report shows that this process cannot keep up."""

    def __init__(self, most: int | None = None) -> None:
        self._most = most or 0
        if most is None:
            self._most = min(cores.count(), _MOST) if cores.count() > 1 else 0
        self._all: list[_Process] = []
        self._reserved: list[_Process] = []  # Each has one long call, and takes no others.
        self._slow_work = 0.0
        self._last: OrderedDict[Hashable, _Process] = OrderedDict()
        self._lost = 0.0
        self._since = -math.inf
        self._lock = threading.Lock()

    @property
    def is_ready(self) -> bool:
        return any(process.is_ready for process in self._all)

    def report_wait(self, seconds: float) -> None:
        """Note time for which the run waited on work that a process could have done."""
        with self._lock:
            now = time.monotonic()
            if now - self._since > _WINDOW:
                self._lost, self._since = 0.0, now
            self._lost += seconds
        if self._lost >= _BEHIND * _WINDOW:
            self.start()

    def report_work(self, seconds: float) -> None:
        """Note processor time that a call took here, while many more are to come.

        Large pages need every core, and soon. That saves a twentieth of copying the Python manual.
        """
        self.report_wait(seconds)  # Threads that have an answer waited as long for the interpreter.
        if seconds > _LARGE_CALL:
            with self._lock:
                self._slow_work += seconds
            if self._slow_work > _BEHIND * _WINDOW:
                self.start(count=_MOST)

    def start(self, count: int = 1) -> None:
        """With one core there are none."""
        with self._lock:
            while len(self._all) < min(count, self._most):
                self._all.append(_Process())
                cores.gather()

    def submit_long(self, function: Callable[..., T], *arguments: object) -> Future[T] | None:
        """Give a call a process to itself, so that none waits behind it. None with one core."""
        with self._lock:
            if not self._most:
                return None
            process = self._all.pop() if self._all else _Process()
            self._reserved.append(process)
            self._most -= 1
            self._last.clear()
        call = _Call(function, arguments, Future())
        process.put(call)
        return call.future

    def submit(self, key: Hashable, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Two calls with one key go to one process, which may keep something between them."""
        call = _Call(function, arguments, Future())
        with self._lock:
            if not self._all:  # `submit_long` has just taken the only one.
                self._all.append(_Process())
            if not ((process := self._last.pop(key, None)) and process.is_ready):
                process = min(self._all, key=lambda each: (not each.is_ready, each.backlog))
                self._last[key] = process
                if len(self._last) > _REMEMBERED:
                    self._last.popitem(last=False)
            has_room = len(self._all) < self._most and self._all[-1].is_ready
            if has_room and process.seconds_waiting > _SLOW_CALL:
                self._all.append(_Process())
        process.put(call)
        return call.future

    def close(self) -> None:
        with self._lock:
            self._most = 0
        for process in (*self._all, *self._reserved):
            process.close()


class _Process:
    """A thread hands over all the calls that wait at once, so small ones share the trip."""

    def __init__(self) -> None:
        self._is_ready = self._is_closed = False
        self._waiting: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._sent: deque[_Call] = deque()
        self.seconds_waiting = 0.0  # How long a batch of calls takes, as a running mean.
        self._child: children.Child | None = None
        self._thread = threading.Thread(target=self._drive, name="mirror-process", daemon=True)
        self._thread.start()

    @property
    def is_ready(self) -> bool:
        return self._is_ready and not self._is_closed

    @property
    def backlog(self) -> int:
        return self._waiting.qsize() + len(self._sent)

    def put(self, call: _Call) -> None:
        self._waiting.put(call)
        if self._is_closed:
            self._thread.join()
            self._abandon()

    def close(self) -> None:
        self._is_closed = True
        self._waiting.put(None)
        if self._child:
            self._child.kill()
        self._thread.join()

    def _drive(self) -> None:
        suspect = None
        while not self._is_closed and self._run_child():
            # A process can be killed through no fault of its call, so each gets a second try.
            if self._sent and self._sent[0] is suspect:
                self._sent.popleft().future.set_exception(CallError("its process crashed"))
            suspect = self._sent[0] if self._sent else None
        self._is_closed = True
        self._abandon()

    def _run_child(self) -> bool:
        """Until it dies. Returns whether it could be started at all."""
        has_started = False
        with (
            contextlib.suppress(OSError, EOFError, pickle.UnpicklingError),
            _start() as child,
        ):
            self._child = child
            try:
                has_started = self._is_ready = pickle.load(cast(IO[bytes], child.stdout))
                while self._gather():
                    self._exchange(cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout))
            finally:
                child.kill()
        return has_started

    def _exchange(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        started = time.monotonic()
        calls.write(pickle.dumps([call[:2] for call in self._sent], pickle.HIGHEST_PROTOCOL))
        calls.flush()
        while self._sent:
            value, error = pickle.load(replies)
            future = self._sent.popleft().future
            if error:
                future.set_exception(error)
            else:
                future.set_result(value)
        self.seconds_waiting += (time.monotonic() - started - self.seconds_waiting) / _AVERAGED

    def _abandon(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                call = self._sent.popleft() if self._sent else self._waiting.get_nowait()
                if call:
                    call.future.set_exception(CallError("no process is left to do it"))

    def _gather(self) -> bool:
        while not (self._is_closed or (self._sent and self._waiting.empty())):
            if call := self._waiting.get():
                self._sent.append(call)
        return not self._is_closed


def _start() -> children.Child:
    """Linux shares the cores between sessions first, so busy workers cannot starve their parent."""
    return children.start(__name__, "serve", own_session=True)


def serve() -> None:
    import gc
    from importlib import import_module

    gc.disable()
    import_module(_PRELOAD)
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    with open(children.take_output(), "wb") as replies:
        pickle.dump(True, replies)
        replies.flush()
        while True:
            for function, arguments in pickle.load(sys.stdin.buffer):
                try:
                    reply = pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
                except Exception as error:
                    reply = pickle.dumps((None, CallError(type(error).__name__)))
                replies.write(reply)
                replies.flush()
