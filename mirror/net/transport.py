"""Hooks under requests, for what it gets wrong for a crawler or cannot do.

They send the URL and read headers as a browser would, put a deadline on headers, vet addresses and
let another thread abort a read. Each leans on a private name, and has a test on a real socket.
"""

import contextlib
import http.client
import io
import math
import queue
import socket
import ssl
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError, NameResolutionError

from mirror import limits, urls
from mirror.net import head
from mirror.net.addresses import AddressGuard

_FIRST_PATIENCE = 1.5  # Seconds for one of a host's addresses, before the next is tried.
_MUST_POLL = sys.platform == "win32"  # There, shutting a socket down does not wake its reader.
_POLL_SECONDS = 0.2


@dataclass(slots=True)
class Exchange:
    """One request, as the hooks see it."""

    url: str
    target: str
    guard: AddressGuard
    adapter: "Adapter"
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
        count: int = self._poll(buffer) if _MUST_POLL else self._raw.readinto(buffer)
        if self._exchange.aborted:  # Otherwise this would pass for the end of the body.
            raise ConnectionAbortedError("stopped")
        if time.monotonic() > self._exchange.deadline:
            raise TimeoutError("timed out")
        return count

    def _poll(self, buffer: Any) -> int:
        sock: Any = self._exchange.sock
        timeout = sock.gettimeout()
        give_up = time.monotonic() + (timeout or math.inf)
        sock.settimeout(_POLL_SECONDS)
        try:
            while not self._exchange.aborted:
                try:
                    return int(sock.recv_into(buffer))
                except TimeoutError:
                    if time.monotonic() > give_up:
                        raise
            return 0
        finally:
            sock.settimeout(timeout)

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        current.exchange.sock = sock
        self.fp = io.BufferedReader(_Reader(self.fp.detach(), current.exchange), 65536)

    def begin(self) -> None:
        """As http.client's own, which would read the headers with the slow e-mail parser."""
        current.exchange.deadline = time.monotonic() + current.exchange.header_seconds
        while True:
            version, status, _ = self._read_status()  # type: ignore[attr-defined]
            headers = head.read(self.fp, must_end=status < 300)
            if status >= 200 or status == http.client.SWITCHING_PROTOCOLS:
                break
        current.exchange.deadline = math.inf
        if not version.startswith(("HTTP/1.", "HTTP/0.9")):
            raise http.client.UnknownProtocol(version)
        self.version = 10 if version in ("HTTP/1.0", "HTTP/0.9") else 11
        self.status, self.reason = status, ""
        self.headers = self.msg = headers
        self.chunked = headers.get("Transfer-Encoding", "").lower() == "chunked"
        self.chunk_left = None
        self.length = None if self.chunked else _length(headers.get("Content-Length", ""))
        if status < 200 or status in (204, 304):
            self.length = 0
        is_unframed = self.length is None and not self.chunked
        self.will_close = is_unframed or self._check_close()  # type: ignore[attr-defined]


def _length(text: str) -> int | None:
    try:
        length = int(text)
        return length if length >= 0 else None
    except ValueError:
        return None


class _Hooks(urllib3.connection.HTTPConnection):
    """Mixed into urllib3's connection classes."""

    response_class = _Response

    def request(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        exact = current.exchange.target if url.startswith("/") else current.exchange.url
        super().request(method, exact, *args, **kwargs)

    def connect(self) -> None:
        exchange = current.exchange
        exchange.reused = False
        exchange.adapter.close_surplus()
        if exchange.url.startswith("https:"):
            self.ssl_context = exchange.adapter.tls_context()
        super().connect()

    def _new_conn(self) -> socket.socket:
        if self.proxy or hasattr(self, "_socks_options"):
            return super()._new_conn()
        name, timeout, guard = self._dns_host, self.timeout, current.exchange.guard
        try:
            sock = self._dial(guard.resolve(name, self.port), current.exchange.header_seconds)
            guard.prefer(name, self._dns_host)
        except (socket.gaierror, UnicodeError) as error:
            raise NameResolutionError(name, self, socket.gaierror(str(error))) from error
        finally:
            self._dns_host, self.timeout = name, timeout
        sock.settimeout(timeout)
        return sock

    def _dial(self, addresses: list[str], timeout: float) -> socket.socket:
        """Give each address a moment. Only then wait in full for those that were silent."""
        brief = min(timeout, _FIRST_PATIENCE) if len(addresses) > 1 else timeout
        tries = deque((address, brief) for address in addresses)
        while True:
            self._dns_host, patience = tries.popleft()
            self.timeout = None if patience == math.inf else patience
            try:
                return super()._new_conn()
            except ConnectTimeoutError as error:  # A refusal is one too.
                if patience < timeout and isinstance(error.__cause__, TimeoutError):
                    tries.append((self._dns_host, timeout))
                if not tries or current.exchange.aborted:
                    raise


_hooked: dict[type, type] = {}


class Adapter(HTTPAdapter):
    """Keeps a pool for each recent origin, and bounds the idle connections in all of them."""

    def __init__(self, connections: int, tls: Callable[[], ssl.SSLContext], verify: bool) -> None:
        super().__init__(pool_connections=1, pool_maxsize=connections)
        self.tls_context = tls
        self._verify = verify
        self._most_idle = max(limits.IDLE_CONNECTIONS, connections)
        self._pools: dict[str, Any] = {}  # The one that was used last is last.
        self._lock = threading.Lock()

    def close(self) -> None:
        self._close_idle(keep=0)
        super().close()

    def close_surplus(self) -> None:
        """macOS allows 256 open files, and each connection is one."""
        self._close_idle(keep=self._most_idle)

    def _close_idle(self, keep: int) -> None:
        with self._lock:
            for pool in reversed(self._pools.values()):
                idle = sum(bool(each and each.sock) for each in list(pool.pool.queue))
                keep -= idle
                if idle and keep < 0:
                    _empty(pool.pool)

    def build_connection_pool_key_attributes(
        self, request: Any, verify: Any, cert: Any = None
    ) -> Any:
        return super().build_connection_pool_key_attributes(request, self._verify)

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        origin = urls.origin(request.url)
        with self._lock:
            if not (pool := self._pools.pop(origin, None)):
                pool = _with_hooks(
                    super().get_connection_with_tls_context(request, *args, **kwargs)
                )
            self._pools[origin] = pool
            if len(self._pools) > self._most_idle:
                _empty(self._pools.pop(next(iter(self._pools))).pool)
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


def _with_hooks(pool: Any) -> Any:
    if not issubclass(plain := pool.ConnectionCls, _Hooks):
        if plain not in _hooked:
            bases = (_Hooks,) if issubclass(_Hooks, plain) else (_Hooks, plain)
            _hooked[plain] = type(plain.__name__, bases, {})
        pool.ConnectionCls = _hooked[plain]
    return pool


def _empty(idle: "queue.LifoQueue[Any]") -> None:
    """Closing the pool itself would fail a request that is about to use it."""
    with contextlib.suppress(queue.Empty):
        while True:
            if connection := idle.get_nowait():
                connection.close()


class _Bare(requests.Response):
    """Only `raw` is read, so skip making a cookie jar and a copy of the headers per response."""

    def __init__(self) -> None:
        pass
