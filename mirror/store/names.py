"""Which file each URL of a copy has. URLs with equal bytes and links share one."""

from collections.abc import Container, Mapping

from mirror.model import Capture, Links
from mirror.policy import claims
from mirror.store.captures import Captures
from mirror.store.tree import Tree


class Names:
    """Hands out file names. It never gives one under which the user has something."""

    def __init__(
        self,
        paths: Mapping[str, str],
        captures: Captures,
        tree: Tree,
        earlier: "Names | None" = None,
    ) -> None:
        """What `earlier` had given and is not in `paths` is about to be removed, so it is free."""
        self._captures = captures
        self._tree = tree
        self._earlier = earlier
        self._claims = claims.Claims(self._is_occupied)
        self._sharers: dict[str, set[str]] = {}  # The URLs of each file that has several.
        for url, path in paths.items():
            if path and (holder := self._claims.holder(path)):
                self._sharers.setdefault(path, {holder}).add(url)
            elif path:
                self._claims.hold(path, url)

    def sharers(self, path: str) -> list[str]:
        """In order. None unless there are several."""
        return sorted(self._sharers.get(path, ()))

    def is_shared(self, path: str) -> bool:
        return path in self._sharers

    def is_foreign(self, path: str) -> bool:
        """Whether something that we did not write stands at a path."""
        return not self._claims.holder(path) and self._is_occupied(path, as_folder=False)

    def has_given(self, path: str) -> bool:
        return self._claims.has(path)

    def give(self, capture: Capture, links: Links) -> str:
        """A twin's path, or a fresh one."""
        if (holder := self._claims.holder(capture.preferred)) and holder != capture.url:
            twin = self._captures.get(holder)
            same = twin and twin.digest == capture.digest and twin.path == capture.preferred
            if same and self._captures.links(holder) == links:
                self._sharers.setdefault(capture.preferred, {holder}).add(capture.url)
                return capture.preferred
        return self._claims.claim(capture.preferred, capture.url)

    def give_back(self, capture: Capture) -> str:
        """The path that an earlier version had, or one beside it if that is taken now."""
        holder = self._claims.holder(capture.path)
        twin = self._captures.get(holder) if holder else None
        if twin and (twin.digest, twin.path) == (capture.digest, capture.path):
            self._sharers.setdefault(capture.path, {twin.url}).add(capture.url)
            return capture.path
        return self._claims.claim(capture.path, capture.url)

    def release(self, path: str, url: str) -> bool:
        """Returns whether no URL needs the file any longer."""
        if not (others := self._sharers.pop(path, set()) - {url}):
            return True
        self._claims.hold(path, min(others))
        if len(others) > 1:
            self._sharers[path] = others
        return False

    def settled(self, starts: Container[str], preferred: Mapping[str, str]) -> dict[str, str]:
        """Each URL's path as the facts decide it, whatever the order in which they arrived.

        `preferred` has, by URL, a name to wish for in place of its own.
        """

        def foreign(path: str, as_folder: bool) -> bool:
            return not self._claims.has(path) and self._tree.occupied(path, as_folder)

        def twins(first: str, second: str) -> bool:
            return self._captures.links(first) == self._captures.links(second)

        own = self._captures.name_wishes()
        wishes = (wish._replace(preferred=preferred.get(wish.url, wish.preferred)) for wish in own)
        return claims.settle(wishes, starts, twins, foreign)

    def _is_occupied(self, path: str, as_folder: bool) -> bool:
        is_leaving = self._earlier is not None and self._earlier.has_given(path)
        return not is_leaving and self._tree.occupied(path, as_folder)
