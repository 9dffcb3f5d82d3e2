"""One job to one outcome: the request, its validators, and resuming a body that was cut."""

import re
import string
from dataclasses import replace
from email.message import Message
from pathlib import Path
from typing import Protocol
from urllib.parse import quote, unquote

from urllib3 import HTTPResponse

from mirror import limits, urls
from mirror.model import (
    Body,
    Failed,
    Fault,
    Headers,
    HostCheck,
    Inquiry,
    Job,
    Outcome,
    Redirected,
    Refused,
    RobotsJob,
    StartJob,
    Unchanged,
    Unread,
    Use,
)
from mirror.net import body, failures, kept_headers
from mirror.net.client import Client, Outgoing
from mirror.policy.rules import Rule
from mirror.urls import exchanges, media

_PROGRESS = 64 * 1024
REDIRECT_STATUSES = (301, 302, 303, 307, 308)
CAPTURED = ":captured"  # Among a body's headers, the time at which an archive recorded it.
ACCEPT_PAGES = "text/html,application/xhtml+xml,*/*;q=0.8"
_EXTENDED_NAME = re.compile(r"""filename\*\s*=\s*"?(utf-8|iso-8859-1)'[\w-]*'([^;"]+)""", re.I)
_NOT_DATA = (media.Kind.SCRIPT, media.Kind.CSS, media.Kind.SVG)
_READ_IN_DRY_RUN = media.REWRITTEN | {media.Kind.XML}


class Sink(Protocol):
    """Where a body goes. It may already hold the start of one from an earlier try."""

    size: int
    head: bytes
    headers: Headers

    def start(self, headers: Headers, resumable: bool) -> None: ...
    def write(self, chunk: bytes) -> None: ...
    def finish(self) -> tuple[bytes | Path, str]: ...
    def suspend(self) -> bool: ...
    def discard(self) -> None: ...


