"""The changes that a page needs to open from file://, apart from its references."""

import re

from mirror.links.context import GIVEN
from mirror.links.document import Document
from mirror.links.html import CHECKED_NAMES, Page, rels, script_type
from mirror.links.markup import Element, Markup, declared_encoding
from mirror.links.text import Edit, known_label
from mirror.options import Options
from mirror.urls.media import Kind

_HINTS = frozenset({"preconnect", "dns-prefetch", "prefetch", "prerender", "modulepreload"})
_CSS_CHARSET = re.compile(r'@charset "[^"]*";')
_XML_DECLARATION = re.compile(r"<\?xml\s[^>]*\?>")
_EARLY = 640  # Browsers look in the first 1024 bytes, some of which the runtime's tags may take.
_RUNS = ("classic", "module", "importmap", "speculationrules")


def adjust(page: Page, options: Options) -> list[Edit]:
    markup = page.markup
    edits: list[Edit] = []
    for base in page.all("base"):
        edits += markup.set(base, "href", None)
        if page.has_scripts and options.scripts == "adapt" and (given := base.attr("href")):
            edits += markup.set(base, GIVEN, given)  # Routers read it.
    # A policy that names the site's host would block the local files.
    edits += map(markup.remove, page.meta("http-equiv", "content-security-policy"))
    for link in page.all("link"):
        if _is_hint(link, options):
            edits.append(markup.remove(link))
    # The first two fail on file:// even with the right hash, and the last calls the network.
    for element in page.checked:
        for name in CHECKED_NAMES if "-" not in element.tag else ():
            edits += markup.set(element, name, None)
    return edits + (_without_scripts(page) if options.scripts == "drop" else [])


def _is_hint(link: Element, options: Options) -> bool:
    """Whether a link only asks the browser to get ready, which would fail or call the network."""
    kinds = rels(link)
    if "preload" in kinds and "stylesheet" not in kinds:
        wanted = (link.attr("as") or "").lower()
        return wanted in ("fetch", "font") or (wanted == "script" and options.scripts == "drop")
    return bool(kinds) and kinds <= _HINTS


def _without_scripts(page: Page) -> list[Edit]:
    markup = page.markup
    edits = [markup.remove(each) for each in page.all("script") if script_type(each) in _RUNS]
    for element in markup.select("*"):
        for name in element.attrs:
            is_link = name in ("href", "src", "action", "formaction", "xlink:href")
            runs = is_link and (element.attr(name) or "").strip().lower().startswith("javascript:")
            if runs or name.startswith("on"):
                edits += markup.set(element, name, None)
        if element.tag == "noscript":  # What it holds is now what the reader should see.
            edits += markup.unwrap(element)
    return edits


def charset_edits(document: Document) -> list[Edit]:
    """Declare in the file an encoding that only a header declared."""
    text = document.text
    if text.bom or document.kind not in (Kind.HTML, Kind.XHTML, Kind.SVG, Kind.CSS):
        return []
    if text.label.startswith("utf-16"):
        return [Edit(0, 0, "\ufeff")]
    if document.page is None:
        return _css_charset(document)
    declared = declared_encoding(text.data[:_EARLY], document.xml)
    if declared == text.label or not _encoding_matters(document, document.page):
        return []
    if document.xml:
        declaration = _XML_DECLARATION.match(text.value)
        end = declaration.end() if declaration else 0
        return [Edit(0, end, f'<?xml version="1.0" encoding="{text.label}"?>')]
    markup = document.page.markup
    wrong = [each for each in document.page.all("meta") if _contradicts(each, text.label)]
    at = markup.head_start()
    return [Edit(at, at, f'<meta charset="{text.label}">'), *map(markup.remove, wrong)]


def _encoding_matters(document: Document, page: Page) -> bool:
    if not document.text.data.isascii() or document.text.label.startswith("iso-2022"):
        return True
    # Scripts and sheets with no encoding of their own take the page's, and so do forms.
    lends = page.all("script") or page.all("style") or page.all("form")
    has_sheet = any("stylesheet" in rels(link) for link in page.all("link"))
    return bool(document.charset and (lends or has_sheet))


def _contradicts(meta: Element, label: str) -> bool:
    is_header = (meta.attr("http-equiv") or "").lower() == "content-type"
    content = (meta.attr("content") or "").lower().partition("charset=")[2] if is_header else ""
    declared = meta.attr("charset") or content
    return bool(declared) and known_label(declared) != label


def _css_charset(document: Document) -> list[Edit]:
    text = document.text
    if text.data.isascii() or not document.charset:
        return []
    rule = f'@charset "{text.label}";'
    declared = _CSS_CHARSET.match(text.value)
    old = declared[0] if declared else ""
    return [] if old.lower() == rule else [Edit(0, len(old), rule)]


def removals(markup: Markup, selectors: tuple[str, ...]) -> list[Edit]:
    """BeautifulSoup picks the elements, and their places in the text say what to cut."""
    from bs4 import BeautifulSoup

    # Its parser raises on `<![ endif ]>`, which is a comment to browsers, as is `<!_ endif ]>`.
    soup = BeautifulSoup(re.sub(r"<!\[(?!CDATA\[)", "<!_", markup.text), "html.parser")
    lines = [0, *(match.end() for match in re.finditer("\n", markup.text))]
    tags = soup.select(", ".join(selectors))
    starts = {lines[(tag.sourceline or 1) - 1] + (tag.sourcepos or 0) for tag in tags}
    names = ", ".join({tag.name for tag in tags if re.fullmatch(r"[a-z][a-z0-9-]*", tag.name)})
    candidates = markup.select(names) if names else []
    return [markup.remove(each) for each in candidates if markup.start(each) in starts]
