"""How far two responses for one URL differ, from a reader's point of view."""

import hashlib
import re
from enum import IntEnum
from typing import NamedTuple

from mirror.links.document import Document
from mirror.model import Use
from mirror.urls import media
from mirror.urls.media import Kind

_TOKEN = re.compile(r"(?<![\w+-])(?=[\w+-]*?\d)[\w+-]{8,}")
_NUMBER = re.compile(r"\w*\d\w*")
# Only what no reader can ever be shown. Anything that is missed here costs space, and no version.
_NOISE = re.compile(
    r"<!--(?!\[if).*?(?:-->|\Z)"
    r"""|(?:nonce|token|[cx]srf\w{0,20}|request[-_]?id|trace[-_]?id|timestamp)["']?\s*"""
    r"""(?:[:=]|content=)\s*["']?[\w+/=.-]{8,}"""
    r"""|<input\s(?=[^<>]{0,300}?type=["']?hidden)[^<>]{0,300}?value=["']?[\w+/=.-]{10,}""",
    re.S | re.I,
)
_STAMP = re.compile(rb'"([0-9a-z]{5,40})"')
_MANY_STAMPS = 20
_SHOWN_FIELDS = (
    "input[value]:not([type=hidden i], [type=password i], [type=radio i], [type=checkbox i])"
)


class Extent(IntEnum):
    """Each level includes those below it."""

    NONE = 0
    NOISE = 1  # Nonces, comments, validators and the like.
    MARKUP = 2  # Anything else that leaves a page's text and links as they were.
    CONTENT = 3  # A page's text or links, or any other file's bytes.


class Signature(NamedTuple):
    """Hashes of a body, from the finest to the coarsest."""

    markup: str  # Of all but its noise.
    content: str  # Of what a reader sees.
    words: str  # The same, with no numbers, so that a notice with the time in it stays one page.

    @classmethod
    def of_bytes(cls, digest: str) -> "Signature":
        return cls(digest, digest, digest)

    @classmethod
    def of(cls, document: Document) -> "Signature":
        if document.kind is Kind.SCRIPT:
            code = _hash(_without_stamps(document.data))
            return cls(_hash(document.data), code, code)
        if document.kind not in media.PAGES:
            return cls.of_bytes(_hash(document.text.value))
        shown = "\n".join([*lines(document), *sorted(links(document))])
        markup = _NOISE.sub("", document.text.value)
        return cls(_hash(markup), _hash(shown), _hash(_NUMBER.sub("", shown)))

    def extent(self, other: "Signature") -> Extent:
        """For two bodies that are not the same."""
        if self.content != other.content:
            return Extent.CONTENT
        return Extent.NOISE if self.markup == other.markup else Extent.MARKUP


def lines(document: Document) -> list[str]:
    """A page's title, its blocks of text, and what its fields show."""
    if document.page is None:
        return []
    markup = document.page.markup
    blocks = [title.text for title in markup.select("head > title")]
    blocks += markup.blocks()
    blocks += [field.attr("value") or "" for field in markup.select(_SHOWN_FIELDS)]
    return list(filter(None, (" ".join(block.split()) for block in blocks)))


def links(document: Document) -> set[str]:
    """What a page leads to and shows. A nonce or a cache stamp in a query is masked."""
    certain = (url.partition("?") for url, use in document.links.items() if Use.is_certain(use))
    return {path + mark + _TOKEN.sub("*", query) for path, mark, query in certain}


def _without_stamps(code: bytes) -> bytes:
    """A loader's table of cache keys holds short strings, most with both letters and digits."""

    def is_mixed(stamp: bytes) -> bool:
        return not (stamp.isalpha() or stamp.isdigit())

    stamps = _STAMP.findall(code)
    if len(stamps) >= _MANY_STAMPS and sum(map(is_mixed, stamps)) > len(stamps) / 2:
        return _STAMP.sub(b"", code)
    return _STAMP.sub(lambda stamp: b"" if is_mixed(stamp[1]) else stamp[0], code)


def _hash(data: str | bytes) -> str:
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    return hashlib.sha256(data).hexdigest()[:16]
