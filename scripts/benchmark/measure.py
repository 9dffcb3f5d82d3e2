"""One run of one program, from start to exit."""

import contextlib
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmark.server import Traffic

# A child of ours starts with our own peak memory as its peak. GNU time is too small to matter.
TIME = shutil.which("time" if sys.platform == "linux" else "gtime")
_SAMPLE_EVERY = 0.25
_FINE = (0, 8)  # wget's 8 means that the site has a dead link.


class Run(NamedTuple):
    seconds: float
    cpu: float
    peak_bytes: float
    files: float
    saved_bytes: float
    requests: float
    bodies: float
    at_once: float


class RunError(Exception):
    pass


def median(runs: Sequence[Run]) -> Run:
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def measure(command: list[str], folder: Path, traffic: Callable[[], Traffic], limit: float) -> Run:
    if not TIME:
        sys.exit("bench: GNU time is needed, to measure memory. Install the package named time.")
    traffic()
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile() as errors:
        timed = [TIME, "-f", "%U %S %M", "-o", usage.name, *command]
        started = time.perf_counter()
        with (
            _started(timed, folder, errors.fileno(), limit) as process,
            _sampled(process.pid) as totals,
        ):
            code = process.wait()
            seconds = time.perf_counter() - started
        if seconds >= limit:
            raise RunError(f"not finished after {limit:g} s (--timeout)")
        sizes = _saved(folder)
        if code not in _FINE or not sizes:
            errors.seek(0)
            last = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RunError(f"saved {len(sizes)} files and exited with {code}. {last}".strip())
        user, system, kilobytes = map(float, usage.read().split()[-3:])
    served = traffic()
    counts = served.requests, served.bodies, served.at_once
    peak = max([kilobytes * 1024, *totals])
    return Run(seconds, user + system, peak, len(sizes), sum(sizes), *counts)


@contextlib.contextmanager
def _started(
    command: list[str], folder: Path, errors: int, limit: float
) -> Iterator[subprocess.Popen[bytes]]:
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        start_new_session=True,
    ) as process:

        def kill() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        # Not wait(timeout), which polls and would add up to 50 ms to the time.
        timer = threading.Timer(limit, kill)
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
            if process.returncode is None:
                kill()


@contextlib.contextmanager
def _sampled(pid: int) -> Iterator[list[int]]:
    """The resident memory of all of a process's descendants together, from time to time."""
    totals, ended = list[int](), threading.Event()

    def sample() -> None:
        while not ended.wait(_SAMPLE_EVERY):
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(pid).children(recursive=True)
                totals.append(sum(each.memory_info().rss for each in family))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield totals
    finally:
        ended.set()


def _saved(folder: Path) -> list[int]:
    """The size of each of the site's files, leaving out every program's own records."""
    sizes = []
    for copy in folder.glob("127.0.0.1*"):
        for parent, folders, names in os.walk(copy):
            folders[:] = set(folders) - {".mirror", "_mirror"}
            kept = (name for name in names if name != "robots.txt" and not name.endswith(".orig"))
            sizes += [os.path.getsize(os.path.join(parent, name)) for name in kept]
    return sizes
