"""One run of the crawl: a copy that is locked, and the loop that fills it.

`Crawler`, a repair and `serve --fill` each hold a `Run`, and use it in the same way:

    with Run(...) as run:
        run.add(url)
        run.work()
        summary = run.finish()

The thread that calls `work` is the *owner*. It alone touches the crawl's state, the journal and the
files, so none of them needs a lock. Other threads download, parse or drive a browser, and put what
they have in one inbox. The owner takes a result from there, records it, and queues the links that
are new. Fetch threads take their next job from the queue themselves, so a connection never waits
for the owner.

These always hold:

- Every job gives exactly one outcome. A retry goes back into the queue, so no worker sleeps.
- Each redirect hop is a job, so a link's rules apply to every hop.
- The queues between stages are bounded, so memory stays flat.
- Work is committed a few times a second, and a file takes its name only after that. The queue is
  never stored: a later run walks the stored links again, so nothing can disagree with them.
"""

from __future__ import annotations

import contextlib
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from mirror.auth.session import Session, SignInByHand
from mirror.crawl import sitemaps, unlinked
from mirror.crawl.browser import Browser
from mirror.crawl.cache import Cache
from mirror.crawl.dispatcher import Dispatcher
from mirror.crawl.follower import Follower
from mirror.crawl.forecast import Forecast
from mirror.crawl.hosts import Hosts
from mirror.crawl.inbox import Inbox
from mirror.crawl.outcomes import Outcomes
from mirror.crawl.pool import Pool
from mirror.crawl.queue import Queue
from mirror.crawl.recorder import Recorder
from mirror.crawl.redirects import Redirects
from mirror.crawl.result import Result
from mirror.crawl.rounds import Rounds
from mirror.crawl.seen import Seen
from mirror.crawl.settings import Settings
from mirror.crawl.stand_ins import StandIns
from mirror.crawl.stats import Stats
from mirror.crawl.summary import summary_of
from mirror.crawl.worker import Worker
from mirror.errors import Exit
from mirror.events import Failure, Listener, Summary
from mirror.model import Failed, Job, Use
from mirror.offline import rescan
from mirror.offline.builder import Builder
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.results.status import Status
from mirror.retriever import Retriever
from mirror.store.store import Store
from mirror.system.processes import Processes

COMMIT_INTERVAL = 0.2  # Seconds.
_ABORT_PATIENCE = 0.5
_RELINK_GROWTH = 1.1
_WORTH_A_PROCESS = 100  # Files. Fewer are indexed before a worker process could start.


class Mode(Enum):
    """How far a run follows links, and on which threads."""

    CRAWL = auto()  # Every link, on a pool of threads.
    STEP = auto()  # None: links wait in the queue. It works on the calling thread.
    FILL = auto()  # Only what a page needs. It leaves the copy's last round as it was.


class Services(NamedTuple):
    """What a run needs from the layer above it."""

    browser: Callable[[Run], Browser]
    sign_in_by_hand: SignInByHand
    write_own_pages: Callable[[Store, Options], Status]  # The report, search and so on.
    prepare_own_pages: Callable[[Store, Processes], Future[None] | None]  # In another process.
    preload_own_pages: Callable[[], Iterator[str]]  # Each step loads one of their templates.
    say_unfinished: Callable[[Store], None]  # Replaces the report, in case the run is killed.


