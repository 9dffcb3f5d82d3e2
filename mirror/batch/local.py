"""Sites in processes of this machine. One each, so that a process that dies costs one site."""

import contextlib
import pickle
import queue
import subprocess
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, cast

from mirror.batch.sites import News, Outcome, Site
from mirror.errors import Exit
from mirror.system import children

_TICK = 0.1


class Local:
    """Runs a number of sites at once, and can be stopped from any thread."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._inbox: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._children: set[subprocess.Popen[bytes]] = set()
        self._stopping = False

    def stop(self) -> None:
        """Wind down the sites under way, and start no more. Safe in a signal handler."""
        self._stopping = True

    def kill(self) -> None:
        """End the sites under way at once. To their copies, that is only a crash."""
        self._stopping = True
        self._tell_children(subprocess.Popen.kill)

    def run(self, sites: Sequence[Site], listener: Callable[[News], object]) -> None:
        """Tell the listener, on this thread, of each site that starts, until its Outcome."""
        with ThreadPoolExecutor(self._at_once) as pool:
            try:
                tasks = [pool.submit(self._mirror, site) for site in sites]
                while tasks or not self._inbox.empty():
                    with contextlib.suppress(queue.Empty):
                        listener(self._inbox.get(timeout=_TICK))
                    while tasks and tasks[-1].done():
                        tasks.pop().result()
                    if self._stopping:
                        self._tell_children(_wind_down)
            finally:
                self.kill()

    def _tell_children(self, tell: Callable[[subprocess.Popen[bytes]], object]) -> None:
        with self._lock:
            for child in self._children:
                tell(child)

    def _mirror(self, site: Site) -> None:
        try:
            with self._lock:
                if self._stopping:
                    return
                child = children.start("mirror.batch.child", "main")
                self._children.add(child)
        except OSError as error:
            reason = f"Cannot start its process: {error.strerror}."
            self._inbox.put(Outcome(site.name, Exit.OTHER, error=reason))
            return
        with contextlib.suppress(BrokenPipeError), child:
            outcome = self._converse(child, site)
        with self._lock:
            self._children.remove(child)
        self._inbox.put(outcome or _died(site, child.wait()))

    def _converse(self, child: subprocess.Popen[bytes], site: Site) -> Outcome | None:
        stdin, stdout = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        # Through a pipe, as anyone can read a process's arguments. Winding down closes it.
        with contextlib.suppress(OSError, ValueError):
            pickle.dump(site, stdin)
            stdin.flush()
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while not isinstance(news := pickle.load(stdout), Outcome):
                self._inbox.put(news)
            return news
        return None


def _wind_down(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        cast(IO[bytes], child.stdin).close()


def _died(site: Site, code: int) -> Outcome:
    how = f"was killed by signal {-code}" if code < 0 else f"ended early, with code {code}"
    return Outcome(site.name, Exit.OTHER, error=f"Its process {how}. What it saved is kept.")
