"""The nested table of contents."""

from collections.abc import Sequence
from typing import NamedTuple

from mirror.export.epub.chapter import Chapter
from mirror.export.epub.package import Entry

_DEEPEST = 6


class _Open(NamedTuple):
    """A chapter under which the next one could go."""

    chapter: Chapter
    entry: Entry


def gathered(chapters: Sequence[Chapter]) -> list[Chapter]:
    """Move the pages that the site gives no order, so that they follow the page above them."""
    chained = {name for each in chapters if each.next for name in (each.name, each.next)}
    loose = {chapter.name for chapter in chapters[1:]} - chained
    under: dict[str, list[Chapter]] = {"": []}
    for chapter in chapters:
        parents = [name for name in chapter.above if name in loose and chapter.name in loose]
        under.setdefault(parents[0] if parents else "", []).append(chapter)
    found: dict[str, Chapter] = {}
    waiting = under[""][::-1]
    while waiting:
        chapter = waiting.pop()
        found[chapter.name] = chapter
        waiting += reversed(under.get(chapter.name, []))
    # Pages that each claim to be part of the other have not been reached.
    return list((found | {chapter.name: chapter for chapter in chapters}).values())


def outline(chapters: Sequence[Chapter]) -> list[Entry]:
    """It keeps the reading order, so a chapter goes under the one before it, or one above that.

    A chapter with none under it lists its sections instead.
    """
    top: list[Entry] = []
    placed: list[_Open] = []
    path: list[_Open] = []
    is_stated = any(chapter.above for chapter in chapters)
    for chapter in chapters:
        del path[_depth(chapter, path, is_stated) :]
        entry = Entry(chapter.title, chapter.name, [])
        (path[-1].entry.children if path else top).append(entry)
        # The first page stands for the whole book, so the others do not go under it.
        if placed and len(path) < _DEEPEST - 1:
            path.append(_Open(chapter, entry))
        placed.append(_Open(chapter, entry))
    for chapter, entry in placed:
        if not entry.children and len(chapter.headings) > 1:
            for text, place in chapter.headings:
                entry.children.append(Entry(text, f"{chapter.name}#{place}", []))
    return top


def _depth(chapter: Chapter, path: list[_Open], is_stated: bool) -> int:
    """`is_stated` says whether the site shows its structure, by "up" links or by folders."""
    for depth in range(len(path), 0, -1):
        if path[depth - 1].chapter.name in chapter.above:
            return depth
    if is_stated:
        return 0
    # Any page may link to its neighbours, so only a list of links counts.
    for depth, each in enumerate(path, 1):
        if chapter.name in each.chapter.linked and each.chapter.is_listing:
            return depth
    return 0
