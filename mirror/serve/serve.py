"""A copy as a WSGI application, and the loopback server that runs it.

Requests are looked up in the journal and never turned into paths, so only what it names is sent.
"""

import contextlib
import hashlib
import io
import logging
import os
import re
import socket
import threading
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, BinaryIO, cast
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress.server import create_server
from waitress.wasyncore import close_all
from werkzeug.datastructures import Headers
from werkzeug.exceptions import HTTPException, MisdirectedRequest, NotFound
from werkzeug.http import parse_range_header
from werkzeug.wrappers import Request, Response
from werkzeug.wsgi import wrap_file

from mirror import assets, limits, urls
from mirror.assets.words import command_line
from mirror.browser import replay
from mirror.errors import MirrorError
from mirror.model import Capture, State
from mirror.net import kept_headers
from mirror.policy import matching, trackers
from mirror.policy.matching import Purpose
from mirror.report import unsaved
from mirror.search import page, search
from mirror.serve import gaps, isolation, rewrite
from mirror.serve.routes import Moved, Routes
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges, media
from mirror.urls.naming import ADDED, FOUND

DEFAULT_PORT = 8000
SEARCH = f"/{ADDED}/search"
REPORT = f"/{ADDED}/report.html"

# Any other name is someone's DNS pointing a page of theirs at us. A tunnel may change the port.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.I)
_REPLAYED = ("content-language", "content-disposition", "last-modified")
_THREADS = 16  # A paused video holds one.
_SMALL_BODY = 256 * 1024
_RESULTS = 10
_MOST_RESULTS = 1000
_MARKING = re.compile(f"[?&]{FOUND}=[^&]*$")


class _Redirect(Response):
    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        """Werkzeug would escape the location again, and so name another URL."""
        return self.headers


