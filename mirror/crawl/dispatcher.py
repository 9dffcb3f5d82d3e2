"""From a job to a request, or to an answer that needs none."""

from collections.abc import Iterable, Mapping

from mirror.crawl.cache import Cache
from mirror.crawl.follower import Follower
from mirror.crawl.hosts import Hosts
from mirror.crawl.queue import Queue
from mirror.crawl.redirects import Redirects
from mirror.model import Job, Outcome, Revisit, StartJob, Stored, Use


class Dispatcher:
    """Puts each job in the queue, sends it on to its host, or answers it from the copy."""

    def __init__(
        self,
        *,
        q: Queue,
        hosts: Hosts,
        cache: Cache,
        follower: Follower,
        redirects: Redirects,
        sends_assets: bool,
    ) -> None:
        """With `sends_assets`, what a page loads never waits in the queue."""
        self._q = q
        self._hosts = hosts
        self._cache = cache
        self._follower = follower
        self._redirects = redirects
        self._sends_assets = sends_assets
        self._assumed: dict[str, Outcome] = {}

    def assume(self, outcomes: Mapping[str, Outcome]) -> None:
        """Take these as the site's answers for some URLs, once each, without asking."""
        self._assumed.update(outcomes)

    def enqueue(self, jobs: Iterable[Job]) -> None:
        """Links wait their turn in the queue. What finishes the job in hand goes out at once."""
        for job in jobs:
            is_continuation = job.hops or isinstance(job, StartJob | Revisit)
            is_asset = self._sends_assets and Use.is_loaded(job.use)
            if is_continuation or is_asset or job.use == Use.SITEMAP:
                self.send(job)
            else:
                self._q.add(job)

    def send_queued(self) -> None:
        for url in self._q.take_appended():
            self.enqueue(self._follower.offer(url))
        for job in self._q.take_found():
            self.send(job)

    def hurry(self, url: str) -> None:
        """Send a URL's job if it still waits in the queue, as someone is waiting for it."""
        if job := self._q.claim(url):
            self.send(job)

    def send(self, job: Job) -> None:
        if isinstance(job, Revisit):
            self._q.answer(job, Stored())
        elif known := self._assumed.pop(job.url, None) or self._redirects.implied(job):
            self._q.answer(job, known)
        elif self._cache.is_current(job):
            self._q.answer(job, Stored())
        else:
            self.request(job)

    def request(self, job: Job) -> None:
        """Ask the site, even if the copy's answer is current."""
        self._hosts.send(self._cache.conditional(job))
