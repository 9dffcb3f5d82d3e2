"""The TLS context: the system's authorities, plus whatever the options name."""

import os
import ssl
import warnings

from urllib3.exceptions import InsecureRequestWarning

from mirror.errors import UsageError
from mirror.options import Options


def context_for(options: Options) -> ssl.SSLContext:
    context = _verifying(options) if options.check_certificate else _unverified()
    if options.certificate:
        try:
            context.load_cert_chain(options.certificate, options.private_key or None, password="")
        except OSError as error:
            raise UsageError(
                f"Cannot use the client certificate {options.certificate}: {_why(error)}."
            ) from None
    return context


def _verifying(options: Options) -> ssl.SSLContext:
    import truststore

    # On Linux truststore reloads the system's bundle for every connection, to the same end.
    is_linux = os.name == "posix" and os.uname().sysname == "Linux"
    if is_linux and ssl.get_default_verify_paths().cafile:
        context = ssl.create_default_context()
    else:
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
