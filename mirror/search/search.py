"""Searching a copy. The index is built on first use, and brought up to date before each use."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from mirror.search import terms as search_terms
from mirror.search import text as search_text
from mirror.store import search_index
from mirror.store.search_index import Index, Phrase
from mirror.store.snapshot import Snapshot

T = TypeVar("T")

# Raise the number when pages are read, or text is cut, in another way. Indexes are then rebuilt.
VERSION = f"1 {unicodedata.unidata_version}"
WEIGHTS = (10, 3, 1)  # Of a match in the title, a heading and the text.
SNIPPET = 200
SNIPPET_LEAD = 50
_SAMPLE = 500
_BATCH = 100


class Piece(NamedTuple):
    text: str
    matched: bool


class Hit(NamedTuple):
    """A page that was found. `path` is inside the copy, and every string is plain text."""

    url: str
    path: str
    title: str
    snippet: tuple[Piece, ...]


def search(
    copy: Snapshot, query: str, limit: int, indexing: Callable[[int], object] | None = None
) -> list[Hit]:
    """The best pages first. `indexing` is told how many pages must be read before the answer."""
    readings = search_terms.readings(query)
    return with_index(copy, partial(_find, readings, limit), indexing) if readings else []


def with_index(
    copy: Snapshot, work: Callable[[Index], T], indexing: Callable[[int], object] | None = None
) -> T:
    def run(index: Index) -> T:
        _update(index, copy, indexing)
        return work(index)

    return search_index.using(copy.root, VERSION, search_terms.split, run)


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _update(index: Index, copy: Snapshot, indexing: Callable[[int], object] | None) -> None:
    removed = copy.options.remove
    wanted = _pages(copy)
    if index.get("holds") == (holds := digest_of([wanted, removed])):
        return
    stamps, held = (
        {path: digest_of([page, removed]) for path, page in wanted.items()},
        index.stamps(),
    )
    new = [path for path, stamp in stamps.items() if held.get(path) != stamp]
    if indexing:
        indexing(len(new))
    index.replace(held.keys() - wanted.keys(), [])
    for start in range(0, len(new), _BATCH):
        paths, rows = new[start : start + _BATCH], []
        for path in paths:
            url, digest = wanted[path]
            if source := _read(copy, url, removed):
                rows.append((path, url, stamps[path], digest, source))
        index.replace(paths, rows)
    common = search_text.repeated(index.sample(_SAMPLE))
    index.clean(digest_of(sorted(common)), partial(search_text.entry, common=common))
    with index.transaction("IMMEDIATE"):
        # An original may be lost, or another process have indexed another moment of a crawl.
        if index.stamps() == stamps:
            index.set("holds", holds)


def _pages(copy: Snapshot) -> dict[str, tuple[str, str]]:
    """The URL and digest for each path. Pages with the same bytes count once."""
    pages: dict[str, tuple[str, str]] = {}
    digests = set()
    for url, path, digest in copy.captures.pages():
        has_moved = url in copy.redirects and copy.place(url).path != path
        if digest not in digests and not has_moved:
            digests.add(digest)
            pages[path] = url, digest
    return pages


def _read(copy: Snapshot, url: str, removed: Sequence[str]) -> search_text.Source | None:
    capture = copy.captures.get(url)
    document = capture and copy.document(capture)
    if not (capture and document and (page := document.page)):
        return None
    return search_text.read(page.markup, capture.path, removed)


def _find(readings: list[list[Phrase]], limit: int, index: Index) -> list[Hit]:
    with index.transaction():
        for phrases in readings:
            ranked = sorted(
                (-score * _boost(phrases, title.split()), path)
                for path, title, score in index.matches(phrases, WEIGHTS)
            )
            if ranked:
                return [_hit(index, path, phrases) for _, path in ranked[:limit]]
    return []


def _boost(phrases: Sequence[Phrase], title: list[str]) -> float:
    """BM25 levels off too soon to put first the page whose title is the query."""
    found = [p for p in phrases if any(True for _ in search_terms.occurrences(p, title))]
    covered = min(1, sum(len(phrase.terms) for phrase in found) / max(1, len(title)))
    return 1 + len(found) / len(phrases) * (1 + 2 * covered) / 2


def _hit(index: Index, path: str, phrases: Sequence[Phrase]) -> Hit:
    url, entry = index.page(path)
    return Hit(url, path, entry.title, snippet(entry.body, phrases))


def snippet(text: str, phrases: Sequence[Phrase]) -> tuple[Piece, ...]:
    """The first stretch of the text that has the most of the phrases."""
    words = search_terms.located(text)
    terms = [term for term, _, _ in words]
    spans = sorted(
        (words[at][1], words[at + len(phrase.terms) - 1][2], number)
        for number, phrase in enumerate(phrases)
        for at in search_terms.occurrences(phrase, terms)
    )
    start, end = _window(text, _densest(spans, len(phrases)))
    pieces, cursor = [Piece("…" * (start > 0), False)], start
    for left, right, _ in spans:
        if cursor <= left < end:
            pieces += Piece(text[cursor:left], False), Piece(text[left:right], True)
            cursor = right
    pieces += Piece(text[cursor:end], False), Piece("…" * (max(end, cursor) < len(text)), False)
    return tuple(piece for piece in pieces if piece.text)


def _densest(spans: list[tuple[int, int, int]], wanted: int) -> int:
    best = most = last = 0
    for first, (start, _, _) in enumerate(spans):
        while last < len(spans) and spans[last][0] < start + SNIPPET - 2 * SNIPPET_LEAD:
            last += 1
        if (count := len({number for _, _, number in spans[first:last]})) > most:
            best, most = start, count
        if most == wanted:
            break
    return best


def _window(text: str, at: int) -> tuple[int, int]:
    """Around a match, and cut at spaces where there are any."""
    start = max(0, at - SNIPPET_LEAD)
    if start:
        start = text.find(" ", start, at) + 1 or start
    end = start + SNIPPET
    if end < len(text) and (space := text.rfind(" ", end - SNIPPET_LEAD, end)) > 0:
        end = space
    return start, end
