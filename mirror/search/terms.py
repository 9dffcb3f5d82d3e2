"""Text and queries, cut into terms. terms.js does the same, and must stay in step."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

from mirror.store.search_index import Phrase

QUERY_TERMS = 64
TERM_LENGTH = 64
SHORTEST_PREFIX = 3
# Scripts with no spaces between words: each character is a term, and a run of them a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
ACCENTS = "[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]"
INVISIBLE = "[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
QUOTES = '["“”„«»「」]'
# Letters that Unicode does not take apart into a plain one and an accent.
PLAIN = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
PLURAL = "(?<=..)ies?$|(?<=ss|ch|sh|.x)es?$|(?<=..[^isu])s$"

_SPACED = 16  # Characters to a space, at most, in a script that has spaces.
_PLAIN = str.maketrans(PLAIN)
_MARKS = "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
_SINGLE = f"(?=\\w)[{UNSPACED}][{_MARKS}\uff9e\uff9f]*"
_LETTER = f"[^\\W_{UNSPACED}]"
_WORD = re.compile(f"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|{_SINGLE}")
_PIECE = re.compile(f"(?:{_SINGLE})+|[^ ,;、，。{UNSPACED}]+")


def tidy(text: str) -> str:
    """One line, with nothing that cannot be seen or encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub(INVISIBLE, "", text))
        text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return " ".join(text.split())


@functools.lru_cache(maxsize=1 << 16)
def _terms(word: str) -> tuple[str, ...]:
    """Nearly always one, but `½` has two."""
    bare = re.sub(ACCENTS, "", unicodedata.normalize("NFKD", word).lower())
    parts = _WORD.findall(unicodedata.normalize("NFC", bare.translate(_PLAIN)))
    return tuple(_singular(part[:TERM_LENGTH]) for part in parts)


def _singular(term: str) -> str:
    """Not always a word, but the same for an English noun and its plural."""
    return re.sub(PLURAL, lambda match: "y" * match[0].startswith("i"), term)


def split(text: str) -> list[str]:
    """Cutting at spaces first, and remembering each piece, saves a sixth of indexing a manual."""
    pieces = text.split()
    if len(text) > _SPACED * len(pieces):
        pieces = _WORD.findall(text)  # Or whole paragraphs would be remembered.
    return list(chain.from_iterable(map(_terms_of_piece, pieces)))


@functools.lru_cache(maxsize=1 << 16)
def _terms_of_piece(piece: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_terms, _WORD.findall(piece))))


def located(text: str) -> list[tuple[str, int, int]]:
    """Each term, with the start and the end of its word."""
    return [(term, *match.span()) for match in _WORD.finditer(text) for term in _terms(match[0])]


def spelling(text: str) -> str:
    """The words as they are written, but for case, which tells `dumps` from `dump`."""
    return " ".join(_WORD.findall(tidy(text).lower()))


def readings(query: str) -> list[list[Phrase]]:
    """The ways to read a query, to be tried in turn: as typed, then as an unfinished word."""
    phrases: list[Phrase] = []
    room = QUERY_TERMS
    parts = re.split(QUOTES, tidy(query))
    for number, part in enumerate(parts):
        for piece in [part] if number % 2 else _PIECE.findall(part):
            terms = tuple(split(piece)[:room])
            if terms and Phrase(terms) not in phrases:
                phrases.append(Phrase(terms))
                room -= len(terms)
    if not phrases:
        return []
    if len(phrases[-1].terms[-1]) < SHORTEST_PREFIX or not parts[-1]:
        return [phrases]
    return [phrases, [*phrases[:-1], Phrase(phrases[-1].terms, is_prefix=True)]]


def joined(phrases: Sequence[Phrase]) -> Phrase:
    """All of a query's words, together and in the order typed."""
    return Phrase(tuple(term for each in phrases for term in each.terms), phrases[-1].is_prefix)


def occurrences(phrase: Phrase, terms: Sequence[str]) -> Iterator[int]:
    """Where a phrase starts among some terms."""
    *first, last = phrase.terms
    for at, term in enumerate(terms[len(first) :]):
        ends = term == last or (phrase.is_prefix and term.startswith(last))
        if ends and list(terms[at : at + len(first)]) == first:
            yield at
