"""One response, read as whatever it is: its links, and the edits that would replace them."""

from html import escape

from mirror import urls
from mirror.links import attributes, css, manifest, markup, scripts
from mirror.links.context import Context, Mapper, collector
from mirror.links.html import Adjuster, Page
from mirror.links.js import Script
from mirror.links.lazy import lazy
from mirror.links.text import Edit, Text
from mirror.model import Headers, Links, Use
from mirror.urls import media
from mirror.urls.media import Kind

# Raise this when the scanners find more, and stored originals are read again.
SCANNER_VERSION = 3

SCANNED = media.REWRITTEN | {Kind.JSON}
_MARKUP = media.PAGES | {Kind.SVG}


class Document:
    """A body with the facts needed to read it. Its parts are parsed when first used."""

    def __init__(
        self,
        data: bytes,
        url: str,
        kind: Kind,
        charset: str = "",
        referrer: str = "",
        refresh: str = "",
    ) -> None:
        self.data = data
        self.refresh = refresh  # The Refresh header.
        self.referrer = referrer
        self.url = url
        self.kind = kind
        self.charset = charset
        self.xml = kind in (Kind.XHTML, Kind.SVG)

    def __reduce__(self) -> tuple[type["Document"], tuple[bytes, str, Kind, str, str, str]]:
        """Its trees cannot be pickled, so another process parses it again."""
        given = self.url, self.kind, self.charset, self.referrer, self.refresh
        return Document, (self.data, *given)

    def at(self, url: str) -> "Document":
        return Document(
            self.data,
            url,
            self.kind,
            charset=self.charset,
            referrer=self.referrer,
            refresh=self.refresh,
        )

    # Nothing is parsed until it is asked for, as that may happen in another process.

    @lazy
    def text(self) -> Text:
        if self.kind in _MARKUP:
            return Text(self.data, markup.sniff(self.data, self.charset, self.xml))
        if self.kind is Kind.CSS:
            return Text(self.data, self.charset or css.declared_charset(self.data))
        return Text(self.data, self.charset)

    @lazy
    def script(self) -> Script | None:
        return Script(self.text.value) if self.kind is Kind.SCRIPT else None

    @lazy
    def page(self) -> Page | None:
        if self.kind not in _MARKUP:
            return None
        return Page(markup.Markup(self.text.value, self.xml), self.url, self.text.codec)

    @lazy
    def links(self) -> Links:
        found: Links = {}
        collect = collector(found)
        self.edits(collect)
        for url, use in self._loaded_by_scripts():
            if url and url != self.url:
                collect(url, use)
        if self.page and _shares_other_host(self.url, found):
            for url in self.page.picture_links():
                if urls.domain(url) != urls.domain(self.url):
                    collect(url, Use.LINK | Use.MAYBE_FILE)
        return mark_nofollow(found) if self.page and self.page.nofollow else found

    def _loaded_by_scripts(self) -> scripts.Found:
        if self.page:
            return scripts.of_page(self.page)
        if self.script:
            return scripts.of_script(self.script, self.url, self.referrer)
        return scripts.of_json(self.text, self.url) if self.kind is Kind.JSON else iter(())

    def edits(
        self,
        mapper: Mapper,
        adjust: Adjuster | None = None,
        keep_given: bool = False,
        blocks_files: bool = False,
    ) -> list[Edit]:
        if self.page:
            keep_given &= self.kind is not Kind.SVG
            edits = self.page.edits(mapper, adjust, keep_given, blocks_files)
            return edits + self._refresh_edits(self.page, mapper)
        context = Context(
            self.url, self.text.codec, mapper, keeps_given=keep_given, blocks_files=blocks_files
        )
        if self.kind is Kind.CSS:
            return css.edits(self.text.value, context)
        if self.kind is Kind.MANIFEST:
            return manifest.edits(self.text.value, context)
        return []

    def _refresh_edits(self, page: Page, mapper: Mapper) -> list[Edit]:
        """A file has no headers, so where Refresh leads is written into the page."""
        if not self.refresh or self.kind is Kind.SVG:
            return []
        value = self.refresh.encode("latin-1").decode("utf-8", "replace")
        content = attributes.refresh(
            value, Context(self.url, self.text.codec, mapper, blocks_files=True)
        )
        if content == value and "://" not in value:  # It names no URL, and would only reload.
            return []
        at, end = page.markup.head_start(), "/>" if self.xml else ">"
        return [Edit(at, at, f'<meta http-equiv="refresh" content="{escape(content)}"{end}')]


def _shares_other_host(page: str, links: Links) -> bool:
    """Whether another host is both linked to and loaded from. It is quick, and seldom true."""
    own = urls.origin(page) + "/"
    foreign = [(urls.origin(url), use) for url, use in links.items() if not url.startswith(own)]
    loaded = {origin for origin, use in foreign if Use.is_asset(use)}
    return any(Use.is_link(use) and origin in loaded for origin, use in foreign)


def mark_nofollow(links: Links) -> Links:
    return {
        url: use | Use.NOFOLLOW if Use.is_navigation(use) else use for url, use in links.items()
    }


def says_nofollow(headers: Headers) -> bool:
    """Of X-Robots-Tag, only the rules that bind us are stored."""
    tag = headers.get("x-robots-tag", "")
    return any(word.strip() in ("nofollow", "none") for word in tag.split(","))
