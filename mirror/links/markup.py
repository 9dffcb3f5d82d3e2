"""HTML, XHTML or SVG as a tree that knows where each part lies in the text.

This is the only module that imports the parser.
"""

import re
from html import escape, unescape

import turbohtml
from turbohtml import Comment, Element, Markdown, Node
from turbohtml import Text as TextNode

from mirror.links.text import Edit, known_label

__all__ = [
    "Comment",
    "Element",
    "Markdown",
    "Markup",
    "Node",
    "TextNode",
    "declared_encoding",
    "quoted",
    "sniff",
]

# In XML these may close themselves, while an HTML parser would read on to their end tag.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)(?=(?:\s[^<>]*)?/>)")
_TAGS = {f"{name[:-1]}_": name for name in ("script", "style", "title", "textarea", "iframe")}
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding=["']([\w.:-]+)""")
_META_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}charset\s*=\s*["']?\s*([\w.:-]+)""", re.I)
_SPECIAL = re.compile("[&<>\"']")
_PROLOGUE = re.compile(r"(?:\s++|<!--.*?(?:-->|\Z)|<[!?][^>]*+>)*+", re.S)
# These read what the parser has written out, in which every tag is well formed.
_ATTRIBUTES = r'(?:[^>"]++|"[^"]*+")*+>'
_UNSEEN = re.compile(r"<!--.*?-->|<(script|style|template|iframe|noembed)[\s>].*?</\1>", re.S)
_PREFORMATTED = re.compile(r"<(pre|textarea)[\s>].*?</\1>", re.S)
_BLOCK_TAG = re.compile(
    r"</?(?:p|div|br|hr|h[1-6]|li|d[tdl]|[ou]l|t[dhr]|table|caption|pre|blockquote|section|article"
    r"|aside|nav|main|header|footer|figure|figcaption|form|fieldset|legend|details|summary|address"
    rf"|option|textarea|center)(?=[\s>]){_ATTRIBUTES}"
)
_ANY_TAG = re.compile(rf"</?[A-Za-z]{_ATTRIBUTES}")
_QUOTED = "\"[^\"]*+\"|'[^']*+'"
_DOCTYPE = rf"<!DOCTYPE(?:[^>\[\"']|{_QUOTED}|\[(?:[^\]\"']|{_QUOTED})*+\])*+>"
_XML_ROOT = re.compile(
    rf"(?:\s++|<!--.*?-->|<\?.*?\?>|{_DOCTYPE})*+"
    rf"<(?:[^>\"']|{_QUOTED})++>",
    re.S,
)


def sniff(data: bytes, label: str, xml: bool) -> str:
    """The encoding that a browser would use, given the label in the Content-Type header."""
    if label := known_label(label):
        return label
    if xml:
        match = _XML_ENCODING.match(data)
        return match[1].decode() if match else "utf-8"
    # Sniffing parses all that it is given, so stop after the declaration, or at once for ASCII.
    declaration = _META_CHARSET.search(data, 0, 4000)
    sample = data
    if declaration:
        sample = data[: declaration.end() + 80]
    elif data.isascii():
        sample = data[:80]
    return turbohtml.parse(sample, detect_encoding=True).encoding or "utf-8"


def declared_encoding(data: bytes, xml: bool) -> str:
    """What the file itself says, early enough to count: on disk there is no header."""
    match = _XML_ENCODING.match(data) if xml else _META_CHARSET.search(data, 0, 1024)
    if match:
        return known_label(match[1].decode())
    return "utf-8" if xml else ""


def quoted(value: str, mark: str = '"') -> str:
    if _SPECIAL.search(value):
        value = escape(value, quote=False).replace(mark, "&quot;" if mark == '"' else "&#39;")
    return f"{mark}{value}{mark}"


