"""How two texts differ, block by block and then word by word."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# A word takes the space before it, as spaces on their own would match anywhere.
_WORDS = re.compile(r"\s*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)")
_CONTEXT = 6  # Words to show on each side of a change.
_LOOK_AHEAD = 4
# Matching takes quadratic time, so longer stretches are compared more coarsely.
_MOST_MATCHED = 3000


class Piece(NamedTuple):
    """Some words of a passage, and what became of them."""

    mark: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A block of text before and after. One side is empty if it was added or removed whole."""

    old: str
    new: str

    def pieces(self) -> list[Piece]:
        """The changed words, with a few on each side."""
        old, new = _WORDS.findall(f" {self.old}"), _WORDS.findall(f" {self.new}")
        pieces: list[Piece] = []
        at = 0
        for start, end, new_words in _edits(old, new):
            removed, added = "".join(old[start:end]), "".join(new_words)
            same = _shortened(old[at:start], keeps_head=at > 0, keeps_tail=True)
            space = " " if (removed or added).startswith(" ") else ""
            pieces.append(Piece("same", same + space))
            pieces += Piece("removed", removed.lstrip()), Piece("added", added.lstrip())
            at = end
        pieces.append(Piece("same", _shortened(old[at:], keeps_head=True, keeps_tail=False)))
        pieces[0] = Piece("same", pieces[0].text.lstrip())
        return [piece for piece in pieces if piece.text]


def passages(old: Sequence[str], new: Sequence[str]) -> Iterator[Passage]:
    for start, end, added in _edits(old, new):
        removed = old[start:end]
        if len(removed) + len(added) > _MOST_MATCHED:
            removed, added = _without(removed, added), _without(added, removed)
        yield from _paired(removed, added)


def excerpt(found: Sequence[Passage], most: int | None) -> list[Passage]:
    """In order. New text comes before removals for a place, as it is what readers look for."""
    chosen = sorted(range(len(found)), key=lambda at: not found[at].new)[:most]
    return [found[at] for at in sorted(chosen)]


def _edits(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
    """Each stretch of `old` that was replaced, and what replaced it."""
    old_at = new_at = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if old_end > old_at or new_end > new_at:
            for start, end, added in _matched(old[old_at:old_end], new[new_at:new_end]):
                yield old_at + start, old_at + end, added
        old_at, new_at = old_end + 1, new_end + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Where long texts agree: the most items that each has just once, and both in one order."""
    if len(old) + len(new) <= _MOST_MATCHED:
        return []
    in_old, in_new = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    pairs = [(at, places[item]) for at, item in enumerate(old) if item in places]
    # The longest increasing subsequence. `ends[n]` is the best last pair for a length of n + 1.
    ends: list[int] = []
    before: list[int] = []
    for index, (_, place) in enumerate(pairs):
        length = bisect.bisect(ends, place, key=lambda end: pairs[end][1])
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    chain, index = [], ends[-1] if ends else -1
    while index >= 0:
        chain.append(pairs[index])
        index = before[index]
    return chain[::-1]


def _matched(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) + len(new) > _MOST_MATCHED:
        yield head, head + len(old), new
    elif old or new:
        # Nothing may count as junk, or common words would be marked though they have not changed.
        for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
            if tag != "equal":
                yield head + start, head + end, new[first:last]


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _without(lines: Sequence[str], others: Sequence[str]) -> list[str]:
    return list((Counter(lines) - Counter(others)).elements())


def _paired(removed: Sequence[str], added: Sequence[str]) -> Iterator[Passage]:
    """A removed block and a nearby added one that is much like it are one block, reworded."""
    at = 0
    for line in removed:
        nearby = range(at, min(at + _LOOK_AHEAD, len(added)))
        match = next((index for index in nearby if _are_alike(line, added[index])), None)
        if match is None:
            yield Passage(line, "")
            continue
        yield from (Passage("", each) for each in added[at:match])
        yield Passage(line, added[match])
        at = match + 1
    yield from (Passage("", each) for each in added[at:])


def _are_alike(first: str, second: str) -> bool:
    a, b = ({word.strip() for word in _WORDS.findall(text)} for text in (first, second))
    return len(a & b) * 2 >= max(len(a), len(b))


def _shortened(words: Sequence[str], keeps_head: bool, keeps_tail: bool) -> str:
    if len(words) <= _CONTEXT * (keeps_head + keeps_tail) + 1:
        return "".join(words)
    head = "".join(words[:_CONTEXT]) if keeps_head else ""
    tail = "".join(words[-_CONTEXT:]) if keeps_tail else ""
    return f"{head} …{tail}"
