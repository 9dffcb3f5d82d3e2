"""A page's own words, without the navigation and whatever else the site repeats."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mirror.links.markup import Element, Markup
from mirror.search.content import readable
from mirror.search.terms import tidy
from mirror.store.search_index import Entry

_BLOCKS = (
    "address, article, aside, blockquote, br, button, caption, center, dd, details, div, dl, dt,"
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li,"
    "main, noscript, ol, p, pre, section, summary, table, td, textarea, th, ul"
)
# Put into the tree to show in its text. Unicode keeps these for a program's own use.
_BREAK, _HEADING, _LINK, _LINK_END = "\ufdd0\ufdd1\ufdd2\ufdd3"
_MARKERS = re.compile("[\ufdd0-\ufdd3]")
_LINKED = re.compile(f"{_LINK}[^{_LINK_END}]*{_LINK_END}?|^[^{_LINK}{_LINK_END}]*{_LINK_END}")
_TITLE_PARTS = re.compile(r"( (?:[-|·•»–—]|::) )")
_TITLE_LENGTH = 200

_FEWEST_REPEATS = 3
# The share of pages that a line must be on to be left out, by its kind. A menu may be a section's.
_REPEATED = {"title": 0.5, "heading": 0.5, "text": 0.5, "links": 0.1}

Line = tuple[str, str]
"""A kind, one of `_REPEATED`, and the text of a block or of a part of the title."""


class Source(NamedTuple):
    name: str  # To show when the page has no title.
    title: str
    lines: list[Line]


def read(markup: Markup, name: str, removed: Sequence[str]) -> Source:
    """Changes the tree. `removed` holds the selectors of `--remove`."""
    root = readable(markup, removed)
    titles = root.select("title")
    title = tidy(titles[0].text)[:_TITLE_LENGTH] if titles else ""
    root.remove("head, title")
    _mark(root, "h1, h2, h3, h4, h5, h6", _HEADING, "")
    _mark(root, "a[href]", _LINK, _LINK_END)
    _mark(root, _BLOCKS, _BREAK, _BREAK)
    blocks = (_line(block) for block in root.text.split(_BREAK) if block.strip())
    return Source(name, title, [line for line in blocks if line[1]])


def _mark(root: Element, selector: str, before: str, after: str) -> None:
    for element in root.select(selector):
        element.insert_adjacent_html("afterbegin", before)
        element.insert_adjacent_html("beforeend", after)


def _line(block: str) -> Line:
    text = tidy(_MARKERS.sub("", block))
    if _HEADING in block:
        return "heading", text
    is_links = _LINK in block and not any(map(str.isalnum, _LINKED.sub("", block)))
    return "links" if is_links else "text", text


def repeated(sources: Iterable[Source]) -> set[Line]:
    counts: Counter[Line] = Counter()
    pages = 0
    for _, title, lines in sources:
        pages += 1
        parts = _TITLE_PARTS.split(title)[::2]
        counts.update({*(("title", part) for part in parts), *((k, text) for k, text in lines)})
    least = {kind: max(_FEWEST_REPEATS, share * pages) for kind, share in _REPEATED.items()}
    return {line for line, count in counts.items() if count >= least[line[0]]}


def entry(source: Source, common: set[Line]) -> Entry:
    name, title, lines = source
    kept = [(kind, text) for kind, text in lines if (kind, text) not in common]
    headings = [text for kind, text in kept if kind == "heading"]
    parts = ["", *_TITLE_PARTS.split(title)]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    own = [each for pair in pairs if ("title", pair[1]) not in common for each in pair]
    title = "".join(own[1:]) or "".join(headings[:1])[:_TITLE_LENGTH] or title or name
    # Menus that mark the current page often leave its title standing at the top.
    body = " ".join(text for _, text in kept if text != title)
    return Entry(title, " ".join(headings), body)
