"""One page's main content as Markdown."""

import re
from collections.abc import Callable, Container, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.export.markdown import shapes
from mirror.export.task import title_of
from mirror.links.html import Page, rels
from mirror.links.markup import Element, Markdown, Markup
from mirror.search import text as search_text
from mirror.search.content import main_content
from mirror.search.terms import tidy

_ANCHOR = "mirror-anchor"
_ONE_LINE = f"a[href], code, pre, {shapes.HEADINGS}"  # An anchor goes before these, not inside.
_BLOCKS = frozenset({"section", "article", "pre", "table", "ul", "ol", "figure", "blockquote"})
_LINES = f"p, li, div, td, th, address, center, {shapes.HEADINGS}"
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
# A block of code is matched only to be passed over.
_GAP = re.compile(r"(^[ >]*+(`{3,}+)[^`\n]*+\n.*?^[ >]*+\2$)|\n{3,}", re.M | re.S)
_LONGEST_DESCRIPTION = 300
_OPTIONS = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    converters={
        _ANCHOR: lambda element, _: f'<a id="{escape(element.attr("name") or "")}"></a>',
        "sup": lambda _, inner: inner and f"<sup>{inner}</sup>",
        "sub": lambda _, inner: inner and f"<sub>{inner}</sub>",
    },
)


class Site(NamedTuple):
    """What converting a page needs to know of the others."""

    removed: Sequence[str]  # The selectors of `--remove`.
    repeated: set[tuple[str, str]]
    fragments: Container[str]  # Those that any page names in a link to another.
    link: Callable[[str, str], str]  # From a URL and its fragment to the reference to write.
    image: Callable[[str], str]


class Converted(NamedTuple):
    """A page as Markdown, with what the lists of pages need to know of it."""

    title: str
    description: str
    next: str  # The URL of the page that follows, if the page says.
    text: str


def convert(page: Page, site: Site) -> Converted:
    """Changes the page's tree."""
    markup = page.markup
    title = tidy(title_of(page))
    described = [tidy(meta.attr("content") or "") for meta in page.meta("name", "description")]
    nexts = (e.attr("href") for e in markup.select("link[rel], a[rel]") if "next" in rels(e))
    following = urls.resolve(page.base, next(nexts, None) or "", page.encoding) or ""
    content = _content(markup, site)
    heading = content.select_one("h1")
    title = search_text.entry(search_text.Source("", title, []), site.repeated).title
    title = title or (tidy(heading.text) if heading else "")
    _rewrite_images(content, page, site)
    named = _rewrite_links(content, page, site)
    _anchor(content, lambda name: name in named or name in site.fragments)
    shapes.reshape(content)
    text = _GAP.sub(lambda match: match[1] or "\n\n", content.to_markdown(_OPTIONS))
    return Converted(title, "".join(described[:1])[:_LONGEST_DESCRIPTION], following, text)


def _content(markup: Markup, site: Site) -> Element:
    content = main_content(markup, site.removed)
    for outline in content.select("[class*=toc i], [id*=toc i], .contents"):
        if _is_own_outline(outline):
            outline.extract()
    if content.tag == "body":  # Nothing marks the content, so drop what the site puts around it.
        lines = content.select(f":is({_LINES}):not(:has({_LINES}, pre))")
        common = {text for _, text in site.repeated}
        for edge in (lines, reversed(lines)):
            for line in edge:
                if (text := tidy(line.text)) and (text not in common or line.tag == "h1"):
                    break
                if text:
                    line.clear()
    return content


def _is_own_outline(element: Element) -> bool:
    """Whether it only lists places in this page, as the headings do."""
    links = element.select("a[href]")
    targets = {(link.attr("href") or "").partition("#")[0] for link in links}
    linked = sum(len(tidy(link.text)) for link in links)
    return len(links) > 1 and len(targets) == 1 and linked > 0.7 * len(tidy(element.text))


def _rewrite_images(content: Element, page: Page, site: Site) -> None:
    for image in content.select("img"):
        source = next(filter(None, map(image.attr, _SOURCES)), "").strip()
        source = source or (image.attr("srcset") or "").strip().partition(" ")[0]
        url = source if source.startswith("data:") else source and urls.resolve(page.base, source)
        if reference := url and site.image(url):
            image.attrs["src"] = reference
        else:
            image.extract()


def _rewrite_links(content: Element, page: Page, site: Site) -> set[str]:
    """Returns the fragments that the content names."""
    named = set()
    for heading in content.select(shapes.HEADINGS):
        link = heading.select_one("a[href^='#']")
        if link is not None and 2 * len(link.text) > len(heading.text):  # It leads to itself.
            del link.attrs["href"]
    for link in content.select("a[href]:not(pre *)"):
        href = (link.attr("href") or "").strip()
        url, fragment = urls.resolve(page.base, href, page.encoding), href.partition("#")[2]
        marks = "¶§#🔗" if fragment else ""
        is_seen = link.text.strip(f"{marks}\u200b \n\t") or link.select_one("img")
        if url and is_seen:
            link.attrs["href"] = site.link(url, fragment)
            named.add(unquote(fragment))
        elif fragment and not is_seen:  # A heading's link to itself.
            link.clear()
            del link.attrs["href"]
        elif not re.match(r"(?i)(ftps?|tel|sms|ircs?|news|magnet):", href) or not is_seen:
            del link.attrs["href"]
    return named


def _anchor(content: Element, is_named: Callable[[str], bool]) -> None:
    """Markdown has no ids, so each that a link names becomes an empty anchor."""
    for element in content.select("[id], a[name]"):
        names = element.attr("id"), element.attr("name") if element.tag == "a" else None
        for name in dict.fromkeys(names):
            if name and is_named(name) and not _is_heading_name(element, name):
                _place(Element(_ANCHOR, {"name": re.sub(r"[\s|]", "-", name)}), element)


def _is_heading_name(element: Element, name: str) -> bool:
    """Whether a reader of Markdown will give the heading here this very id."""
    heading = element if element.matches(shapes.HEADINGS) else element.select_one(shapes.HEADINGS)
    text = tidy(heading.text).lower() if heading else ""
    return re.sub(r"[^\w -]", "", text).replace(" ", "-") == name


def _place(anchor: Element, element: Element) -> None:
    if element.tag in ("tr", "thead", "tbody", "tfoot"):
        element = element.select_one("td, th") or element
    around = (each for each in (element, *element.ancestors) if isinstance(each, Element))
    outer = [each for each in around if each.matches(_ONE_LINE)]
    element = outer[-1] if outer else element
    if element.tag in _BLOCKS or element.matches(f"dl, {shapes.HEADINGS}"):
        element.insert_before(Element("p", None, [anchor]))
    elif outer or element.tag in ("img", "br", "hr", "a"):
        element.insert_before(anchor)
    else:
        element.insert(0, anchor)