def fetch(client: Client, job: Job, sink: Sink) -> Outcome:
    had = sink.size
    try:
        outcome = _ask(client, job, sink)
        if outcome is None:  # The server would not continue from where we were.
            sink.discard()
            outcome = _ask(client, job, sink)
        return outcome or Failed(Fault.BROKEN, "only part of the file was sent", 206)
    except body.BodyError as error:
        failed = error.failed
    except failures.NETWORK_ERRORS as error:
        failed = failures.from_error(error)
    if failed.fault is Fault.LIMIT:
        sink.discard()
        return failed
    # A few bytes more are no progress, or a server could keep us asking for ever.
    gained = had > 0 and sink.size - had > min(had // 64, _PROGRESS)
    return replace(failed, progressed=sink.suspend() and gained)


def _ask(client: Client, job: Job, sink: Sink) -> Outcome | None:
    is_link = Use.is_navigation(job.use) and not (job.hops or isinstance(job, StartJob))
    # A start URL's token may be traded for a cookie, in a redirect to the URL without it.
    address = exchanges.url_of(job.address)
    url = address if job.hops else client.credentials.as_typed(address)
    if (secure := client.https.upgraded(url)) != url and not isinstance(job, Inquiry):
        return Redirected(301, secure + job.address[len(address) :])
    if address != job.address and job.request is None:
        return Refused(Rule.UNPROVEN)  # A link can only imitate what a script sent.
    request = job.request or exchanges.Request()
    outgoing = Outgoing(
        url,
        headers=_request_headers(job, sink) | _scripts_headers(client, job, request),
        form=request.body if request.method == "POST" else None,
        page_origin=job.page_origin,
        keeps_choices=not is_link,
    )
    with client.open(outgoing) as raw:
        if raw.status in REDIRECT_STATUSES:
            return _unless_downgrade(client, url, redirect(address, raw))
        if raw.status == 304 and (job.etag or job.modified):
            return Unchanged()
        if raw.status == 416 and sink.size:
            return None
        if not _has_content(job, raw):
            return failures.from_status(raw.status, raw.headers)
        if unread := _unwanted(client, job, raw):
            return unread
        return _receive(client, job, raw, sink)


def _has_content(job: Job, raw: HTTPResponse) -> bool:
    """`crawl/routes.py` decides whether a 404 that is read here is kept."""
    if raw.status == 404 and job.may_be_route:
        is_page = media.declared(raw.headers.get("Content-Type", "")) == media.HTML
        return is_page and (raw.length_remaining or 0) <= limits.ROUTE_SIZE
    if raw.status in (202, 204):
        return Use.is_fetched(job.use) and Use.is_observed(job.use)
    return raw.status in (200, 201, 203, 206)


def _scripts_headers(client: Client, job: Job, request: exchanges.Request) -> dict[str, str]:
    """A browser would first ask another origin's leave, so they never go there with a login."""
    is_cross_origin = urls.domain(job.page_origin) != urls.domain(job.address)
    if is_cross_origin and client.credentials.in_use:
        return {}
    headers = {string.capwords(name, "-"): value for name, value in request.headers.items()}
    if request.method == "POST" and job.page_origin:
        headers["Origin"] = job.page_origin
    return headers


def _unless_downgrade(client: Client, url: str, hop: Redirected | Failed) -> Redirected | Failed:
    """Some old sites answer on https only to send their visitors to the same URL over http."""
    if isinstance(hop, Failed) or hop.set_cookie:
        return hop
    asked = client.https.upgraded(url)
    if not asked.startswith("https:") or hop.target != "http:" + asked.removeprefix("https:"):
        return hop
    if client.credentials.in_use or not client.https.allow_http(asked):
        reason = "it redirects from https to plain http, which is not safe to follow"
        return Failed(Fault.REFUSED, reason, hop.status)
    return hop


def _request_headers(job: Job, sink: Sink) -> dict[str, str]:
    headers = {}
    if referer := _referer(job):
        headers["Referer"] = referer
    # Asked for an image as a page, image hosts answer with a viewer.
    is_media = media.expected(job.address).startswith(("image/", "video/", "audio/"))
    if Use.may_be_page(job.use) and not is_media and not job.request:
        headers["Accept"] = ACCEPT_PAGES
    # Many servers say who may read an answer only when they are told who asks.
    is_cross_origin = job.page_origin not in ("", urls.origin(job.address))
    is_only_shown = Use.is_frame(job.use) or (is_media and urls.extension(job.url) != ".svg")
    if is_cross_origin and (Use.is_data(job.use) or not is_only_shown):
        headers["Origin"] = job.page_origin
    if sink.size:
        wanted = {"Range": f"bytes={sink.size}-", "If-Range": _validator(sink.headers)}
        return {**headers, **wanted, "Accept-Encoding": "identity"}
    if job.etag:
        # Apache adds this to the tag of a compressed answer, then fails to recognise it.
        bare = re.sub(r'-(gzip|br)"$', '"', job.etag)
        headers["If-None-Match"] = ", ".join(dict.fromkeys((job.etag, bare)))
    if job.modified:
        headers["If-Modified-Since"] = job.modified
    return headers


def _referer(job: Job) -> str:
    """As from a browser: other origins learn only the origin, and plain http nothing of https."""
    page = job.referring_page
    if not page or urls.origin(page) == urls.origin(job.address):
        return page
    is_downgrade = page.startswith("https:") and job.address.startswith("http:")
    return "" if is_downgrade else urls.origin(page) + "/"


def _validator(headers: Headers) -> str:
    """What If-Range accepts: a strong tag, or a date when there is no tag (RFC 9110, 13.1.5)."""
    etag = headers.get("etag", "")
    return "" if etag.startswith("W/") else etag or headers.get("last-modified", "")


def redirect(url: str, raw: HTTPResponse) -> Redirected | Failed:
    locations = raw.headers.getlist("Location")
    if not locations:
        return Failed(Fault.REFUSED, "a redirect to nowhere", raw.status)
    location = re.sub(r"[\x80-\xff]", lambda m: quote(m[0], encoding="latin-1"), locations[0])
    target = urls.resolve(url, location)
    if target is None or not target.startswith("http"):
        return Failed(Fault.GONE, "a redirect to something that is not a web address", raw.status)
    fragment = quote(location.partition("#")[2], safe="%/?:@!$&()*+,;=~")
    return Redirected(raw.status, target, fragment, "Set-Cookie" in raw.headers)


def _most_bytes(client: Client, job: Job) -> int:
    if isinstance(job, RobotsJob):
        return 0
    if client.options.max_file_size:
        return client.options.max_file_size
    return limits.LINKED_FILE_SIZE if Use.is_foreign_file(job.use) else 0


def _too_large(client: Client) -> Refused:
    return Refused(Rule.MAX_SIZE if client.options.max_file_size else Rule.LINKED_FILE)


def _unwanted(client: Client, job: Job, raw: HTTPResponse) -> Unread | Refused | None:
    options = client.options
    media_type = media.declared(raw.headers.get("Content-Type", "")) or media.expected(job.url)
    size = raw.length_remaining
    if isinstance(job, RobotsJob):
        return None
    if Use.is_foreign_file(job.use) and media_type in media.PAGE_TYPES:
        return Refused(Rule.DOMAIN)  # It is a page after all, such as a viewer for the file.
    if 0 < _most_bytes(client, job) < (size or 0):
        return _too_large(client)
    skim = options.dry_run and media.kind_of(media_type) not in _READ_IN_DRY_RUN
    if isinstance(job, HostCheck) or (skim and not Use.is_sitemap(job.use)):
        return Unread(media_type, size)
    return None


def _receive(client: Client, job: Job, raw: HTTPResponse, sink: Sink) -> Outcome | None:
    is_read = Use.is_data(job.use) and media.kind_of(media.expected(job.url)) not in _NOT_DATA
    headers = kept_headers.of(raw, is_read=is_read, is_signed_in=client.credentials.in_use)
    if captured := client.captured_at(raw):
        headers[CAPTURED] = str(captured)
    skip, total = 0, None
    if raw.status == 206:
        if (span := _continuation(raw, headers, sink)) is None:
            return None
        skip, total = span
    if raw.status != 206 or not sink.size:
        sink.start(headers, resumable=bool(_validator(headers)) and not body.encoding(raw))
    most = _most_bytes(client, job)
    for chunk in body.chunks(client, raw, job.address):
        sink.write(chunk[skip:])
        skip = max(0, skip - len(chunk))
        if isinstance(job, RobotsJob) and sink.size > limits.ROBOTS_SIZE:
            break
        if raw.status == 404 and sink.size > limits.ROUTE_SIZE:
            sink.discard()
            return failures.from_status(raw.status, raw.headers)
        if 0 < most < sink.size:
            sink.discard()
            return _too_large(client)
    if total is not None and sink.size != total:
        raise body.BodyError(Failed(Fault.BROKEN, "only part of the file was sent", 206))
    content, digest = sink.finish()
    media_type = media.classify(job.address, sink.headers.get("content-type", ""), sink.head)
    return Body(
        headers=sink.headers,
        media_type=media_type,
        size=sink.size,
        digest=digest,
        content=content,
        offered_name=_offered_name(sink.headers),
    )


def _continuation(raw: HTTPResponse, headers: Headers, sink: Sink) -> tuple[int, int] | None:
    """How much of a 206 we already have, and the whole size; None if it is not our file's rest."""
    span = re.fullmatch(r"bytes (\d{1,18})-\d+/(\d{1,18})", raw.headers.get("Content-Range", ""))
    if not span or int(span[1]) > sink.size or body.encoding(raw):
        return None
    for name in ("etag", "last-modified") if sink.size else ():
        if name in headers and headers[name] != sink.headers.get(name):
            return None
    return sink.size - int(span[1]), int(span[2])


def _offered_name(headers: Headers) -> str:
    if "content-disposition" not in headers:
        return ""
    text = headers["content-disposition"].encode("latin-1").decode("utf-8", "replace")
    if extended := _EXTENDED_NAME.search(text):  # It wins over `filename` (RFC 6266).
        return unquote(extended[2], extended[1]).strip(". ")
    message = Message()
    message["Content-Disposition"] = text
    try:
        return message.get_filename("").strip(". ")
    except (TypeError, ValueError):  # From numbered parts that contradict each other.
        return ""
