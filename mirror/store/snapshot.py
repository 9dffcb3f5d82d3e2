"""A stored copy, for reading: where each URL is, and what the server sent for it."""

import contextlib
import io
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mirror import limits, urls
from mirror.errors import UsageError
from mirror.model import Capture
from mirror.options import SPECS, Options
from mirror.store import journal
from mirror.store.journal import Journal
from mirror.urls import media
from mirror.urls.naming import STATE

PERMANENT = (301, 308)


class Place(NamedTuple):
    """Where a URL leads. `url` is the end of its redirects, and `path` is empty if not saved."""

    url: str
    path: str
    fragment: str = ""


def is_copy(folder: Path) -> bool:
    return (folder / STATE / journal.FILE).is_file()


def find_copy(folder: str | PathLike[str]) -> Path:
    """The copy that a user means: the folder itself, or the only copy directly inside it."""
    root = Path(folder).expanduser()
    if is_copy(root):
        return root
    inside = sorted(filter(is_copy, root.glob("*")))
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise UsageError(f"{root} holds {len(inside)} copies. Name one, such as {inside[0]}.")
    raise UsageError(f"{root} is not a copy made by mirror: it has no {STATE}/{journal.FILE}.")


def is_parsed(media_type: str, size: int) -> bool:
    """Whether a response's original is in the journal. Otherwise its file is the original."""
    return media.kind_of(media_type) in media.REWRITTEN and size <= limits.PARSED_SIZE


class Snapshot:
    def __init__(self, root: Path, opened: Journal) -> None:
        self.root = root
        self.journal = opened
        self.origin: str = opened.get("origin", "")
        self.paths = dict(opened.paths())
        self.redirects = {url: (status, target) for url, status, target in opened.redirects()}

    @classmethod
    @contextlib.contextmanager
    def read(cls, folder: str | PathLike[str]) -> Iterator["Snapshot"]:
        root = find_copy(folder)
        with journal.translated(root):
            opened = Journal(root / STATE / journal.FILE)
            with contextlib.closing(opened):
                yield Snapshot(root, opened)

    @property
    def starts(self) -> list[str]:
        """Every start URL that the copy has been given."""
        return list(self.journal.get("starts", []))

    @property
    def options(self) -> Options:
        saved = self.journal.get("options", {})
        return Options.build({name: value for name, value in saved.items() if name in SPECS})

    @property
    def home(self) -> str:
        """The path of the page to open first, or nothing."""
        places = (self.place(url) for url in self.journal.get("latest_starts", []))
        return next((place.path for place in places if place.path), "")

    def key(self, url: str) -> str:
        """The site's own URLs are filed under one origin, whichever alias a link uses."""
        origin = self.origin
        if not origin or url.startswith(origin + "/") or urls.domain(url) != urls.domain(origin):
            return url
        return origin + urls.target(url)

    def place(self, url: str) -> Place:
        """A passing redirect, as to a maintenance page, does not displace a saved page."""
        url, fragment = self.key(url), ""
        saved = Place(url, self.paths.get(url, ""))
        if url not in self.redirects:
            return saved
        for _ in range(limits.REDIRECTS + 1):
            status, target = self.redirects.get(url, (0, ""))
            path = self.paths.get(url, "")
            if not target or (path and status not in PERMANENT):
                return Place(url, path, fragment) if path or not saved.path else saved
            target, _, own = target.partition("#")
            url, fragment = self.key(target), own or fragment
        return saved

    def end_of_redirects(self, url: str) -> str:
        """Where a URL leads, whether or not anything is saved there."""
        url = self.key(url)
        for _ in range(limits.REDIRECTS + 1):
            if url not in self.redirects:
                break
            url = self.key(self.redirects[url][1].partition("#")[0])
        return url

    def original(self, capture: Capture) -> BinaryIO:
        """The body as the server sent it, decompressed. Raises OSError when it is missing."""
        data = self.journal.original(capture.digest)
        return open(self.root / capture.path, "rb") if data is None else io.BytesIO(data)
