"""A page's own words, in sections, without whatever the site repeats."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from mirror.links.markup import Element, Markup, TextNode
from mirror.readable.content import readable
from mirror.readable.formulas import tex_of
from mirror.search.terms import tidy
from mirror.store.search_index import Entry, Section

_HEADINGS = "h1, h2, h3, h4, h5, h6, dt[id]"  # The last names a function in most API manuals.
_BLOCKS = (
    "address, article, aside, blockquote, br, button, caption, center, dd, details, div, dl, dt,"
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li,"
    "main, noscript, ol, p, pre, section, summary, table, td, textarea, th, ul"
)
# Put into the tree to show in its text. Unicode keeps these for a program's own use.
_BREAK, _HEADING, _ANCHOR_END, _LINK, _INNER_LINK, _LINK_END = map(chr, range(0xFDD0, 0xFDD6))
_ANCHOR = re.compile(f"{_HEADING}([!-~]*){_ANCHOR_END}")
_ANY_MARKER = re.compile(f"[{_BREAK}-{_LINK_END}]")
_LINKED = re.compile(f"[{_LINK}{_INNER_LINK}][^{_LINK_END}]*")
_TITLE_PARTS = re.compile(r"( (?:[-|·•»–—]|::) )")
# These only lay a formula out, while a command such as `\alpha` is a word to search for.
_TEX_COMMAND = re.compile(r"\\(?:displaystyle|operatorname|text|math[a-z]+|left|right)\b")
_TITLE_LENGTH = 200
_ANCHOR_STEPS = 8

_FEWEST_REPEATS = 3
# The share of pages that a line must be on to be left out, by its kind. A menu may be a section's.
_REPEATED = {"title": 0.5, "heading": 0.5, "text": 0.5, "links": 0.1, "page": 1}
_TELLING = 100  # Two pages with one title, and a paragraph this long in common, are the same.


class Line(NamedTuple):
    """The text of a block."""

    kind: str  # One of `_REPEATED`.
    text: str
    anchor: str = ""  # The fragment that leads here, escaped.
    linked: int = 0  # How much of the text is in links to other pages.


class Source(NamedTuple):
    """All the text of a page, before what the site repeats is taken out."""

    name: str  # To show when the page has no title.
    title: str
    lines: list[Line]


Common = set[tuple[str, str]]
"""The kind and the text of each line, or part of a title, that the site repeats."""


def read(markup: Markup, name: str, removed: Sequence[str]) -> Source:
    """Changes the tree. `removed` holds the selectors of `--remove`."""
    root = readable(markup, removed)
    titles = root.select("title")
    title = tidy(titles[0].text)[:_TITLE_LENGTH] if titles else ""
    root.remove("head, title")
    for formula in root.select("math"):
        formula.set_text(f" {_TEX_COMMAND.sub(' ', tex_of(formula))} ")
    for heading, anchor in [(each, _anchor(each)) for each in root.select(_HEADINGS)]:
        for inner in heading.select(_BLOCKS):  # A heading is one line.
            _surround(inner, " ", "")
            inner.unwrap()
        _surround(heading, f"{_HEADING}{quote(anchor, errors='replace')}{_ANCHOR_END}", "")
    for link in root.select("a[href]"):
        is_inner = (link.attr("href") or "#").startswith("#")
        _surround(link, _INNER_LINK if is_inner else _LINK, _LINK_END)
    for block in root.select(_BLOCKS):
        _surround(block, _BREAK, _BREAK)
    lines = (_line(block) for block in root.text.split(_BREAK) if block.strip())
    return Source(name, title, [line for line in lines if line.text])


def _surround(element: Element, before: str, after: str) -> None:
    element.insert(0, TextNode(before))
    element.append(TextNode(after))


def _anchor(heading: Element) -> str:
    """Its own id, one inside it, or that of what begins just before it, with no text between."""
    if own := heading.attr("id") or _name(heading.select_one("[id], a[name]")):
        return own
    at = heading
    for _ in range(_ANCHOR_STEPS):
        before = at.previous_sibling
        if before is not None and not isinstance(before, Element) and not before.text.strip():
            before = before.previous_sibling
        step = at.parent if before is None else before
        if not isinstance(step, Element) or (before is not None and step.text.strip()):
            break
        at = step
        if name := _name(at):
            return name
    return ""


def _name(element: Element | None) -> str:
    return "" if element is None else element.attr("id") or element.attr("name") or ""


def _line(block: str) -> Line:
    if block.isascii() or not _ANY_MARKER.search(block):
        return Line("text", tidy(block))
    heading = _ANCHOR.search(block)
    text = tidy(_ANY_MARKER.sub("", _ANCHOR.sub("", block) if heading else block))
    # A link may begin in an earlier block.
    first, end, _ = block.partition(_LINK_END)
    if end and not _LINKED.search(first):
        block = _LINK + block
    links = _LINKED.findall(block)
    linked = min(len(text), sum(len(" ".join(x.split())) for x in links if x[0] == _LINK))
    if heading:
        return Line("heading", text, heading[1], linked)
    is_links = links and not any(map(str.isalnum, _LINKED.sub("", block)))
    return Line("links" if is_links else "text", text, "", linked)


def repeated(sources: Iterable[Source]) -> Common:
    counts: Counter[tuple[str, str]] = Counter()
    pages = 0
    for _, title, lines in sources:
        pages += 1
        parts = _TITLE_PARTS.split(title)[::2]
        counts.update({*(("title", part) for part in parts), *((x[0], x[1]) for x in lines)})
    least = {kind: max(_FEWEST_REPEATS, share * pages) for kind, share in _REPEATED.items()}
    return {line for line, count in counts.items() if count >= least[line[0]]}


def entry(source: Source, common: Common) -> Entry:
    name, whole_title, lines = source
    kept = [line for line in map(Line._make, lines) if line[:2] not in common]
    heading = next((line.text for line in kept if line.kind == "heading"), "")
    parts = ["", *_TITLE_PARTS.split(whole_title)]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    own = [each for pair in pairs if ("title", pair[1]) not in common for each in pair]
    title = "".join(own[1:]) or heading[:_TITLE_LENGTH] or whole_title or name
    # Menus that mark the current page often leave its title standing at the top.
    kept = [line for line in kept if line.text != title or line.kind == "heading"]
    # The parts of an index, or of a blog's archive, share a title and repeat each other.
    is_listing = _is_listing(kept, title)
    group = _group(title, "", []) if is_listing else _group(whole_title, heading, kept)
    return Entry(title, _sections(kept), is_listing, group)


def _sections(lines: Sequence[Line]) -> list[Section]:
    found: list[tuple[str, str, list[str]]] = []
    for kind, text, anchor, _ in lines:
        if kind == "heading":
            found.append((anchor, text, []))
        elif kind == "page":  # Of a PDF.
            found.append((anchor, "", [text]))
        elif found:
            found[-1][2].append(text)
        else:
            found.append(("", "", [text]))
    return [Section(anchor, heading, " ".join(texts)) for anchor, heading, texts in found]


def _is_listing(lines: Sequence[Line], title: str) -> bool:
    """Whether most of a page is links, as in an index, or lies under them, as in a blog's front."""
    linked = under = teasers = 0
    is_teaser = False
    for line in lines:
        if line.kind == "heading":
            is_teaser = line.linked >= 0.9 * len(line.text) and line.text not in title
            teasers += is_teaser
        linked += line.linked
        if is_teaser:
            under += len(line.text) - line.linked
    if teasers > 1:
        linked += under
    return 2 * linked > sum(len(line.text) for line in lines)


def _group(title: str, heading: str, lines: Sequence[Line]) -> str:
    """Equal for one page at several addresses, though a note or a counter on it may differ."""
    texts = [line.text for line in lines]
    longest = max(texts, key=len, default="")
    facts = [title, heading, longest if title and len(longest) >= _TELLING else texts]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
