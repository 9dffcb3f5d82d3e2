"""Servers that answer only this computer, and only under an address that cannot be guessed.

The token is the first segment of the path. A cookie would not do: cookies ignore ports, so the
saved pages would receive it.
"""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from waitress.server import create_server
from werkzeug.exceptions import Forbidden, HTTPException, MisdirectedRequest
from werkzeug.wrappers import Request, Response

from mirror import assets
from mirror.errors import MirrorError

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # With no-referrer, our own forms would have no Origin.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Server:
    """Runs on daemon threads, until the program ends. `respond` sees paths without the token."""

    def __init__(self, respond: Callable[[Request], Response], port: int = 0) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise MirrorError(
                f"Cannot listen on port {port}: {reason}. Try another --port."
            ) from None
        port = listener.getsockname()[1]
        self._respond = respond
        self._token = secrets.token_urlsafe(16)
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.address = f"http://127.0.0.1:{port}/{self._token}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A burst is no overload.
        server = create_server(
            self, sockets=[listener], threads=8, ident="mirror", max_request_body_size=1 << 20
        )
        threading.Thread(target=server.run, daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            response = self._respond(self._admitted(environ))
        except HTTPException as error:
            page = assets.encoded("ui/templates/refusal.html", error=error)
            response = Response(page, error.code, error.get_headers())
        response.headers.update(_HEADERS)
        return response(environ, start)

    def _admitted(self, environ: WSGIEnvironment) -> Request:
        host = environ.get("HTTP_HOST", "").lower()
        if host not in self._hosts:  # Any other name is a stranger's DNS, pointed at us.
            raise MisdirectedRequest("This server answers only to 127.0.0.1 and localhost.")
        if environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}":
            raise Forbidden("This request came from another site, so nothing was done.")
        token, _, path = environ["PATH_INFO"][1:].partition("/")
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            raise Forbidden(
                "This address is incomplete or out of date. Open the one that 'mirror ui' printed "
                "when it last started."
            )
        return Request({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{path}"})
