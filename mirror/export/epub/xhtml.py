"""A page's content as valid XHTML, however invalid its HTML was.

Only the elements and attributes that are named here are written. Any other element gives its text.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from mirror.links.markup import Element, Node, TextNode
from mirror.readable import mathml
from mirror.readable.formulas import tex_of

NOTE = "aside, .admonition, .note, .tip, .warning, .caution, .important, .callout"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = {"abbr", "b", "bdi", "cite", "code", "del", "em", "i", "ins", "kbd", "mark", "q", "s"}
_INLINE |= {"samp", "small", "strong", "sub", "sup", "u", "var"}
_RENAMED = {"tt": "code", "strike": "s", "acronym": "abbr", "dfn": "em", "dir": "ul", "menu": "ul"}
# Each of these is a block, and one that has no rule of its own is written as a `div`.
_BLOCKS = _HEADINGS | {"address", "article", "aside", "blockquote", "caption", "center", "dd"}
_BLOCKS |= {"details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"}
_BLOCKS |= {"header", "hgroup", "hr", "legend", "li", "main", "ol", "p", "pre", "section"}
_BLOCKS |= {"summary", "table", "td", "th", "tr", "ul", "body", "dir", "menu"}
_SILENT = {"title", "head", "datalist", "annotation", "annotation-xml"}
_MATH_ROWS = {"mrow", "msqrt", "mphantom", "merror"}
_MATH_PARENTS = {"mtr": "mtable", "mtd": "mtr"}
_MATH_VARIANT = "normal|bold|italic|bold-italic|double-struck|script|fraktur"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLAIN_ID = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,199}")
_INNER = re.compile(r"page-[0-9]+\.xhtml(?:#[\w.-]+)?")
_ADDRESS = re.compile(r"(https?://[^/?#]+|[a-z]+:)([^#]*)(?:#(.*))?", re.I | re.S)
_DEEPEST = 100  # Below this, only the text is kept.


class Body(NamedTuple):
    """What goes into a chapter's `body`."""

    text: str
    ids: frozenset[str]
    has_formulas: bool


def body(content: Element) -> Body:
    """Its links and images must already lead to the book's files, or to the web."""
    return _Writer().write(content)


def escaped(text: str) -> str:
    return escape(_NOT_XML.sub("", text), quote=False).replace('"', "&quot;")