class Application:
    """Answers each request from the copy. With `fetch`, it first fills any gap."""

    def __init__(self, copy: Snapshot, fetch: gaps.Fetch | None = None) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()  # For the journal's one connection.
        self._searching = threading.Lock()
        self._routes = Routes(copy)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            response = self._respond(Request(environ))
        except HTTPException as error:
            response = Response.force_type(error.get_response(environ))
        except MirrorError as error:
            response = _message(500, "This copy cannot be read", str(error))
        # Tomorrow this port may serve another copy.
        response.headers.setdefault("Cache-Control", "no-cache")
        response.headers.update(isolation.headers(self._routes.keeps_foreign_assets))
        return response(environ, start)

    def _respond(self, request: Request) -> Response:
        if not _LOOPBACK.fullmatch(request.headers.get("Host", "")):
            raise MisdirectedRequest("This server answers only to 127.0.0.1 and localhost.")
        target, marks = _MARKING.subn("", request.environ["REQUEST_URI"])
        # A service worker would outlive us, and answer for whatever uses this port next.
        if not target.startswith("/") or "Service-Worker" in request.headers:
            raise NotFound
        if not isolation.is_allowed(request, can_fetch=self._fetch is not None):
            return _not_from_here()
        if request.method in ("GET", "HEAD") and (own := self._own(request)):
            return own
        problem = ""
        if self._fetch and request.method == "GET":
            problem = self._fill(self._fetch, request, target)
        with self._lock:
            self._follow_updates()
            url = self._routes.url_of(target)
            if request.method in ("GET", "HEAD"):
                found = self._find(request, url, target)
            elif gaps.purpose(request) is Purpose.DATA:
                found = self._find_for_script(request, url)
            else:
                found = self._search_for(url, _small_form(request))
            if found is None and request.method not in ("GET", "HEAD"):
                is_script = gaps.purpose(request) is Purpose.DATA
                return _unsaved_post(url) if is_script else _no_forms(url)
            if isinstance(found, Capture):
                return self._send(request, found, url, bool(marks))
            if found is None:
                return self._refusal(request, url) or self._absent(url, problem)
        return _Redirect(
            b"", found.status, {"Location": found.location, "Cache-Control": "no-store"}
        )

    def _fill(self, fetch: gaps.Fetch, request: Request, target: str) -> str:
        with self._lock:
            self._follow_updates()
            gap = gaps.gap(self._routes, request, self._routes.url_of(target))
        return fetch(*gap) if gap else ""

    def _follow_updates(self) -> None:
        if (copy := self._routes.copy.latest()) is not self._routes.copy:
            self._routes = Routes(copy)

    def _find(self, request: Request, url: str, target: str) -> Capture | Moved | None:
        routes = self._routes
        referrer = urls.target(request.referrer or "")
        if gaps.purpose(request) is Purpose.DATA and _filed(request, url) != url:
            return self._find_for_script(request, url)
        found = (
            routes.exact(url)
            or self._search_for(url, request.args if gaps.purpose(request) is Purpose.PAGE else {})
            or routes.near(url, gaps.purpose(request), referrer)
        )
        if found:
            return found
        if target == "/" and routes.home:
            return Moved(302, routes.local(routes.home))
        wants_page = "text/html" in request.headers.get("Accept", "")
        is_route = urls.domain(url) == routes.domain and not urls.extension(url)
        is_dead = (attempt := routes.copy.attempts.get(url)) and attempt.state is State.FAILED
        return routes.shell if wants_page and is_route and not is_dead else None

    def _find_for_script(self, request: Request, url: str) -> Capture | None:
        """For a request with a body, or with headers of a script's own."""
        place = self._routes.resolver.resolve(_filed(request, url), Purpose.DATA)
        return self._routes.copy.captures.get(place.url) if place else None

    def _refusal(self, request: Request, url: str) -> Response | None:
        """The status with which the site turned a script away. It may then show a guest's page."""
        is_script = gaps.purpose(request) is Purpose.DATA
        refused = replay.refusal(self._routes.copy, _filed(request, url)) if is_script else None
        return Response(status=refused.status) if refused else None

    def _search_for(self, url: str, fields: Mapping[str, str]) -> Moved | None:
        """The site's own search box leads to the copy's search."""
        words = self._routes.resolver.searched_for(url, fields) if fields else None
        return None if words is None else Moved(303, f"{SEARCH}?{urlencode({'q': words})}")

    def _absent(self, url: str, problem: str) -> Response:
        """`problem` is why it could not be fetched just now."""
        if problem:
            return _message(404, "This page is not in the copy", problem, url)
        copy = self._routes.copy
        text, flags, _ = unsaved.reason(copy, url)
        update = command_line("mirror", "update", os.path.abspath(copy.root))
        is_own = urls.domain(url) == self._routes.domain
        command = "" if flags is None or not is_own else f"{update} {flags}".strip()
        return _message(404, "This page is not in the copy", text, url, command)

    def _send(self, request: Request, capture: Capture, url: str, marks: bool) -> Response:
        body = self._routes.copy.original(capture)
        if body is None:
            text = "Its file is missing or damaged. 'mirror verify --repair' can fetch it again."
            return _message(500, "Damaged in this copy", text, capture.address)
        size, tag, charset = capture.size, capture.digest, ""
        if capture.kind in rewrite.KINDS and capture.is_parsed:
            data, charset = rewrite.localised(self._routes, capture, body.read(), marks)
            body, size, tag = io.BytesIO(data), len(data), hashlib.sha256(data).hexdigest()
        elif renamed := self._with_callback(capture, url):
            body.close()
            body, size, tag = io.BytesIO(renamed), len(renamed), hashlib.sha256(renamed).hexdigest()
        headers = {name: capture.headers[name] for name in _REPLAYED if name in capture.headers}
        headers["content-type"] = _content_type(capture, charset)
        headers |= kept_headers.for_scripts(capture.headers)
        response = _conditional(request, body, size, tag, headers)
        if response.status_code == 200:
            response.status_code = capture.status
        return response

    def _with_callback(self, capture: Capture, url: str) -> bytes:
        """A script that calls a function named in its URL, made to call the one now named."""
        routes = self._routes
        if capture.url == url or not (name := routes.resolver.candidate(capture.url).callback):
            return b""
        old, new = (matching.parameters(each).get(name, "") for each in (capture.url, url))
        if not re.fullmatch(r"[\w$.]+", new, re.A):
            return b""
        return (routes.copy.body(capture) or b"").replace(old.encode(), new.encode())

    def _own(self, request: Request) -> Response | None:
        """What we add to the site. None for any other path."""
        if request.path in (SEARCH, SEARCH + ".html"):
            return self._search(request.args.get("q", ""), request.args.get("n", _RESULTS, int))
        if request.path == rewrite.RUNTIME:
            return _whole(request, assets.read("serve/serve.js").encode(), "text/javascript")
        if request.path == rewrite.MARKER:
            code = assets.read("offline/runtime/found.js")
            script = f"(() => {{\n{code}markFound();\ndocument.currentScript.remove();\n}})();\n"
            return _whole(request, script.encode(), "text/javascript")
        if request.path in (REPORT, f"/{ADDED}/") and (
            file := self._routes.copy.tree.find(REPORT[1:])
        ):
            return _whole(request, file.read_bytes(), media.HTML)
        return None

    def _search(self, query: str, limit: int) -> Response:
        routes = self._routes
        # On a connection of its own, so that pages still load while the index is first built.
        with self._searching, Snapshot.read(routes.copy.root) as copy:
            results = search.find(copy, query, min(max(limit, 1), _MOST_RESULTS))
        values = {"query": query.strip(), "results": results, "unread": results.unread_pdfs}
        body = assets.encoded(
            page.TEMPLATE, site=routes.domain, home="/", local=routes.local, **values
        )
        return Response(body, mimetype=media.HTML)


