"""Hooks under requests, for what it gets wrong for a crawler or cannot do.

They send the URL as a browser would, skip 1xx answers, put a deadline on headers, vet addresses
and let another thread abort a read. Each leans on a private name, and has a test on a real socket.
"""

import contextlib
import http.client
import io
import math
import socket
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, NameResolutionError

from mirror import urls
from mirror.net.addresses import AddressGuard


@dataclass(slots=True)
class Exchange:
    """One request, as the hooks see it."""

    url: str
    target: str
    guard: AddressGuard
    header_seconds: float
    deadline: float = math.inf
    reused: bool = True
    aborted: bool = False
    sock: socket.socket | None = None

    def abort(self) -> None:
        self.aborted = True
        if isinstance(self.sock, socket.socket):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self.sock, socket.SHUT_RDWR)  # Under TLS too.


class _Current(threading.local):
    exchange: Exchange


current = _Current()


class _Reader(io.RawIOBase):
    """A socket's timeout restarts with every byte, so a drip needs a check of its own."""

    def __init__(self, raw: Any, exchange: Exchange) -> None:
        self._raw = raw
        self._exchange = exchange

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._raw.readinto(buffer)
        if self._exchange.aborted:  # Otherwise this would pass for the end of the body.
            raise ConnectionAbortedError("stopped")
        if time.monotonic() > self._exchange.deadline:
            raise TimeoutError("timed out")
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        current.exchange.sock = sock
        self.fp = io.BufferedReader(_Reader(self.fp.detach(), current.exchange), 65536)

    def begin(self) -> None:
        current.exchange.deadline = time.monotonic() + current.exchange.header_seconds
        super().begin()
        current.exchange.deadline = math.inf

    def _read_status(self) -> tuple[str, int, str]:
        while True:
            status: tuple[str, int, str] = super()._read_status()  # type: ignore[misc]
            if not 102 <= status[1] < 200:
                return status
            http.client.parse_headers(self.fp)


class _Hooks(urllib3.connection.HTTPConnection):
    response_class = _Response

    def request(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        exact = current.exchange.target if url.startswith("/") else current.exchange.url
        super().request(method, exact, *args, **kwargs)

    def _new_conn(self) -> socket.socket:
        current.exchange.reused = False
        if self.proxy or hasattr(self, "_socks_options"):
            return super()._new_conn()
        name = self._dns_host
        try:
            *others, last = current.exchange.guard.resolve(name, self.port)
            for self._dns_host in others:
                with contextlib.suppress(ConnectTimeoutError):
                    return super()._new_conn()
            self._dns_host = last
            return super()._new_conn()
        except (socket.gaierror, UnicodeError) as error:
            raise NameResolutionError(name, self, socket.gaierror(str(error))) from error
        finally:
            self._dns_host = name


_hooked: dict[type, type] = {}


class Adapter(HTTPAdapter):
    """Keeps one pool for each origin, and one TLS context for all of them."""

    def __init__(self, connections: int, tls: Callable[[], ssl.SSLContext], verify: bool) -> None:
        super().__init__(pool_connections=64, pool_maxsize=connections)
        self._tls = tls
        self._verify = verify
        self._last: tuple[str, Any] = "", None

    def build_connection_pool_key_attributes(
        self, request: Any, verify: Any, cert: Any = None
    ) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, self._verify)
        if host["scheme"] == "https":
            pool["ssl_context"] = self._tls()
        return host, pool

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        origin, pool = self._last
        if origin == urls.origin(request.url) and pool.pool is not None:
            return pool  # Looking it up is a tenth of the cost of a request.
        pool = super().get_connection_with_tls_context(request, *args, **kwargs)
        if not issubclass(plain := pool.ConnectionCls, _Hooks):
            if plain not in _hooked:
                bases = (_Hooks,) if issubclass(_Hooks, plain) else (_Hooks, plain)
                _hooked[plain] = type(plain.__name__, bases, {})
            pool.ConnectionCls = _hooked[plain]
        self._last = urls.origin(request.url), pool
        return pool

    def request_url(self, request: Any, proxies: Any) -> str:
        """The connection sends the exact target. This says only whether a proxy wants it whole."""
        return super().request_url(request, proxies) if proxies else "/"

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """The shared context holds the authorities. requests would load them per connection."""

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        response = _Bare()
        response.raw, response.status_code, response.request = resp, resp.status, req
        response.headers = resp.headers
        return response


class _Bare(requests.Response):
    """Only `raw` is read, so skip making a cookie jar and a copy of the headers per response."""

    def __init__(self) -> None:
        pass
