"""Passwords and tokens, and the only origins that they may be sent to."""

import base64
import netrc
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path

from requests.auth import HTTPDigestAuth
from requests.utils import parse_dict_header

from mirror import urls
from mirror.errors import UsageError
from mirror.options import Options, values
from mirror.policy import secrets


class Credentials:
    """A password is sent only once a server asks, so that digest's is never sent as basic."""

    def __init__(self, options: Options, starts: Sequence[urls.Typed]) -> None:
        self._extra = dict(map(values.header, options.headers))
        self._users: dict[str, tuple[str, str]] = {}
        self.passwords = {options.password}
        for start in starts:
            # With --login, --user and --password belong to the origin of that page alone.
            owner = login_page(options, start.url) if options.login else start
            shares = urls.origin(start.url) in same_or_safer(urls.origin(owner.url))
            user, password = (options.user, options.password) if shares else ("", "")
            given = (start.user or user, start.password or password)
            self.passwords.add(given[1])
            for origin in same_or_safer(urls.origin(start.url)):
                if any(given) or origin not in self._users:
                    self._users[origin] = given
        # A site is its host with and without `www.`, and either may redirect to the other.
        self._site = {*self._users, *map(_twin, self._users)}
        self._is_given = secrets.is_login(options, starts)
        # A start URL is known without its token, which is put back only on the wire.
        self._typed = {secrets.without_tokens(start.url): start.url for start in starts}
        self._tokens: dict[str, str] = {}
        for start in starts:
            self._tokens |= secrets.tokens_in(start.url)
        self._basic: set[str] = set()
        self._digest: dict[str, dict[str, str | None]] = {}
        self._signers = threading.local()

    @property
    def in_use(self) -> bool:
        return bool(self._is_given or self._basic or self._digest)

    def known_secrets(self) -> dict[str, str]:
        """Each secret as bytes on the wire, one to a character, with a name that is not secret."""
        found = dict(self._tokens)
        for password in list(self.passwords):
            found[password.encode("utf-8", "surrogateescape").decode("latin-1")] = "password"
        for origin in list(self._basic):
            found[self._basic_token(origin)] = "basic"
        for name, value in self._extra.items():
            found |= secrets.in_header(name, value)
        return found

    def as_typed(self, url: str) -> str:
        """A start URL with its token. Any other URL is unchanged."""
        return self._typed.get(url, url)

    def with_tokens(self, url: str) -> str:
        """A link of the site's own, with a start URL's token where the copy has it masked."""
        if self._tokens and urls.origin(url) in self._site:
            for token, name in self._tokens.items():
                url = url.replace(secrets.label(name), token)
        return url

    def user_for(self, url: str) -> tuple[str, str]:
        given = self._users.get(urls.origin(url))
        if given is None:
            return "", ""
        found = given if given[1] else _from_netrc(urls.hostname(url), given[0]) or given
        self.passwords.add(found[1])
        return found

    def headers(self, method: str, url: str) -> dict[str, str]:
        origin = urls.origin(url)
        if origin not in self._site:
            return {}
        if origin in self._digest:
            return {"Authorization": self._sign(method, url), **self._extra}
        if origin in self._basic:
            return {"Authorization": f"Basic {self._basic_token(origin)}", **self._extra}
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

    def _basic_token(self, origin: str) -> str:
        pair = ":".join(self._users[origin]).encode("utf-8", "surrogateescape")
        return base64.b64encode(pair).decode()

    def _sign(self, method: str, url: str) -> str:
        origin = urls.origin(url)
        signers: dict[str, HTTPDigestAuth] = vars(self._signers)
        signer = signers.setdefault(origin, HTTPDigestAuth(*self._users[origin]))
        signer.init_per_thread_state()
        # requests takes a challenge only from a response that it goes on to answer itself.
        signer._thread_local.chal = self._digest[origin]  # noqa: SLF001
        # Under http, requests would drop a path's `;parameters` from what it signs.
        header = signer.build_digest_header(method, f"digest://host{urls.target(url)}") or ""
        return header.encode("utf-8", "surrogateescape").decode("latin-1")


def login_page(options: Options, start: str) -> urls.Typed:
    """--login as typed, or as a path on the start URL's origin."""
    is_path = options.login.startswith("/") and not options.login.startswith("//")
    return urls.parse_typed(urls.origin(start) + options.login if is_path else options.login)


def same_or_safer(origin: str) -> set[str]:
    if origin.startswith("http://") and urls.authority(origin) == urls.hostname(origin):
        return {origin, "https" + origin[4:]}
    return {origin}


def _twin(origin: str) -> str:
    bare = origin.replace("//www.", "//", 1)
    return bare if bare != origin else origin.replace("//", "//www.", 1)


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
