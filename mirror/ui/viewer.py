"""A copy's browsable files, on an origin of their own.

Saved pages run strangers' scripts, so they share an origin with neither us nor another copy.
"""

import threading
from functools import partial
from pathlib import Path
from urllib.parse import quote

from werkzeug.exceptions import MethodNotAllowed, NotFound
from werkzeug.utils import send_file
from werkzeug.wrappers import Request, Response

from mirror.copy import Copy
from mirror.errors import MirrorError
from mirror.ui.loopback import Server
from mirror.urls import media
from mirror.urls.naming import ADDED

EARLIER = f"{ADDED}/earlier/page"


class Viewer:
    """Starts a server for each copy when that is first opened."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._servers: dict[Path, Server] = {}

    def address(self, root: Path, path: str) -> str:
        with self._lock:
            if root not in self._servers:
                self._servers[root] = Server(partial(_send, Copy(root)))
            return self._servers[root].address + quote(path)


def _send(copy: Copy, request: Request) -> Response:
    if request.method not in ("GET", "HEAD"):
        raise MethodNotAllowed(["GET", "HEAD"], "A copy can be read, but takes no forms.")
    path = request.path[1:]
    if path == EARLIER:
        return _earlier(copy, request)
    if request.path.endswith("/"):
        path += "index.html"
    # A service worker would outlive us, and answer for whatever uses this port next.
    if "Service-Worker" in request.headers or not (file := copy.file(path)):
        raise NotFound("The copy has no such file. If it is unfinished, carry on with it first.")
    response = send_file(file, request.environ, media.BINARY, etag=False)
    # With no charset: as on file://, the file itself says which it has.
    response.content_type = media.expected(quote(path)) if file.suffix else "text/plain"
    return response


def _earlier(copy: Copy, request: Request) -> Response:
    try:
        page = copy.read_as_page(request.args.get("url", ""), request.args.get("at", 0, type=int))
    except MirrorError as error:
        raise NotFound(str(error)) from None
    return Response(page, content_type=media.HTML)
