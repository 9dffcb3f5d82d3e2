"""Final outcomes, written into the copy. No failure ever replaces or removes a good capture."""

import time
from dataclasses import replace
from typing import NamedTuple

from mirror import urls
from mirror.crawl.result import Result
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.events import Failure
from mirror.model import (
    Attempt,
    Body,
    Capture,
    Change,
    Failed,
    Fault,
    Job,
    Links,
    StartJob,
    State,
    Use,
)
from mirror.net.download import CAPTURED
from mirror.options import Options
from mirror.policy import retry
from mirror.policy.changes import Extent
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope, is_nameless
from mirror.store.store import Store
from mirror.urls import exchanges, media, naming


class Recorded(NamedTuple):
    """Whether a job succeeded, and what the copy holds for its URL, with the links to follow."""

    is_saved: bool
    capture: Capture | None = None
    links: Links | None = None


class Recorder:
    """One method for each kind of final outcome."""

    def __init__(
        self, options: Options, scope: Scope, seen: Seen, store: Store, stats: Stats
    ) -> None:
        self._options = options
        self._scope = scope
        self._seen = seen
        self._store = store
        self._stats = stats

    def save(self, result: Result, body: Body) -> Recorded:
        """A capture that is still to be converted has no `conversion`."""
        job, store = result.job, self._store
        if self._is_fallback(job, body):
            return self.fail(job, Failed(Fault.GONE, "a page where a file was expected", 200))
        old = store.captures.get(job.url) if job.url in store.paths else None
        capture = self._capture(result, body, old)
        if result.original:
            store.originals.put(body.digest, result.original)
        if result.is_too_large or (capture.kind in media.REWRITTEN and not result.original):
            self._stats.notice(f"{job.address} is too large to parse, and is saved as it came.")
        is_same = old and (old.digest, old.preferred) == (capture.digest, capture.preferred)
        is_changed = (
            not old or store.signatures.extent(old, capture, result.document) is Extent.CONTENT
        )
        if old and not is_changed:
            capture = capture._replace(changed_in=old.changed_in)
        keeps = self._scope.keeps(capture.url, capture.preferred, capture.uses)
        if old and is_same and store.has_body(old) and (old.path or not keeps):
            capture = capture._replace(
                fetched_at=old.fetched_at,
                path=old.path,
                fingerprint=old.fingerprint,
                **old.of_file(),
            )
        elif keeps or (old and old.path):
            capture = store.name(capture, result.links, old)
            capture = capture if result.original else store.write(capture, body.content)
        if not is_same:
            self._stats.note_change()
        store.put(capture, result.links)
        if result.dates:
            store.listings.put((store.key(url), date) for url, date in result.dates.items())
        change = Change.CHANGED if is_changed else Change.UNCHANGED
        self._saved(job, capture, change if old else Change.ADDED)
        return Recorded(True, capture, result.links)

    def confirm(self, job: Job) -> Recorded:
        """The server says that nothing has changed."""
        recorded = self.recall(job)
        if recorded.capture:
            self._saved(job, recorded.capture, Change.UNCHANGED)
        return recorded

    def reuse(self, job: Job) -> Recorded:
        """The copy's answer is current, so no request was made."""
        self._store.accept()
        if not self._store.attempts.was_saved(job.url, self._store.facts.round):
            self._attempt(job, State.SAVED, 200)
        return self.recall(job)

    def recall(self, job: Job, is_saved: bool = True) -> Recorded:
        if (capture := self._store.captures.get(job.url)) is None:
            return Recorded(False)
        self._store.captures.add_uses(capture, self._seen.uses(job.url))
        return Recorded(is_saved, capture, self._store.captures.links(job.url))

    def measure(self, job: Job, size: int | None) -> Recorded:
        """In a dry run, a file that was not downloaded."""
        self._stats.skimmed(self._scope.section(job.url), size)
        return Recorded(True)

    def fail(self, job: Job, failed: Failed) -> Recorded:
        uses = self._seen.uses(job.url) or job.use
        is_gone = failed.fault is Fault.GONE
        is_guess = not Use.is_certain(uses) and (is_gone or not Use.is_sitemap(uses))
        # Scripts ask for much that is not there, or not for a guest, and make do without it.
        is_guess |= Use.is_observed(uses) and 400 <= failed.status < 429
        is_guess |= Use.is_foreign_file(uses) and is_nameless(job.url)
        is_guess |= exchanges.method_of(job.url) != "GET" and failed.status in (405, 501)
        earlier = self._store.attempts.get(job.url)
        if earlier and earlier.fault is Fault.GONE and failed.fault in retry.TRANSIENT:
            # An outage does not turn a dead link into something that the copy lacks.
            self._store.attempts.put(earlier._replace(round=self._store.facts.round))
        else:
            linked = job if job.referrer or not earlier else replace(job, referrer=earlier.referrer)
            self._attempt(linked, State.MISSED if is_guess else State.FAILED, failed.status, failed)
        if not is_guess:
            self._report(job, failed)
        return Recorded(False) if is_gone else self.recall(job, is_saved=False)

    def _report(self, job: Job, failed: Failed) -> None:
        reason, is_start = failed.reason, isinstance(job, StartJob)
        if is_start and failed.status == 403 and "blocks" not in reason:
            reason += ": the site blocks automated clients, or needs a login"
        elif is_start and failed.status == 401:
            reason += ": the site needs a user and password, and accepted none (see --user)"
        if is_start and failed.fault is Fault.GONE and self._is_added_page(job):
            is_start = False
        is_ours = self._scope.is_own(job.url) and failed.fault is not Fault.GONE
        failure = Failure(
            url=job.address,
            reason=reason,
            referrer=job.referrer,
            status=failed.status,
            counts=is_start or is_ours or self._options.strict,
        )
        self._stats.failed(failure, failed.fault.exit_code)

    def _is_added_page(self, job: Job) -> bool:
        """One that the site drops later is gone as any other page is, and fails no update."""
        store = self._store
        is_main = job.url == store.place(store.main_start).url
        return len(store.facts.latest_starts) > 1 and bool(store.paths.get(job.url)) and not is_main

    def _attempt(self, job: Job, state: State, status: int, failed: Failed | None = None) -> None:
        # A Retriever subclass's reason may hold anything.
        reason = failed.reason.encode(errors="replace").decode() if failed else ""
        fault, round = failed.fault if failed else None, self._store.facts.round
        self._store.attempts.put(
            Attempt(
                url=job.url,
                state=state,
                referrer=job.referrer,
                status=status,
                reason=reason,
                fault=fault,
                round=round,
            )
        )

    def _is_fallback(self, job: Job, body: Body) -> bool:
        """Many servers answer every path with a page, which is no proof that a guess was right."""
        if body.media_type != media.HTML or (
            Use.is_certain(self._seen.uses(job.url))
            or Use.is_possible_page(self._seen.uses(job.url))
        ):
            return False
        home = self._store.capture_at(self._store.starts[0])
        return urls.extension(job.url) != ".html" or bool(home and home.digest == body.digest)

    def _capture(self, result: Result, body: Body, old: Capture | None) -> Capture:
        job, layout, round = result.job, self._store.layout, self._store.facts.round
        if result.name:
            preferred = layout.requested(result.name, job.url, body.media_type)
        else:
            preferred = layout.preferred(job.url, body.media_type, body.offered_name)
        if old and naming.fitted(old.preferred) == preferred:
            preferred = old.preferred  # Release 0.1.0 gave longer names, and they stay.
        earlier_uses, added_in = (old.uses, old.added_in) if old else (0, round)
        headers = dict(body.headers)
        fetched_at = float(headers.pop(CAPTURED, time.time()))
        return Capture(
            url=job.url,
            address=job.address,
            headers=headers,
            fetched_at=fetched_at,
            media_type=body.media_type,
            size=body.size,
            digest=body.digest,
            preferred=preferred,
            uses=self._seen.uses(job.url) | earlier_uses,
            fingerprint=result.fingerprint,
            added_in=added_in,
            changed_in=round,
        )

    def _saved(self, job: Job, capture: Capture, change: Change) -> None:
        store = self._store
        store.accept()
        store.drop_redirect(job.url)
        self._attempt(job, State.SAVED, 200)
        if self._options.reads_sitemaps:
            store.listings.confirm(job.url)
        if self._options.dry_run:
            self._stats.measured(self._scope.section(job.url), capture.size)
        elif not capture.path and capture.uses != Use.SITEMAP:
            store.skips.put(job.url, Rule.NAME, job.referrer)
        self._stats.fetched(capture, store.root, change)
