"""One request at a time for each thread: headers, cookies, credentials and proxies."""

import contextlib
import io
import logging
import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPMessage
from http.cookiejar import CookieJar
from typing import NamedTuple
from urllib.parse import quote
from urllib.request import Request
from urllib.response import addinfourl

import requests
from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError
from urllib3.util.request import ACCEPT_ENCODING

from mirror import urls
from mirror.net import cookies, tls, transport
from mirror.net.addresses import AddressGuard
from mirror.net.credentials import Credentials
from mirror.net.https import HttpsOnly
from mirror.options import Options, values
from mirror.policy import preferences, secrets

logging.getLogger("urllib3").addHandler(logging.NullHandler())

_DRAINED = 64 * 1024
_VISIBLE = "".join(map(chr, range(0x21, 0x7F)))


class Outgoing(NamedTuple):
    """A request, before the client adds its cookies and credentials."""

    url: str
    headers: Mapping[str, str]
    form: bytes | None = None  # With one, the request is a POST.
    page_origin: str = ""  # Of the page that asks for it. A link has none.
    keeps_choices: bool = True  # Whether cookies such as a choice of language are stored.
    is_anonymous: bool = False


class Client:
    """Shared by the workers. It follows no redirect, as each hop must pass the rules again."""

    def __init__(
        self, options: Options, starts: Sequence[urls.Typed], earlier: "Client | None" = None
    ) -> None:
        """The session of an `earlier` client goes on."""
        self.options = options
        self.credentials = Credentials(options, starts)
        self.cookies: CookieJar = earlier.cookies if earlier else cookies.new_jar()
        self.https: HttpsOnly = earlier.https if earlier else HttpsOnly(s.url for s in starts)
        self._domain = urls.domain(starts[0].url)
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
    def open(self, outgoing: Outgoing) -> Iterator[HTTPResponse]:
        """The response, with its body still unread."""
        url = self.credentials.with_tokens(self._unredacted.get(outgoing.url, outgoing.url))
        outgoing = outgoing._replace(url=self.https.upgraded(url))
        try:
            raw = self._send(outgoing)
            challenge = raw.headers.get("WWW-Authenticate", "")
            if raw.status == 401 and self.credentials.answer(outgoing.url, challenge):
                _release(raw)
                raw = self._send(outgoing)
            if self._would_expose_login(outgoing, raw):
                _release(raw)
                raw = self._send_for_any_reader(outgoing)
            try:
                yield raw
            except BaseException:
                raw.close()
                raise
            finally:
                _release(raw)
        finally:
            self._active.pop(threading.get_ident(), None)

    def captured_at(self, raw: HTTPResponse) -> float | None:
        """When the site gave a response, if that was not just now. An archive's client knows."""
        return None

    def listed(self, domain: str) -> Iterator[list[str]]:
        """A site's URLs in batches, with the pages first. An archive's client can list them."""
        return iter(())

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
        """The URLs being fetched, fit to show."""
        asked = [exchange.url for exchange in list(self._active.values())]
        masked = {url: shown for shown, url in self._unredacted.items()}
        return tuple(secrets.without_tokens(masked.get(url, url)) for url in asked)

    def abort(self) -> None:
        self._aborted.set()
        for exchange in list(self._active.values()):
            exchange.abort()

    def close(self) -> None:
        self._adapter.close()

    def _would_expose_login(self, outgoing: Outgoing, raw: HTTPResponse) -> bool:
        """Whether another origin's answer to our login says that scripts may read it.

        `Access-Control-Allow-Origin` alone covers only requests that a browser sends with no login.
        """
        allowed = raw.headers.get("Access-Control-Allow-Origin")
        if not allowed or not self.credentials.in_use or outgoing.form is not None:
            return False
        if urls.domain(outgoing.url) == (urls.domain(outgoing.page_origin) or self._domain):
            return False
        if allowed != "*" and raw.headers.get("Access-Control-Allow-Credentials") == "true":
            return False
        return bool(self._login_headers(outgoing, "GET", self.cookies))

    def _send_for_any_reader(self, outgoing: Outgoing) -> HTTPResponse:
        """The answer that a stranger gets or, if there is none, ours with no leave to read it."""
        raw = self._send(outgoing._replace(is_anonymous=True))
        if raw.status in (200, 206, 304):
            return raw
        _release(raw)
        raw = self._send(outgoing)
        raw.headers.discard("Access-Control-Allow-Origin")
        return raw

    def _send(self, outgoing: Outgoing) -> HTTPResponse:
        url = outgoing.url
        jar = self.cookies  # A new login swaps the jar, and this answer belongs to the old one.
        request = self._prepare(outgoing, jar)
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
                is_stale = exchange.reused and exchange.sock and _was_closed(error)
                if is_stale and outgoing.form is None:
                    continue
                raise
            self.https.note_answer(url, raw.headers)
            if not outgoing.is_anonymous:
                _store_cookies(jar, outgoing, raw)
            return raw

    def _prepare(self, outgoing: Outgoing, jar: CookieJar) -> requests.PreparedRequest:
        request = requests.PreparedRequest()
        request.method = "GET" if outgoing.form is None else "POST"
        request.url, request.body = outgoing.url, outgoing.form
        request.headers = CaseInsensitiveDict({**self._headers, **outgoing.headers})
        if not outgoing.is_anonymous:
            request.headers.update(self._login_headers(outgoing, request.method, jar))
            by_script, sent = outgoing.headers.get("Cookie"), str(request.headers.get("Cookie"))
            if by_script and sent != by_script:  # A server takes the first of two with one name.
                request.headers["Cookie"] = f"{sent}; {by_script}"
        if outgoing.form is not None:
            request.headers["Content-Length"] = str(len(outgoing.form))
        return request

    def _login_headers(self, outgoing: Outgoing, method: str, jar: CookieJar) -> Mapping[str, str]:
        headers = CaseInsensitiveDict(self.credentials.headers(method, outgoing.url))
        if stored := cookies.header(jar, outgoing.url, outgoing.page_origin, self.https.hosts):
            given = headers.get("Cookie")
            headers["Cookie"] = f"{given}; {stored}" if given else stored
        return headers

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


def _store_cookies(jar: CookieJar, outgoing: Outgoing, raw: HTTPResponse) -> None:
    if not (lines := raw.headers.getlist("Set-Cookie")):
        return
    kept = HTTPMessage()
    for line in lines:
        if outgoing.keeps_choices or not preferences.is_choice(outgoing.url, line):
            kept["Set-Cookie"] = line
    response = addinfourl(io.BytesIO(), kept, outgoing.url)
    jar.extract_cookies(response, Request(outgoing.url))  # type: ignore[arg-type]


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
