"""With --fill: which requests may lead to a fetch, and of what."""

from collections.abc import Callable

from werkzeug.wrappers import Request

from mirror import urls
from mirror.browser import requests, visits
from mirror.model import Use
from mirror.policy.matching import Purpose
from mirror.serve.routes import Routes
from mirror.urls import media

Fetch = Callable[[str, int, str], str]
"""Takes a URL, its use, and the saved page that asks for it. Returns why it failed, if it did."""

_KINDS = {
    "document": "link",
    **dict.fromkeys(("iframe", "frame", "embed", "object"), "document"),
    **dict.fromkeys(("script", "worker", "sharedworker"), "script"),
    **dict.fromkeys(("empty", "json"), "fetch"),
    "style": "stylesheet",
    **{name: name for name in ("image", "font", "video", "audio", "track", "manifest")},
}
_FILES = (".html", ".js", ".css")
_OPENING = visits.Step(visits.Act.OPEN)


def purpose(request: Request) -> Purpose:
    destination = _destination(request)
    if destination in ("document", "iframe", "frame"):
        return Purpose.PAGE
    # Only a browser tells what it wants. For any other client, a person has typed the address.
    is_script = destination in ("empty", "json") and "Sec-Fetch-Dest" in request.headers
    return Purpose.DATA if is_script else Purpose.ASSET


def _destination(request: Request) -> str:
    wants_page = "text/html" in request.headers.get("Accept", "")
    return request.headers.get("Sec-Fetch-Dest") or ("document" if wants_page else "empty")


def gap(routes: Routes, request: Request, url: str) -> tuple[str, int, str] | None:
    """What to fetch, unless the copy has it in a form that will also work from a file."""
    copy, headers, destination = routes.copy, request.headers, _destination(request)
    kind = _KINDS.get(destination, "other")
    asked = requests.wanted(visits.Request(_with_known_scheme(routes, url), kind, _OPENING))
    if not asked or "prefetch" in headers.get("Sec-Purpose", ""):
        return None
    url, use = asked
    if capture := copy.capture_at(url):
        is_classic = destination == "script" and headers.get("Sec-Fetch-Mode") == "no-cors"
        is_readable = (
            is_classic
            or Use.is_module(capture.uses)
            or not Use.adds_to(Use.reading(use), capture.uses)
        )
        if is_readable or capture.has_runtime:
            return None
    elif "?" in url and urls.extension(url) in _FILES and copy.capture_at(url.partition("?")[0]):
        return None  # Such a query is for scripts, or for caches.
    elif routes.url_of_file(routes.local(url)) and "?" not in url:
        return None  # It is our name for a file, which the site never had.
    elif Use.is_link(use) and routes.resolver.searched_for(url, request.args) is not None:
        return None
    if Use.is_link(use):
        return url, Use.LINK, _asker(routes, request)
    return url, use | Use.OBSERVED, _asker(routes, request)


def _asker(routes: Routes, request: Request) -> str:
    page = routes.copy.capture_at(routes.url_of(urls.target(request.referrer or "") or "/"))
    is_page = page and page.kind in media.PAGES
    return page.url if page and is_page else routes.copy.place(routes.copy.starts[0]).url


def _with_known_scheme(routes: Routes, url: str) -> str:
    """A local address does not hold another host's scheme. Go by its other files, or the site's."""
    copy, rest = routes.copy, url.partition(":")[2]
    if urls.domain(url) == routes.domain or copy.place(url).path:
        return url
    host = f"//{urls.authority(url)}/"
    known = (each for each in copy.paths if each.partition(":")[2].startswith(host))
    return f"{next(known, copy.origin).partition(':')[0]}:{rest}"
