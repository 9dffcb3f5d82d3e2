"""Passwords and tokens, and the only origins that they may be sent to."""

import base64
import netrc
import os
import re
import threading
from collections.abc import Iterable
from pathlib import Path

from requests.auth import HTTPDigestAuth
from requests.utils import parse_dict_header

from mirror import urls, values
from mirror.errors import UsageError
from mirror.options import Options


class Credentials:
    """A password is sent only once a server asks, so that digest's is never sent as basic."""

    def __init__(self, options: Options, starts: Iterable[urls.Typed]) -> None:
        self._extra = dict(map(values.header, options.headers))
        self._users: dict[str, tuple[str, str]] = {}
        for start in starts:
            given = (start.user or options.user, start.password or options.password)
            for origin in _same_or_safer(urls.origin(start.url)):
                if any(given) or origin not in self._users:
                    self._users[origin] = given
        self._basic: set[str] = set()
        self._digest: dict[str, dict[str, str | None]] = {}
        self._signers = threading.local()

    @property
    def in_use(self) -> bool:
        return bool(self._extra or self._basic or self._digest)

    def user_for(self, url: str) -> tuple[str, str]:
        given = self._users.get(urls.origin(url))
        if given is None:
            return "", ""
        return given if given[1] else _from_netrc(urls.hostname(url), given[0]) or given

    def headers(self, method: str, url: str) -> dict[str, str]:
        origin = urls.origin(url)
        if origin not in self._users:
            return {}
        if origin in self._digest:
            return {"Authorization": self._sign(method, url), **self._extra}
        if origin in self._basic:
            pair = ":".join(self._users[origin]).encode("utf-8", "surrogateescape")
            return {"Authorization": "Basic " + base64.b64encode(pair).decode(), **self._extra}
        return self._extra

    def answer(self, url: str, challenge: str) -> bool:
        """Take note of a 401's challenge. Returns whether asking again could help."""
        if not any(user := self.user_for(url)):
            return False
        origin = urls.origin(url)
        self._users[origin] = user
        if digest := re.search(r"\bdigest\s+(.*?)(?=,\s*(?:basic|digest)\s|$)", challenge, re.I):
            fields = parse_dict_header(digest[1])
            if fields.get("nonce") and fields.get("realm") is not None:
                self._digest[origin] = fields
                return True
        if re.search(r"\bbasic\b", challenge, re.I):
            self._basic.add(origin)
            return True
        return False

    def _sign(self, method: str, url: str) -> str:
        origin = urls.origin(url)
        signers: dict[str, HTTPDigestAuth] = vars(self._signers)
        signer = signers.setdefault(origin, HTTPDigestAuth(*self._users[origin]))
        signer.init_per_thread_state()
        signer._thread_local.chal = self._digest[origin]
        header = signer.build_digest_header(method, url) or ""
        return header.encode("utf-8", "surrogateescape").decode("latin-1")


def _same_or_safer(origin: str) -> set[str]:
    if origin.startswith("http://") and urls.authority(origin) == urls.hostname(origin):
        return {origin, "https" + origin[4:]}
    return {origin}


def _from_netrc(host: str, user: str) -> tuple[str, str] | None:
    """Only an entry that names the host: `default` would go to any site at all."""
    file = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
    if not file.is_file():
        return None
    try:
        entries = {name.lower(): entry for name, entry in netrc.netrc(str(file)).hosts.items()}
    except (OSError, UnicodeError, netrc.NetrcParseError) as error:
        # The parser's own message can quote a password.
        line = getattr(error, "lineno", None)
        raise UsageError(f"Cannot read {file}" + (f" near line {line}." if line else ".")) from None
    entry = entries.get(host) if host != "default" else None
    return (entry[0], entry[2] or "") if entry and user in ("", entry[0]) else None
