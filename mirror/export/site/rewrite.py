"""An original, with the fewest changes that let it work from a static host."""

import json
from collections.abc import Iterator
from urllib.parse import quote

from mirror import urls
from mirror.export.site import robots, searches
from mirror.export.site.base import Base, Rebaser
from mirror.export.site.layout import Layout, Location
from mirror.export.site.losses import Losses
from mirror.links.document import Document
from mirror.links.html import Page, rels
from mirror.links.markup import Element
from mirror.links.text import Edit, Text, splice
from mirror.model import Capture, Use
from mirror.offline import page as pages
from mirror.offline import search_boxes
from mirror.offline.search_boxes import Box
from mirror.policy.matching import Purpose
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.media import Kind
from mirror.urls.naming import ADDED, short_hash

FIND = f"/{ADDED}/find.html"
_HERE = "exported.invalid"  # What a relative reference resolves to, which tells it apart.
_WALKED = media.REWRITTEN - {Kind.SCRIPT}
_SHARED = "meta[property^='og:'], meta[name^='twitter:'], meta[property^='twitter:']"
_SHARED_URLS = (":url", ":secure_url", ":image", ":image:src", ":video", ":audio")


def is_text(capture: Capture) -> bool:
    name = capture.media_type
    is_named_so = name.startswith("text/") or name.endswith(("+xml", "+json"))
    return is_named_so or capture.kind is not Kind.OTHER


def forwarding_script(file: str) -> str:
    return f"{ADDED}/queries/{short_hash(file)}{short_hash(file[::-1])}.js"


class Rewriter:
    """Rewrites each file of one exported site."""

    def __init__(self, copy: Snapshot, layout: Layout, base: Base, losses: Losses) -> None:
        self.copy = copy
        self.layout = layout
        self.base = base
        self.losses = losses
        self.rebaser = Rebaser(copy.origin, base)
        self.removed = copy.options.remove
        self.unindexed: set[str] = set()  # The pages whose own tags keep search engines away.
        self._boxes: dict[Box, bool] = {}
        paths = {urls.path(url) for url in copy.paths if layout.is_own(url) and layout.address(url)}
        # A bundler names the folder of its files once, and adds their names to that.
        self._paths = paths | {path[: path.find("/", 1) + 1] for path in paths}

    def rewritten(self, capture: Capture, data: bytes, location: Location) -> bytes:
        if capture.kind in _WALKED:
            return _File(self, capture, data, location).rewritten()
        text = Text(data, capture.charset)
        edits = list(self.rebaser.origins(text.value))
        if capture.kind is not Kind.XML and self.layout.is_own(capture.url):
            edits += self.script_paths(text.value, (0, len(text.value)))
        return text.edited(edits)

    def as_fallback(self, capture: Capture, data: bytes) -> bytes:
        """A page that works at whatever address it is sent for."""
        return _File(self, capture, data, None).rewritten()

    def needs_server(self, box: Box, page: Capture) -> bool:
        if box not in self._boxes:
            self._boxes[box] = searches.needs_server(self.copy, box, page)
        return self._boxes[box]

    def script_paths(self, text: str, span: tuple[int, int]) -> Iterator[Edit]:
        return self.rebaser.paths(text, span, self._paths.__contains__)


