"""The TLS context: the system's authorities, plus whatever the options name."""

import os
import ssl
import sys
import threading
import warnings

from urllib3.exceptions import InsecureRequestWarning

from mirror.errors import UsageError
from mirror.options import Options

_OLDEST = {
    "tlsv1": ssl.TLSVersion.TLSv1,
    "tlsv1_1": ssl.TLSVersion.TLSv1_1,
    "tlsv1_3": ssl.TLSVersion.TLSv1_3,
}
_LEGACY_SERVER_CONNECT = 0x4  # The ssl module names it from Python 3.12.


class Contexts:
    """truststore holds a context's lock through a whole handshake, so threads share none of its."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._lock = threading.Lock()
        self._shared: ssl.SSLContext | None = None
        self._own = threading.local()

    def get(self) -> ssl.SSLContext:
        if _has_bundle():
            with self._lock:
                self._shared = self._shared or _context(self._options)
                return self._shared
        context = getattr(self._own, "context", None) or _context(self._options)
        self._own.context = context
        return context


def _has_bundle() -> bool:
    """On Linux truststore would reload the system's bundle for each connection, to the same end."""
    return sys.platform == "linux" and bool(ssl.get_default_verify_paths().cafile)


def _context(options: Options) -> ssl.SSLContext:
    context = _verifying(options) if options.check_certificate else _unverified()
    oldest = _OLDEST.get(options.secure_protocol, ssl.TLSVersion.TLSv1_2)
    if oldest < ssl.TLSVersion.TLSv1_2:
        warnings.filterwarnings("ignore", r"ssl\.TLSVersion\.", DeprecationWarning)
        context.set_ciphers("ALL:!aNULL:!eNULL:@SECLEVEL=0")
        context.options |= _LEGACY_SERVER_CONNECT
    context.minimum_version = oldest
    if options.certificate:
        try:
            context.load_cert_chain(options.certificate, options.private_key or None, password="")
        except OSError as error:
            raise UsageError(
                f"Cannot use the client certificate {options.certificate}: {_why(error)}."
            ) from None
    return context


def _verifying(options: Options) -> ssl.SSLContext:
    if _has_bundle():
        context = ssl.create_default_context()
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for file in filter(None, (options.ca_certificate, os.environ.get("REQUESTS_CA_BUNDLE"))):
        try:
            context.load_verify_locations(file)
        except OSError as error:
            raise UsageError(f"Cannot use the CA certificate {file}: {_why(error)}.") from None
    return context


def _unverified() -> ssl.SSLContext:
    warnings.filterwarnings("ignore", category=InsecureRequestWarning)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _why(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return "it must be PEM, with a matching key that has no passphrase if it needs one"
    return error.strerror or str(error)
