"""Searching a copy. rank.js does the same in the search page, and must stay in step."""

from collections.abc import Sequence
from functools import partial

from mirror.results import Hit, Hits
from mirror.search import excerpt, terms
from mirror.search.indexing import Listener, unread_pdfs, with_index
from mirror.store.search_index import Index, Match, Phrase
from mirror.store.snapshot import Snapshot

WEIGHTS = (10, 3, 1)  # Of a match in the title, a heading and the text.
NEAR = 10  # The most words that may lie between those that count as near.
RIVALS = 10  # How many of the best pages have their titles compared with a name as it was typed.


def find(copy: Snapshot, query: str, limit: int, indexing: Listener | None = None) -> Hits:
    """The best pages first, and how many there are."""
    if not (readings := terms.readings(query)):
        return Hits()
    total, hits = with_index(copy, partial(_find, readings, terms.spelling(query), limit), indexing)
    return Hits(total, tuple(hits), unread_pdfs(copy))


def _find(
    readings: list[list[Phrase]], typed: str, limit: int, index: Index
) -> tuple[int, list[Hit]]:
    with index.transaction():
        for phrases in readings:
            if paths := _ranked(index, phrases):
                if len(phrases) == 1 and len(phrases[0].terms) > 1:
                    paths = _exact_titles_first(index, paths, typed)
                return len(paths), [_hit(index, path, phrases, typed) for path in paths[:limit]]
    return 0, []


def _exact_titles_first(index: Index, paths: list[str], typed: str) -> list[str]:
    """The index takes `json.dumps` and `json.dump` for one name, and each may have a page."""

    def differs(path: str) -> bool:
        _, entry = index.page(path)
        return f" {typed} " not in f" {terms.spelling(entry.title)} "

    return sorted(paths[:RIVALS], key=differs) + paths[RIVALS:]


def _ranked(index: Index, phrases: Sequence[Phrase]) -> list[str]:
    """Listings last; then words together, near and apart; then by score. Each page once."""
    together: dict[str, float] = {}
    near: set[str] = set()
    if len(phrases) > 1:
        together = {m.path: m.score for m in index.matches([terms.joined(phrases)], WEIGHTS)}
        near = {match.path for match in index.matches(phrases, WEIGHTS, NEAR)}

    def rank(match: Match) -> tuple[bool, int, float, str]:
        title, path = match.title_terms.split(), match.path
        named = [p for p in phrases if any(True for _ in terms.occurrences(p, title))]
        is_named = len(named) == len(phrases)
        is_together = len(phrases) == 1 or is_named or path in together
        # BM25 levels off too soon to put first the page whose title is the query.
        covered = min(1, sum(len(phrase.terms) for phrase in named) / max(1, len(title)))
        boost = 1 + len(named) / len(phrases) * (1 + 2 * covered) / 2
        score = (match.score + together.get(path, 0)) * boost
        distance = 2
        if is_together:
            distance = 0
        elif path in near:
            distance = 1
        return bool(match.is_listing) and not is_named, distance, -score, path

    best: dict[str, str] = {}
    for match in sorted(index.matches(phrases, WEIGHTS), key=rank):
        best.setdefault(match.group, match.path)
    return list(best.values())


def _hit(index: Index, path: str, phrases: Sequence[Phrase], typed: str) -> Hit:
    url, entry = index.page(path)
    return Hit(url=url, path=path, title=entry.title, **excerpt.of(entry, phrases, typed)._asdict())
