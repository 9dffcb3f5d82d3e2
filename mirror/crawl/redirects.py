"""Redirects. Each hop is a job, so a link's rules apply to every hop."""

from dataclasses import replace

from mirror import limits, urls
from mirror.crawl.follower import Follower
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.errors import Exit
from mirror.model import PERMANENT, Attempt, Failed, Fault, Job, Redirected, StartJob, State, Use
from mirror.policy.duplicates import Duplicates
from mirror.policy.scope import Scope
from mirror.store.store import Store
from mirror.urls import media

_GATE_LINKS = 6


class Redirects:
    """Records each redirect, and returns the jobs that it leads to."""

    def __init__(
        self, scope: Scope, seen: Seen, store: Store, stats: Stats, follower: Follower
    ) -> None:
        self._scope = scope
        self._seen = seen
        self._store = store
        self._stats = stats
        self._follower = follower
        self._duplicates = Duplicates()
        starts = store.facts.latest_starts
        # Where the only start URL has led so far. Its redirects alone may change the domain.
        self._home = store.key(starts[0]) if len(starts) == 1 else ""

    def implied(self, job: Job) -> Redirected | None:
        """A link that only spells another URL differently is taken to redirect there."""
        if "?" not in job.url or job.hops or not Use.is_only_link(job.use):
            return None
        original = self._duplicates.original(job.url)
        if original == job.url:
            return None
        return Redirected(301, urls.origin(job.address) + urls.target(original))

    def objection(self, job: Job, redirect: Redirected) -> Failed | None:
        """Why a redirect must not be followed. A lapsed domain must not replace the copy."""
        target, store = redirect.target, self._store
        if job.hops >= limits.REDIRECTS or (target == job.address and not redirect.set_cookie):
            return Failed(Fault.REFUSED, "too many redirects", redirect.status)
        is_elsewhere = urls.domain(target) != urls.domain(store.origin)
        if self._moves_home(job, target) and store.paths and is_elsewhere:
            self._stats.stop("The site has moved, so the copy was left as it was.", Exit.SERVER)
            reason = f"it now redirects to {target}. Mirror that URL to make a new copy"
            return Failed(Fault.REFUSED, reason)
        return None

    def follow(self, job: Job, redirect: Redirected) -> list[Job]:
        store, target = self._store, redirect.target
        if store.key(target) == job.url:  # Another alias, or itself with a cookie just set.
            if redirect.status in PERMANENT and isinstance(job, StartJob) and not job.hops:
                self._follower.prefer(urls.origin(job.address), urls.origin(target))
            return [self._again(job, target)]
        if redirect.set_cookie and self._opens_gate(job, target):
            # The gate stays as it is, and what lies behind it is saved as its link's page.
            self._seen.wait_for(again := replace(job, via=target, hops=job.hops + 1, attempt=1))
            return [again]
        leads_back = self._leads_back(job, target)
        if isinstance(job, StartJob) and not leads_back:
            self._start_moved(job, target)
        self._record(job, redirect)
        jobs = self._follower.close(job, is_saved=False)
        if leads_back:  # This hop may have set the cookie that the first was waiting for.
            return [*jobs, self._again(replace(job, etag="", modified=""), target)]
        jobs += self.lead_on(job, target)
        if redirect.status not in PERMANENT and (old := store.captures.get(job.url)):
            jobs += self._follower.follow(job, old, store.captures.links(job.url))
        return jobs

    def lead_on(self, job: Job, target: str) -> list[Job]:
        """Want a redirect's target for all that its source is wanted for."""
        use, depth = self._seen.uses(job.url), self._seen.depth(job.url)
        if isinstance(job, StartJob):
            return self._follower.start(target, use, source=job)
        is_own_link = Use.is_link(use) and not Use.is_foreign_file(use)
        if is_own_link and media.expected(job.url) != media.HTML:
            use |= Use.ASSET  # A download of the site's, kept on another host.
        elif is_own_link:
            use |= Use.MAYBE_FILE
        return self._follower.admit(
            target, use, depth, parent=job, ancestry=job.ancestry, hops=job.hops + 1
        )

    def _record(self, job: Job, redirect: Redirected) -> None:
        store, status = self._store, redirect.status
        round = store.facts.round
        store.attempts.put(Attempt(job.url, State.REDIRECTED, job.referrer, status, round=round))
        location = f"{redirect.target}#{redirect.fragment}".removesuffix("#")
        if store.redirects.get(job.url) != (status, location):
            self._stats.note_change()
        store.put_redirect(job.url, status, location)

    def _again(self, job: Job, target: str) -> Job:
        again = replace(job, url=self._store.key(target), via=target, hops=job.hops + 1, attempt=1)
        self._seen.wait_for(again)
        return again

    def _leads_back(self, job: Job, target: str) -> bool:
        """Whether a target has already redirected, in this run, along a chain that ends here."""
        hops = self._store.hops(target)
        return job.url in hops and all(map(self._seen.is_done, hops[: hops.index(job.url)]))

    def _opens_gate(self, job: Job, target: str) -> bool:
        """Whether a link on a page with few others, such as "I agree", leads back to that page."""
        key = self._store.key(target)
        if job.hops or key != self._store.key(job.referrer):
            return False
        links = self._store.captures.links(key).items()
        pages = sum(Use.is_link(use) and self._scope.is_own(url) for url, use in links)
        return self._seen.is_done(key) and pages <= _GATE_LINKS

    def _moves_home(self, job: Job, target: str) -> bool:
        return (
            isinstance(job, StartJob) and job.url == self._home and not self._scope.is_own(target)
        )

    def _start_moved(self, job: Job, target: str) -> None:
        store = self._store
        if self._moves_home(job, target):
            path = self._scope.move_to(job.address, target)
            if not store.paths:
                store.remember(origin=urls.origin(target))
            kept = f", keeping to {path} (start from that host to take all of it)" if path else ""
            self._stats.notice(f"{job.address} redirects to {target}, so that is mirrored{kept}.")
        else:
            self._scope.start_moved(job.address, target)
        if job.url == self._home:
            self._home = store.key(target)
