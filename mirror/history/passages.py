"""How two texts differ, block by block and then word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_WORDS = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+|\s+")
_CONTEXT = 12  # Words and spaces to show on each side of a change.
_LOOK_AHEAD = 4
# Matching takes quadratic time, so longer stretches are compared more coarsely.
_MOST_MATCHED = 3000


class Piece(NamedTuple):
    mark: Literal["same", "removed", "added"]
    text: str


class Passage(NamedTuple):
    """A block of text before and after. One side is empty if it was added or removed whole."""

    old: str
    new: str

    def pieces(self) -> list[Piece]:
        """The changed words, with a few on each side."""
        old, new = _WORDS.findall(self.old), _WORDS.findall(self.new)
        pieces, at = [], 0
        for start, end, added in _edits(old, new):
            pieces.append(Piece("same", _shortened(old[at:start], at > 0, True)))
            pieces += Piece("removed", "".join(old[start:end])), Piece("added", "".join(added))
            at = end
        pieces.append(Piece("same", _shortened(old[at:], True, False)))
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
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) + len(new) > _MOST_MATCHED:
        yield head, head + len(old), new
        return
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=len(new) > 500)
    for tag, start, end, first, last in matcher.get_opcodes():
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
    a, b = ({word for word in _WORDS.findall(text) if word.strip()} for text in (first, second))
    return len(a & b) * 2 >= max(len(a), len(b))


def _shortened(words: Sequence[str], keeps_head: bool, keeps_tail: bool) -> str:
    if len(words) <= _CONTEXT * (keeps_head + keeps_tail) + 2:
        return "".join(words)
    head, tail = "".join(words[:_CONTEXT]) * keeps_head, "".join(words[-_CONTEXT:]) * keeps_tail
    return f"{head.rstrip()} … {tail.lstrip()}".removeprefix(" " * (not keeps_head))
