"""Keeps a busy crawl's threads on one core, and leaves the other cores to its child processes.

Python runs one thread at a time. When the threads are spread over several cores, each change of
thread wakes another core and finds a cold cache. On one core, a benchmark of small pages takes
about 40% less time. Only Linux can do this, and only a command does, since a program that uses
mirror as a library may have threads and child processes of its own.
"""

import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path

_PROCESSOR_FIELD = 36  # In /proc/PID/stat, counted from after the program's name. See proc(5).
_given: set[int] = set()  # The cores that the process had. Empty unless gathering is allowed.
_exempt = weakref.WeakSet[threading.Thread]()


def count() -> int:
    if sys.platform == "linux":
        return len(_given or os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def gathering_allowed() -> Iterator[None]:
    if sys.platform == "linux":
        _given.update(os.sched_getaffinity(0))
    try:
        yield
    finally:
        scatter()
        _given.clear()


def gather() -> None:
    """Move every thread to the core that the calling one is on. Later threads inherit that."""
    if not _given:
        return
    with contextlib.suppress(OSError):
        fields = Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()
        for thread in threading.enumerate():
            if thread not in _exempt:
                _allow(thread.native_id, {int(fields[_PROCESSOR_FIELD])})


def exempt_this_thread() -> None:
    """For a thread whose child processes are started by a library, out of reach of `release`."""
    _exempt.add(threading.current_thread())
    release(threading.get_native_id())


def scatter() -> None:
    for thread in threading.enumerate():
        release(thread.native_id)


def release(task: int | None) -> None:
    """Let a thread or a child process use every core again. A child inherits its parent's."""
    if _given:
        _allow(task, _given)


def _allow(task: int | None, cores: set[int]) -> None:
    if sys.platform == "linux" and task:
        with contextlib.suppress(OSError):  # It has ended.
            os.sched_setaffinity(task, cores)
