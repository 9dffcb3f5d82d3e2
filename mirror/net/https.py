"""Keeps a host that speaks https from being asked over plain http, whatever its links say."""

from collections.abc import Iterable, Mapping

from mirror import urls


class HttpsOnly:
    """The sites that are asked only over https. Worker threads share it."""

    def __init__(self, starts: Iterable[str]) -> None:
        secure = [url for url in starts if url.startswith("https:")]
        self.hosts = frozenset(map(urls.hostname, secure))  # Their cookies never go over http.
        # A site is one domain with or without `www.`, and may have a certificate for only one.
        self._origins = {urls.domain(url): urls.origin(url) for url in secure}
        self._strict: set[str] = set()  # These have sent Strict-Transport-Security.
        self._plain: set[str] = set()

    def upgraded(self, url: str) -> str:
        origin = self._origins.get(urls.domain(url)) if url.startswith("http:") else None
        return origin + urls.target(url) if origin else url

    def note_answer(self, url: str, headers: Mapping[str, str]) -> None:
        domain = urls.domain(url)
        if url.startswith("https:") and domain not in self._plain:
            self._origins.setdefault(domain, urls.origin(url))
            self.hosts |= {urls.hostname(url)}
            if "Strict-Transport-Security" in headers:
                self._strict.add(domain)

    def allow_http(self, url: str) -> bool:
        """A site redirects from https to http. Returns whether that may be followed."""
        domain = urls.domain(url)
        if domain in self._strict:
            return False
        self._plain.add(domain)
        self._origins.pop(domain, None)
        self.hosts -= {urls.hostname(url)}
        return True
