"""One request at a time for each thread: headers, cookies, credentials and proxies."""

import contextlib
import io
import logging
import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPMessage
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import quote
from urllib.request import Request
from urllib.response import addinfourl

import requests
from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError
from urllib3.util.request import ACCEPT_ENCODING

from mirror import urls, values
from mirror.net import tls, transport
from mirror.net.addresses import AddressGuard
from mirror.net.credentials import Credentials
from mirror.options import Options
from mirror.policy import preferences

logging.getLogger("urllib3").addHandler(logging.NullHandler())

_DRAINED = 64 * 1024
_VISIBLE = "".join(map(chr, range(0x21, 0x7F)))


class Client:
    """Shared by the workers. It follows no redirect, as each hop must pass the rules again."""

    def __init__(
        self, options: Options, starts: Sequence[urls.Typed], earlier: "Client | None" = None
    ) -> None:
        """The session of an `earlier` client goes on."""
        self.options = options
        self.credentials = Credentials(options, starts)
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self.cookies: CookieJar = earlier.cookies if earlier else CookieJar(policy)
        hosts = (urls.hostname(start.url) for start in starts)
        self.guard: AddressGuard = (
            earlier.guard if earlier else AddressGuard(hosts, options.allow_private)
        )
        self._unredacted: dict[str, str] = {}  # What to ask for, for URLs with a secret masked.
        self.received = 0
        self.peak = 0
        self._lock = threading.Lock()
        self._active: dict[int, transport.Exchange] = {}
        self._aborted = threading.Event()
        self._free_at = 0.0
        self._proxies: dict[str, dict[str, str]] = {}
        self._tls = tls.Contexts(options)
        self._adapter = transport.Adapter(
            options.connections, self._tls.get, options.check_certificate
        )
        self._headers = {
            "User-Agent": values.header(f"User-Agent: {options.user_agent}")[1],
            "Accept": "*/*",
            "Accept-Encoding": ACCEPT_ENCODING,
            # Some servers fail without it. Naming a language would make a copy depend on who runs.
            "Accept-Language": "*",
        }
        if options.ca_certificate or options.certificate:
            self._tls.get()  # Report a bad file now, not once for each URL.

    @contextlib.contextmanager
    def open(
        self,
        url: str,
        headers: Mapping[str, str],
        form: bytes | None = None,
        keeps_choices: bool = True,
    ) -> Iterator[HTTPResponse]:
        """The response to a GET, or to a POST of `form`, with its body still unread.

        `keeps_choices` is whether cookies such as a choice of language are stored.
        """
        try:
            raw = self._send(url, headers, form, keeps_choices)
            challenge = raw.headers.get("WWW-Authenticate", "")
            if raw.status == 401 and self.credentials.answer(url, challenge):
                _release(raw)
                raw = self._send(url, headers, form, keeps_choices)
            try:
                yield raw
            except BaseException:
                raw.close()
                raise
            finally:
                _release(raw)
        finally:
            self._active.pop(threading.get_ident(), None)

    def replace_cookies(self, jar: CookieJar) -> None:
        """After a new login. Answers to earlier requests still go to the old jar."""
        self.cookies = jar

    def unmask(self, masked: str, url: str) -> None:
        """Ask for `url` in place of a spelling of it in which a secret is masked."""
        self._unredacted[masked] = url

    def count(self, size: int) -> None:
        """Note bytes received, and hold the caller back to keep to the rate limit."""
        rate = self.options.limit_rate
        with self._lock:
            self.received += size
            if not rate:
                return
            self._free_at = free_at = max(self._free_at, time.monotonic() - 0.1) + size / rate
        self._aborted.wait(free_at - time.monotonic())

    def active(self) -> tuple[str, ...]:
        asked = [exchange.url for exchange in list(self._active.values())]
        masked = {url: shown for shown, url in self._unredacted.items()}
        return tuple(masked.get(url, url) for url in asked)

    def abort(self) -> None:
        self._aborted.set()
        for exchange in list(self._active.values()):
            exchange.abort()

    def close(self) -> None:
        self._adapter.close()

    def _send(
        self, url: str, headers: Mapping[str, str], form: bytes | None, keeps_choices: bool
    ) -> HTTPResponse:
        url = self._unredacted.get(url, url)
        jar = self.cookies  # A new login swaps the jar, and this answer belongs to the old one.
        request = self._prepare(url, headers, form, jar)
        proxies = self._proxies_for(url)
        timeout = self.options.timeout or None
        # A request line cannot hold a space, which URL parsing leaves in some places.
        target = quote(urls.target(url), safe=_VISIBLE)
        while True:
            exchange = transport.Exchange(
                url, target, self.guard, self._adapter, timeout or math.inf
            )
            transport.current.exchange = self._active[threading.get_ident()] = exchange
            self.peak = max(self.peak, len(self._active))
            if self._aborted.is_set():
                raise ConnectionAbortedError("stopped")
            try:
                raw: HTTPResponse = self._adapter.send(
                    request, stream=True, timeout=timeout, proxies=proxies
                ).raw
            except requests.ConnectionError as error:
                # The server closed a kept connection as we wrote to it: nobody's failure.
                if form is None and exchange.reused and exchange.sock and _was_closed(error):
                    continue
                raise
            if lines := raw.headers.getlist("Set-Cookie"):
                kept = HTTPMessage()
                for line in lines:
                    if keeps_choices or not preferences.is_choice(url, line):
                        kept["Set-Cookie"] = line
                jar.extract_cookies(addinfourl(io.BytesIO(), kept, url), Request(url))  # type: ignore[arg-type]
            return raw

    def _prepare(
        self, url: str, headers: Mapping[str, str], form: bytes | None, jar: CookieJar
    ) -> requests.PreparedRequest:
        request = requests.PreparedRequest()
        request.method = "GET" if form is None else "POST"
        request.url, request.body = url, form
        request.headers = CaseInsensitiveDict({**self._headers, **headers})
        request.headers.update(self.credentials.headers(request.method, url))
        if form is not None:
            request.headers["Content-Length"] = str(len(form))
        if any(jar):
            holder = Request(url)
            jar.add_cookie_header(holder)
            if cookie := holder.get_header("Cookie"):
                given = request.headers.get("Cookie")
                request.headers["Cookie"] = f"{given!s}; {cookie}" if given else cookie
        return request

    def _proxies_for(self, url: str) -> dict[str, str]:
        origin = urls.origin(url)
        if origin not in self._proxies:
            found = requests.utils.get_environ_proxies(url) if self.options.proxy else {}
            proxy = requests.utils.select_proxy(url, found)
            if proxy:
                proxy = proxy if "://" in proxy else f"http://{proxy}"
                self.guard.check_proxied(urls.hostname(url))
            self._proxies[origin] = {"all": proxy} if proxy else {}
        return self._proxies[origin]


def _was_closed(error: requests.ConnectionError) -> bool:
    causes = getattr(error.args[0], "args", ()) if error.args else ()
    return any(isinstance(cause, ConnectionResetError) for cause in causes)


def _release(raw: HTTPResponse) -> None:
    """Keep the connection when little is left to read. A long body is not worth the wait."""
    if not raw.closed and raw.length_remaining is not None and raw.length_remaining <= _DRAINED:
        transport.current.exchange.deadline = time.monotonic() + 2
        with contextlib.suppress(HTTPError, OSError, RuntimeError):
            raw.read(decode_content=False)
    if not raw.closed:
        raw.close()
    raw.release_conn()