class Markup:
    """A parsed text. Its methods return edits to the text, and never change the tree."""

    def __init__(self, text: str, xml: bool = False) -> None:
        self.text = text
        self.xml = xml
        # The parser counts CRLF as one character. Each change here keeps every offset.
        source = text.replace("\r", "\n")
        if xml:
            source = _SELF_CLOSED.sub(lambda match: f"<{match[1][:-1]}_", source)
        self._tree = turbohtml.parse(
            source, source_locations=True, allow_declarative_shadow_roots=False
        )

    def select(self, selector: str) -> list[Element]:
        return self._tree.select(selector)

    def words(self) -> str:
        return self._tree.text

    def blocks(self) -> list[str]:
        """The text of each block and table cell, without the head, scripts and styles.

        The parser's own `to_text` lays tables out, which takes 130 times their size in memory.
        """
        body = self._tree.select_one("body")
        text = _UNSEEN.sub("", body.html) if body is not None else ""
        text = _PREFORMATTED.sub(lambda listing: listing[0].replace("\n", "<br>"), text)
        text = _ANY_TAG.sub("", _BLOCK_TAG.sub("\0", text))
        return unescape(text).split("\0")

    @staticmethod
    def tag(element: Element) -> str:
        name = element.tag.lower()
        return _TAGS.get(name, name)

    def is_xml(self, element: Element) -> bool:
        """Whether entities are decoded in the element's text, even in a style or a script."""
        return self.xml or element.namespace != turbohtml.Namespace.HTML

    def set(self, element: Element, name: str, value: str | None) -> list[Edit]:
        """Replace an attribute's value, add the attribute, or with None remove it."""
        location = element.source_location
        if location is None:
            return []
        if (span := location.attrs.get(name)) is None:
            if value is None or name in element.attrs:
                return []
            at = location.start_tag.start_offset + 1 + len(element.tag)
            return [Edit(at, at, f" {name}={quoted(value)}")]
        start, end = span.start_offset, span.end_offset
        if value is None:
            return [Edit(start, end, "")]
        prefix, equals, old = self.text[start:end].partition("=")
        mark = "'" if old.endswith("'") else '"'
        return (
            [Edit(start + len(prefix), end, "=" + quoted(value, mark))] if equals or value else []
        )

    def content(self, element: Element) -> tuple[int, int]:
        """Where the text of a style or a script lies."""
        location = element.source_location
        if location is None:
            return 0, 0
        start = location.start_tag.end_offset
        if location.end_tag is not None:
            return start, location.end_tag.start_offset
        unclosed = element.text and not self.is_xml(element)
        return start, len(self.text) if unclosed else start

    def extent(self, element: Element) -> tuple[int, int]:
        """Where an element lies, with all that it holds."""
        start, end = len(self.text), 0
        for each in (element, *element.select("*")):
            if location := each.source_location:
                start = min(start, location.start_tag.start_offset)
                end = max(end, (location.end_tag or location.start_tag).end_offset)
                if location.end_tag and each == element:
                    return start, end
        if element.text:  # With no end tag, its own text runs up to the next tag.
            next_tag = self.text.find("<", end)
            end = next_tag if next_tag >= 0 else len(self.text)
        return min(start, end), end

    def remove(self, element: Element) -> Edit:
        return Edit(*self.extent(element), "")

    def unwrap(self, element: Element) -> list[Edit]:
        """Remove an element's own tags, and keep what it holds."""
        location = element.source_location
        tags = (location.start_tag, location.end_tag) if location else ()
        return [Edit(tag.start_offset, tag.end_offset, "") for tag in tags if tag]

    @staticmethod
    def start(element: Element) -> int | None:
        location = element.source_location
        return location.start_tag.start_offset if location else None

    def body_end(self) -> int:
        """The last place where an element of ours would be inside the page."""
        closing = re.search(r"</(body|svg)\s*>\s*(</html\s*>\s*)?\Z", self.text[-200:], re.I)
        is_root = closing and (closing[1].lower() == "body" or self.xml)
        return len(self.text) - (len(closing[0]) if closing and is_root else 0)

    def root_start(self) -> int | None:
        """In XML, the place just inside the root element, unless that is empty."""
        root = _XML_ROOT.match(self.text)
        return root.end() if root and not root[0].endswith("/>") else None

    def head_start(self) -> int:
        """The first place where a tag of ours would be in the head, before any script."""
        prologue = _PROLOGUE.match(self.text)
        at = prologue.end() if prologue else 0
        for name in ("html", "head"):
            element = self._tree.select_one(name)
            if element is not None and (location := element.source_location):
                at = location.start_tag.end_offset
        return at
