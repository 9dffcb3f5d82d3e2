"""`_mirror/search.html`, and the index as small scripts: file:// allows those, but not fetch.

`words-N.js` holds a range of terms with their places, and `pages-N.js` a run of pages with their
text. The page itself says which part holds what. parts.js reads them.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import sub
from typing import Any, TypeVar

from mirror import assets, urls
from mirror.search import excerpt, indexing, search, terms
from mirror.store.search_index import Index
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.urls.naming import ADDED, FOUND, href_from_own_page

K = TypeVar("K")
Adder = Callable[[str, bytes], object]
"""Writes a file, given its name under `_mirror/`."""
Linker = Callable[[str], tuple[str, str]]
"""Takes a page's path in the copy. Returns the reference to it, and the address to show."""

TEMPLATE = "search/templates/search.html"
PART_SIZE = 64 * 1024
_FORMAT = 2  # Raise this when the parts change, and they are written again.
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
_SETTINGS = {
    "unspaced": terms.UNSPACED,
    "accents": terms.ACCENTS,
    "invisible": terms.INVISIBLE,
    "quotes": terms.QUOTES,
    "plural": terms.PLURAL,
    "plain": terms.PLAIN,
    "queryTerms": terms.QUERY_TERMS,
    "termLength": terms.TERM_LENGTH,
    "shortestPrefix": terms.SHORTEST_PREFIX,
    "weights": search.WEIGHTS,
    "near": search.NEAR,
    "rivals": search.RIVALS,
    "snippet": excerpt.LENGTH,
    "snippetLead": excerpt.LEAD,
    "markedWords": excerpt.MARKED_WORDS,
    "context": excerpt.CONTEXT,
}


def write(store: Store) -> set[str]:
    """Returns the names of the parts in `_mirror/search/` that the page uses."""
    written = indexing.with_index(store, partial(_current_parts, store))
    _write_page(store, written["contents"] | _SETTINGS | {"found": FOUND})
    return set(written["sizes"])


def postpone(store: Store) -> None:
    """Leave the page as it is or, if there is none, write one that says to finish the copy."""
    if store.tree.size(f"{ADDED}/search.html") is None:
        _write_page(store, None)


def export(copy: Snapshot, add: Adder, link: Linker, site: str) -> None:
    """The page and its parts for an export, which has its pages elsewhere and no report."""
    contents = indexing.with_index(copy, partial(_parts, add, link))["contents"] | _SETTINGS
    home = link(copy.home)[0]
    page = assets.encoded(TEMPLATE, site=site, home=home, contents=contents, is_exported=True)
    add("search.html", page)


def _write_page(store: Store, contents: dict[str, Any] | None) -> None:
    site, home, unread = (
        urls.authority(store.origin),
        href_from_own_page(store.home),
        indexing.unread_pdfs(store),
    )
    page = assets.encoded(TEMPLATE, site=site, home=home, contents=contents, unread=unread)
    store.tree.add("search.html", page)


def _edition(index: Index) -> str:
    return indexing.digest_of([_FORMAT, indexing.VERSION, sorted(index.stamps().items())])


def _current_parts(store: Store, index: Index) -> dict[str, Any]:
    """Write the parts, unless they are there already and of this very index."""
    written: dict[str, Any] | None = index.get("page")
    if written and written["contents"]["edition"] == _edition(index):
        sizes = written["sizes"].items()
        if all(store.tree.size(f"{ADDED}/search/{name}") == size for name, size in sizes):
            return written
    written = _parts(store.tree.add, lambda path: (href_from_own_page(path), path), index)
    index.set("page", written)
    return written


def _parts(add: Adder, link: Linker, index: Index) -> dict[str, Any]:
    edition = _edition(index)
    written: dict[str, Any] = {"sizes": {}}
    with index.transaction():
        pages = index.pages()
        numbers = {page.id: number for number, page in enumerate(pages)}
        firsts: dict[str, int] = {}
        twins = {n: firsts.setdefault(page.group, n) for n, page in enumerate(pages)}
        contents = {
            "edition": edition,
            "lengths": [page.length for page in pages],
            "titleLengths": [len(page.title_terms.split()) for page in pages],
            "listings": [number for number, page in enumerate(pages) if page.is_listing],
            "twins": {str(number): first for number, first in twins.items() if first != number},
        }
        texts = enumerate(_text(index, page.path, link) for page in pages)
        for kind, rows in (("words", _words(index, numbers)), ("pages", texts)):
            contents[kind] = _write(add, kind, edition, rows, written["sizes"])
    written["contents"] = contents
    return written


def _text(index: Index, path: str, link: Linker) -> list[object]:
    _, entry = index.page(path)
    return [*link(path), entry.title, entry.sections]


def _words(index: Index, numbers: dict[int, int]) -> Iterator[tuple[str, list[object]]]:
    """For each term, a list for each page: its number, then the steps from place to place."""
    for term, by_page in index.places():
        postings: list[object] = [term]
        for id, places in by_page.items():
            postings.append([numbers[id], *map(sub, places, [0, *places])])
        yield term, postings


def _write(
    add: Adder, kind: str, edition: str, rows: Iterable[tuple[Any, Any]], sizes: dict[str, int]
) -> list[Any]:
    """Returns the first key of each part."""
    firsts: list[Any] = []
    for first, texts in _filled(rows):
        name = f"{kind}-{len(firsts)}.js"
        script = f'mirrorSearchPart("{name}","{edition}",[{",".join(texts)}]);\n'
        add(f"search/{name}", data := script.encode())
        sizes[name] = len(data)
        firsts.append(first)
    return firsts


def _filled(rows: Iterable[tuple[K, object]]) -> Iterator[tuple[K, list[str]]]:
    """Runs of rows as JSON, each with its first key. A large row gets a part to itself."""
    keys: list[K] = []
    texts: list[str] = []
    size = 0
    for key, row in rows:
        text = _COMPACT.encode(row)
        if texts and size + len(text) > PART_SIZE:
            yield keys[0], texts
            keys, texts, size = [], [], 0
        keys.append(key)
        texts.append(text)
        size += len(text)
    if texts:
        yield keys[0], texts
