"""Which files may be stale, and when each is worth checking.

A file is converted with the places that its targets have or are expected to get. It needs no check
unless one of those places changes, and none before its targets have arrived.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Callable

from mirror.model import Capture, Links, Place, Use
from mirror.store.store import Store
from mirror.urls import media

Known = dict[str, Place]

# This bounds memory. A file that counts on any other name is checked only when the run ends.
_MOST_EXPECTED = 5000


class Checks:
    """Remembers the place that each link was given, and notices when one changes."""

    def __init__(self, store: Store, is_awaited: Callable[[str], bool]) -> None:
        self._store = store
        self._is_awaited = is_awaited
        self._given: Known = {}  # The last answer for each link.
        self._changed_at: dict[str, int] = {}  # The version in which a link's answer last changed.
        self._version = 0
        self._passed: dict[str, tuple[str, int, int]] = {}  # Conversion, uses and version.
        self._due = OrderedDict[str, None]()
        self._expecting: dict[str, list[str]] = {}  # The files that count on each expected name.
        self._watching = defaultdict[str, list[str]](list)
        self._watchers: set[str] = set()

    @property
    def version(self) -> int:
        """It rises whenever an answer of `places` turns out wrong."""
        return self._version

    @property
    def is_due(self) -> bool:
        return bool(self._due)

    def places(self, links: Links, expects: bool = True) -> Known:
        """With `expects`, an awaited URL has the name that it suggests."""
        found, given = {}, self._given.get
        for url, use in links.items():
            if use != Use.DATA:  # What only scripts ask for is the runtime's business.
                place = given(url)
                # `settled` keeps an answer up to date only if no redirect or alias is involved.
                is_kept = place and place.path and place.url == url
                found[url] = place if place and is_kept else self._look_up(url, expects)
        return found

    def rely(self, url: str, places: Known) -> None:
        """Make a file due if one of its targets does not get the name that was expected."""
        for place in places.values():
            if (files := self._expecting.get(place.url)) is not None:
                files.append(url)

    def watch(self, url: str, places: Known) -> bool:
        """Make a file due when its last awaited target arrives. Returns whether it has one."""
        for place in reversed(places.values()):  # A page's last link tends to be fetched last.
            if self._is_awaited(place.url):
                self._watching[place.url].append(url)
                self._watchers.add(url)
                return True
        return False

    def settled(self, url: str) -> None:
        """A URL has had its outcome, so it and the files that waited for it are due."""
        version, expecting = self._version, self._expecting.pop(url, ())
        if url in self._given:
            self._look_up(url, expects=True)
        due = self._watching.pop(url, [])
        self._watchers.difference_update(due)
        if self._version != version:
            due += (file for file in expecting if file not in self._watchers)
        if url not in self._passed:
            due.append(url)
        self._due.update(dict.fromkeys(due))

    def next_due(self) -> str:
        return self._due.popitem(last=False)[0]

    def close(self) -> None:
        """Nothing more will arrive, so nothing is expected."""
        for url in self._given:
            self._look_up(url, expects=False)

    def passed(self, capture: Capture, version: int | None) -> None:
        """A file is current, given the places of a version. With None, it may not stay so."""
        if version is None:
            self._passed.pop(capture.url, None)
        else:
            self._passed[capture.url] = capture.conversion, capture.uses, version
        if version == self._version:
            self._due.pop(capture.url, None)

    def has_passed(self, url: str, conversion: str, uses: int) -> bool:
        """Whether a file was found current, and nothing that it depends on has changed since."""
        *state, version = self._passed.get(url, (None, None, 0))
        if state != [conversion, uses]:
            return False
        if version != self._version:
            changed_at = self._changed_at.get
            if any(changed_at(link, 0) > version for link in self._store.captures.links(url)):
                return False
            self._passed[url] = conversion, uses, self._version
        return True

    def _look_up(self, url: str, expects: bool) -> Place:
        place = self._store.place(url)
        if expects and not place.path and self._is_awaited(place.url):
            path = self._store.layout.preferred(place.url, media.expected(place.url))
            place = Place(place.url, path)
            if len(self._expecting) < _MOST_EXPECTED:
                self._expecting.setdefault(place.url, [])
        if self._given.get(url, place) != place:
            self._version += 1
            self._changed_at[url] = self._version
        self._given[url] = place  # Even if equal, as its path is then the store's own string.
        return place
