"""Exceptions and statuses, translated once into `Failed` values with plain reasons."""

import http.client
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import requests
from urllib3 import exceptions

from mirror import limits
from mirror.assets.extras import install_command
from mirror.model import Failed, Fault
from mirror.net.addresses import PrivateAddressError
from mirror.net.head import HeadTooLargeError

NETWORK_ERRORS = (OSError, exceptions.HTTPError, http.client.HTTPException, PrivateAddressError)
_UNREADABLE_RETRY_AFTER = 2.0
_YEAR = 365 * 86400.0
# OpenSSL's words for a version, a cipher or a key that is no longer accepted.
_OUTDATED = re.compile(
    "unsupported protocol|protocol version|handshake failure|too small|too weak|legacy|cipher"
    "|insufficient security|wrong signature type"
)
_IF_OLD = "if the server is old, --secure-protocol=TLSv1 allows weaker encryption"


def from_status(status: int, headers: Mapping[str, str]) -> Failed:
    reason = f"{status} {http.client.responses.get(status, 'error')}"
    if "cf-mitigated" in headers:
        return Failed(Fault.REFUSED, f"{reason}: the site blocks automated clients", status)
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return Failed(Fault.BUSY, reason, status, _retry_after(headers))
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.NO_CONTENT):
        return Failed(Fault.GONE, reason, status)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PROXY_AUTHENTICATION_REQUIRED):
        return Failed(Fault.AUTH, reason, status)
    if status == HTTPStatus.REQUEST_TIMEOUT or (status >= 500 and status not in (501, 505)):
        return Failed(Fault.SERVER, reason, status)
    return Failed(Fault.REFUSED, reason, status)


def http_date(text: str) -> float | None:
    try:
        return parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    text = headers.get("Retry-After", "").strip()
    if not text:
        return None
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return min(float(text), _YEAR)
    if (then := http_date(text)) is None:
        return _UNREADABLE_RETRY_AFTER
    # By the server's own clock, which may differ from ours.
    return max(1.0, then - (http_date(headers.get("Date", "")) or time.time()))


def from_error(error: BaseException) -> Failed:
    """No reason quotes the exception, whose text can hold a proxy's password."""
    causes = list(_causes(error))

    def caused_by(*types: type[BaseException]) -> BaseException | None:
        return next((cause for cause in causes if isinstance(cause, types)), None)

    if caused_by(PrivateAddressError):
        return Failed(Fault.PRIVATE, "a private address (--allow-private permits it)")
    if cause := caused_by(ssl.SSLCertVerificationError):
        detail = str(getattr(cause, "verify_message", "") or "it is not trusted").rstrip(".")
        advice = _IF_OLD if _OUTDATED.search(detail) else "see --ca-certificate"
        return Failed(Fault.TLS, f"bad certificate: {detail} ({advice})")
    if caused_by(HeadTooLargeError):
        return Failed(Fault.LIMIT, f"over {limits.HEADERS_SIZE // 1024} KB of headers")
    if caused_by(requests.exceptions.InvalidSchema):
        return Failed(
            Fault.UNREACHABLE, f"a SOCKS proxy needs the socks extra ({install_command('socks')})"
        )
    if caused_by(exceptions.ProxyError, exceptions.ProxySchemeUnknown):
        refusals = " ".join(str(cause) for cause in causes if type(cause) is OSError)
        if re.search(r"failed: 40[17]\b", refusals):
            return Failed(Fault.AUTH, "the proxy wants a user and password", 407)
        return Failed(Fault.UNREACHABLE, "the proxy could not be reached, or could not connect")
    if caused_by(socket.gaierror, exceptions.NameResolutionError, exceptions.LocationValueError):
        return Failed(Fault.UNREACHABLE, "unknown host")
    if caused_by(ConnectionRefusedError):
        return Failed(Fault.UNREACHABLE, "connection refused")
    if caused_by(TimeoutError):
        return Failed(Fault.TIMEOUT, "timed out")
    if caused_by(exceptions.NewConnectionError):
        return Failed(Fault.UNREACHABLE, "the host cannot be reached")
    if isinstance(error, requests.exceptions.SSLError):
        return _from_handshake(caused_by(ssl.SSLError))
    if caused_by(exceptions.DecodeError):
        return Failed(Fault.BROKEN, "the compressed body is damaged")
    return Failed(Fault.BROKEN, "the connection closed before the answer was whole")


def _from_handshake(error: BaseException | None) -> Failed:
    if isinstance(error, ssl.SSLEOFError):  # A busy server does this too, so it is tried again.
        return Failed(Fault.BROKEN, f"the connection closed in the TLS handshake ({_IF_OLD})")
    detail = str(getattr(error, "reason", "") or "handshake").lower().replace("_", " ")
    advice = f" ({_IF_OLD})" if _OUTDATED.search(detail) else ""
    return Failed(Fault.TLS, f"TLS failed: {detail}{advice}")


def _causes(error: BaseException) -> Iterator[BaseException]:
    waiting, seen = [error], set()
    while waiting:
        if id(cause := waiting.pop()) not in seen:
            seen.add(id(cause))
            yield cause
            inner = (cause.__cause__, cause.__context__, getattr(cause, "reason", 0), *cause.args)
            waiting += [each for each in inner if isinstance(each, BaseException)]
