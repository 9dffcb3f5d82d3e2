"""One page's main content as Markdown."""

import re
from collections.abc import Callable, Container, Sequence
from html import escape
from typing import NamedTuple

from mirror.export import articles
from mirror.export.markdown import shapes
from mirror.links.html import Page
from mirror.links.markup import Element, Markdown
from mirror.readable.formulas import tex_of
from mirror.readable.tree import HEADINGS, holding
from mirror.search.terms import tidy

_FORMULA = "mirror-formula"
_ANCHOR = "mirror-anchor"
_ONE_LINE = f"a[href], code, pre, {HEADINGS}"  # An anchor goes before these, not inside.
_BLOCKS = frozenset({"section", "article", "pre", "table", "ul", "ol", "figure", "blockquote"})
# A block of code is matched only to be passed over.
_GAP = re.compile(r"(^[ >]*+(`{3,}+)[^`\n]*+\n.*?^[ >]*+\2$)|\n{3,}", re.M | re.S)
# Where a reader that knows no TeX would see a tag or a link begin. TeX ignores a space there.
_MARKUP_IN_TEX = re.compile(r"<(?=\S)|\](?=[(\[:])")
_OPTIONS = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    converters={
        _ANCHOR: lambda element, _: f'<a id="{escape(element.attr("name") or "")}"></a>',
        _FORMULA: lambda element, _: element.attr("source") or "",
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
    is_saved: Callable[[str], bool]


class Converted(NamedTuple):
    """A page as Markdown, with what the lists of pages need to know of it."""

    title: str
    description: str
    next: str  # The URL of the page that follows, if the page says.
    text: str


def convert(page: Page, site: Site) -> Converted:
    """Changes the page's tree."""
    article = articles.read(page, site.removed, site.repeated)
    content = article.content
    _rewrite_images(content, page, site)
    named = articles.rewrite_links(content.select("a[href]:not(pre *)"), page, site.link)
    _anchor(content, lambda name: name in named or name in site.fragments)
    for formula in content.select("math:not(math *)"):
        _rewrite_formula(formula)
    shapes.reshape(content)
    text = _GAP.sub(lambda match: match[1] or "\n\n", content.to_markdown(_OPTIONS))
    return Converted(article.title, article.description, article.next, text)


def _rewrite_images(content: Element, page: Page, site: Site) -> None:
    for image in content.select("img"):
        found = articles.image_urls(image, page, site.is_saved)
        if reference := next(filter(None, map(site.image, found)), ""):
            image.attrs["src"] = reference
        else:
            articles.replace_with_its_text(image)


def _rewrite_formula(formula: Element) -> None:
    """As TeX between dollar signs, which GitHub, Obsidian and Pandoc all read."""
    tex = _MARKUP_IN_TEX.sub(r"\g<0> ", tex_of(formula))
    tex = re.sub(r"(?<!\\)\$", r"\\$", tex)
    if not tex:
        formula.extract()
        return
    is_in_cell = formula.closest("td, th") is not None
    if is_in_cell:  # A bar would end the cell.
        tex = tex.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")
    is_block = formula.attr("display") == "block" and not is_in_cell
    source = f"$${tex}$$" if is_block else f"${tex}$"
    written = holding(_FORMULA, source, {"source": source})
    formula.replace_with(Element("p", None, [written]) if is_block else written)


def _anchor(content: Element, is_named: Callable[[str], bool]) -> None:
    """Markdown has no ids, so each that a link names becomes an empty anchor."""
    for element in content.select("[id], a[name]"):
        names = element.attr("id"), element.attr("name") if element.tag == "a" else None
        for name in dict.fromkeys(names):
            if name and is_named(name) and not _is_heading_name(element, name):
                _place(Element(_ANCHOR, {"name": re.sub(r"[\s|]", "-", name)}), element)


def _is_heading_name(element: Element, name: str) -> bool:
    """Whether a reader of Markdown will give the heading here this very id."""
    heading = element if element.matches(HEADINGS) else element.select_one(HEADINGS)
    text = tidy(heading.text).lower() if heading else ""
    return re.sub(r"[^\w -]", "", text).replace(" ", "-") == name


def _place(anchor: Element, element: Element) -> None:
    if element.tag in ("tr", "thead", "tbody", "tfoot"):
        element = element.select_one("td, th") or element
    around = (each for each in (element, *element.ancestors) if isinstance(each, Element))
    outer = [each for each in around if each.matches(_ONE_LINE)]
    element = outer[-1] if outer else element
    if element.tag in _BLOCKS or element.matches(f"dl, {HEADINGS}"):
        element.insert_before(Element("p", None, [anchor]))
    elif outer or element.tag in ("img", "br", "hr", "a"):
        element.insert_before(anchor)
    else:
        element.insert(0, anchor)
