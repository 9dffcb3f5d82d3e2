"""What a converted file says in place of each URL."""

import base64
import hashlib
from collections.abc import Container
from functools import lru_cache

from mirror import limits, urls
from mirror.links.context import Mapper
from mirror.links.html import SPRITE
from mirror.model import Capture, Links, Use
from mirror.options import Options
from mirror.store.snapshot import Place, Snapshot
from mirror.urls import media, naming

# Never fetched, and still says what was there.
UNAVAILABLE = "about:invalid#"
_BLANK_IMAGE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
_LOADED = Use.NEEDED | Use.DATA
_relative = lru_cache(maxsize=8192)(naming.relative)


class References:
    """While a crawl runs, a URL in `awaited` is taken to get the name that it suggests."""

    def __init__(self, copy: Snapshot, options: Options, layout: naming.Layout) -> None:
        self.layout = layout
        self.awaited: Container[str] = ()
        self._copy = copy
        self._options = options
        self._predicted: dict[str, str] = {}

    def place(self, url: str) -> Place:
        place = self._copy.place(url)
        if place.path or place.url not in self.awaited:
            return place
        if (path := self._predicted.get(place.url)) is None:
            path = self.layout.preferred(place.url, media.expected(place.url))
            self._predicted[place.url] = path
        return Place(place.url, path)

    def arrived(self, url: str) -> None:
        self._predicted.pop(url, None)

    def places(self, links: Links) -> dict[str, Place]:
        return {url: self.place(url) for url, use in links.items() if use != Use.DATA}

    def stamp(self, capture: Capture, links: Links, places: dict[str, Place]) -> str:
        """A digest of all that a file's conversion depends on, apart from its original."""
        # What only scripts ask for is the runtime's business.
        written = [places[url] for url, use in links.items() if use != Use.DATA]
        parts = [path + fragment for _, path, fragment in written]
        parts += capture.path, capture.address, capture.charset
        inlined = [places[url] for url, use in links.items() if use & Use.INLINE]
        parts += [target.digest for target in map(self.inlined, inlined) if target]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    def inlined(self, place: Place) -> Capture | None:
        capture = self._copy.journal.capture(place.url) if place.path else None
        return capture if capture and capture.size <= limits.INLINED_SIZE else None

    def read(self, capture: Capture) -> bytes | None:
        try:
            with self._copy.original(capture) as file:
                return file.read()
        except OSError:
            return None

    def mapper(self, source: str, places: dict[str, Place]) -> Mapper:
        """For the file at the path `source`."""

        folder = source[: source.rfind("/") + 1]

        def map_url(url: str, use: int) -> str | None:
            place = places.get(url) or self.place(url)
            if not place.path or use == Use.FORM | Use.DROPPED:
                return self._unsaved(url, use)
            if use & Use.INLINE and use != SPRITE and (inline := self._data_url(place)):
                return inline
            reference = _relative(folder, place.path)
            if use & Use.SCRIPT and "?" in url:  # A script may read its own query.
                reference += url[url.index("?") :]
            return f"{reference}#{place.fragment}" if place.fragment else reference

        return map_url

    def _unsaved(self, url: str, use: int) -> str | None:
        if url.startswith("mailto:"):
            return None
        is_foreign = urls.domain(url) != self.layout.domain
        if use & Use.BEACON:
            return _BLANK_IMAGE
        if use & _LOADED and (self._options.external_assets or not is_foreign):
            return UNAVAILABLE + url
        return url

    def _data_url(self, place: Place) -> str | None:
        capture = self.inlined(place)
        if not capture or capture.kind in media.PAGES or (data := self.read(capture)) is None:
            return None
        media_type = (
            "text/vtt" if data.lstrip(b"\xef\xbb\xbf")[:6] == b"WEBVTT" else capture.media_type
        )
        return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
