"""A body, read as whatever it is, for all that it refers to."""

from typing import NamedTuple

from mirror import limits, urls
from mirror.links import generators, listings, referrers, sitemap
from mirror.links.document import SCANNED, Document, mark_nofollow, says_nofollow
from mirror.links.text import Text
from mirror.model import Body, Job, Links, Use
from mirror.urls import media


class Reading(NamedTuple):
    """What was found in one body."""

    document: Document | None
    links: Links
    dates: dict[str, str]  # From a sitemap.


def document_of(body: Body, job: Job) -> Document | None:
    kind = media.kind_of(body.media_type)
    if kind not in SCANNED or body.size > limits.PARSED_SIZE:
        return None
    charset = media.charset(body.headers.get("content-type", ""))
    refresh = body.headers.get("refresh", "")
    return Document(
        body.read(), job.address, kind, charset=charset, referrer=job.referrer, refresh=refresh
    )


def read(body: Body, job: Job) -> Reading:
    url, kind = job.address, media.kind_of(body.media_type)
    if document := document_of(body, job):
        links = mark_nofollow(document.links) if says_nofollow(body.headers) else document.links
        if document.page:
            links = referrers.mark(links, document.page, body.headers.get("referrer-policy", ""))
        return Reading(document, links, {})
    if generators.reads(url) and body.size <= limits.PARSED_SIZE:
        named = (urls.resolve(url, name) for name in generators.from_file(body.read(), url))
        links = {link: Use.POSSIBLE_PAGE if _is_page(link) else Use.DATA for link in named if link}
        return Reading(None, links, {})
    is_xml = kind is media.Kind.XML or ".xml" in url
    is_listing = job.use == Use.SITEMAP or (Use.is_sitemap(job.use) and is_xml)
    may_be_sitemap = is_listing and body.size <= limits.SITEMAP_SIZE
    entries = (sitemap.entries(body.read(), url) if may_be_sitemap else None) or []
    if not entries and listings.reads(job, body.media_type) and body.size <= limits.PARSED_SIZE:
        return Reading(None, listings.links(Text(body.read(), ""), job), {})
    listed = {entry.url: Use.SITEMAP if entry.is_sitemap else Use.LINK for entry in entries}
    return Reading(None, listed, {entry.url: entry.modified for entry in entries})


def _is_page(url: str) -> bool:
    return url.endswith(("/", ".html"))
