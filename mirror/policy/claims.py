"""Who gets a name that several URLs prefer.

During a crawl the first comer does, which is safe but depends on timing. `settle` then decides
from facts alone, so that every run ends with the same tree.
"""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from mirror.urls.naming import fold, hashed

Foreign = Callable[[str, bool], bool]
"""Whether something that is not ours stands at a path, wanted for a file or (True) a folder."""


class Claims:
    """The names in use, compared as macOS and Windows compare them."""

    def __init__(self, foreign: Foreign) -> None:
        self._foreign = foreign
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {"": ""}

    def holder(self, path: str) -> str | None:
        return self._files.get(fold(path))

    def has(self, path: str) -> bool:
        return fold(path) in self._files or fold(path) in self._folders

    def hold(self, path: str, url: str) -> None:
        """Record a name that is already given."""
        self._files[fold(path)] = url
        while (path := path.rpartition("/")[0]) and fold(path) not in self._folders:
            self._folders[fold(path)] = path

    def claim(self, preferred: str, url: str) -> str:
        folder, _, name = preferred.rpartition("/")
        folder = self.folder(folder)
        path = f"{folder}/{name}" if folder else name
        path = preferred if path == preferred else path  # One string in memory, not two.
        wish, salt = path, url
        while self.has(path) or self._foreign(path, False):
            path, salt = hashed(wish, salt), salt + "#"
        self._files[fold(path)] = url
        return path

    def folder(self, preferred: str) -> str:
        """Folders that differ only in case are merged, under the first spelling."""
        if (known := self._folders.get(fold(preferred))) is not None:
            return known
        parent, _, name = preferred.rpartition("/")
        parent = self.folder(parent)
        path = wish = f"{parent}/{name}" if parent else name
        salt = fold(preferred)
        while fold(path) not in self._folders:
            if fold(path) not in self._files and not self._foreign(path, True):
                self._folders[fold(path)] = path
            else:
                path, salt = hashed(wish, salt), salt + "#"
        return self._folders[fold(path)]


class Wish(NamedTuple):
    """The name that a URL prefers, and any that it has been given for good."""

    url: str
    preferred: str
    pinned: str  # The name that an earlier complete run gave it.
    digest: str


def settle(
    wishes: Iterable[Wish],
    starts: Container[str],
    twins: Callable[[str, str], bool],
    foreign: Foreign,
) -> dict[str, str]:
    """Each URL's final name. `twins` says whether two URLs with equal bytes can share a file."""

    def rank(wish: Wish) -> tuple[bool, bool, bool, str]:
        literal = unquote(wish.url).endswith("/" + wish.preferred)
        return not wish.pinned, wish.url not in starts, not literal, wish.url

    ranked = sorted(wishes, key=rank)
    claims = Claims(foreign)
    names = {wish.url: wish.pinned for wish in ranked if wish.pinned}
    for url, path in names.items():
        claims.hold(path, url)
    for folder in sorted({wish.preferred.rpartition("/")[0] for wish in ranked if not wish.pinned}):
        claims.folder(folder)  # A folder beats a file.
    first_with: dict[tuple[str, str], str] = {}
    for url, preferred, pinned, digest in ranked:
        first = first_with.setdefault((preferred, digest), url)
        if not pinned:
            shares = first != url and twins(first, url)
            names[url] = names[first] if shares else claims.claim(preferred, url)
    return names
