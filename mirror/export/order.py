"""The order in which a site means its pages to be read."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence


def in_order(
    starts: Sequence[str],
    links: Callable[[str], Iterable[str]],
    following: Mapping[str, str],
    pages: Iterable[str],
) -> list[str]:
    """A manual says which page is next. Otherwise a page follows the first that links to it."""
    found: dict[str, None] = {}
    for page in [*starts[:1], _longest_chain(following), *_outline(starts, links)]:
        _follow(page, following, found)
    return list(found | dict.fromkeys(sorted(pages)))


def _follow(page: str, following: Mapping[str, str], found: dict[str, None]) -> int:
    """Add a page and those that come next, and count them."""
    before = len(found)
    while page and page not in found:
        found[page] = None
        page = following.get(page, "")
    return len(found) - before


def _longest_chain(following: Mapping[str, str]) -> str:
    """Where the manual begins, if most pages are one run. Its home page need not be in that."""
    seen: dict[str, None] = {}
    firsts = sorted(following.keys() - set(following.values()))
    length, first = max(((_follow(p, following, seen), p) for p in firsts), default=(0, ""))
    return first if 2 * length > len(following) else ""


def _outline(starts: Sequence[str], links: Callable[[str], Iterable[str]]) -> Iterator[str]:
    children: dict[str, list[str]] = {page: [] for page in starts}
    waiting = deque(children)
    while waiting:
        for child in links(parent := waiting.popleft()):
            if child not in children:
                children[child] = []
                children[parent].append(child)
                waiting.append(child)
    stack = list(reversed(starts))
    while stack:
        yield (page := stack.pop())
        stack += reversed(children[page])
