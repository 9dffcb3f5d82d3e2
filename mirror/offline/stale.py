"""Which files can be checked for staleness while the crawl waits for the network.

A file is worth checking once nothing that it refers to is still awaited.
"""

from collections import defaultdict, deque
from collections.abc import Callable

from mirror.model import Capture, Links, Place, Use
from mirror.store.captures import Captures

# A larger site is checked at the end instead, where the time is small beside the crawl's.
_MOST_WATCHED = 20_000
_MOST_REMEMBERED = 80_000


class _Places(dict[str, Place]):
    """Remembers answers, as most links of a site lead to a few places."""

    def __init__(self, place: Callable[[str], Place]) -> None:
        self._place = place

    def __missing__(self, url: str) -> Place:
        place = self._place(url)
        if len(self) < _MOST_REMEMBERED:
            self[url] = place
        return place


class Checks:
    def __init__(self, place: Callable[[str], Place], is_awaited: Callable[[str], bool]) -> None:
        self.places = _Places(place)  # Only those that were no longer awaited.
        self._due: deque[str] = deque()
        self._is_awaited = is_awaited
        self._place = place
        self._watching = defaultdict[str, list[str]](list)
        self._checked: dict[str, tuple[str, int]] = {}

    @property
    def is_due(self) -> bool:
        return bool(self._due)

    def next_due(self) -> str:
        return self._due.popleft()

    def settled(self, url: str) -> None:
        """A URL has had its outcome, so it and the files that waited for it are due."""
        if max(len(self._due), len(self.places)) < _MOST_WATCHED:
            self._due += url, *self._watching.pop(url, ())

    def is_ready(self, url: str, links: Links) -> bool:
        # Backwards, since a page's last link tends to be fetched last.
        for link, use in reversed(links.items()):
            if use != Use.DATA and link not in self.places:
                place = self._place(link)
                if self._is_awaited(place.url):
                    self._watching[place.url].append(url)
                    return False
                self.places[link] = place
        return True

    def passed(self, capture: Capture) -> None:
        self._checked[capture.url] = capture.conversion, capture.uses

    def close(self, captures: Captures) -> None:
        """Nothing more will arrive. A check does not count if an answer has changed since."""
        changed = {url for url, place in self.places.items() if self._place(url) != place}
        for url, _ in captures.linking_to(changed) if changed else ():
            self._checked.pop(url, None)
        for url in changed:
            del self.places[url]

    def has_passed(self, capture: Capture) -> bool:
        return self._checked.get(capture.url) == (capture.conversion, capture.uses)