def identifier(name: str) -> str:
    """An id that needs no escaping, in XML or in a URL."""
    if _PLAIN_ID.fullmatch(name):
        return name
    return "id-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def web_address(url: str) -> str:
    """As RFC 3986 has it, which is stricter than a browser. Nothing if it is not an address."""
    found = _ADDRESS.fullmatch(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", url.strip()))
    if not found or not (found[2] or "/" in found[1]):
        return ""
    safe = "%/:@!$&'()*+,;=?"
    address = found[1] + quote(found[2], safe, errors="replace")
    return f"{address}#{quote(found[3], safe, errors='replace')}" if found[3] else address


class _Place(NamedTuple):
    """What the elements around allow."""

    takes_blocks: bool = True
    is_in_link: bool = False
    depth: int = 0

    def inside(self, *, takes_blocks: bool = True) -> "_Place":
        return _Place(self.takes_blocks and takes_blocks, self.is_in_link, self.depth + 1)


class _Writer:
    """Writes one chapter."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._has_formulas = False

    def write(self, content: Element) -> Body:
        text = self._tag("div", content, self._nodes(content.children, _Place()))
        return Body(text, frozenset(self._ids), self._has_formulas)

    def _nodes(self, nodes: Iterable[Node], place: _Place) -> str:
        parts = []
        for node in nodes:
            if isinstance(node, TextNode):
                parts.append(escaped(node.data))
            elif isinstance(node, Element):
                parts.append(self._element(node, place))
        return "".join(parts)

    def _element(self, element: Element, place: _Place) -> str:
        tag = _RENAMED.get(element.tag, element.tag)
        if tag in _SILENT:
            return ""
        if place.depth > _DEEPEST:
            return escaped(element.text)
        if tag == "br":
            return "<br/>"
        if tag == "img":
            return self._image(element)
        if tag == "math":
            return self._formula(element)
        if tag == "a":
            return self._link(element, place)
        if tag in _BLOCKS and place.takes_blocks:
            return self._block(tag, element, place)
        if tag in _BLOCKS:
            inner = self._nodes(element.children, place.inside())
            return self._tag("span", element, inner, ' class="block"')
        if tag in _INLINE and not (place.takes_blocks and _holds_blocks(element)):
            inner = self._nodes(element.children, place.inside(takes_blocks=False))
            return self._tag(tag, element, inner)
        return self._anchor(element) + self._nodes(element.children, place.inside())

    def _block(self, tag: str, element: Element, place: _Place) -> str:
        if tag == "hr":
            return self._tag("hr", element, "")
        if tag in ("ul", "ol"):
            return self._list(tag, element, place.inside())
        if tag == "dl":
            return self._definitions(element, place.inside())
        if tag == "table":
            return self._table(element, place.inside())
        if tag in _HEADINGS or tag == "pre" or (tag == "p" and not _holds_blocks(element)):
            inner = self._nodes(element.children, place.inside(takes_blocks=False))
            return self._tag(tag, element, inner)
        inner = self._nodes(element.children, place.inside())
        if tag == "blockquote":
            return self._tag(tag, element, inner)
        return self._tag("div", element, inner, ' class="note"' if element.matches(NOTE) else "")

    def _list(self, tag: str, element: Element, place: _Place) -> str:
        """Whatever lies between the items joins the one before it."""
        items: list[tuple[Element | None, list[Node]]] = []
        for node in _significant(element):
            if isinstance(node, Element) and node.tag == "li":
                items.append((node, list(node.children)))
            elif items:
                items[-1][1].append(node)
            else:
                items.append((None, [node]))
        inner = "".join(self._tag("li", item, self._nodes(nodes, place)) for item, nodes in items)
        attributes = ""
        if tag == "ol":
            attributes = _number(element, "start", 0, 10**6) + _choice(element, "type", "[1aAiI]")
        return self._tag(tag, element, inner, attributes)

    def _definitions(self, element: Element, place: _Place) -> str:
        """The list must begin with a term and end with a definition."""
        for group in element.select(":scope > div:has(> dt, > dd)"):
            group.unwrap()
        parts, last = [], ""
        for node in _significant(element):
            own = node if isinstance(node, Element) and node.tag in ("dt", "dd") else None
            tag = own.tag if own is not None else "dd"
            if tag == "dd" and not last:
                parts.append("<dt></dt>")
            nodes = own.children if own is not None else [node]
            inner = self._nodes(nodes, place.inside(takes_blocks=tag == "dd"))
            parts.append(self._tag(tag, own, inner))
            last = tag
        if last == "dt":
            parts.append("<dd></dd>")
        return self._tag("dl", element, "".join(parts))

    def _table(self, element: Element, place: _Place) -> str:
        parts = []
        captions = element.select(":scope > caption")
        if captions:
            inner = self._nodes(captions, place.inside(takes_blocks=False))
            parts.append(f"<caption>{inner}</caption>")
        groups = element.select(":scope > :is(thead, tbody, tfoot)")
        for number, group in enumerate(groups):
            rows = "".join(self._row(row, place.inside()) for row in group.select(":scope > tr"))
            is_head = number == 0 and group.tag == "thead"
            parts.append(self._tag("thead" if is_head else "tbody", group, rows))
        return self._tag("table", element, "".join(parts))

    def _row(self, row: Element, place: _Place) -> str:
        cells = []
        for cell in row.select(":scope > :is(td, th)"):
            spans = _number(cell, "colspan", 2, 1000) + _number(cell, "rowspan", 2, 65534)
            inner = self._nodes(cell.children, place.inside(takes_blocks=cell.tag == "td"))
            cells.append(self._tag(cell.tag, cell, inner, spans))
        return self._tag("tr", row, "".join(cells)) + "\n"

    def _link(self, link: Element, place: _Place) -> str:
        href = link.attr("href") or ""
        href = href if _INNER.fullmatch(href) else web_address(href)
        named = self._id(link.attr("name"))
        anchor = f"<span{named}></span>" if named else ""
        if not href or place.is_in_link:
            return anchor + self._anchor(link) + self._nodes(link.children, place.inside())
        inner = self._nodes(link.children, place.inside()._replace(is_in_link=True))
        return anchor + self._tag("a", link, inner, f' href="{escaped(href)}"')

    def _image(self, image: Element) -> str:
        source, text = escaped(image.attr("src") or ""), escaped(image.attr("alt") or "")
        width = _number(image, "width", 1, 10**4)
        return f'<img{self._id(image.attr("id"))} src="{source}" alt="{text}"{width}/>'

    def _formula(self, formula: Element) -> str:
        tex, is_block = escaped(tex_of(formula)), formula.attr("display") == "block"
        try:
            inner = "".join(_mathml(child, "math", 0) for child in mathml.children(formula))
        except ValueError:
            inner = ""
        if not inner:
            return self._tag("code", formula, tex, ' class="block"' if is_block else "")
        self._has_formulas = True
        attributes = f' xmlns="http://www.w3.org/1998/Math/MathML" alttext="{tex}"'
        if is_block:
            attributes += ' display="block"'
        return f"{self._anchor(formula)}<math{attributes}>{inner}</math>"

    def _tag(self, tag: str, element: Element | None, inner: str, attributes: str = "") -> str:
        if element is not None:
            attributes += self._id(element.attr("id")) + _choice(element, "dir", "ltr|rtl")
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _anchor(self, element: Element) -> str:
        """For an element that is not itself written."""
        attribute = self._id(element.attr("id"))
        return f"<span{attribute}></span>" if attribute else ""

    def _id(self, name: str | None) -> str:
        if not name or (name := identifier(name)) in self._ids:
            return ""
        self._ids.add(name)
        return f' id="{name}"'


def _holds_blocks(element: Element) -> bool:
    return any(isinstance(each, Element) and each.tag in _BLOCKS for each in element.descendants)


def _significant(element: Element) -> Iterator[Node]:
    for node in element.children:
        if isinstance(node, Element) or (isinstance(node, TextNode) and node.data.strip()):
            yield node


def _number(element: Element, name: str, least: int, most: int) -> str:
    value = (element.attr(name) or "").strip()
    is_valid = re.fullmatch("[0-9]{1,7}", value) and least <= int(value) <= most
    return f' {name}="{int(value)}"' if is_valid else ""


def _choice(element: Element, name: str, pattern: str) -> str:
    value = element.attr(name)
    return f' {name}="{value}"' if value and re.fullmatch(pattern, value) else ""


def _mathml(element: Element, parent: str, depth: int) -> str:
    """Raises ValueError for what could not be written faithfully, which is then shown as TeX."""
    tag, children = element.tag, mathml.children(element)
    if tag in _SILENT:
        return ""
    is_misplaced = _MATH_PARENTS.get(tag) != (parent if parent in ("mtable", "mtr") else None)
    if is_misplaced or depth > mathml.DEEPEST:
        raise ValueError(tag)
    if tag in mathml.TOKENS:
        attributes = _choice(element, "mathvariant", _MATH_VARIANT)
        if tag == "mo":
            attributes += _choice(element, "stretchy", "true|false")
        return f"<{tag}{attributes}>{escaped(element.text)}</{tag}>"
    if tag == "mspace":
        width = _choice(element, "width", r"[0-9]+(?:\.[0-9]+)?em")
        return f"<mspace{width}/>"
    if tag in ("semantics", "mstyle", "mpadded"):
        tag = "mrow"
    parts = [part for child in children if (part := _mathml(child, tag, depth + 1))]
    is_layout = tag in mathml.LAYOUTS and len(parts) == mathml.LAYOUTS[tag][0]
    if not (is_layout or tag in _MATH_ROWS or tag in ("mtable", "mtr", "mtd")):
        raise ValueError(tag)
    line = _choice(element, "linethickness", "0(?:px|em|pt)?") if tag == "mfrac" else ""
    return f"<{tag}{line}>{''.join(parts)}</{tag}>"
