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
    for page in _outline(starts, links):
        while page and page not in found:
            found[page] = None
            page = following.get(page, "")
    return list(found | dict.fromkeys(sorted(pages)))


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
