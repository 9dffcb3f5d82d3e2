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
    found: str  # The words as the page spells them, and on a second line the text at the match.


class _Stretch(NamedTuple):
    """A heading or the text under it, and its matches."""

    text: str
    spans: list[tuple[int, int, int]]  # Start, end and the phrase's number.
    at: int  # The best place.
    merit: int  # How many phrases are there, and one more if they stand together.


def of(entry: Entry, phrases: Sequence[Phrase]) -> Excerpt:
    sections = entry.sections or [Section("", "", "")]
    stretches = [_stretch(text, phrases) for each in sections for text in each[1:]]

    def merit(n: int) -> tuple[int, bool, int]:
        """Among equals the first heading wins, or else the text with the most matches."""
        each = stretches[n]
        return each.merit, n % 2 == 0, len(each.spans) * (n % 2)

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


def _stretch(text: str, phrases: Sequence[Phrase]) -> _Stretch:
    words = terms.located(text)
    plain = [term for term, _, _ in words]
    spans = sorted(
        (words[at][1], words[at + len(phrase.terms) - 1][2], number)
        for number, phrase in enumerate(phrases)
        for at in terms.occurrences(phrase, plain)
    )
    for at in terms.occurrences(terms.joined(phrases), plain) if spans else ():
        return _Stretch(text, spans, words[at][1], len(phrases) + 1)
    best = most = last = 0
    for first, (start, _, _) in enumerate(spans):
        while last < len(spans) and spans[last][0] < start + LENGTH - 2 * LEAD:
            last += 1
        if (count := len({number for _, _, number in spans[first:last]})) > most:
            best, most = start, count
    return _Stretch(text, spans, best, most)


def _found(stretches: Sequence[_Stretch], best: _Stretch) -> str:
    matches = (each.text[start:end] for each in (best, *stretches) for start, end, _ in each.spans)
    words = dict.fromkeys(word for match in matches for word in match.split(" "))
    context = best.text[best.at : best.at + CONTEXT]
    return f"{' '.join(list(words)[:MARKED_WORDS])}\n{context}"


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
