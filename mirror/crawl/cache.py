"""What the copy already holds for a job: a current answer, validators to send, or nothing."""

from dataclasses import replace

from mirror.model import UNCONVERTED, Capture, Job, StartJob, Use
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.store.store import Store
from mirror.urls import exchanges, media


class Cache:
    """Looks a job up in the copy before it is sent."""

    def __init__(self, options: Options, scope: Scope, store: Store) -> None:
        self._options = options
        self._scope = scope
        self._store = store
        self._last_charset = "", ""

    def is_current(self, job: Job) -> bool:
        """Whether a job needs no request."""
        store, options = self._store, self._options
        if job.url not in store.paths or job.url in store.redirects:
            return False
        is_current = store.attempts.was_saved(job.url, store.facts.round)
        if not is_current and job.use != Use.SITEMAP:
            trusts_date = options.trust_sitemap and not isinstance(job, StartJob)
            is_current = options.no_clobber or (
                trusts_date and store.listings.is_unchanged(job.url)
            )
        return is_current and self._usable(job) is not None

    def conditional(self, job: Job) -> Job:
        """The job, asking as a script did if one did, and for a body only if it has changed."""
        old = self._usable(job)
        if Use.is_link(job.use) and not exchanges.is_key(job.url):
            job = replace(job, may_be_route=self._may_be_route(job, old))
        elif Use.is_data(job.use):
            job = replace(job, request=self._store.requests.get(job.url))
        if job.request and job.request.method != "GET":
            return job
        if Use.is_asset(job.use) and media.expected(job.url) in ("text/css", media.HTML):
            job = replace(job, charset=self._charset_of(job.referrer))
        if old is None or (job.use == Use.SITEMAP and self._options.reads_sitemaps):
            return job  # A 304 would not give a sitemap's dates.
        is_alias = old.address != job.url and self._store.key(old.address) == job.url
        via = job.via
        if is_alias and not via:
            via = old.address
        etag, modified = old.headers.get("etag", ""), old.headers.get("last-modified", "")
        return replace(job, via=via, etag=etag, modified=modified)

    def _may_be_route(self, job: Job, old: Capture | None) -> bool:
        """A page that was once served with 200 is gone, and a start URL is mistyped."""
        if isinstance(job, StartJob) or media.expected(job.url) != media.HTML:
            return False
        return old.status != 200 if old else self._scope.is_own(job.url)

    def _charset_of(self, url: str) -> str:
        if url != self._last_charset[0]:  # A page's assets come one after another.
            capture = self._store.capture_at(url) if url else None
            document = self._store.document(capture) if capture else None
            self._last_charset = url, document.text.label if document else ""
        return self._last_charset[1]

    def _usable(self, job: Job) -> Capture | None:
        store = self._store
        old = store.captures.get(job.url) if job.url in store.paths else None
        # What could not be converted may not have been read either.
        if old is None or not store.has_body(old) or old.conversion == UNCONVERTED:
            return None
        lacks_file = not old.path and self._scope.keeps(old.url, old.preferred, old.uses | job.use)
        return None if lacks_file else old
