"""Sites as tasks on a Dask cluster. Dask places them, and runs a dead worker's again elsewhere."""

import contextlib
import dataclasses
import logging
import queue
import socket
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mirror.assets.extras import install_command
from mirror.batch.sites import News, Outcome, Running, Site
from mirror.batch.task import mirror_site
from mirror.errors import Exit, MirrorError, UsageError, disk_error
from mirror.version import VERSION

_TICK = 0.1
_REPORT_EVERY = 0.5
_CONNECT_SECONDS = 10
_RETRIES = 2


class ClusterError(MirrorError):
    """The scheduler cannot be reached."""

    exit_code = Exit.NETWORK


class Cluster:
    """Runs sites on Dask's workers, which must share the folder of the copies."""

    def __init__(self, address: str, folder: Path, notice: Callable[[str], object]) -> None:
        self._address = address
        self._folder = folder
        self._notice = notice
        self._name = f"mirror-{uuid.uuid4().hex}"  # Of this run's tasks, topic and stop event.
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._stopping = False

    def stop(self) -> None:
        """Wind down the sites under way, and start no more. Safe in a signal handler."""
        self._stopping = True

    def run(self, sites: Sequence[Site], listener: Callable[[News], object]) -> None:
        """Tell the listener, on this thread, of each site that starts, until its Outcome."""
        with self._connect() as client, _marker(self._folder) as marker:
            self._check_workers(client)
            client.subscribe_topic(self._name, lambda event: self._inbox.put(Running(*event[1])))
            pending = {site.name: self._submit(client, site, marker) for site in sites}
            self._follow(client, pending, listener)

    @contextlib.contextmanager
    def _connect(self) -> Iterator[Any]:
        dask = _dask()
        for name in ("distributed", "distributed.client"):  # We say what went wrong, in one line.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        address = self._address.strip()
        try:
            client = dask.Client(address, timeout=_CONNECT_SECONDS)
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"Cannot use {address!r} as a scheduler's address ({error}). "
                "Try one like tcp://host:8786."
            ) from None
        except OSError:
            raise ClusterError(f"No Dask scheduler answers at {address}.") from None
        try:
            yield client
        except OSError:
            if client.status == "running":
                raise
            raise self._lost() from None
        finally:
            with contextlib.suppress(OSError):
                client.close(timeout=2)

    def _check_workers(self, client: Any) -> None:
        if not client.nthreads():
            self._notice(f"Waiting for a worker. Start one with: dask worker {self._address}")

    def _submit(self, client: Any, site: Site, marker: Path) -> Any:
        # Dask would name the task by a hash of its arguments, passwords and all.
        key = (self._name, site.name)
        arguments = (site, self._name, marker, VERSION)
        future = client.submit(_on_worker, *arguments, key=key, retries=_RETRIES)
        future.add_done_callback(lambda _: self._inbox.put(site.name))
        return future

    def _follow(
        self, client: Any, pending: dict[str, Any], listener: Callable[[News], object]
    ) -> None:
        next_look = 0.0
        while pending:
            if client.status != "running":
                raise self._lost()
            if self._stopping and time.monotonic() >= next_look:
                next_look = time.monotonic() + _REPORT_EVERY
                _dask().Event(self._name, client).set()
                if not client.nthreads():
                    return  # No worker is there to answer.
            try:
                message = self._inbox.get(timeout=_TICK)
            except queue.Empty:
                continue
            if isinstance(message, Running):
                if message.site in pending:
                    listener(message)
            elif outcome := self._outcome(message, pending.pop(message)):
                listener(outcome)

    def _outcome(self, name: str, future: Any) -> Outcome | None:
        if future.cancelled():
            raise self._lost()
        try:
            outcome: Outcome | None = future.result()
        except _dask().KilledWorker:
            reason = "Each worker that took it died. What they saved is kept."
            return Outcome(name, Exit.OTHER, error=reason)
        except Exception as error:
            return Outcome(name, Exit.OTHER, error=f"{type(error).__name__}: {error}")
        finally:
            future.release()  # Or Dask would crawl the site again if its worker died later.
        return outcome

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"Lost the Dask scheduler at {self._address}. Run the same command again to carry on."
        )


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            f"--cluster needs Dask. Install it with: {install_command('cluster')}"
        ) from None
    return distributed


@contextlib.contextmanager
def _marker(folder: Path) -> Iterator[Path]:
    """A file that exists while the command runs. A worker that cannot see it must not write."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(tempfile.NamedTemporaryFile(prefix=".batch-", dir=folder))
        except OSError as error:
            raise disk_error(error, folder) from None
        yield Path(file.name)


def _on_worker(site: Site, name: str, marker: Path, version: str) -> Outcome | None:
    """The task. None means that the run was stopped before this site began."""
    dask = _dask()
    worker, stop = dask.get_worker(), dask.Event(name)
    if stop.is_set():
        return None
    who = f"The worker on {socket.gethostname()}"
    if version != VERSION:
        return Outcome(site.name, Exit.OTHER, error=f"{who} has mirror {VERSION}, not {version}.")
    if not marker.exists():
        reason = f"{who} does not share {marker.parent}. Mount it there under the same path."
        return Outcome(site.name, Exit.DISK, error=reason)
    next_report, is_stopped = 0.0, False

    def report(figures: Running) -> None:
        nonlocal next_report, is_stopped
        if time.monotonic() >= next_report and not is_stopped:
            next_report = time.monotonic() + _REPORT_EVERY
            worker.log_event(name, dataclasses.astuple(figures))
            is_stopped = not marker.exists() or stop.is_set()

    return mirror_site(site, report, lambda: is_stopped)
