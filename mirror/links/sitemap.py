"""URLs in sitemaps and feeds. No XML parser reads them, so no entity can ever be expanded."""

import re
import zlib
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from mirror import limits, urls
from mirror.links.markup import sniff
from mirror.links.text import Text

_ROOT = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]")
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|<(/?)([\w:.-]++)([^<>]*+)>(?:\s*+<!\[CDATA\[([^<>]*?)\]\]>|([^<]*+))",
    re.S,
)
_HREF = re.compile(r"""\s(?:href|url)\s*=\s*["']([^"']*)""")
# Only those of XML: HTML would read a sign into a bare `&copy=1`.
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,9}|#x[0-9a-fA-F]{1,9});")


class Entry(NamedTuple):
    """One URL of a sitemap."""

    url: str
    modified: str
    is_sitemap: bool


def entries(data: bytes, url: str, charset: str = "") -> list[Entry] | None:
    """What a sitemap, an index of sitemaps or a feed lists; None when it is none of them."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = zlib.decompressobj(wbits=31).decompress(data, limits.SITEMAP_SIZE)
        except zlib.error:
            return None
    text = Text(data, sniff(data, charset, xml=True)).value
    if root := _ROOT.search(text, 0, 65536):
        found = _listed(text, root[0][1:-1].removesuffix(root[1]))
    elif re.match(r"\s*https?://\S+\s*(\n|\Z)", text):
        found = ((line, "") for line in text.split())
    else:
        return None
    is_index = bool(root and root[1] == "sitemapindex")
    resolved = ((urls.resolve(url, reference), date) for reference, date in found if reference)
    return [Entry(each, date, is_index) for each, date in resolved if each]


def _listed(text: str, prefix: str) -> Iterator[tuple[str, str]]:
    location = modified = ""
    for tag in _TAG.finditer(text):
        if not tag[2]:
            continue
        name = tag[2].removeprefix(prefix)
        value = (tag[4] or _decode(tag[5] or "")).strip()
        if tag[1]:
            if name in ("url", "sitemap"):
                yield location, modified
                location = modified = ""
        elif name == "loc":
            location = value
        elif name == "lastmod":
            modified = ascii(value)[1:-1]  # It is only compared, and may hold any byte.
        elif name in ("link", "enclosure"):
            href = _HREF.search(tag[3])
            yield (_decode(href[1]) if href else value), ""


def _decode(text: str) -> str:
    return _REFERENCE.sub(lambda match: unescape(match[0]), text)