class Run:
    """A context manager. In any mode but CRAWL it may be entered again, and then goes on."""

    # These exist while it is open. A browser works through them.
    store: Store
    follower: Follower
    dispatcher: Dispatcher
    browser: Browser

    def __init__(
        self,
        settings: Settings,
        services: Services,
        mode: Mode,
        *,
        q: Queue | None = None,
        seen: Seen | None = None,
        retriever_class: type[Retriever] = Retriever,
        listener: Listener | None = None,
        is_stopping: Callable[[], bool] = lambda: False,
        earlier: Run | None = None,
    ) -> None:
        """An `earlier` run of the same Crawler hands on its count, and its round if it was cut."""
        self.options = settings.options
        self.q = Queue(settings.options) if q is None else q
        self.seen = Seen() if seen is None else seen
        self.inbox = Inbox()
        self.scope: Scope = earlier.scope if earlier else Scope(self.options, settings.reaches)
        self.stats: Stats = Stats(listener, count=earlier.stats.count if earlier else 0)
        self.can_step = False  # Whether it was left in a state from which it can go on.
        self._settings = settings
        self._services = services
        self._mode = mode
        self._retriever_class = retriever_class
        self._listener = listener
        self._is_stopping = is_stopping
        self._carries_on = bool(earlier and earlier.can_step)
        self._wants_sitemaps = False
        self._next_commit = 0.0
        self._relinked_at = 0
        self._preloading = services.preload_own_pages()
        self._has_prepared = False
        self._preparing: Future[None] | None = None

    def __enter__(self) -> Self:
        previous, self.can_step = self.store if self.can_step else None, False
        with contextlib.ExitStack() as stack:
            self.store = stack.enter_context(Store.open(self._settings.folder(), previous))
            stack.callback(self._take_back_jobs)
            if self.store is not previous:  # Or nobody has written to the copy meanwhile.
                self._carries_on |= previous is not None
                self._begin(stack)
            else:
                self._start_pool(stack)
                if self._mode is Mode.STEP:
                    self._rounds.reopen()
            stack.callback(self.browser.close)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: Any) -> None:
        if kind is not None:
            self._client.close()
            self._closing.__exit__(kind, *error)
            return
        with self._closing:
            self._session.end()
        self.can_step = not (self.follows_links or self.stats.stopped)

    @property
    def follows_links(self) -> bool:
        return self._mode is Mode.CRAWL

    def add_start_urls(self) -> None:
        """Queue the start URLs, and whatever an earlier run left in the queue."""
        left = list(self.q.take_found())
        for url in self._settings.starts:
            self.dispatcher.enqueue(self.follower.start(url, Use.START))
        for job in left:
            self.dispatcher.enqueue(self.follower.resume(job))
        self._wants_sitemaps = self.options.reads_sitemaps

    def add(self, url: str) -> None:
        """Ask for a URL now. One that is not in the queue is taken whatever the rules say."""
        self.q.remove(url)
        url = self._settings.as_reached(url)
        is_start = url in self._settings.starts
        jobs: Iterable[Job]
        if job := self.q.claim(self.store.key(url)):
            jobs = [job]
        else:
            jobs = self.follower.start_again(url, Use.START if is_start else Use.LINK)
        for job in jobs:
            self.seen.wait_for(job)
            self.dispatcher.request(job)
        self._wants_sitemaps = is_start and self.options.reads_sitemaps

    def work(self) -> None:
        """Go on until nothing is left that this mode follows, or until the run is stopped."""
        if self._wants_sitemaps:  # Before any link, as their dates can save requests.
            self._wants_sitemaps = False
            self._loop(follows_links=False, waits_for_browser=False)
            if not self.stats.stopped:
                for url in sitemaps.locate(self.options, self.scope, self.store, self._hosts):
                    self.dispatcher.enqueue(self.follower.start(url, Use.SITEMAP))
                self._loop(follows_links=False, waits_for_browser=False)
        self._loop(follows_links=self.follows_links)
        if self.follows_links and not self.stats.stopped:
            self._take_unlinked()
        if self.stats.stopped and self._mode is not Mode.STEP:
            self._wind_down()

    def pause(self) -> None:
        """Between steps, point earlier pages at newer files. That is slow, so it is done rarely."""
        self._commit()
        if self.stats.count > self._relinked_at * _RELINK_GROWTH:
            self.convert()
        if self.stats.stopped and self.stats.stop_code != Exit.INTERRUPTED:
            self.q.recall()  # Left in the queue, these would stop every later step too.

    def convert(self) -> None:
        """Bring every browsable file up to date."""
        self._relinked_at = self.stats.count
        self._commit()
        self._builder.finish(self._report_progress)

    def finish(self) -> Summary:
        """Close the round if it is complete, and make what is saved browsable."""
        options = self.options
        if self._mode is Mode.FILL:
            self.convert()
            self.store.end_run(seals=not self.store.unfinished)
        elif self.store.withdraw():  # No response was good, so the copy stays as it was.
            options = self.store.options
            self._rounds.end(is_complete=not self.stats.stopped, has_achieved_nothing=True)
        else:
            self._end_round()
        status = None
        if self.store.paths and not self.options.dry_run:
            while self._preparing and not self.stats.stopped and self.may_go_on():
                if wait([self._preparing], COMMIT_INTERVAL).done:
                    break
            status = self._services.write_own_pages(self.store, options)
        self._report_progress()
        self._client.close()
        return summary_of(self.store, self.stats, self._client, status)

    def may_go_on(self) -> bool:
        """For long work outside the loop, which must call it often."""
        self._report_progress()
        return not self._is_stopping()

    # The loop

    def _loop(self, follows_links: bool, waits_for_browser: bool = True) -> None:
        while not self.stats.stopped:
            if follows_links:
                self.dispatcher.send_queued()
            if self._is_stopping():
                self.stats.stop("Interrupted.", Exit.INTERRUPTED)
            elif self._is_over_quota and self.q.has_requests:
                self.stats.stop("The quota (-Q) is used up.", Exit.OK)
            elif self._outcomes.is_holding and not self.q.is_busy:
                self._outcomes.release_held()
            elif self.browser.advance(is_queue_empty=not (self.q or self._outcomes.is_holding)):
                pass
            elif self.q.is_busy:
                self._turn()
            elif waits_for_browser and self.browser.is_busy:
                self._prepare_own_pages()
                self._turn()
            else:
                return

    def _prepare_own_pages(self) -> None:
        """Once only the browser is at work, another core can begin on the search index."""
        is_worth_it = self.follows_links and len(self.store.paths) > _WORTH_A_PROCESS
        if is_worth_it and not (self._has_prepared or self.options.dry_run):
            self._has_prepared = True
            self._builder.collect(waits=True)
            self._commit()
            self._preparing = self._services.prepare_own_pages(self.store, self._processes)

    def _take_unlinked(self) -> None:
        """After the links, so that a file which a page loads is saved for that use."""
        for batch in unlinked.batches(self._client, self.scope, self.stats):
            for url in batch:
                self.dispatcher.enqueue(self.follower.offer(url))
            self._loop(follows_links=True)
            if self.stats.stopped:
                return

    def _turn(self) -> None:
        """Do one piece of the owner's work, waiting a moment for one if there is none."""
        if not (self._pool.is_quiet and self._use_idle_moment()):
            self._handle(self._pool.next(timeout=COMMIT_INTERVAL / 2))
        if time.monotonic() >= self._next_commit:
            self._builder.collect()
            self._commit()
            self._report_progress()

    def _use_idle_moment(self) -> bool:
        """Do a little of what would otherwise lengthen the end. Returns whether there was any."""
        if self._builder.has_idle_work:
            self._builder.use_idle_moment()
            return True
        return self.q.is_long and next(self._preloading, None) is not None

    def _commit(self) -> None:
        has_files = self.store.paths and not self.options.dry_run
        if has_files and self._mode is not Mode.FILL and self._rounds.note_changes():
            self._services.say_unfinished(self.store)
        self.store.commit()

    def _handle(self, message: Result | Callable[[], None] | None) -> None:
        if isinstance(message, Result):
            if self._is_over_quota:  # Or an idle worker would take one of its links.
                self.q.dismiss_workers()
            self._outcomes.take(message)
        elif message is not None:
            message()

    @property
    def _is_over_quota(self) -> bool:
        return self.follows_links and 0 < self.options.quota <= self._client.received

    def _report_progress(self) -> None:
        self._next_commit = time.monotonic() + COMMIT_INTERVAL
        for url, _, reason in self._builder.take_failures():
            failure = Failure(url=url, reason=reason, referrer="", status=0, counts=True)
            self.stats.failed(failure, Exit.DISK)
        if self._listener:
            self._forecast.refresh()
            client = self._client
            self.stats.progress(self.seen.waiting, client.received, client.active(), self._forecast)

    # Beginning and ending

    def _begin(self, stack: contextlib.ExitStack) -> None:
        store, is_crawl = self.store, self.follows_links
        stats = self.stats = Stats(self._listener, self._settings.options.verbose, self.stats.count)
        options, client = self.options, self._client = self._settings.adopt(store, stats)
        weakref.finalize(self, client.close)
        if is_crawl or not self.seen:
            self.scope = Scope(options, self._settings.reaches, store.removed)
        self._forecast = Forecast(self.seen, self.scope.section)
        self.q.configure(options)

        processes = stack.enter_context(contextlib.closing(Processes(None if is_crawl else 0)))
        self._processes = processes
        if is_crawl:
            stack.callback(client.close)
        self._start_pool(stack)
        hosts = self._hosts = Hosts(options, self.scope, self.q, stats, store.homes())
        if is_crawl:
            stack.callback(client.abort)
            if not options.must_prepare:
                hosts.prefetch_robots(self._settings.starts[0])
            self._builder = Builder(store, options, processes, self.seen.is_waiting)
        else:  # Nobody may come back for what is left waiting, so no link counts on it.
            self._builder = Builder(store, options)
        self._assemble()

        self._rounds = Rounds(options, self.scope, store, stats, self._settings.is_partial)
        if self._mode is not Mode.FILL:
            self._rounds.begin(self._carries_on or self._settings.resumes, is_crawl)
        rescan.if_outdated(store)
        store.commit()
        self._session.begin()
        self.browser.begin()

    def _start_pool(self, stack: contextlib.ExitStack) -> None:
        processes, partial = self._processes, self.store.partial_folder
        worker = Worker(self._retriever_class, self._client, partial, processes)
        threads = 0 if self._mode is Mode.STEP else self.options.connections
        self._pool = Pool(self.q, self.inbox, worker, threads, processes)
        stack.callback(self._pool.close)

    def _assemble(self) -> None:
        options, scope, store, stats = self.options, self.scope, self.store, self.stats
        self.follower = Follower(
            options, scope, self.seen, store, stats, is_partial=self._settings.is_partial
        )
        redirects = Redirects(scope, self.seen, store, stats, self.follower)
        self.dispatcher = Dispatcher(
            q=self.q,
            hosts=self._hosts,
            cache=Cache(options, scope, store),
            follower=self.follower,
            redirects=redirects,
            sends_assets=self._mode is Mode.FILL,
        )
        self._session = Session(
            options=options,
            scope=scope,
            store=store,
            stats=stats,
            client=self._client,
            hosts=self._hosts,
            sign_in_by_hand=self._services.sign_in_by_hand,
        )
        self.browser = self._services.browser(self)
        self._outcomes = Outcomes(
            q=self.q,
            store=store,
            hosts=self._hosts,
            review_login=self._session.review,
            stand_ins=StandIns(options, store, stats, self._hosts),
            recorder=Recorder(options, scope, self.seen, store, stats),
            redirects=redirects,
            follower=self.follower,
            dispatcher=self.dispatcher,
            builder=self._builder,
            browser=self.browser,
        )

    def _wind_down(self) -> None:
        """Keep what is already downloaded. Only a quota lets downloads under way go on."""
        self.q.dismiss_workers()
        while self.stats.stop_code == Exit.OK and self._client.active() and not self._is_stopping():
            self._turn()
        self._client.abort()
        for result in self._pool.drain(_ABORT_PATIENCE):
            if not isinstance(result.outcome, Failed):
                self._outcomes.take(result)
        self._outcomes.discard_held()

    def _end_round(self) -> None:
        is_complete = not self.stats.stopped and not (self._mode is Mode.STEP and self.seen.waiting)
        self._keep_robots()
        self._rounds.find_gone(is_complete)
        self.convert()
        self._report_progress()
        while is_complete and self.browser.try_copy():
            self._loop(follows_links=True)
            if self.stats.stopped:
                is_complete = False
                self._wind_down()
            self.convert()
        self.browser.finish(is_complete)
        self._rounds.end(is_complete)

    def _keep_robots(self) -> None:
        """An exported site publishes it again."""
        for origin in self.store.homes():
            if (text := self._hosts.robots_text(origin)) is not None:
                self.store.remember(robots=text)
                return

    def _take_back_jobs(self) -> None:
        for job in self.q.recall():
            self.q.add(job)
