"""Final outcomes, written into the copy. No failure ever replaces or removes a good capture."""

import time
from dataclasses import replace

from mirror import limits, urls
from mirror.crawl.follower import Admission
from mirror.crawl.hosts import Hosts
from mirror.crawl.stats import Tally
from mirror.crawl.worker import Result
from mirror.errors import Exit
from mirror.events import Failure
from mirror.model import (
    Attempt,
    Body,
    Capture,
    Failed,
    Fault,
    Job,
    Links,
    Redirected,
    Unchanged,
    Unread,
    Use,
)
from mirror.offline.builder import Builder
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.store.snapshot import PERMANENT
from mirror.store.store import Store
from mirror.urls import media


class Recorder:
    def __init__(
        self,
        scope: Scope,
        store: Store,
        builder: Builder,
        hosts: Hosts,
        admission: Admission,
        tally: Tally,
    ) -> None:
        self.may_move = False  # Whether a redirect of the start URL may change the domain.
        self._scope = scope
        self._options = scope.options
        self._store = store
        self._journal = store.journal
        self._builder = builder
        self._references = builder.references
        self._hosts = hosts
        self._admission = admission
        self._tally = tally

    def record(self, result: Result) -> None:
        job, outcome = result.job, result.outcome
        if isinstance(outcome, Body):
            self._body(result, outcome)
            outcome.discard()
        elif isinstance(outcome, Unchanged):
            if old := self._journal.capture(job.url):
                self._saved(job, old, self._journal.links(job.url), "unchanged")
        elif isinstance(outcome, Redirected):
            self._redirected(job, outcome)
        elif isinstance(outcome, Failed):
            self.failed(job, outcome)
        elif isinstance(outcome, Unread) and not outcome.too_large:
            self._tally.count += 1
            self._tally.measured(job.url, self._scope.is_own(job.url), outcome.size)
            self._admission.close(job, saved=True)
        else:
            self.refused(job, Rule.MAX_SIZE if outcome else Rule.RETRIEVER)

    def replay(self, job: Job) -> None:
        """Follow the stored links of a URL that needs no request, or that has gained a use."""
        admission = self._admission
        is_first = job.url in admission.open
        if not is_first and (redirect := self._store.redirects.get(job.url)):
            self._follow_redirect(job, redirect[1].partition("#")[0])
        elif capture := self._journal.capture(job.url):
            self._note_uses(capture)
            if is_first:
                self._attempt(job, "saved", 200)
                admission.close(job, saved=True)
            job = replace(job, via=capture.address)
            admission.follow(job, capture, self._journal.links(job.url), observe=is_first)

    def refused(self, job: Job, rule: str) -> None:
        if self._admission.uses(job.url) & Use.CERTAIN:
            self._admission.skip(job.url, rule, job.referrer)
        self._admission.close(job, saved=False)

    def failed(self, job: Job, failed: Failed) -> None:
        uses = self._admission.uses(job.url) or job.use
        is_gone = failed.fault is Fault.GONE
        is_guess = not uses & Use.CERTAIN and (is_gone or not uses & Use.SITEMAP)
        state = "missed" if is_guess else "failed"
        reason = failed.reason.encode(errors="replace").decode()  # A subclass's may hold anything.
        self._attempt(job, state, failed.status, reason, failed.fault)
        if not is_guess:
            self._report(job, failed)
        self._admission.close(job, saved=False)
        if not is_gone and (old := self._journal.capture(job.url)):
            self._admission.follow(job, old, self._journal.links(job.url))

    def _report(self, job: Job, failed: Failed) -> None:
        reason = failed.reason
        if job.start and failed.status == 403 and "blocks" not in reason:
            reason += ": the site blocks automated clients, or needs a login"
        elif job.start and failed.status == 401:
            reason += ": the site needs a user and password, and accepted none (see --user)"
        is_ours = self._scope.is_own(job.url) and failed.fault is not Fault.GONE
        counts = job.start or is_ours or self._options.strict
        failure = Failure(
            url=job.address,
            reason=reason,
            referrer=job.referrer,
            status=failed.status,
            counts=counts,
        )
        self._tally.failed(failure, failed.fault.exit_code)

    def _attempt(
        self, job: Job, state: str, status: int, detail: str = "", fault: str = ""
    ) -> None:
        attempt = Attempt(
            job.url, state, job.referrer, status, detail, fault, self._admission.round
        )
        self._journal.put_attempt(attempt)

    def _body(self, result: Result, body: Body) -> None:
        job, store = result.job, self._store
        uses = self._admission.uses(job.url)
        if self._is_fallback(job, body, uses):
            self.failed(job, Failed(Fault.GONE, "a page where a file was expected", 200))
            return
        old = self._journal.capture(job.url) if job.url in store.paths else None
        capture = self._capture(result, body, uses, old)
        keeps = self._keeps(capture)
        same = old and (old.digest, old.preferred) == (capture.digest, capture.preferred)
        if result.original:
            self._journal.put_original(body.digest, result.original)
        elif capture.kind in media.REWRITTEN:
            self._tally.notice(f"{job.address} is too large to parse, and is saved as it came.")
        needs_file = keeps or bool(old and old.path)
        if old and same and store.can_restore(old) and (old.path or not keeps):
            capture = old._replace(address=job.address, headers=body.headers, uses=capture.uses)
            needs_file = False
        elif needs_file:
            capture = capture._replace(path=store.name(capture, result.links, old))
        store.paths[job.url] = capture.path
        if result.dates:
            self._journal.put_listings((store.key(url), date) for url, date in result.dates.items())
        # Links are admitted first, so that the page can be written to point at their files.
        self._saved(
            job, capture, result.links, "unchanged" if same else "changed" if old else "added"
        )
        if needs_file and result.original and result.document:
            capture = self._builder.write(capture, result.document, result.links)
        elif needs_file:
            capture = store.write(capture, body.content, replaces=bool(old))
        store.put(capture, result.links)

    def _is_fallback(self, job: Job, body: Body, uses: int) -> bool:
        """Many servers answer every path with a page, which is no proof that a guess was right."""
        if body.media_type != media.HTML or uses & (Use.CERTAIN | Use.FORM):
            return False
        home = self._journal.capture(self._store.place(self._store.starts[0]).url)
        return urls.extension(job.url) != ".html" or bool(home and home.digest == body.digest)

    def _capture(self, result: Result, body: Body, uses: int, old: Capture | None) -> Capture:
        job, round = result.job, self._admission.round
        preferred = self._references.layout.preferred(job.url, body.media_type, body.offered_name)
        if result.name:
            preferred = self._references.layout.requested(result.name, job.url, body.media_type)
        return Capture(
            *(job.url, job.address, body.headers, time.time(), body.media_type, body.size),
            *(body.digest, preferred),
            uses=uses | (old.uses if old else 0),
            novelty=result.novelty,
            added_in=old.added_in if old else round,
            changed_in=old.changed_in if old and old.digest == body.digest else round,
        )

    def _keeps(self, capture: Capture) -> bool:
        """Whether a response gets a file, or is wanted only for its links."""
        if self._options.dry_run or capture.uses == Use.SITEMAP:
            return False
        if not (self._options.accept or self._options.reject):
            return True
        own, local = urls.path(capture.url).rpartition("/")[2], capture.preferred.rpartition("/")[2]
        return self._scope.filters.keeps(own or "index.html", local)

    def _saved(self, job: Job, capture: Capture, links: Links, change: str) -> None:
        self._store.redirect(job.url)
        self._note_uses(capture)
        self._attempt(job, "saved", 200)
        if self._options.sitemaps or self._options.trust_sitemap:
            self._journal.confirm_listing(job.url)
        if self._options.dry_run:
            self._tally.measured(job.url, self._scope.is_own(job.url), capture.size)
        elif not capture.path and capture.uses != Use.SITEMAP:
            self._admission.skip(job.url, Rule.NAME, job.referrer)
        self._tally.fetched(capture, self._store.root, change)
        self._admission.close(job, saved=True)
        self._admission.follow(job, capture, links)

    def _note_uses(self, capture: Capture) -> None:
        if (uses := self._admission.uses(capture.url) | capture.uses) != capture.uses:
            self._journal.change(capture.url, uses=uses)

    def _redirected(self, job: Job, redirect: Redirected) -> None:
        target = redirect.target
        is_alias = self._store.key(target) == job.url
        if job.hops >= limits.REDIRECTS or (target == job.address and not redirect.set_cookie):
            self.failed(job, Failed(Fault.REFUSED, "too many redirects", redirect.status))
        elif is_alias or self._leads_back(job, target):
            self._revisit(job, redirect, is_alias)
        elif not job.start or self._start_moved(job, target):
            self._attempt(job, "redirected", redirect.status, target)
            place = f"{target}#{redirect.fragment}" if redirect.fragment else target
            self._store.redirect(job.url, redirect.status, place)
            self._admission.close(job, saved=False)
            self._follow_redirect(job, target)
            if redirect.status not in PERMANENT and (old := self._journal.capture(job.url)):
                self._admission.follow(job, old, self._journal.links(job.url))

    def _leads_back(self, job: Job, target: str) -> bool:
        """Whether a target has already redirected, in this run, along a chain that ends here."""
        url = self._store.key(target)
        for _ in range(limits.REDIRECTS):
            if url not in self._admission.seen or url not in self._store.redirects:
                return False
            if (url := self._store.key(self._store.redirects[url][1].partition("#")[0])) == job.url:
                return True
        return False

    def _revisit(self, job: Job, redirect: Redirected, is_alias: bool) -> None:
        """Ask again for a URL that we know: under another alias, or with a cookie just set."""
        target, key = redirect.target, self._store.key(redirect.target)
        if is_alias and redirect.status in PERMANENT and not job.hops and job.start:
            self._admission.aliases[urls.origin(job.address)] = urls.origin(target)
        if not is_alias:
            self._attempt(job, "redirected", redirect.status, target)
            self._store.redirect(job.url, redirect.status, target)
            self._admission.close(job, saved=False)
            self._admission.open.add(key)
            job = replace(job, etag="", modified="")
        again = replace(job, url=key, via=target * (target != key), hops=job.hops + 1, attempt=1)
        self._hosts.submit(again, first=True)

    def _follow_redirect(self, job: Job, target: str) -> None:
        admission = self._admission
        use = admission.uses(job.url)
        if job.start:
            admission.start(target, use, job.hops + 1, job.address)
            return
        if use & Use.LINK and media.expected(job.url) != media.HTML:
            use |= Use.ASSET  # A download of the site's, kept on another host.
        admission.admit(target, use, admission.depth(job.url), job, job.trail, job.hops + 1)

    def _start_moved(self, job: Job, target: str) -> bool:
        """Returns whether to follow. A lapsed domain's parking page must not replace the copy."""
        scope = self._scope
        if scope.is_own(target) or not self.may_move:
            scope.start_moved(job.address, target)
            return True
        if self._store.paths and urls.domain(target) != urls.domain(self._store.origin):
            reason = f"it now redirects to {target}. Mirror that URL to make a new copy"
            self.failed(job, Failed(Fault.REFUSED, reason))
            self._tally.stop("The site has moved, so the copy was left as it was.", Exit.SERVER)
            return False
        path = scope.move_to(target)
        self._store.origin = self._store.origin if self._store.paths else urls.origin(target)
        self._journal.set("origin", self._store.origin)
        self._references.layout = replace(self._references.layout, domain=scope.domain)
        kept = f", keeping to {path} (start from that host to take all of it)" if path else ""
        self._tally.notice(f"{job.address} redirects to {target}, so that is mirrored{kept}.")
        return True
