"""The Crawler: a queue, a seen list and a domain, worked by a pool of Retrievers.

One thread owns the crawl. It sends jobs from `q` to the pool, records each result, and puts the
links that are new back in `q`. Workers only download, parse and return a value.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from mirror import urls
from mirror.crawl import sitemaps
from mirror.crawl.hosts import Hosts
from mirror.crawl.pool import Pool
from mirror.crawl.queue import Queue
from mirror.crawl.seen import Seen
from mirror.crawl.settings import Settings
from mirror.crawl.stats import Stats
from mirror.crawl.worker import Worker
from mirror.errors import DiskError, Exit, UsageError
from mirror.events import Failure, Listener, Summary
from mirror.model import (
    Abandoned,
    Body,
    Failed,
    Fault,
    HostCheck,
    Job,
    Redirected,
    Refused,
    Result,
    Revisit,
    RobotsJob,
    StartJob,
    Stored,
    Unchanged,
    Unread,
    Use,
)
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.processes import Processes
from mirror.retriever import Retriever
from mirror.store.store import Store

if TYPE_CHECKING:
    from mirror.crawl.recorder import Recorded
    from mirror.parts import Parts

_TICK = 0.2  # Seconds between commits.
_GLANCE = 0.005  # While a browser waits for its answers.
_ABORT_PATIENCE = 0.5
_RELINK_GROWTH = 1.1
_START = Use.LINK | Use.SITEMAP


class Crawler:
    """Mirrors the site at a start URL, or at several. The manual's reference lists the keywords.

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
        self._settings = Settings([url] if isinstance(url, str) else list(url), options)
        self._retriever_class = retriever_class
        self._listener = on_event
        self._scope = Scope(self._settings.options, self._settings.starts)
        self._stats = Stats(on_event)
        self._run: Parts
        self._pool: Pool
        self._can_step = False  # Whether `getPage` can go on with `_run`.
        self._is_finished = self._is_stopping = False
        self._next_tick = 0.0
        self._relinked_at = 0
        self._preparations = _preparations()
        self.seen = Seen()
        self.q = Queue(self._settings.options)
        for start in self._settings.starts:
            self.q.append(start)

    @property
    def dom(self) -> str:
        return self._scope.domain

    @property
    def count(self) -> int:
        return self._stats.count

    def go(self) -> Summary:
        """Crawl until nothing is left, resuming or updating the copy if there is one.

        A URL that fails is in the summary. A run that cannot go on raises `MirrorError`.
        """
        if self._is_finished:
            self.seen, self._stats, self._is_finished = Seen(), Stats(self._listener), False
        self.seen.restart()
        with contextlib.closing(self._settings), self._open(is_stepped=False) as run:
            left = list(self.q.take_found())
            for url in self._settings.starts:
                self._enqueue(run.follower.start(url, _START))
            for job in left:
                self._enqueue(run.follower.resume(job))
            if run.options.reads_sitemaps:
                self._work(run.options.quota)
                self._read_sitemaps(run.options.quota)
            self._work(run.options.quota, follows=True)
            if run.stats.stopped:
                self._wind_down()
            self._finish(is_complete=not run.stats.stopped)
            self._is_finished = True
            return run.summary()

    def getPage(self, url: str) -> None:
        """Save one URL on the calling thread, and add the links that are new to `q`.

        A URL that came from `q` stays under the rules by which it got there.
        """
        url = urls.parse_typed(url).url
        self.q.remove(url)
        with self._open(is_stepped=True) as run:
            url = self._settings.as_reached(url)
            is_start = url in self._settings.starts
            job = self.q.claim(run.store.key(url))
            for each in (
                [job] if job else run.follower.start_again(url, _START if is_start else Use.LINK)
            ):
                self.seen.wait_for(each)
                run.hosts.send(run.cache.conditional(each))
            self._work()
            if is_start and run.options.reads_sitemaps:
                self._read_sitemaps()
            if not self.q:
                self._finish(is_complete=not (run.stats.stopped or self.seen.waiting))
            elif self.count > self._relinked_at * _RELINK_GROWTH:  # Not each time: it is linear.
                self._relinked_at = self.count
                run.builder.finish()
            if run.stats.stopped and run.stats.stop_code != Exit.INTERRUPTED:
                self.q.recall()  # Left in `q`, they would stop every later call too.

    def stop(self) -> None:
        """Make `go` record what has finished, convert it and return. Safe in a signal handler."""
        self._is_stopping = True

    # The loop

    def _work(self, quota: int = 0, follows: bool = False) -> None:
        """Finish the jobs that were sent. With `follows`, also all that they lead to."""
        run = self._run
        while not run.stats.stopped:
            if follows:
                for url in self.q.take_appended():
                    self._enqueue(run.follower.offer(url))
                for job in self.q.take_found():
                    self._send(job)
            if self._is_stopping:
                run.stats.stop("Interrupted.", Exit.INTERRUPTED)
            elif 0 < quota <= run.client.received and self.q.has_requests:
                run.stats.stop("The quota (-Q) is used up.", Exit.OK)
            elif run.stand_ins.is_holding and not self.q.is_busy:
                for result in run.stand_ins.release():
                    self._record(result)
            elif self.q.is_busy or run.rendering.is_busy(self._may_open):
                self._turn(quota)
            else:
                return

    def _turn(self, quota: int = 0) -> None:
        """Do one piece of the owner's work, waiting a moment for a worker if there is none."""
        run = self._run
        if run.builder.has_idle_work and self._pool.is_quiet:
            run.builder.use_idle_moment()
        elif self.q.has_requests and self._pool.is_quiet and next(self._preparations, None):
            pass
        elif result := self._pool.next(
            _GLANCE if run.rendering.is_busy(self._may_open) else _TICK / 2
        ):
            if 0 < quota <= run.client.received:  # Or an idle worker would take one of its links.
                self.q.dismiss_workers()
            self._take(result)
        if run.rendering.is_busy(may_open := self._may_open):
            self._enqueue(run.rendering.step(may_open))
            for job in filter(None, map(self.q.claim, run.rendering.awaited())):
                self._send(job)
        if time.monotonic() >= self._next_tick:
            run.builder.collect()
            run.store.commit()
            self._tick()

    @property
    def _may_open(self) -> bool:
        """Whether the browser may begin on more pages."""
        run = self._run
        if not run.rendering.has_news or self.q or run.stand_ins.is_holding:
            return False
        return run.rendering.opens_early or not self.q.is_busy

    def _take(self, result: Result) -> None:
        run, job = self._run, result.job
        match job, result.outcome:
            case _, Failed(fault=Fault.FATAL, status=code, reason=reason):
                raise (DiskError if code == Exit.DISK else UsageError)(reason)
            case _, Failed() as failed if run.hosts.retry(job, failed):
                pass
            case RobotsJob() as robots, outcome:
                run.hosts.read_robots(robots, outcome)
            case HostCheck() as check, outcome:
                run.hosts.finish_check(check, outcome)
            case Revisit(), _:
                self._revisit(job)
            case _, outcome:
                run.hosts.observe(job, outcome)
                for each in run.session.review(result):
                    self._review(each)
        self.q.done(job)

    def _review(self, result: Result) -> None:
        """Record a result, unless it may be a stand-in. Its old links then bring more evidence."""
        run, job = self._run, result.job
        for each in run.stand_ins.review(result):
            self._record(each)
        if run.stand_ins.holds(result) and (old := run.store.captures.get(job.url)):
            kept = run.store.captures.links(job.url).keys() & result.links.keys()
            links = {url: use for url, use in result.links.items() if url in kept}
            self._enqueue(run.follower.follow(Revisit(job.url, via=job.via), old, links))

    def _record(self, result: Result) -> None:
        run, job, recorder = self._run, result.job, self._run.recorder
        match result.outcome:
            case Body() as body:
                self._follow(result, recorder.save(result, body))
                body.discard()
            case Unchanged():
                self._follow(result, recorder.confirm(job))
            case Stored():
                self._follow(result, recorder.reuse(job))
            case Redirected() as redirect if failed := run.redirects.objection(job, redirect):
                self._follow(result, recorder.fail(job, failed))
            case Redirected() as redirect:
                self._enqueue(run.redirects.follow(job, redirect))
            case (Failed() as failed) | Abandoned(failed):
                self._follow(result, recorder.fail(job, failed))
            case Refused(rule):
                self._enqueue(run.follower.refuse(job, rule))
            case Unread(too_large=True) if job.use & Use.FOREIGN and not run.options.max_file_size:
                self._enqueue(run.follower.refuse(job, Rule.LINKED_FILE))
            case Unread(too_large=True):
                self._enqueue(run.follower.refuse(job, Rule.MAX_SIZE))
            case Unread(size=size):
                self._follow(result, recorder.measure(job, size))
        run.builder.settled(job.url)
        run.rendering.offer(job, result)

    def _follow(self, result: Result, recorded: Recorded) -> None:
        run, job = self._run, result.job
        is_saved, capture, links = recorded
        self._enqueue(run.follower.close(job, is_saved))
        if capture and links is not None:
            self._enqueue(run.follower.follow(job, capture, links))
            # Only now, so that the page can point at the files that its links will get.
            if is_saved and result.original and result.document and capture.needs_converting:
                run.builder.write(capture, result.document, links)
            elif is_saved and result.original and not result.document and capture.path:
                data = run.store.originals.get(capture.digest) or b""
                run.builder.write_unconverted(capture, data, "the parser failed")

    def _revisit(self, job: Job) -> None:
        run = self._run
        if redirect := run.store.redirects.get(job.url):
            self._enqueue(run.redirects.lead_on(job, redirect.target))
        elif (recorded := run.recorder.recall(job)).capture:
            self._enqueue(run.follower.follow(job, recorded.capture, recorded.links or {}))
            run.builder.settled(job.url)
            run.rendering.offer(job)

    def _enqueue(self, jobs: Iterable[Job]) -> None:
        """Links wait their turn in `q`. What finishes the job in hand goes out at once."""
        for job in jobs:
            if job.hops or job.use == Use.SITEMAP or isinstance(job, StartJob | Revisit):
                self._send(job)
            else:
                self.q.add(job)

    def _send(self, job: Job) -> None:
        run = self._run
        if isinstance(job, Revisit):
            self.q.answer(job, Stored())
        elif redirect := run.redirects.implied(job):
            self.q.answer(job, redirect)
        elif run.cache.is_current(job):
            self.q.answer(job, Stored())
        else:
            run.hosts.send(run.cache.conditional(job))

    def _read_sitemaps(self, quota: int = 0) -> None:
        run = self._run
        if not run.stats.stopped:
            for url in sitemaps.locate(run.options, run.scope, run.store, run.hosts):
                self._enqueue(run.follower.start(url, Use.SITEMAP))
            self._work(quota)

    def _tick(self) -> None:
        run = self._run
        self._next_tick = time.monotonic() + _TICK
        for url, _, reason in run.builder.take_failures():
            failure = Failure(url=url, reason=reason, referrer="", status=0, counts=True)
            run.stats.failed(failure, Exit.DISK)
        run.stats.progress(self.seen.waiting, run.client.received, run.client.active())

    def _go_on(self) -> bool:
        self._tick()
        return not self._is_stopping

    # Beginning and ending

    def _wind_down(self) -> None:
        """Keep what is already downloaded. Only a quota lets downloads under way go on."""
        run = self._run
        self.q.dismiss_workers()
        while run.stats.stop_code == Exit.OK and run.client.active() and not self._is_stopping:
            self._turn()
        run.client.abort()
        for result in self._pool.drain(_ABORT_PATIENCE):
            if not isinstance(result.outcome, Failed):
                self._take(result)
        run.stand_ins.discard()

    def _finish(self, is_complete: bool) -> None:
        """Close the round if it is complete, and make what is saved browsable."""
        from mirror import extras

        run = self._run
        self._relinked_at = self.count
        run.rounds.find_gone(is_complete)
        run.builder.finish(self._tick)
        self._tick()
        while is_complete and run.rendering.try_copy(self._go_on):
            self._work(run.options.quota, follows=True)
            if not (is_complete := not run.stats.stopped):
                self._wind_down()
            run.builder.finish(self._tick)
        run.rendering.finish(is_complete)
        run.rounds.end(is_complete)
        if run.store.paths and not run.options.dry_run:
            extras.refresh(run.store, run.options)
            self._tick()

    @contextlib.contextmanager
    def _open(self, is_stepped: bool) -> Iterator[Parts]:
        """Lock the copy, and begin a run or go on with the one that `getPage` began."""
        was_stepped, self._can_step = self._can_step, False
        previous = self._run.store if was_stepped and is_stepped else None
        with (
            Store.open(self._settings.folder(), previous) as store,
            contextlib.ExitStack() as stack,
        ):
            stack.callback(self._leave)
            if store is previous:
                self._reopen_round()
                stack.callback(self._run.client.close)
            else:
                self._begin(store, stack, is_stepped, was_stepped)
            stack.callback(self._run.rendering.close)
            yield self._run
            self._run.session.end()
        self._can_step = is_stepped and not self._stats.stopped

    def _begin(
        self, store: Store, stack: contextlib.ExitStack, is_stepped: bool, carries_on: bool
    ) -> None:
        stats = self._stats = Stats(self._listener, self._settings.options.verbose, self.count)
        options, client = self._settings.adopt(store, stats)
        stack.callback(client.close)
        scope = self._scope = (
            self._scope if is_stepped and self.seen else Scope(options, self._settings.starts)
        )
        self.q.configure(options)
        processes = stack.enter_context(contextlib.closing(Processes(0 if is_stepped else None)))
        worker = Worker(self._retriever_class, client, store.partial_folder, processes)
        self._pool = Pool(self.q, worker, 0 if is_stepped else options.connections, processes.lost)
        stack.callback(self._pool.close)
        hosts = Hosts(options, scope, self.q, stats, store.homes())
        if not is_stepped:
            stack.callback(client.abort)
            if not options.must_prepare:
                hosts.greet(self._settings.starts[0])
        # The parsers take about as long to load as robots.txt takes to come.
        from mirror.offline import rescan
        from mirror.parts import Parts

        run = Parts.assemble(
            options, store, scope, client, hosts, stats, self.seen, processes, is_stepped
        )
        self._run = run
        self._begin_round(is_stepped, carries_on)
        rescan.if_outdated(store)
        store.commit()
        run.session.begin()
        run.rendering.begin()

    def _begin_round(self, is_stepped: bool, carries_on: bool) -> None:
        run = self._run
        if run.rounds.begin(carries_on) and run.store.paths and not is_stepped:
            run.stats.notice(f"Carrying on from the {len(run.store.paths)} files already saved.")

    def _reopen_round(self) -> None:
        """Apart, as `Filler` keeps no rounds."""
        self._run.rounds.reopen()

    def _leave(self) -> None:
        self._is_stopping = False
        for job in self.q.recall():
            self.q.add(job)


def _preparations() -> Iterator[object]:
    """Load the report's code and templates a piece at a time, as every run ends with them."""
    from mirror import extras

    yield extras
    yield from extras.templates()
