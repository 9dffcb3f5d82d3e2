"""Keeps our secrets out of the copy when the site echoes them in a page, a link or a header."""

import hashlib
import zlib
from dataclasses import replace

from mirror import limits
from mirror.auth import cookies
from mirror.crawl.result import Result
from mirror.links.document import Document
from mirror.model import Body, Redirected
from mirror.net.client import Client
from mirror.policy import secrets
from mirror.policy.scope import Scope
from mirror.urls import media

_REMEMBERED = 64  # Some sites change a cookie with every answer.


class Redaction:
    """Masks the secrets of a run in each result, before anything else sees it."""

    def __init__(self, client: Client, scope: Scope) -> None:
        self._client = client
        self._scope = scope
        self._masks: dict[str, str] = {}  # Each secret, and its label.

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
        if body.size > limits.PARSED_SIZE or not media.is_text(body.media_type):
            return False
        text = body.read().decode("latin-1")
        if (hidden := self._hide(text)) == text:
            return False
        _replace_content(result, body, hidden.encode("latin-1"))
        return True

    def _learn(self, url: str) -> None:
        found: dict[str, str] = {}
        if self._scope.is_own(url):
            for cookie in cookies.for_site(cookies.listed(self._client.cookies), url):
                value = (cookie.value or "").strip('"')
                if secrets.is_secret_cookie(cookie.name, value):
                    found[value] = cookie.name
        found |= self._client.credentials.known_secrets()
        for secret, name in found.items():
            if secrets.can_be_masked(secret):
                self._masks.pop(secret, None)  # The newest are last.
                self._masks[secret] = secrets.label(name)
        for secret in list(self._masks)[: -max(_REMEMBERED, len(found))]:
            del self._masks[secret]

    def _hide(self, text: str) -> str:
        for secret in sorted(self._masks, key=len, reverse=True):  # One may hold another.
            text = secrets.masked(text, secret, self._masks[secret])
        return text

    def _hide_url(self, url: str) -> str:
        """The site itself is still asked for the URL as it wrote it."""
        if (hidden := self._hide(url)) != url and self._scope.is_own(url):
            self._client.unmask(hidden, url)
        return hidden


def _replace_content(result: Result, body: Body, data: bytes) -> None:
    body.discard()
    digest = hashlib.sha256(data).hexdigest()
    result.outcome = replace(body, content=data, size=len(data), digest=digest)
    if old := result.document:
        refresh = body.headers.get("refresh", "")
        result.document = Document(
            data, old.url, old.kind, charset=old.charset, referrer=old.referrer, refresh=refresh
        )
    if result.original:
        result.original = zlib.compress(data, 1)