def _filed(request: Request, url: str) -> str:
    """The URL under which the answer to a script's request would be filed."""
    headers = {name.lower(): value for name, value in request.headers}
    is_small = (request.content_length or 0) < _SMALL_BODY
    body = request.get_data() if is_small else b"too large"
    return exchanges.key(url, exchanges.Request(request.method, headers, body))


def _unsaved_post(url: str) -> Response:
    """A page may wait for these to succeed. Any other must not seem to."""
    if trackers.is_tracker(url) or trackers.records_consent(urls.target(url)):
        return Response("{}", mimetype="application/json")
    return _no_forms(url)


def _small_form(request: Request) -> Mapping[str, str]:
    """A search is a few words, so an upload need not be read."""
    return request.form if (request.content_length or 0) < _SMALL_BODY else {}


def _content_type(capture: Capture, charset: str) -> str:
    sent = capture.headers.get("content-type", "")
    if media.declared(sent) == capture.media_type and not charset:
        return sent
    charset = charset or capture.charset
    return f"{capture.media_type}; charset={charset}" if charset else capture.media_type


def _conditional(
    request: Request, body: BinaryIO, size: int, tag: str, headers: dict[str, str]
) -> Response:
    content = wrap_file(request.environ, body, 1 << 16)
    response = Response(content, headers=headers, direct_passthrough=True)
    response.content_length = size
    response.accept_ranges = "bytes"
    response.set_etag(tag[:32])
    wanted = parse_range_header(request.headers.get("Range"))
    # Werkzeug would answer 416 to any other range, where RFC 9110 has the whole body sent.
    is_simple = bool(wanted and wanted.units == "bytes" and len(wanted.ranges) == 1)
    if wanted and is_simple and wanted.ranges[0][0] < -size:
        request.environ["HTTP_RANGE"] = "bytes=0-"
    try:
        return response.make_conditional(request, is_simple, size)
    except HTTPException:
        body.close()
        raise


def _whole(request: Request, data: bytes, media_type: str) -> Response:
    headers = {"content-type": f"{media_type}; charset=utf-8"}
    tag = hashlib.sha256(data).hexdigest()
    return _conditional(request, io.BytesIO(data), len(data), tag, headers)


def _message(status: int, title: str, text: str, url: str = "", command: str = "") -> Response:
    values = {"title": title, "text": text, "url": url, "command": command}
    body = assets.encoded("serve/templates/message.html", **values)
    return Response(body, status, mimetype=media.HTML)


def _not_from_here() -> Response:
    text = (
        "So that other websites cannot read this copy or make it fetch anything, it does not "
        "answer them. To see this page, press Enter in the address bar."
    )
    return _message(403, "Another website sent you here", text)


def _no_forms(url: str) -> Response:
    text = (
        "Forms need the site's own server, and this is a copy that can only be read. Nothing "
        "was sent or saved. Go back, and what you typed should still be there."
    )
    response = _message(405, "This form cannot be sent from a copy", text, url)
    response.allow = ("GET", "HEAD")
    return response


@contextlib.contextmanager
def listening(
    folder: str | PathLike[str], port: int | None = None, fetch: gaps.Fetch | None = None
) -> Iterator[str]:
    """Serve on a thread, and give the origin. With no port it takes the default, or a free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page's burst is no overload.
    with Snapshot.read(folder) as copy, _bind(port) as listener:
        sockets: dict[int, Any] = {}
        server = create_server(
            Application(copy, fetch),
            map=sockets,
            sockets=[listener],
            threads=_THREADS,
            ident="mirror",
            max_request_body_size=limits.POSTED_SIZE,
        )
        thread = threading.Thread(target=server.run, name="mirror-server", daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            # Its loop ends when it has no sockets, and only its own thread may close them.
            cast(Any, server).trigger.pull_trigger(lambda: close_all(sockets))
            thread.join()
            server.task_dispatcher.shutdown(timeout=1)


def _bind(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _bind(0)
        reason = os.strerror(error.errno) if error.errno else error
        raise MirrorError(f"Cannot listen on port {port}: {reason}. Try another --port.") from None
