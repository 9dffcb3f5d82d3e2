"""Answering a crawl from a web archive that follows the Wayback convention.

The archive picks the capture that is nearest to a date. Only when that one is no good is its index
asked for the others. Every connection goes to the archive, whatever a redirect says.
"""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator, Mapping
from datetime import timedelta
from email.utils import format_datetime

from mirror import limits, urls
from mirror.archives import cdx, parking
from mirror.archives.client import DATE, DEAD, ArchiveClient, LackingError
from mirror.model import Failed, Fault
from mirror.net import body, failures, recorded
from mirror.net.client import Outgoing
from mirror.net.download import REDIRECT_STATUSES
from mirror.net.recorded import Response
from mirror.options import Options
from mirror.policy import retry
from mirror.urls import archived, media

_PAUSE = 60  # Seconds, after a 429 that names no time.
_OTHER_CAPTURES = 4
_HOPS = 5
_ERA = timedelta(days=366)  # A page that nothing links to counts if it was captured this near.
_INDEX_SIZE = 64 * limits.MB
_ORIGINAL = "x-archive-orig-"
_OF_TRANSPORT = ("content-length", "content-encoding", "transfer-encoding", "location")


class WaybackClient(ArchiveClient):
    """The wait between requests holds over all hosts, as one archive answers for them all."""

    def __init__(self, options: Options, archive: archived.Wayback) -> None:
        super().__init__(options, [urls.parse_typed(archive.archive)])
        self._base = archive.base
        self._when = cdx.moment(archive.stamp)
        self._endpoints = cdx.endpoints(archive.base)
        self._turn = threading.Lock()
        self._next_request = 0.0
        self._stopped = threading.Event()

    @contextlib.contextmanager
    def open(self, outgoing: Outgoing) -> Iterator[Response]:
        if outgoing.form is not None:
            raise LackingError
        url = outgoing.url
        fallback = None  # What the site said, if it never gave the page.
        for stamp in self._stamps(url):
            with self._capture(url, stamp) as raw:
                if raw is None:
                    continue
                if raw.status in DEAD or _leaves_site(url, raw):
                    fallback = fallback or recorded.response(raw.status, raw.headers.items(), [])
                    continue
                if not _may_be_parked(raw):
                    yield raw
                    return
                if page := self._unless_parked(url, raw):
                    with contextlib.closing(page):
                        yield page
                    return
        if fallback is None:
            raise LackingError
        with contextlib.closing(fallback):
            yield fallback

    def listed(self, domain: str) -> Iterator[list[str]]:
        parameters = {
            "url": f"{domain}/",
            "matchType": "prefix",
            "from": cdx.stamp_of(self._when - _ERA),
            "to": cdx.stamp_of(self._when + _ERA),
            "filter": "statuscode:200",
            "collapse": "urlkey",
            "showResumeKey": "true",
        }
        files: list[str] = []
        while page := self._ask_index(parameters):
            rows = [row for row in page.rows if row.status == "200"]
            yield [row.url for row in rows if row.media_type in media.PAGE_TYPES]
            files += [row.url for row in rows if row.media_type not in media.PAGE_TYPES]
            if page.resume_key in ("", parameters.get("resumeKey")):
                yield files
                return
            parameters["resumeKey"] = page.resume_key
        raise body.BodyError(Failed(Fault.GONE, "the archive offers no CDX index"))

    def abort(self) -> None:
        self._stopped.set()
        super().abort()

    def _stamps(self, url: str) -> Iterator[str]:
        """The date that was asked for, and then those of the nearest captures that look good."""
        yield cdx.stamp_of(self._when)
        page = self._ask_index({"url": url, "collapse": "digest"})
        stamps = {row.stamp for row in page.rows if row.status in ("200", "-", "")} if page else ()
        nearest = sorted(stamps, key=lambda stamp: abs(cdx.moment(stamp) - self._when))
        yield from nearest[:_OTHER_CAPTURES]

    @contextlib.contextmanager
    def _capture(self, url: str, stamp: str) -> Iterator[Response | None]:
        """The capture nearest to a date, as the site gave it. None if it is of no use."""
        self._wait_for_turn()
        base, asked = self._base, url
        for _ in range(_HOPS):
            address = f"{base}/{stamp}id_/{asked}"
            with self._request(address) as raw:
                if raw.status not in REDIRECT_STATUSES:
                    yield _as_captured(raw, stamp)
                    return
                location = raw.headers.get("Location", "")
                hop = self._in_archive(urls.resolve(address, location) or "")
                target = urls.resolve(asked, hop.url if hop else location)
                if target and archived.place(target) != archived.place(url):
                    if not hop and DATE not in raw.headers:
                        reason = "the archive redirects to something that is no capture"
                        raise body.BodyError(Failed(Fault.REFUSED, reason, raw.status))
                    raw.headers["Location"] = target
                    yield raw
                    return
            if not hop:  # The site redirects to an alias, under which the archive has it too.
                break
            base, stamp, asked = hop
        yield None

    def _in_archive(self, address: str) -> archived.Wayback | None:
        found = archived.wayback(address)
        is_ours = urls.domain(address) == urls.domain(self._base)
        return found if found and found.url and is_ours else None

    def _unless_parked(self, url: str, raw: Response) -> Response | None:
        """A page must be read to be judged, so the response for it is a new one."""
        pieces, start = body.chunks(self, raw, url), b""
        while len(start) <= parking.LARGEST and (piece := next(pieces, b"")):
            start += piece
        if len(start) <= parking.LARGEST and parking.is_parked(url, start):
            return None
        headers = [pair for pair in raw.headers.items() if pair[0].lower() != "content-encoding"]
        page = recorded.response(raw.status, headers, itertools.chain([start], pieces))
        self.count(-(page.length_remaining or 0))  # It is counted again when it is read.
        return page

    def _ask_index(self, parameters: Mapping[str, str]) -> cdx.Page | None:
        """None if the archive has no index."""
        for endpoint in self._endpoints:
            self._wait_for_turn()
            address, data = cdx.query(endpoint, parameters), bytearray()
            with self._request(address) as raw:
                if raw.status != 200:
                    continue
                for piece in body.chunks(self, raw, address):
                    data += piece
                    if len(data) > _INDEX_SIZE:
                        raise body.BodyError(Failed(Fault.LIMIT, "the index's answer is too large"))
            if page := cdx.parse(bytes(data)):
                self._endpoints = [endpoint]
                return page
        return None

    @contextlib.contextmanager
    def _request(self, address: str) -> Iterator[Response]:
        """Raises if the archive itself is in trouble, so that the job is tried again."""
        with super().open(Outgoing(address, headers={})) as raw:
            if raw.status >= 400 and DATE not in raw.headers:
                if raw.status == 429:
                    raw.headers.setdefault("Retry-After", str(_PAUSE))
                failed = failures.from_status(raw.status, raw.headers)
                if 0 < (pause := failed.retry_after or 0) <= limits.RETRY_AFTER:
                    self._next_request = max(self._next_request, time.monotonic() + pause)
                if failed.fault in (*retry.TRANSIENT, Fault.AUTH):
                    raise body.BodyError(failed)
            yield raw

    def _wait_for_turn(self) -> None:
        with self._turn:
            while (left := self._next_request - time.monotonic()) > 0:
                if self._stopped.wait(left):
                    raise ConnectionAbortedError("stopped")
            self._next_request = time.monotonic() + self.options.wait


def _as_captured(raw: Response, stamp: str) -> Response | None:
    """The response with the site's own headers, unless it is an error that tells us nothing."""
    if raw.status >= 400 and DATE not in raw.headers:
        raise LackingError  # The archive's own word: it has no capture of any date.
    if raw.status >= 400 and raw.status not in DEAD:
        return None
    for name, value in list(raw.headers.items()):
        own_name = name.lower().removeprefix(_ORIGINAL)
        if own_name != name.lower() and own_name not in _OF_TRANSPORT:
            raw.headers.discard(name)
            raw.headers[own_name] = value
    with contextlib.suppress(ValueError):
        raw.headers.setdefault(DATE, format_datetime(cdx.moment(stamp), usegmt=True))
    return raw


def _may_be_parked(raw: Response) -> bool:
    is_page = media.declared(raw.headers.get("Content-Type", "")) == media.HTML
    return raw.status == 200 and is_page and (raw.length_remaining or 0) <= parking.LARGEST


def _leaves_site(url: str, raw: Response) -> bool:
    """A lapsed domain often redirects to its seller, so a capture of the page itself is better."""
    is_redirect = raw.status in REDIRECT_STATUSES
    return is_redirect and urls.domain(raw.headers["Location"]) != urls.domain(url)
