"""The Crawler: a queue, a seen list and a domain, worked by a pool of Retrievers."""

from __future__ import annotations

import contextlib
import shlex
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirror import urls
from mirror.crawl import settings
from mirror.crawl.hosts import Hosts
from mirror.crawl.pool import JobQueue, Pool
from mirror.crawl.stats import Seen, Tally
from mirror.crawl.worker import Worker
from mirror.errors import Exit, UsageError
from mirror.events import Listener, Summary
from mirror.model import Failed, Job, Use
from mirror.net import scheme
from mirror.net.client import Client
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.retriever import Retriever
from mirror.store.store import Store

if TYPE_CHECKING:
    from mirror.crawl.run import Run

_ABORT_PATIENCE = 0.5
_RELINK_GROWTH = 1.1


class Crawler:
    """Mirrors the site at a start URL, or at several. docs/options.md lists the keywords.

    It prints nothing and installs no signal handler.
    """

    def __init__(
        self,
        url: str | Iterable[str],
        *,
        retriever_class: type[Retriever] = Retriever,
        on_event: Listener | None = None,
        **options: Any,
    ) -> None:
        given = [url] if isinstance(url, str) else list(url)
        self._typed = [urls.parse_typed(each) for each in given]
        if not self._typed:
            raise UsageError("No start URL was given.")
        self._starts = list(dict.fromkeys(typed.url for typed in self._typed))
        self._guessed = not any(urls.has_scheme(each) or ":443" in each for each in given)
        self._given = options
        self._options = Options.build(options)
        self._retriever_class = retriever_class
        self._listener = on_event
        self._client: Client | None = None
        self._previous: Run | None = None  # The last `getPage`, which the next one continues.
        self._admitted: dict[str, tuple[Job, int]] = {}  # Why each URL is in `q`, and how deep.
        self._relinked_at = 0
        self._stopping = False
        self._finished = False
        self.q = JobQueue(self._options)
        self.q.added += self._starts
        self.seen = Seen()
        self.dom = urls.domain(self._starts[0])
        self.count = 0

    def go(self) -> Summary:
        """Crawl until nothing is left, resuming or updating the copy if there is one.

        A URL that fails is in the summary. A run that cannot go on raises `MirrorError`.
        """
        if self._finished:
            self.seen, self.count, self._finished = Seen(), 0, False
        self._previous, self._relinked_at = None, 0
        with self._open(threaded=True) as run:
            run.begin()
            self._crawl(run)
            if run.tally.stopped:
                self._wind_down(run)
            run.end()
            self._finished = True
            return run.summary()

    def getPage(self, url: str) -> None:
        """Save one URL on the calling thread, and add the links that are new to `q`.

        A URL that came from `q` stays under the rules by which it got there.
        """
        url = urls.parse_typed(url).url
        typed = self._starts
        with self._open() as run:
            url = dict(zip(typed, self._starts, strict=True)).get(url, url)
            found: list[Job] = []
            run.admission.collected = found
            run.begin()
            if self._previous:
                run.continue_from(self._previous)
            run.recorder.may_move = [url] == self._starts
            if url in self._admitted:
                run.admission.resume(*self._admitted.pop(url))
            else:
                run.admission.start(url, Use.LINK)
            self._work(run)
            self._keep(run, found)
            self.q.added = [each for each in self.q.added if each != url and each not in self.seen]
            # Going over the whole copy for every page would make the usual loop quadratic.
            relinks = not self.q or self.count > self._relinked_at * _RELINK_GROWTH
            self._relinked_at = self.count if relinks else self._relinked_at
            run.end(relinks)
            self._previous = run

    def stop(self) -> None:
        """Make `go` record what has finished, convert it and return. Safe in a signal handler."""
        self._stopping = True

    def _crawl(self, run: Run) -> None:
        uses_sitemaps = run.options.sitemaps or run.options.trust_sitemap
        if uses_sitemaps:
            run.admission.held = []
        run.recorder.may_move = len(self._starts) == 1
        for url in self._starts:
            run.admission.start(url, Use.LINK | Use.SITEMAP)
        self._work(run)
        if uses_sitemaps and not run.tally.stopped:
            run.seed_sitemaps(self._starts)
            self._work(run)
            run.admission.release_held()
            self._work(run)

    def _work(self, run: Run) -> None:
        takes_added = run.admission.collected is None
        while (run.is_busy or (takes_added and self.q.added)) and not run.tally.stopped:
            if self._stopping:
                run.tally.stop("Interrupted.", Exit.INTERRUPTED)
                return
            if takes_added and self.q.added:
                added, self.q.added = self.q.added, []
                for url in filter(self._admitted.__contains__, added):
                    run.admission.resume(*self._admitted.pop(url))
                run.admission.offer(added)
                continue
            run.step()
            self.count, self.dom = run.tally.count, run.scope.domain

    def _keep(self, run: Run, jobs: Iterable[Job]) -> None:
        """Leave jobs in `q` for a later `getPage` or `go`."""
        for job in jobs:
            if not (job.robots_of or job.probe or job.url in self.seen):
                depth = run.admission.depth(job.url)
                first, least = self._admitted.get(job.url, (job, depth))
                self._admitted[job.url] = replace(first, use=first.use | job.use), min(least, depth)
                self.q.added.append(job.url)
        self.q.added = list(dict.fromkeys(self.q.added))

    def _wind_down(self, run: Run) -> None:
        """Keep what is already downloaded. Only a quota lets downloads under way go on."""
        run.pool.stop_dispatch()
        while run.tally.stop_code == Exit.OK and run.client.active() and not self._stopping:
            run.step()
        run.client.abort()
        for result in run.pool.drain(_ABORT_PATIENCE):
            if not isinstance(result.outcome, Failed):
                run.take(result)
        self.count = run.tally.count

    @contextlib.contextmanager
    def _open(self, threaded: bool = False) -> Iterator[Run]:
        with contextlib.ExitStack() as stack:
            folder = settings.folder_for(self._options, self._starts[0])
            if self._options.dry_run:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mirror-")))
            store = stack.enter_context(Store.open(folder))
            tally = Tally(self._listener, self._options.verbose, self.count)
            self._choose_scheme(store, tally)
            options, inherited = settings.adopt(store, self._given, self._starts)
            if inherited:
                tally.notice(f"The copy remembers: {shlex.join(inherited)} (--forget drops them).")
            client = self._connect(options)
            stack.callback(client.close)
            worker = Worker(self._retriever_class, client, store.partial_folder)
            if not self._previous:
                self.q._reset(options)
            pool = Pool(self.q, worker.fetch, worker.parse)
            leftovers = stack.enter_context(contextlib.ExitStack())
            stack.callback(pool.close)
            stack.callback(client.abort)
            stack.callback(setattr, self, "_stopping", False)
            hosts = Hosts(options, pool, tally)
            if threaded:
                pool.start(options.connections)
                if not _must_prepare(options):
                    hosts.meet(self._starts[0])
            # The parsers take about as long to load as robots.txt takes to come.
            from mirror.crawl.run import Run

            scope = self._previous.scope if self._previous else Scope(options, self._starts)
            run = Run(store, scope, client, hosts, tally, self.seen)
            leftovers.callback(lambda: self._keep(run, self.q._clear()))
            stack.callback(run.rendering.close)
            yield run

    def _choose_scheme(self, store: Store, tally: Tally) -> None:
        """A site typed with no scheme may have no https. A copy made over https keeps to it."""
        may_change = self._guessed and not (store.paths and store.origin.startswith("https:"))
        self._guessed = False
        if may_change and scheme.needs_http(self._typed, self._options):
            tally.notice(f"{self.dom} does not answer on https, so http is used.")
            plain = {url: url.replace("https:", "http:", 1) for url in self._starts}
            self._typed = [typed._replace(url=plain[typed.url]) for typed in self._typed]
            self._starts = list(plain.values())
            self.q.added = [plain.get(url, url) for url in self.q.added]

    def _connect(self, options: Options) -> Client:
        client = Client(options, self._typed)
        if self._client:  # A session that `getPage` began goes on.
            client.cookies, client.guard = self._client.cookies, self._client.guard
        self._client = client
        return client


def _must_prepare(options: Options) -> bool:
    """Whether cookies, a login or a browser come before the first request."""
    uses_cookies = options.load_cookies or options.save_cookies
    return bool(uses_cookies or options.login or options.login_browser or options.render)
