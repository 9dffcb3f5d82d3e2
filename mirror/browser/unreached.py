"""What a visit shows that a reader of the site can get, and a reader of the copy cannot."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mirror import urls
from mirror.browser.visits import Act, Content, Report, Request
from mirror.model import Unreached
from mirror.policy import trackers
from mirror.urls import exchanges

# How IIIF, Deep Zoom and Zoomify describe a picture that comes in tiles.
_TILED = re.compile(rb"iiif\.io/api/image|schemas\.microsoft\.com/deepzoom|<IMAGE_PROPERTIES")
_OPENING = 2000


class Sources(NamedTuple):
    """Where a page's content may come from. Another site's is mostly a chat box or the like."""

    site: str
    is_shell: bool  # It has nothing until its scripts run, so its content may be on any host.
    data_hosts: frozenset[str]  # Those whose answers its scripts have read.

    def include(self, request: Request) -> bool:
        if trackers.is_tracker(request.url):
            return False
        host = urls.hostname(re.sub(r"^ws", "http", request.url))
        if f".{host}".endswith(f".{self.site.partition(':')[0]}"):
            return True
        # A button that turns to a new host, in an app that has its data, shares or sends something.
        is_aside = bool(self.data_hosts) and host not in self.data_hosts
        return self.is_shell and (request.step.act.is_passive or not is_aside)


def of_answer(
    request: Request, content: Content | None, was_sent: bool, sources: Sources
) -> Iterator[tuple[Unreached, str]]:
    if request.kind not in ("fetch", "xhr"):
        return
    if content and content.status in (401, 403):
        yield Unreached.FORBIDDEN, request.url
    elif content and _TILED.search(content.body, 0, _OPENING):
        yield Unreached.TILES, request.url
    elif request.sent.method != "GET" and not was_sent and sources.include(request):
        yield Unreached.POST, exchanges.url_of(request.url)


def of_report(report: Report, sources: Sources) -> Iterator[tuple[Unreached, str]]:
    for request in report.unanswered:
        is_form = request.kind == "post" and request.is_read and request.step.act is Act.CLICK
        if is_form and sources.include(request):
            yield Unreached.POST, request.url
        elif request.kind == "stream" and request.step.act.is_passive and sources.include(request):
            yield Unreached.STREAM, request.url
    if report.unfinished:
        yield Unreached.PRESSES, report.unfinished
