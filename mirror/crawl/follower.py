"""From links to jobs. Each URL is fetched once, at its least depth and for all of its uses.

The queue is never stored. A resumed run walks again from the start URLs, and follows the stored
links of whatever is already done, so it needs no state that could disagree with the captures.
"""

from collections import deque
from dataclasses import replace

from mirror import limits, urls
from mirror.crawl.hosts import Hosts
from mirror.crawl.stats import Seen, Tally
from mirror.model import Capture, Job, Links, Trail, Use
from mirror.policy import rules
from mirror.policy.guessing import Guesses
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.policy.traps import Traps
from mirror.store.store import Store
from mirror.urls import media
from mirror.urls.media import Kind

_USES = (1 << Use.BITS) - 1
_NOT_KEPT = Use.NOFOLLOW | Use.DROPPED
_STEP = Use.LINK | Use.FORM


class Admission:
    def __init__(self, scope: Scope, store: Store, hosts: Hosts, tally: Tally, seen: Seen) -> None:
        self.round = 0
        self.stored: deque[Job] = deque()  # Done already: their stored links are to be followed.
        self.open: set[str] = set()  # Admitted, with no final outcome yet.
        self.collected: list[Job] | None = None  # When set, new links go here and no further.
        self.held: list[Job] | None = None  # When set, pages wait here for the sitemaps' dates.
        self.seen = seen
        self.aliases: dict[str, str] = {}  # Origins of the site that redirect to another of them.
        self.traps = Traps(scope.options.trap_limit)
        self._scope = scope
        self._options = scope.options
        self._store = store
        self._hosts = hosts
        self._tally = tally
        self._known: dict[str, int] = {}  # Depth and uses, packed to save memory.
        self._refused: dict[str, int] = {}
        self._missed: set[str] = set()  # Guesses that were wrong, or are not yet asked for.
        self._guesses = Guesses()
        self._pages: set[str] = set()
        self._overflow: deque[Job] = deque()

    def uses(self, url: str) -> int:
        return self._known.get(url, 0) & _USES

    def depth(self, url: str) -> int:
        return self._known.get(url, 0) >> Use.BITS

    def start(self, url: str, use: int, hops: int = 0, referrer: str = "") -> None:
        """Take a URL that was asked for by name, whatever the rules say."""
        key = self._store.key(url)
        is_new = key not in self._known
        self._known[key] = self.uses(key) | use
        if is_new:
            via = self._via(url, key)
            self._dispatch(Job(key, referrer, via, use, hops=hops, start=bool(use & Use.LINK)))

    def resume(self, job: Job, depth: int) -> None:
        """Take a job that an earlier run admitted and left in the queue."""
        if job.url in self._known:
            self._again(job.url, job.use, depth, Job(job.referrer))
        else:
            self._known[job.url] = depth << Use.BITS | job.use
            self._dispatch(replace(job, attempt=1, hops=0, etag="", modified=""))

    def offer(self, added: list[str]) -> None:
        """Judge URLs that the user put in the queue as though the start page linked to them."""
        for url in added:
            if self._store.key(url) not in self._known:
                self.admit(url, Use.LINK, 1, Job(""), Trail())

    def release_held(self) -> None:
        held, self.held = self.held or [], None
        for job in held:
            self._dispatch(job)

    def follow(self, job: Job, capture: Capture, links: Links, observe: bool = True) -> None:
        """Admit what a response leads to, as far as the ways in which it is used call for."""
        trail = self.traps.observe(capture, job.trail) if observe else job.trail
        if not _leads_on(capture.kind, self.uses(job.url)):
            return
        depth = self.depth(job.url)
        known, bounded, verbose = self._known, bool(self._options.level), self._tally.verbose
        for url, use in links.items():
            # Most links lead somewhere known, so that test comes before anything else.
            state = known.get(url)
            if state is None or use & ~state & ~_NOT_KEPT or bounded or verbose:
                self.admit(url, use, depth + bool(use & _STEP), job, trail)

    def admit(
        self, url: str, use: int, depth: int, parent: Job, trail: Trail, hops: int = 0
    ) -> None:
        key = self._store.key(url)
        refused = self._refused.get(key)
        if refused is not None and not _improves(refused, use, depth) and not self._tally.verbose:
            return
        wanted, rule = self._scope.judge(url, use, depth, parent.address)
        if wanted and not wanted & _STEP and use & _STEP:
            depth -= 1
        wanted &= ~_NOT_KEPT
        if key in self._known:
            self._again(key, wanted, depth, parent)
            return
        refusal: str | None = rule
        nesting = 0 if wanted & _STEP else parent.nesting + 1
        if wanted and (cut := self.traps.cuts(url, wanted, trail)):
            refusal = f"{Rule.TRAP} {cut}"
        elif wanted and nesting > limits.ASSET_NESTING:
            refusal = Rule.NESTING
        elif wanted:
            self._known[key] = depth << Use.BITS | wanted
            via = self._via(url, key)
            self._queue(Job(key, parent.address, via, wanted, 1, hops, nesting, trail))
            return
        if not refusal or not refusal.startswith(Rule.TRAP):  # Another trail may yet lead there.
            self._refused[key] = depth << Use.BITS | use
        if refusal and use & (Use.CERTAIN | Use.BEACON):
            self.skip(key, refusal, parent.address)

    def skip(self, url: str, rule: str, referrer: str) -> None:
        if self._tally.verbose:
            self._tally.verdict(url, rules.explain(rule).reason)
        if rule != Rule.MAILTO:
            self._store.journal.put_skip(url[: limits.URL_LENGTH], rule, referrer)

    def close(self, job: Job, saved: bool) -> None:
        """A job has had its final outcome."""
        self.open.discard(job.url)
        self.seen.append(job.url)
        if saved:
            self._guess(self._guesses.reward(job, was_guess=not job.use & Use.CERTAIN))
        elif not self.uses(job.url) & Use.CERTAIN:
            self._missed.add(job.url)
        if not saved and job.url in self._pages:
            self._pages.remove(job.url)
            if self._overflow:
                self._store.journal.drop_skip(self._overflow[0].url)
                self._dispatch(self._overflow.popleft())

    def _via(self, url: str, key: str) -> str:
        if self.aliases and (alias := self.aliases.get(urls.origin(url))):
            url = alias + urls.target(url)
        return "" if url == key else url

    def _queue(self, job: Job) -> None:
        self._refused.pop(job.url, None)
        self._store.journal.drop_skip(job.url)
        if self._tally.verbose and job.use & Use.CERTAIN:
            self._tally.verdict(job.url, "added to the queue")
        if self.collected is not None and not job.hops:
            if job.use & Use.CERTAIN:
                self.collected.append(job)
            return
        if job.use & (Use.CERTAIN | Use.SITEMAP):
            self._dispatch(job)
        else:
            self._missed.add(job.url)
            self._guess(self._guesses.offer(job))

    def _guess(self, jobs: list[Job]) -> None:
        for job in jobs:
            if job.url in self._missed:  # Otherwise a real link has led there meanwhile.
                self._missed.remove(job.url)
                self._dispatch(job)

    def _again(self, key: str, use: int, depth: int, parent: Job) -> None:
        if self._tally.verbose and use & Use.CERTAIN:
            done = key in self.seen
            self._tally.verdict(key, "already processed" if done else "already in the queue")
        state = self._known[key]
        if not use or not _improves(
            state, use, depth if self._options.level else state >> Use.BITS
        ):
            return
        self._known[key] = min(depth, state >> Use.BITS) << Use.BITS | state & _USES | use
        job = Job(key, parent.address, use=self.uses(key))
        if key in self._missed and use & Use.CERTAIN:
            self._missed.remove(key)
            self._dispatch(job)
        elif key not in self.open:
            self.stored.append(job)

    def _has_room(self, job: Job) -> bool:
        if (most := self._options.max_pages) and job.use & Use.LINK and _is_page(job.url):
            if len(self._pages) >= most:
                self._overflow.append(job)
                self.skip(job.url, Rule.MAX_PAGES, job.referrer)
                return False
            self._pages.add(job.url)
        return True

    def _dispatch(self, job: Job) -> None:
        self.open.add(job.url)
        if self.held is not None and not job.start and job.use != Use.SITEMAP:
            self.held.append(job)
            return
        if not self._has_room(job):
            self.open.remove(job.url)
            return
        old = self._store.journal.capture(job.url) if job.url in self._store.paths else None
        wants_dates = self.held is not None and old and old.kind not in media.PAGES
        if old and self._store.can_restore(old) and not wants_dates:
            if self._is_done(job):
                self.stored.append(job)
                return
            via = job.via or old.address * (old.address != job.url)
            etag, modified = old.headers.get("etag", ""), old.headers.get("last-modified", "")
            job = replace(job, via=via, etag=etag, modified=modified)
        self._hosts.submit(job)

    def _is_done(self, job: Job) -> bool:
        journal = self._store.journal
        if job.url in self._store.redirects or (self.collected is not None and not job.hops):
            return False
        if self._options.no_clobber:
            return True
        if self._options.trust_sitemap and not job.start and journal.listing_is_unchanged(job.url):
            return True
        attempt = journal.attempt(job.url)
        return bool(attempt and attempt.state == "saved" and attempt.round == self.round)


def _improves(state: int, use: int, depth: int) -> bool:
    lifts = state & _NOT_KEPT & ~use
    return bool(use & ~state & ~_NOT_KEPT or lifts) or depth < state >> Use.BITS


def _is_page(url: str) -> bool:
    return media.expected(url) == media.HTML


def _leads_on(kind: Kind, uses: int) -> bool:
    if kind in media.PAGES:  # Not a page that came in answer to a request for an image.
        return bool(uses & (_STEP | Use.FRAME))
    if kind in (Kind.CSS, Kind.SCRIPT, Kind.JSON, Kind.MANIFEST):  # Not a mere download.
        return bool(uses & (Use.NEEDED | Use.DATA))
    return True
