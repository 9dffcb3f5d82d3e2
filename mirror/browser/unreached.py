"""What a visit shows that a reader of the site can get, and a reader of the copy cannot."""

import re
from collections.abc import Iterator

from mirror import urls
from mirror.browser.visits import Act, Content, Report, Request
from mirror.model import Unreached
from mirror.policy import trackers
from mirror.urls import exchanges

# How IIIF, Deep Zoom and Zoomify describe a picture that comes in tiles.
_TILED = re.compile(rb"iiif\.io/api/image|schemas\.microsoft\.com/deepzoom|<IMAGE_PROPERTIES")
_OPENING = 2000


def of_answer(
    request: Request, content: Content | None, was_sent: bool, site: str
) -> Iterator[tuple[Unreached, str]]:
    """`site` is the domain whose requests count, or nothing if any host's may hold the content."""
    if request.kind not in ("fetch", "xhr"):
        return
    if content and content.status in (401, 403):
        yield Unreached.FORBIDDEN, request.url
    elif content and _TILED.search(content.body, 0, _OPENING):
        yield Unreached.TILES, request.url
    elif request.sent.method != "GET" and not was_sent and _counts(request.url, site):
        yield Unreached.POST, exchanges.url_of(request.url)


def of_report(report: Report, site: str) -> Iterator[tuple[Unreached, str]]:
    for request in report.unanswered:
        is_form = request.kind == "post" and request.is_read and request.step.act is Act.CLICK
        if is_form and _counts(request.url, site):
            yield Unreached.POST, request.url
        elif (
            request.kind == "stream" and request.step.act.is_passive and _counts(request.url, site)
        ):
            yield Unreached.STREAM, request.url
    if report.unfinished:
        yield Unreached.PRESSES, report.unfinished


def _counts(url: str, site: str) -> bool:
    """Another site's is mostly a chat box or the like, unless the page has nothing of its own."""
    host = urls.hostname(re.sub(r"^ws", "http", url))
    is_own = f".{host}".endswith(f".{site.partition(':')[0]}")
    return (is_own or not site) and not trackers.is_tracker(url)
