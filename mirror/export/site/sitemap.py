"""A sitemap of the published pages."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import count

from mirror.export.site.base import Base

NAME = "sitemap.xml"
_MOST_URLS = 50_000  # That the protocol allows in one file.
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def files(pages: list[str], base: Base, is_free: Callable[[str], bool]) -> dict[str, bytes]:
    """By name. The first is the sitemap, or the index of its parts if it has several."""
    names = filter(is_free, _names())
    main = next(names)
    if len(pages) <= _MOST_URLS:
        return {main: _listing("urlset", "url", pages)}
    parts = {
        next(names): _listing("urlset", "url", pages[start : start + _MOST_URLS])
        for start in range(0, len(pages), _MOST_URLS)
    }
    index = _listing("sitemapindex", "sitemap", (base.absolute(f"/{name}") for name in parts))
    return {main: index, **parts}


def _names() -> Iterator[str]:
    yield NAME
    yield from (f"sitemap-{number}.xml" for number in count(1))


def _listing(root: str, item: str, found: Iterable[str]) -> bytes:
    rows = "".join(f"<{item}><loc>{escape(url)}</loc></{item}>\n" for url in found)
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{_NAMESPACE}">\n'
    return f"{head}{rows}</{root}>\n".encode()