class _File:
    """The edits to one file."""

    def __init__(
        self, site: Rewriter, capture: Capture, data: bytes, location: Location | None
    ) -> None:
        self._site = site
        self._capture = capture
        self._url = capture.url
        self._location = location
        url, depth = capture.address, urls.path(capture.url).count("/") - 1
        # Then its relative references would lead elsewhere.
        self._is_moved = (
            location is None
            or location.file.count("/") != depth
            or (urls.folder(location.address) != urls.folder(urls.target(url)))
        )
        if site.layout.is_own(url):
            url = f"{url.partition(':')[0]}://{_HERE}{urls.target(url)}"
        self._document = Document(data, url, capture.kind, capture.charset)

    def rewritten(self) -> bytes:
        document, site = self._document, self._site
        edits = pages.charset_edits(document) + document.edits(self._map, self._adjust)
        if (page := document.page) and document.kind in media.PAGES:
            edits += self._prelude(page) + self._robots_edits(page)
            edits += pages.removals(page.markup, site.removed) if site.removed else []
            for script in page.all("script"):
                edits += site.script_paths(page.markup.text, page.markup.content(script))
        return document.text.edited([*edits, *site.rebaser.origins(document.text.value)])

    def _real(self, url: str) -> str:
        return self._site.copy.origin + urls.target(url) if urls.authority(url) == _HERE else url

    def _address(self, url: str, purpose: Purpose) -> str:
        """One of the site's own that is not saved keeps its path. Another site's has none."""
        layout = self._site.layout
        if address := layout.nearest(url, purpose):
            return address
        end = self._site.copy.place(url).url
        if not layout.is_own(url):
            return ""
        return urls.target(url) if layout.is_own(end) else end

    def _map(self, url: str, use: int) -> str | None:
        if not url.startswith("http"):
            return None
        site, real = self._site, self._real(url)
        purpose = _purpose(use)
        if not site.layout.nearest(real, purpose):
            site.losses.unsaved(real, use, self._url, site.layout.serves(real))
        if not (address := self._address(real, purpose)):
            is_relative = urls.origin(url) == urls.origin(self._base())
            return url if is_relative else None  # It would now lead here.
        if Use.is_possible_page(use):  # The form's fields replace any query.
            address = urls.path(real)
        stays = url != real and address == urls.target(url)
        if stays and not (self._is_moved or site.base.prefix):
            return None
        return site.base.local(splice(address, site.rebaser.origins(address)))

    def _base(self) -> str:
        page = self._document.page
        return page.base if page else self._document.url

    def _adjust(self, page: Page) -> list[Edit]:
        markup = page.markup
        # A policy names the old host, and a hash is of a file before our changes.
        edits = list(map(markup.remove, page.meta("http-equiv", "content-security-policy")))
        for element in page.checked:
            url = self._resolved(page, element.attr("src") or element.attr("href"))
            if url and self._site.layout.nearest(url, Purpose.ASSET):
                edits += markup.set(element, "integrity", None)
        for element in page.all("base") if page.base != page.url else ():
            real = self._real(page.base)
            local = self._site.base.local(urls.target(real))
            edits += markup.set(element, "href", local if self._site.layout.is_own(real) else None)
        for element, name in _public_references(page):
            url = self._resolved(page, element.attr(name))
            if url and (address := self._address(url, Purpose.PAGE)):
                edits += markup.set(element, name, self._site.base.absolute(address))
        return edits + self._form_edits(page)

    def _resolved(self, page: Page, reference: str | None) -> str:
        url = urls.resolve(page.base, reference, page.encoding) if reference else None
        return self._real(url) if url and url.startswith("http") else ""

    def _form_edits(self, page: Page) -> list[Edit]:
        site, markup, edits = self._site, page.markup, []
        real = Page(markup, self._capture.address, page.encoding) if page.all("form") else page
        for form in real.all("form"):
            box = search_boxes.box_of(real, form)
            action = self._resolved(real, form.attr("action") or real.url)
            posts = (form.attr("method") or "").lower() == "post"
            if box and site.needs_server(box, self._capture):
                edits += markup.set(form, "action", site.base.local(f"{FIND}#{quote(box.field)}"))
                edits += markup.set(form, "method", None)
            elif site.layout.is_own(action) and (posts or not site.layout.serves(action)):
                site.losses.form(action, self._url)
        return edits

    def _robots_edits(self, page: Page) -> list[Edit]:
        """A tag says on any host what the old server said in a header."""
        if robots.forbids_indexing(robots.page_rules(page)):
            self._site.unindexed.add(self._url)
        if not (rules := robots.header_rules(self._capture)):
            return []
        at = page.markup.head_start()
        return [Edit(at, at, f'<meta name="robots" content="{rules}"/>')]

    def _prelude(self, page: Page) -> list[Edit]:
        site, location, code = self._site, self._location, []
        if location is None:
            return []
        if location.file in site.layout.forwarding:
            source = _literal(site.base.local("/" + forwarding_script(location.file)))
            script = f'Object.assign(document.createElement("script"),{{src:{source}}})'
            code.append(f"if(location.search)document.head.append({script})")
        old = urls.target(self._url)
        is_renamed = self._is_moved or location.address != old
        is_usable = site.layout.answers(old) and urls.hostname(self._url) not in old
        if page.all("script") and is_renamed and is_usable:
            # The page's own scripts know it by its old address.
            query = "" if "?" in old else "+location.search"
            address = f"{_literal(site.base.local(old))}{query}+location.hash"
            code.append(f'history.replaceState(null,"",{address})')
        at = page.markup.head_start()
        # A framework that takes over the document expects to find only its own tags.
        tag = f"<script>{';'.join(code)};document.currentScript.remove()</script>"
        return [Edit(at, at, tag)] if code else []


def _purpose(use: int) -> Purpose:
    if Use.is_navigation(use) or Use.is_frame(use):
        return Purpose.PAGE
    return Purpose.ASSET if Use.is_asset(use) else Purpose.DATA


def _public_references(page: Page) -> Iterator[tuple[Element, str]]:
    """Those that search engines and social sites read, which must be whole URLs."""
    for link in page.all("link"):
        if "canonical" in rels(link) or link.attr("hreflang"):
            yield link, "href"
    for meta in page.markup.select(_SHARED):
        if (meta.attr("property") or meta.attr("name") or "").endswith(_SHARED_URLS):
            yield meta, "content"


def _literal(text: str) -> str:
    return json.dumps(text).replace("<", r"\u003c").replace("&", r"\u0026")
