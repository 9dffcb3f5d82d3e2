"""An original and the places of its targets in, a file that works from file:// out.

`convert` is pure, and its arguments can be pickled.
"""

import base64
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, Self

from mirror import urls
from mirror.links.context import UNAVAILABLE
from mirror.links.document import Document
from mirror.links.html import Page
from mirror.links.text import Edit
from mirror.model import Capture, Place, Use
from mirror.offline import guide, notice, scripts, security, sprites
from mirror.offline import page as pages
from mirror.options import Options
from mirror.urls import media, naming
from mirror.urls.media import Kind

# Raise this when conversion changes, and every file is converted again.
CONVERTER_VERSION = 3
_BLANK_IMAGE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
_relative = lru_cache(maxsize=8192)(naming.relative)


class Places(NamedTuple):
    """Where a file is in the copy, and where its targets are.

    It holds plain strings, which a benchmark shows to reach a worker process several times as fast.
    """

    path: str
    targets: Mapping[str, str]  # The path of each URL that has a file.
    fragments: Mapping[str, str]  # For a URL that redirects to a part of a page.
    inlined: Mapping[str, tuple[Capture, bytes]]  # What file:// blocks unless it is in the page.

    @classmethod
    def of(
        cls, path: str, targets: Mapping[str, Place], inlined: Mapping[str, tuple[Capture, bytes]]
    ) -> Self:
        paths = {url: place.path for url, place in targets.items() if place.path}
        fragments = {url: place.fragment for url, place in targets.items() if place.fragment}
        return cls(path, paths, fragments, inlined)


class Settings(NamedTuple):
    """What every conversion in one copy has in common."""

    domain: str
    options: Options


def convert(original: Document, places: Places, settings: Settings) -> bytes:
    options = settings.options
    has_runtime = needs_runtime(original, options)
    references = References(places, settings, has_runtime)

    def adjust(page: Page) -> list[Edit]:
        return pages.adjust(page, options) + sprites.inline(page, references.sprite)

    edits = pages.charset_edits(original) + original.edits(
        references.map, adjust, keep_given=options.scripts == "adapt", blocks_files=True
    )
    if original.page and options.remove and original.kind is not Kind.SVG:
        edits += pages.removals(original.page.markup, options.remove)
    if original.page and has_runtime:
        edits += scripts.adapt(original.page, places.path, settings.domain)
    elif original.page:
        edits += security.edits(original, original.page, options)
        if original.kind in media.PAGES and options.scripts == "adapt":
            edits += guide.edits(original.page, places.path, options, references.unsaved)
    # A module is run from its sidecar, so its file stays as it came.
    if options.scripts == "adapt" and original.script and not original.script.is_module:
        edits += original.script.edits(original.url)
    return original.text.edited(edits)


def needs_runtime(original: Document, options: Options) -> bool:
    page = original.page if original.kind in media.PAGES else None
    return options.scripts == "adapt" and page is not None and scripts.needs_runtime(page)


class References:
    """What a converted file says in place of each URL."""

    def __init__(self, places: Places, settings: Settings, has_runtime: bool = False) -> None:
        self._folder = places.path[: places.path.rfind("/") + 1]
        self._targets = places.targets
        self._fragments = places.fragments
        self._inlined = places.inlined
        self._settings = settings
        self._has_runtime = has_runtime
        self.unsaved: set[str] = set()  # The URLs that were met, and are left to lead to the web.

    def map(self, url: str, use: int) -> str | None:
        path = self._targets.get(url)
        if not path or use == Use.POSSIBLE_PAGE | Use.DROPPED:
            return self._unsaved(url, use)
        if url in self._inlined:
            is_inlined = (Use.is_inlined(use) and use != Use.SPRITE) or self._is_drawn(url, use)
            if is_inlined and (inline := self._data_url(url)):
                return inline
        reference = _relative(self._folder, path)
        if "?" in url and Use.is_classic_script(use):  # A script may read its own query.
            reference += url[url.index("?") :]
        return f"{reference}#{self._fragments[url]}" if url in self._fragments else reference

    def sprite(self, url: str) -> Document | None:
        capture, data = self._inlined.get(url, (None, b""))
        if capture is None or capture.kind is not Kind.SVG:
            return None
        return Document(data, capture.address, capture.kind, capture.charset)

    def _is_drawn(self, url: str, use: int) -> bool:
        """Whether a script reads a picture's pixels, which a browser refuses for a file."""
        capture, _ = self._inlined.get(url, (None, b""))
        is_picture = capture and capture.media_type.startswith("image/")
        is_shown = use == Use.ASSET and self._has_runtime
        return bool(capture and is_picture and is_shown and capture.kind is not Kind.SVG)

    def _unsaved(self, url: str, use: int) -> str | None:
        if url.startswith("mailto:"):
            return None
        if Use.is_beacon(use):
            return _BLANK_IMAGE
        is_own = urls.domain(url) == self._settings.domain
        is_blocked = is_own or self._settings.options.external_assets
        # The runtime's policy lets no frame load from the web.
        if Use.is_frame(use) and (is_blocked or self._has_runtime):
            return notice.for_frame(url)
        if Use.is_loaded(use) and is_blocked:
            return UNAVAILABLE + url
        if Use.is_refresh(use) and self._settings.options.scripts == "adapt":
            # It would lead to the web with no click, so it leads to the page that explains.
            return f"{_relative(self._folder, f'{naming.ADDED}/unsaved.html')}#{url}"
        self.unsaved.add(url)
        return url

    def _data_url(self, url: str) -> str | None:
        capture, data = self._inlined.get(url, (None, b""))
        if capture is None or capture.kind in media.PAGES:
            return None
        is_captions = data.lstrip(b"\xef\xbb\xbf")[:6] == b"WEBVTT"
        media_type = "text/vtt" if is_captions else capture.media_type
        return data_url(media_type, data)


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
