"""Whether a reader would notice how two versions of a page differ."""

import re

from mirror.links.document import Document
from mirror.model import Extent, Use
from mirror.urls import media
from mirror.urls.media import Kind

_TOKEN = re.compile(r"(?<![\w+-])(?=[\w+-]*?\d)[\w+-]{8,}")
_NOISE = re.compile(r"<!--.*?(?:-->|\Z)|[\w+-]{20,}|[\w+-]*\d[\w+.-]*|\s+", re.S)
_STAMP = re.compile(rb'"([0-9a-z]{5,40})"')
# Cells and the blocks inside them are set apart by spaces alone.
_BREAK = re.compile(r"\n|  ")


def extent(old: Document, new: Document) -> Extent:
    if old.kind is new.kind is Kind.SCRIPT and _only_stamps_differ(old.data, new.data):
        return Extent.MARKUP
    if old.kind not in media.PAGES or new.kind not in media.PAGES:
        return Extent.CONTENT
    if lines(old) != lines(new) or links(old) != links(new):
        return Extent.CONTENT
    is_noise = _NOISE.sub("", old.text.value) == _NOISE.sub("", new.text.value)
    return Extent.TOKENS if is_noise else Extent.MARKUP


def lines(document: Document) -> list[str]:
    """A page's title and its blocks of text."""
    if document.page is None:
        return []
    markup = document.page.markup
    blocks = [title.text for title in markup.select("head > title")]
    blocks += _BREAK.split(markup.visible_text())
    return list(filter(None, (" ".join(block.split()) for block in blocks)))


def links(document: Document) -> set[str]:
    """What a page leads to and shows. A nonce or a cache stamp in a query is masked."""
    certain = (url.partition("?") for url, use in document.links.items() if use & Use.CERTAIN)
    return {path + mark + _TOKEN.sub("*", query) for path, mark, query in certain}


def _only_stamps_differ(old: bytes, new: bytes) -> bool:
    """As in a loader's table of cache keys: several short strings, most of them with digits."""
    if len(old) != len(new) or _STAMP.sub(b"", old) != _STAMP.sub(b"", new):
        return False
    pairs = zip(_STAMP.findall(old), _STAMP.findall(new), strict=False)
    changed = [before + after for before, after in pairs if before != after]
    mixed = sum(not (each.isalpha() or each.isdigit()) for each in changed)
    return len(changed) >= 3 and mixed > len(changed) / 2
