"""Whether a site that was typed with no scheme must be mirrored over plain http."""

import socket
from collections.abc import Sequence

import requests

from mirror import urls
from mirror.net.credentials import Credentials
from mirror.options import Options

_PATIENCE = 4.0  # Seconds. A firewall drops the attempt without a word.


def needs_http(starts: Sequence[urls.Typed], options: Options) -> bool:
    """Only when nothing listens for https, and there is no secret that http would give away."""
    url, host = starts[0].url, urls.hostname(starts[0].url)
    if any(urls.origin(start.url) != f"https://{host}" for start in starts):
        return False
    credentials = Credentials(options, starts)
    if credentials.in_use or any(credentials.user_for(url)):  # The second may be from .netrc.
        return False
    proxies = requests.utils.get_environ_proxies(url) if options.proxy else {}
    if requests.utils.select_proxy(url, proxies):  # Then it is not we who connect.
        return False
    patience = min(options.timeout or _PATIENCE, _PATIENCE)
    return not _listens(host, 443, patience) and _listens(host, 80, patience)


def _listens(host: str, port: int, timeout: float) -> bool:
    try:
        socket.create_connection((host, port), timeout).close()
    except (OSError, UnicodeError):
        return False
    return True
