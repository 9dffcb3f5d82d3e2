"""Keeps our secrets out of the copy when the site echoes them in a page, a link or a header."""

import hashlib
import html
import zlib
from dataclasses import replace
from urllib.parse import quote, quote_plus, unquote

from mirror import limits
from mirror.auth import cookies
from mirror.links.document import Document
from mirror.model import Body, Redirected, Result
from mirror.net.client import Client
from mirror.net.credentials import is_secret_cookie
from mirror.policy.scope import Scope
from mirror.urls import media, naming

_REMEMBERED = 256  # Spellings. Some sites change a cookie with every answer.


class Redaction:
    def __init__(self, client: Client, scope: Scope) -> None:
        self._client = client
        self._scope = scope
        self._masks: dict[str, str] = {}

    def apply(self, result: Result) -> bool:
        """Returns whether a body had to be changed."""
        self._learn(result.job.address)
        outcome = result.outcome
        if isinstance(outcome, Redirected):
            target, fragment = self._hide_url(outcome.target), self._hide(outcome.fragment)
            result.outcome = replace(outcome, target=target, fragment=fragment)
        if not isinstance(outcome, Body) or not self._masks:
            return False
        headers = {name: self._hide(value) for name, value in outcome.headers.items()}
        offered = self._hide(outcome.offered_name)
        result.outcome = body = replace(outcome, headers=headers, offered_name=offered)
        result.links = {self._hide_url(url): use for url, use in result.links.items()}
        result.dates = {self._hide(url): date for url, date in result.dates.items()}
        if body.size > limits.PARSED_SIZE or not _is_text(body.media_type):
            return False
        text = body.read().decode("latin-1")
        if (hidden := self._hide(text)) == text:
            return False
        _replace_content(result, body, hidden.encode("latin-1"))
        return True

    def _learn(self, url: str) -> None:
        secrets = dict(self._client.credentials.secrets())
        if self._scope.is_own(url):
            for cookie in cookies.for_site(cookies.listed(self._client.cookies), url):
                value = (cookie.value or "").strip('"')
                if is_secret_cookie(cookie.name, value):
                    secrets[value] = cookie.name
        for secret, name in secrets.items():
            if _is_distinctive(secret):
                for spelling in _spellings(secret):
                    self._masks.pop(spelling, None)  # The newest are last.
                    self._masks[spelling] = f"redacted-{naming.short_hash(name)}"
        for spelling in list(self._masks)[:-_REMEMBERED]:
            del self._masks[spelling]

    def _hide(self, text: str) -> str:
        for secret in sorted((each for each in self._masks if each in text), key=len, reverse=True):
            text = text.replace(secret, self._masks[secret])
        return text

    def _hide_url(self, url: str) -> str:
        """The site itself is still asked for the URL as it wrote it."""
        if (hidden := self._hide(url)) != url and self._scope.is_own(url):
            self._client.unmask(hidden, url)
        return hidden


def _is_distinctive(secret: str) -> bool:
    """Masking a plain word or number would damage pages, and show what the secret is."""
    return len(secret) >= (16 if secret.isalpha() or secret.isdigit() else 7)


def _spellings(secret: str) -> set[str]:
    """`secret` holds bytes, one to a character, as a header does."""
    data = secret.encode("latin-1", "replace")
    decoded = unquote(secret, "latin-1")
    forms = {secret, decoded, html.escape(secret), quote(data, safe=""), quote_plus(data)}
    return set(filter(_is_distinctive, forms))


def _is_text(media_type: str) -> bool:
    is_scanned = media.kind_of(media_type) in media.REWRITTEN
    return is_scanned or media_type.startswith("text/") or media_type.endswith(("json", "xml"))


def _replace_content(result: Result, body: Body, data: bytes) -> None:
    body.discard()
    digest = hashlib.sha256(data).hexdigest()
    result.outcome = replace(body, content=data, size=len(data), digest=digest)
    if old := result.document:
        refresh = body.headers.get("refresh", "")
        result.document = Document(data, old.url, old.kind, old.charset, old.referrer, refresh)
    if result.original:
        result.original = zlib.compress(data, 1)
