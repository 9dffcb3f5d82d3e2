"""What the owner does with each result, in order: retry, guard, record, follow and convert."""

from collections.abc import Callable

from mirror.crawl.browser import Browser
from mirror.crawl.dispatcher import Dispatcher
from mirror.crawl.follower import Follower
from mirror.crawl.hosts import Hosts
from mirror.crawl.queue import Queue
from mirror.crawl.recorder import Recorded, Recorder
from mirror.crawl.redirects import Redirects
from mirror.crawl.result import Result
from mirror.crawl.stand_ins import StandIns
from mirror.errors import DiskError, Exit, UsageError
from mirror.model import (
    Abandoned,
    Body,
    Failed,
    Fault,
    HostCheck,
    Job,
    Redirected,
    Refused,
    Revisit,
    RobotsJob,
    Stored,
    Unchanged,
    Unread,
)
from mirror.offline.builder import Builder
from mirror.store.store import Store


class Outcomes:
    """Takes results. Two guards may hold one back: the login's, and the one against stand-ins."""

    def __init__(
        self,
        *,
        q: Queue,
        store: Store,
        hosts: Hosts,
        review_login: Callable[[Result], list[Result]],
        stand_ins: StandIns,
        recorder: Recorder,
        redirects: Redirects,
        follower: Follower,
        dispatcher: Dispatcher,
        builder: Builder,
        browser: Browser,
    ) -> None:
        self._q = q
        self._store = store
        self._hosts = hosts
        self._review_login = review_login
        self._stand_ins = stand_ins
        self._recorder = recorder
        self._redirects = redirects
        self._follower = follower
        self._enqueue = dispatcher.enqueue
        self._builder = builder
        self._browser = browser

    @property
    def is_holding(self) -> bool:
        return self._stand_ins.is_holding

    def take(self, result: Result) -> None:
        job = result.job
        match job, result.outcome:
            case _, Failed(fault=Fault.FATAL, status=code, reason=reason):
                raise (DiskError if code == Exit.DISK else UsageError)(reason)
            case _, Failed() as failed if self._hosts.retry(job, failed):
                pass
            case RobotsJob() as robots, outcome:
                self._hosts.read_robots(robots, outcome)
            case HostCheck() as check, outcome:
                self._hosts.finish_check(check, outcome)
            case Revisit(), _:
                self._revisit(job)
            case _, outcome:
                self._hosts.observe(job, outcome)
                for cleared in self._review_login(result):
                    self._review(cleared)
        self._q.done(job)

    def release_held(self) -> None:
        """No more evidence is on its way."""
        for result in self._stand_ins.release():
            self._record(result)

    def discard_held(self) -> None:
        self._stand_ins.discard()

    def _review(self, result: Result) -> None:
        """Record a result, unless it may be a stand-in. Its old links then bring more evidence."""
        job = result.job
        for cleared in self._stand_ins.review(result):
            self._record(cleared)
        if self._stand_ins.holds(result) and (old := self._store.captures.get(job.url)):
            before = self._store.captures.links(job.url)
            kept = {url: use for url, use in result.links.items() if url in before}
            revisit = Revisit(job.url, via=job.via, page_origin=job.page_origin)
            self._enqueue(self._follower.follow(revisit, old, kept))

    def _record(self, result: Result) -> None:
        job, recorder = result.job, self._recorder
        match result.outcome:
            case Body() as body:
                self._follow(result, recorder.save(result, body))
                body.discard()
            case Unchanged():
                self._follow(result, recorder.confirm(job))
            case Stored():
                self._follow(result, recorder.reuse(job))
            case Redirected() as redirect if failed := self._redirects.objection(job, redirect):
                self._follow(result, recorder.fail(job, failed))
            case Redirected() as redirect:
                self._enqueue(self._redirects.follow(job, redirect))
            case (Failed() as failed) | Abandoned(failed):
                self._follow(result, recorder.fail(job, failed))
            case Refused(rule):
                self._enqueue(self._follower.refuse(job, rule))
            case Unread(size=size):
                self._follow(result, recorder.measure(job, size))
        self._builder.settled(job.url)
        self._browser.settled(job, result)

    def _follow(self, result: Result, recorded: Recorded) -> None:
        is_saved, capture, links = recorded
        self._enqueue(self._follower.close(result.job, is_saved))
        if capture is None or links is None:
            return
        self._enqueue(self._follower.follow(result.job, capture, links))
        # Only now, so that the page can point at the files that its links will get.
        if not (is_saved and result.original and capture.path):
            return
        if result.document is None:
            data = self._store.originals.get(capture.digest) or b""
            self._builder.write_unconverted(capture, data, "the parser failed")
        elif capture.needs_converting:
            self._builder.write(capture, result.document, links)

    def _revisit(self, job: Job) -> None:
        if redirect := self._store.redirects.get(job.url):
            self._enqueue(self._redirects.lead_on(job, redirect.target))
        elif (recorded := self._recorder.recall(job)).capture:
            self._enqueue(self._follower.follow(job, recorded.capture, recorded.links or {}))
            self._builder.settled(job.url)
            self._browser.settled(job, None)
