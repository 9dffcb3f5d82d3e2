"""The part of a page that best answers a query. excerpt.js does the same."""

from collections.abc import Sequence
from typing import NamedTuple

from mirror.results import Piece
from mirror.search import terms
from mirror.store.search_index import Entry, Phrase, Section

LENGTH = 200
LEAD = 50
MARKED_WORDS = 12
CONTEXT = 40


class Excerpt(NamedTuple):
    """The fields of a `Hit` that say where in its page the match is."""

    snippet: tuple[Piece, ...]
    section: str
    fragment: str
    found: str  # The matches, between tabs, and on a second line the text at the best one.


class _Stretch(NamedTuple):
    """A heading or the text under it, and its matches."""

    text: str
    spans: list[tuple[int, int, int]]  # Start, end and the phrase's number.
    at: int  # The best place.
    merit: int  # How many phrases are there, and one more if they stand together.
    is_exact: bool = False  # Whether they stand together and are spelled as they were typed.


def of(entry: Entry, phrases: Sequence[Phrase], typed: str) -> Excerpt:
    """`typed` is the query's spelling."""
    sections = entry.sections or [Section("", "", "")]
    stretches = [_stretch(text, phrases, typed) for each in sections for text in each[1:]]

    def merit(n: int) -> tuple[int, bool, bool, int]:
        """Among equals a heading wins, then the spelling typed, then the most matches."""
        each, is_heading = stretches[n], n % 2 == 0
        return each.merit, is_heading, each.is_exact, 0 if is_heading else len(each.spans)

    best = max(range(len(stretches)), key=merit)
    shown = next((each for each in stretches[best | 1 :: 2] if each.text), stretches[best | 1])
    anchor, heading, _ = sections[best // 2]
    snippet = _snippet(shown, shown.at if best % 2 else 0)
    if anchor.startswith("page="):  # Of a PDF, which no script of ours can mark.
        return Excerpt(snippet, anchor.replace("page=", "Page "), f"#{anchor}", "")
    if not stretches[best].merit:  # Only the title matched.
        return Excerpt(snippet, "", "", "")
    found = _found(stretches, stretches[best])
    if heading == entry.title:
        return Excerpt(snippet, "", "", found)
    return Excerpt(snippet, heading, f"#{anchor}" if anchor else "", found)


def _stretch(text: str, phrases: Sequence[Phrase], typed: str) -> _Stretch:
    words = terms.located(text)
    plain = [term for term, _, _ in words]
    spans = sorted(
        (words[at][1], words[at + len(phrase.terms) - 1][2], number)
        for number, phrase in enumerate(phrases)
        for at in terms.occurrences(phrase, plain)
    )
    whole = terms.joined(phrases)
    together = [
        (words[at][1], words[at + len(whole.terms) - 1][2])
        for at in (terms.occurrences(whole, plain) if spans else ())
    ]
    for start, end in together:
        if terms.spelling(text[start:end]) == typed:
            return _Stretch(text, spans, start, len(phrases) + 1, is_exact=True)
    if together:
        return _Stretch(text, spans, together[0][0], len(phrases) + 1)
    best = most = last = 0
    for first, (start, _, _) in enumerate(spans):
        while last < len(spans) and spans[last][0] < start + LENGTH - 2 * LEAD:
            last += 1
        if (count := len({number for _, _, number in spans[first:last]})) > most:
            best, most = start, count
    return _Stretch(text, spans, best, most)


def _found(stretches: Sequence[_Stretch], best: _Stretch) -> str:
    matches = (each.text[start:end] for each in (best, *stretches) for start, end, _ in each.spans)
    marked = "\t".join(list(dict.fromkeys(matches))[:MARKED_WORDS])
    return f"{marked}\n{best.text[best.at : best.at + CONTEXT]}"


def _snippet(stretch: _Stretch, at: int) -> tuple[Piece, ...]:
    text = stretch.text
    start, end = _window(text, at)
    pieces, cursor = [], start
    if start > 0:
        pieces.append(Piece("…", False))
    for left, right, _ in stretch.spans:
        if cursor <= left < end:
            pieces += Piece(text[cursor:left], False), Piece(text[left:right], True)
            cursor = right
    pieces.append(Piece(text[cursor:end], False))
    if max(end, cursor) < len(text):
        pieces.append(Piece("…", False))
    return tuple(piece for piece in pieces if piece.text)


def _window(text: str, at: int) -> tuple[int, int]:
    """Around a match, and cut at spaces where there are any."""
    start = max(0, at - LEAD)
    if start:
        start = text.find(" ", start, at) + 1 or start
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - LEAD, end)) > 0:
        end = space
    return start, end
