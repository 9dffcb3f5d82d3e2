"""`serve --fill`: what a reader's browser asks of a copy in vain is fetched, and kept.

It starts no round and follows no link. It takes one URL and what that needs, by the copy's rules.
"""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mirror import extras
from mirror.crawl.follower import as_page
from mirror.crawler import Crawler
from mirror.errors import MirrorError
from mirror.events import Listener
from mirror.model import Ancestry, Job, Revisit, Use
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot

_IDLE = 1.5  # Seconds with no request, after which what has come is converted.


class Filler(Crawler):
    """Any thread may call `fetch`. The copy is locked only while it does."""

    def __init__(self, root: Path, given: Mapping[str, Any], on_event: Listener | None) -> None:
        with Snapshot.read(root) as copy:
            starts = list(copy.facts.latest_starts)
        place: dict[str, Any] = {"directory": root, "host_directory": False, "no_clobber": True}
        super().__init__(starts, on_event=on_event, **place, **given)
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._asked = ""
        self._unasked: dict[str, Job] = {}

    def fetch(self, url: str, use: int, page: str) -> None:
        """`page` is the URL of the saved page that asks for it."""
        with self._lock, self._telling_errors():
            self._put_off_converting()
            with self._open(is_stepped=True) as run:
                self._asked = key = run.store.key(url)
                jobs = run.follower.admit(url, use, 0, as_page(Job(page)), Ancestry())
                self._enqueue([*jobs, *filter(None, [self._unasked.pop(key, None)])])
                self._work(follows=True)
                if run.store.place(url).path:
                    run.store.fill(page, {url: _as_stored(use)})

    def close(self) -> None:
        with self._lock, self._telling_errors():
            if self._timer:
                self._timer.cancel()
                with self._open(is_stepped=True) as run:
                    run.builder.finish()
                    is_finished = run.store.facts.state is Round.COMPLETE
                    run.store.end_run(is_finished, seals=is_finished)
                    extras.refresh(run.store, run.options)

    def _put_off_converting(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_IDLE, self._convert)
        self._timer.daemon = True
        self._timer.start()

    def _convert(self) -> None:
        with self._lock, self._telling_errors(), self._open(is_stepped=True) as run:
            run.builder.finish()

    @contextlib.contextmanager
    def _telling_errors(self) -> Iterator[None]:
        try:
            yield
        except MirrorError as error:
            self._stats.notice(str(error))

    def _begin_round(self, is_stepped: bool, carries_on: bool) -> None:
        """The last one is left as it was. The reader's browser is the only one that runs pages."""
        self._run.rendering.turn_off()

    def _reopen_round(self) -> None:
        """As above."""

    def _send(self, job: Job) -> None:
        is_link = not job.use & (Use.NEEDED | Use.DATA) and not isinstance(job, Revisit)
        if is_link and not job.hops and job.url != self._asked:
            self._unasked[job.url] = job
        else:
            super()._send(job)


def _as_stored(use: int) -> int:
    """The reader may have pressed a button for it, which is no leave to send it every night."""
    if use & Use.LINK:
        return use & ~Use.INITIATORS
    return use & ~Use.INITIATORS | Use.UNPROVEN
