"""From links to jobs. Each URL is fetched once, at its least depth and for all of its uses.

The queue is never stored. A resumed run walks again from the start URLs, and follows the stored
links of whatever is already done, so it needs no state that could disagree with the captures.
"""

from collections.abc import Iterable
from dataclasses import replace

from mirror import limits, urls
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.model import Ancestry, Capture, Job, Links, Revisit, StartJob, Use
from mirror.options import Options
from mirror.policy import changes, rules
from mirror.policy.guessing import Guesses
from mirror.policy.page_limit import PageLimit
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope, is_nameless
from mirror.policy.traps import Traps
from mirror.policy.variants import Variants
from mirror.store.store import Store
from mirror.urls import media
from mirror.urls.media import Kind


class Follower:
    """Each public method returns the jobs that are now to be done."""

    def __init__(
        self,
        options: Options,
        scope: Scope,
        seen: Seen,
        store: Store,
        stats: Stats,
        *,
        is_partial: bool = False,
    ) -> None:
        """A run `is_partial` if it leaves out some of what the copy should hold."""
        self._scope = scope
        self._seen = seen
        self._store = store
        self._stats = stats
        self._counts_depth = bool(scope.deepest)
        self._is_partial = is_partial
        self._traps = Traps(options.trap_limit)
        self._guesses = Guesses()
        self._page_limit = PageLimit(options.max_pages)
        self._cuts_variants = bool(options.trap_limit) and not options.all_views
        self._variants = Variants(store.paths, seen.is_wanted, self._text_of)
        self._aliases: dict[str, str] = {}  # Origins of the site that redirect to another of them.
        self._sitemap_indexes: set[str] = set()

    def start(self, url: str, use: int, source: Job | None = None) -> list[Job]:
        """Take a start URL or a sitemap whatever the rules say, unless it is known.

        `source` is the start URL that redirects to it.
        """
        if self._seen.is_wanted(key := self._store.key(url)):
            self._seen.want(key, use, self._scope.depth_of_start(url))
            return []
        return self.start_again(url, use, source)

    def start_again(self, url: str, use: int, source: Job | None = None) -> list[Job]:
        key, depth = self._store.key(url), self._scope.depth_of_start(url)
        self._seen.want(key, use, depth)
        kind = StartJob if Use.is_link(use) else Job
        job = kind(key, via=self._via(url, key), use=use, depth=depth)
        if source:
            job = replace(job, referrer=source.address, hops=source.hops + 1)
        self._store.skips.drop(key)
        return self._ready(job)

    def resume(self, job: Job) -> list[Job]:
        """Take a job that an earlier run left in the queue."""
        if self._seen.is_wanted(job.url):
            return self._meet_again(job.url, job.use, job.depth, job.referrer, job.page_origin)
        self._seen.want(job.url, job.use, job.depth)
        return self._ready(job)

    def offer(self, url: str) -> list[Job]:
        """Judge a URL that the user put in the queue as though the start page linked to it."""
        if self._seen.is_wanted(self._store.key(url)):
            return []
        return self.admit(url, Use.LINK, 1, Job(""), Ancestry())

    def prefer(self, origin: str, alias: str) -> None:
        """Ask `alias` from now on for what links ask of `origin`, which only redirects there."""
        self._aliases[origin] = alias

    def close(self, job: Job, is_saved: bool) -> list[Job]:
        """A job has had its final outcome, which may make room for others."""
        self._seen.append(job.url)
        if is_saved:
            return self._guess(self._guesses.reward(job, was_guess=not Use.is_certain(job.use)))
        if not Use.is_certain(self._seen.uses(job.url)):
            self._seen.doubt(job.url)
        successors = [self._page_limit.release(job.url), *self._variants.refund(job.url)]
        return self._take_up(filter(None, successors))

    def refuse(self, job: Job, rule: str) -> list[Job]:
        """A rule has stopped a job after it was sent."""
        uses = self._seen.uses(job.url)
        if Use.is_foreign_file(uses) and is_nameless(job.url) and rule in rules.OF_ROBOTS:
            rule = Rule.DOMAIN  # Nothing has shown that it is more than another site's page.
        if Use.is_certain(uses):
            self._skip(job.url, rule, job.referrer)
        return self.close(job, is_saved=False)

    def follow(self, job: Job, capture: Capture, links: Links) -> list[Job]:
        """Admit what a response leads to, as far as the ways in which it is used call for."""
        ancestry = job.ancestry
        if not isinstance(job, Revisit):
            ancestry = self._traps.observe(capture, ancestry, links)
        if not _leads_on(capture.kind, self._seen.uses(job.url)):
            return []
        depth = self._seen.depth(job.url)
        judges_all = self._counts_depth or self._stats.is_verbose
        judged = links.items() if judges_all else self._seen.unfamiliar(links)
        if judged and capture.kind in media.PAGES:
            job = as_page(job)
        jobs: list[Job] = []
        for url, use in judged:
            jobs += self.admit(url, use, depth + Use.is_navigation(use), job, ancestry)
        return jobs + self._take_up(self._variants.judge(job.url, jobs))

    def admit(
        self, url: str, use: int, depth: int, parent: Job, ancestry: Ancestry, hops: int = 0
    ) -> list[Job]:
        """Judge one link."""
        seen, key = self._seen, self._store.key(url)
        if parent.page_origin and not self._scope.is_own(parent.page_origin):
            use |= Use.THIRD_PARTY
        elif Use.is_third_party(use):  # A stored link does not say which frame it was.
            parent = replace(parent, page_origin="null")
        if seen.was_refused(key, use, depth) and not self._stats.is_verbose:
            return []
        wanted, rule = self._scope.judge(url, use, depth, parent.address)
        if wanted and Use.is_navigation(use) and not Use.is_navigation(wanted):
            depth -= 1
        wanted = Use.without_marks(wanted)
        if seen.is_wanted(key):
            return self._meet_again(key, wanted, depth, parent.address, parent.page_origin)
        nesting = 0 if Use.is_navigation(wanted) else parent.nesting + 1
        page = parent.referring_page if hops else parent.address
        sent_from = "" if Use.hides_referrer(use) else page
        job = Job(
            key,
            referrer=parent.address,
            via=self._via(url, key),
            use=wanted,
            hops=hops,
            nesting=nesting,
            ancestry=ancestry,
            depth=depth,
            sent_from=sent_from,
            page_origin="" if Use.is_link(wanted) else parent.page_origin,
        )
        refusal = self._limit_reached(job, parent) if wanted else rule
        if wanted and not refusal:
            return self._want(job)
        # Another way may yet lead into a series.
        if not refusal or not refusal.startswith((Rule.TRAP, Rule.LOOP)):
            seen.refuse(key, use, depth)
        if refusal and (Use.is_certain(use) or Use.is_beacon(use) or Use.is_sitemap(use)):
            self._skip(key, refusal, parent.address)
        return []

    def _skip(self, url: str, rule: str, referrer: str) -> None:
        if self._stats.is_verbose:
            self._stats.verdict(url, rules.explain(rule).reason)
        if rule in rules.OF_REACH and self._is_partial and self._has_verdict(url):
            return  # Another start URL reaches it.
        if rule == Rule.ROBOTS_DOWN and self._store.place(url).path:
            return  # The copy has it, and the failure of robots.txt says why it was not checked.
        if rule != Rule.MAILTO:
            self._store.skips.put(url, rule, referrer)

    def _has_verdict(self, url: str) -> bool:
        store = self._store
        return bool(store.place(url).path or store.attempts.get(url) or store.skips.get(url))

    def _limit_reached(self, job: Job, parent: Job) -> str:
        """The rule that cuts an endless chain short here, if one does."""
        if rule := self._traps.cuts(job.address, job.use, job.ancestry):
            return rule
        if job.use == Use.SITEMAP and not job.hops:
            indexes = self._sitemap_indexes
            is_full = parent.url not in indexes and len(indexes) >= limits.SITEMAP_INDEXES
            if is_full or job.nesting > limits.SITEMAP_NESTING:
                return Rule.SITEMAPS
            indexes.add(parent.url)
        return Rule.NESTING if job.nesting > limits.ASSET_NESTING else ""

    def _want(self, job: Job) -> list[Job]:
        self._seen.want(job.url, job.use, job.depth)
        self._store.skips.drop(job.url)
        if self._stats.is_verbose and Use.is_certain(job.use):
            self._stats.verdict(job.url, "added to the queue")
        if Use.is_certain(job.use) or Use.is_sitemap(job.use) or Use.is_observed(job.use):
            return self._ready(job)
        self._seen.doubt(job.url)
        return self._guess(self._guesses.offer(job))

    def _meet_again(
        self, key: str, use: int, depth: int, referrer: str, page_origin: str
    ) -> list[Job]:
        seen = self._seen
        if self._stats.is_verbose and Use.is_certain(use):
            self._stats.verdict(key, "already processed" if key in seen else "already in the queue")
        is_nearer = self._counts_depth and depth < seen.depth(key)
        if not use or not (Use.adds_to(use, seen.uses(key)) or is_nearer):
            return []
        seen.want(key, use, depth)
        uses = seen.uses(key)
        if Use.is_link(use):
            page_origin = ""
        if seen.is_unproved(key) and (Use.is_certain(use) or Use.is_observed(use)):
            return self._ready(Job(key, referrer, use=uses, depth=depth, page_origin=page_origin))
        if seen.is_waiting(key):
            return []
        return [Revisit(key, referrer, use=uses, page_origin=page_origin)]

    def _guess(self, guesses: Iterable[Job]) -> list[Job]:
        """A guess that a real link has led to meanwhile is under way already."""
        unproved = (job for job in guesses if self._seen.is_unproved(job.url))
        return [ready for job in unproved for ready in self._ready(job)]

    def _take_up(self, left_out: Iterable[Job]) -> list[Job]:
        """Jobs for which there is room after all."""
        jobs = []
        for job in left_out:
            self._store.skips.drop(job.url)
            jobs += self._ready(job)
        return jobs

    def _text_of(self, url: str) -> list[str]:
        capture = self._store.captures.get(url)
        document = capture and self._store.document(capture)
        return changes.lines(document) if document else []

    def _ready(self, job: Job) -> list[Job]:
        is_judged = self._cuts_variants and not isinstance(job, StartJob)
        if is_judged and (pattern := self._variants.objection(job)):
            self._skip(job.url, f"{Rule.VARIANT} {pattern}", job.referrer)
            return []
        if not self._page_limit.admits(job):
            self._skip(job.url, Rule.MAX_PAGES, job.referrer)
            return []
        self._seen.wait_for(job)
        return [job]

    def _via(self, url: str, key: str) -> str:
        if self._aliases and (alias := self._aliases.get(urls.origin(url))):
            url = alias + urls.target(url)
        return "" if url == key else url


def as_page(job: Job) -> Job:
    """A page's job, as the parent of the requests that the page makes."""
    return replace(job, page_origin=urls.origin(job.address))


def _leads_on(kind: Kind, uses: int) -> bool:
    if kind in media.PAGES:  # Not a page that came in answer to a request for an image.
        return Use.may_be_page(uses)
    if kind in (Kind.CSS, Kind.SCRIPT, Kind.JSON, Kind.MANIFEST):  # Not a mere download.
        return Use.is_loaded(uses)
    return True
