"""The Crawler: a queue, a seen list and a domain, worked by a pool of Retrievers.

A URL waits in `q`. One of the pool's threads takes it, and a `Retriever` downloads it and finds its
links. The URL then joins `seen`, and each new link within `dom` joins `q`. `run.py` has that loop.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

from mirror import urls
from mirror.crawl.queue import Queue
from mirror.crawl.seen import Seen
from mirror.crawl.settings import Settings
from mirror.crawl.settings import with_archives as with_archives
from mirror.events import Listener, Summary
from mirror.library.services import SERVICES
from mirror.retriever import Retriever
from mirror.run import Mode, Run


class Crawler:
    """Mirrors the site at a start URL, or at several. The keywords are the command's options.

    A start may also be a WARC or WACZ file, or a page's address in a web archive.
    It prints nothing and installs no signal handler.
    """

    def __init__(
        self,
        url: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        retriever_class: type[Retriever] = Retriever,
        on_event: Listener | None = None,
        **options: Any,
    ) -> None:
        starts = [url] if isinstance(url, str | os.PathLike) else url
        self._settings = Settings([os.fspath(start) for start in starts], options)
        self._retriever_class = retriever_class
        self._listener = on_event
        self._run: Run | None = None
        self._has_finished = False
        self._is_stopping = False
        self.seen = Seen()
        self.q = Queue(self._settings.options)
        for start in self._settings.starts:
            self.q.append(start)

    @property
    def dom(self) -> str:
        """The site's host, without `www.`, and with any port but the default."""
        return self._run.scope.domain if self._run else urls.domain(self._settings.starts[0])

    @property
    def count(self) -> int:
        """How many URLs have been fetched."""
        return self._run.stats.count if self._run else 0

    def go(self) -> Summary:
        """Crawl until nothing is left, resuming or updating the copy if there is one.

        A URL that fails is in the summary. A run that cannot go on raises `MirrorError`.
        """
        if self._has_finished:
            self.seen, self._run, self._has_finished = Seen(), None, False
        self.seen.restart()
        with contextlib.closing(self._settings), self._open(Mode.CRAWL) as run:
            run.add_start_urls()
            run.work()
            summary = run.finish()
            self._has_finished = True
            return summary

    def getPage(self, url: str) -> None:
        """Save one URL on the calling thread, and add the links that are new to `q`.

        A URL that came from `q` stays under the rules by which it got there.
        """
        url = urls.parse_typed(url).url
        with self._open(Mode.STEP) as run:
            run.add(url)
            run.work()
            if self.q:
                run.pause()
            else:
                run.finish()

    def stop(self) -> None:
        """Make `go` record what has finished, convert it and return. Safe in a signal handler."""
        self._is_stopping = True

    @contextlib.contextmanager
    def _open(self, mode: Mode) -> Iterator[Run]:
        """Calls of `getPage` share one run. Each `go` has its own, with a pool of threads."""
        if not (mode is Mode.STEP and self._run and self._run.can_step):
            self._run = Run(
                self._settings,
                SERVICES,
                mode,
                q=self.q,
                seen=self.seen,
                retriever_class=self._retriever_class,
                listener=self._listener,
                is_stopping=lambda: self._is_stopping,
                earlier=self._run,
            )
        try:
            with self._run as run:
                yield run
        finally:
            self._is_stopping = False
