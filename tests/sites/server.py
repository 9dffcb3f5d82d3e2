"""A loopback website whose routes are bodies, replies or functions of the request."""

import hashlib
import struct
import sys
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".xml": "application/xml",
    ".pdf": "application/pdf",
    ".vtt": "text/vtt",
    ".wasm": "application/wasm",
    ".bin": "application/octet-stream",
}


def png(width=8, shade=0):
    """A real square image. Tests tell images apart by their width."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, width, 8, 0, 0, 0, 0)
    rows = zlib.compress((b"\0" + bytes([shade]) * width) * width)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def page(*links, text="", head=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<!doctype html><html><head>{head}</head><body><p>{text}</p>{anchors}</body></html>"


@dataclass
class Reply:
    """A 200 gets a type from its path and an ETag from its body, unless a header is set to None."""

    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


@dataclass
class Entry:
    time: float
    method: str
    path: str
    headers: object
    status: int = 0


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        site = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.entry = Entry(time.monotonic(), self.command, self.path, self.headers)
        site.log.append(self.entry)
        answer = site.routes.get(self.path, site.fallback)
        if callable(answer):
            answer = answer(self)  # None means that it wrote to the socket itself.
        if answer is not None:
            self.reply(answer if isinstance(answer, Reply) else Reply(answer))

    do_POST = do_HEAD = do_GET

    def reply(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        suffix = PurePosixPath(self.path.partition("?")[0]).suffix
        headers = {"Content-Type": TYPES.get(suffix, "text/html"), "Content-Length": len(body)}
        if reply.status == 200:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        headers |= reply.headers
        status = reply.status
        if headers.get("ETag") and headers["ETag"] == self.headers.get("If-None-Match"):
            status, body = 304, b""
        self.entry.status = status
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, routes=None, tls=None, host="127.0.0.1"):
        super().__init__(("127.0.0.1", 0), Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = dict(routes or {})
        self.fallback = Reply("Not found", 404)
        self.log = []
        self.closing = threading.Event()  # Routes that stall wait on this.
        self.origin = f"http{'s' if tls else ''}://{host}:{self.server_port}"
        self.url = self.origin + "/"
        self.folder_name = f"{host}_{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # Clients hang up, and get killed.
            super().handle_error(request, client_address)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def asked(self):
        """The paths asked for, in order, apart from robots.txt."""
        return [entry.path for entry in self.log if entry.path != "/robots.txt"]
