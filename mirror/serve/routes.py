"""Between the site's URLs and the local server's: `/a?b` for its own, `/_external/HOST/a?b` else.

Scripts ask for URLs that no crawl could know, so a near miss is answered where that is safe.
"""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.model import Capture, Use
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.media import Kind
from mirror.urls.naming import EXTERNAL

_FOREIGN = re.compile(rf"/{EXTERNAL}/([^/?@\\]+)(/.*)", re.S)
_SHELL_TEXT = 200  # Room for "You need to enable JavaScript to run this app."


class Moved(NamedTuple):
    """A redirect to send."""

    status: int
    location: str


class Routes:
    """Translates between the site's URLs and the server's, for one snapshot."""

    def __init__(self, copy: Snapshot) -> None:
        self.copy = copy
        self.domain = urls.domain(copy.origin)
        self.keeps_foreign_assets = not copy.options.external_assets
        self._by_file = {path: url for url, path in copy.paths.items() if path}
        saved = [url for url, path in copy.paths.items() if path]
        self._known = {_plain(url): url for url in [*copy.redirects, *saved]}
        self._queries: dict[str, list[str]] = defaultdict(list)
        for url in saved:
            if "?" in url:
                self._queries[_plain(url.partition("?")[0])].append(url)

    def local(self, url: str) -> str:
        """The reference that asks this server for a URL."""
        target = urls.target(url)
        if urls.domain(url) != self.domain:
            return f"/{EXTERNAL}/{urls.authority(url)}{target}"
        return "/." + target if target.startswith("//") else target  # Or it would name a host.

    def is_local(self, url: str, use: int = Use.LINK) -> bool:
        """Whether a reference should lead here, if only to hear that the copy lacks it."""
        if urls.domain(url) == self.domain or self.copy.place(url).path:
            return True
        if Use.is_refresh(use) or Use.is_possible_page(
            use
        ):  # These could lead to the web with no click.
            return True
        return (
            Use.is_needed(use) or Use.is_data(use) or Use.is_beacon(use)
        ) and not self.keeps_foreign_assets

    def url_of(self, target: str) -> str:
        """The URL that a request stands for."""
        own = urls.resolve(self.copy.origin, self.copy.origin + target) or self.copy.origin + "/"
        foreign = _FOREIGN.fullmatch(target)
        if not foreign or _plain(own) in self._known:
            return own
        spellings = (
            urls.resolve(own, f"{s}://{foreign[1]}{foreign[2]}") for s in ("https", "http")
        )
        choices = [self.copy.key(url) for url in spellings if url] or [own]
        return max(choices, key=self._familiarity)

    def _familiarity(self, url: str) -> tuple[bool, bool]:
        bare = _plain(url.partition("?")[0])
        is_known = _plain(url) in self._known or bare in self._known or bare in self._queries
        return bool(self.copy.paths.get(url)), is_known

    def exact(self, url: str) -> Capture | Moved | None:
        copy = self.copy
        if url not in copy.paths and url not in copy.redirects:
            url = self._known.get(_plain(url), url)  # Clients differ in what they escape.
        place = copy.place(url)
        if place.url == url or url not in copy.redirects:
            return copy.captures.get(url) if place.path else None
        status, location = copy.redirects[url]
        target, mark, fragment = location.partition("#")
        if not self.is_local(target):
            return Moved(status, location)
        if self.local(target) == self.local(url):  # From http to https, on another host.
            return copy.captures.get(place.url) if place.path else None
        return Moved(status, self.local(target) + mark + fragment)

    def near(self, url: str, target: str, referrer: str) -> Capture | Moved | None:
        """For a URL that the crawl never asked for. `referrer` is the asking page's target."""
        if self.copy.attempts.get(url):
            return None
        if capture := self._whatever_the_query(url):
            return capture
        bare, mark, query = url.partition("?")
        by_name = self._by_file.get(unquote(target.partition("?")[0][1:]))
        for other in [*_spellings(bare), *filter(None, [by_name])]:
            if other != bare and self.copy.place(other).path:
                kept = "" if "?" in other else mark + query
                return Moved(302, self.local(other) + kept)
        # A file from another host that asks for "/a.js" means that host's.
        if (asker := _FOREIGN.fullmatch(referrer)) and not _FOREIGN.fullmatch(target):
            there = f"/{EXTERNAL}/{asker[1]}{target}"
            if self.copy.place(self.url_of(there)).path:
                return Moved(302, there)
        return None

    def _whatever_the_query(self, url: str) -> Capture | None:
        """As for `search.html?q=a` or `a.css?v=2`: no query has been seen to change the answer."""
        bare = _plain(url.partition("?")[0])
        plain = self._known.get(bare, "")
        found: Capture | None = None
        for each in [plain, *self._queries.get(bare, [])]:
            capture = self.copy.captures.get(each) if self.copy.paths.get(each) else None
            if found and capture and capture.digest != found.digest:
                return None
            found = found or capture
        if found is None or found.url == plain:
            return found
        is_part = found.kind in (Kind.CSS, Kind.SCRIPT) or found.media_type.startswith("font/")
        return found if is_part else None

    @cached_property
    def home(self) -> str:
        return self._by_file.get(self.copy.home, "")

    @cached_property
    def shell(self) -> Capture | None:
        """The home page of a single-page app, which its server sends for every route."""
        home = self.copy.captures.get(self.home)
        if not home or home.kind not in media.PAGES:
            return None
        page = self.copy.page(home)
        if not page or not page.all("script") or page.markup.select("a[href]"):
            return None
        return home if len("".join(page.words.split())) < _SHELL_TEXT else None

    @cached_property
    def script_origins(self) -> list[str]:
        """Where a module could be imported from by an absolute URL."""
        scripts = (url for path, url in self._by_file.items() if path.endswith((".js", ".mjs")))
        return sorted(set(map(urls.origin, scripts)))


def _plain(url: str) -> str:
    """One spelling of a URL, but for the escapes that change its meaning."""
    return unquote(re.sub(r"(?i)%(?=2[356bf]|3[df])", "%25", url), errors="surrogateescape")


def _spellings(url: str) -> list[str]:
    """What static hosts take for the same page."""
    stem = re.sub(r"(/index)?\.html?$|/$", "", url)
    return [stem + ending for ending in ("/", "", ".html", "/index.html") if stem.count("/") >= 2]
