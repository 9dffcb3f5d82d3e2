"""Between the site's URLs and the local server's: `/a?b` for its own, `/_external/HOST/a?b` else.

`offline/resolver.py` says which saved response answers a URL.
"""

import re
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.model import Capture, Place, Use
from mirror.offline.resolver import Resolver
from mirror.policy import matching
from mirror.policy.matching import Purpose
from mirror.store.snapshot import Snapshot
from mirror.urls import media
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
        self.resolver = Resolver(copy)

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
        if Use.is_refresh(use) or Use.is_possible_page(use):
            return True  # These could lead to the web with no click.
        is_loaded = Use.is_needed(use) or Use.is_data(use) or Use.is_beacon(use)
        return is_loaded and not self.keeps_foreign_assets

    def url_of(self, target: str) -> str:
        """The URL that a request stands for."""
        own = urls.resolve(self.copy.origin, self.copy.origin + target) or self.copy.origin + "/"
        foreign = _FOREIGN.fullmatch(target)
        if not foreign or self.copy.place(own).path:
            return own
        spellings = (
            urls.resolve(own, f"{s}://{foreign[1]}{foreign[2]}") for s in ("https", "http")
        )
        choices = [self.copy.key(url) for url in spellings if url] or [own]
        return max(choices, key=self._familiarity)

    def _familiarity(self, url: str) -> tuple[bool, bool]:
        return bool(self.copy.paths.get(url)), url in self.copy.redirects

    def url_of_file(self, target: str) -> str:
        """The URL whose file a request names, as one does that was copied from the folder."""
        return self._by_file.get(unquote(target.partition("?")[0][1:]), "")

    def exact(self, url: str) -> Capture | Moved | None:
        """What the site answered for this very URL."""
        copy = self.copy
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

    def near(self, url: str, purpose: Purpose, referrer: str) -> Capture | Moved | None:
        """For a URL that the crawl never asked for. `referrer` is the asking page's target."""
        target = self.local(url)
        if place := self.resolver.resolve(url, purpose):
            return self._answer_from(place, url)
        if (named := self.url_of_file(target)) and not self.copy.attempts.get(url):
            return Moved(302, self.local(named))
        # A file from another host that asks for "/a.js" means that host's.
        if (asker := _FOREIGN.fullmatch(referrer)) and not _FOREIGN.fullmatch(target):
            there = f"/{EXTERNAL}/{asker[1]}{target}"
            if self.copy.place(self.url_of(there)).path:
                return Moved(302, there)
        return None

    def _answer_from(self, place: Place, url: str) -> Capture | Moved | None:
        """A page's relative links work only at its own path, so a browser is sent there."""
        capture = self.copy.captures.get(place.url)
        is_same_path = unquote(urls.path(place.url)) == unquote(urls.path(url))
        if capture is None or is_same_path or not capture.is_page:
            return capture
        location = self.local(place.url)
        is_respelled = matching.stem(urls.path(place.url)) == matching.stem(urls.path(url))
        if is_respelled and "?" in url and "?" not in location:  # It is for the page's scripts.
            location += url[url.index("?") :]
        return Moved(302, f"{location}#{place.fragment}" if place.fragment else location)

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
