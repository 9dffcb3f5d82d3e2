"""Which file holds each URL on a static host, and which addresses must be sent elsewhere.

A static host finds a file by the path alone, and picks its type by its extension. A URL that can be
answered so keeps its address. Any other gets a name from the copy's own rules, and a `Move`.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from mirror import urls
from mirror.export.site import searches
from mirror.model import PERMANENT, Capture, Use
from mirror.offline.resolver import Resolver
from mirror.policy import matching
from mirror.policy.matching import Purpose
from mirror.store.snapshot import Snapshot
from mirror.urls import media, naming
from mirror.urls.conventions import SERVER_SIDE
from mirror.urls.media import Kind

INDEX = "index.html"
EXECUTED = SERVER_SIDE | {".phtml", ".phar", ".php3", ".php4", ".php5", ".php7", ".php8"}
_NOT_IN_NAME = re.compile(
    r'[\0-\x1f\x7f/\\<>:"|?*\udc80-\udcff]|[. ]\Z|(?i:^(con|prn|aux|nul|com\d|lpt\d)(\.|\Z))'
    if os.name == "nt"
    else r"[\0-\x1f\x7f/\\\udc80-\udcff]"
)
# A site's file of such a name would configure the host, or replace one of ours.
_RESERVED = re.compile(
    r"\.(\.?|ht.*|user\.ini|git|nojekyll|mirror.*)|web\.config"
    r"|_(mirror|redirects|headers|worker\.js)",
    re.I,
)
_NAME_BYTES = 245
_PATH_BYTES = 900


class Location(NamedTuple):
    """A URL's file on the host, and the address that it answers at."""

    file: str
    address: str  # The path and query that a host answers with that file.
    twin: str = ""  # `guide.html` beside `guide/index.html`: many hosts serve it at /guide.


class Move(NamedTuple):
    """An old address, and the new one or another site's URL."""

    source: str
    status: int
    target: str

    @property
    def path(self) -> str:
        return self.source.partition("?")[0]

    @property
    def query(self) -> str:
        return self.source.partition("?")[2]


class Forwarding(NamedTuple):
    """What a page must do on a host that has no rules: a target for each query, or for none."""

    targets: dict[str, str]
    is_stub: bool  # Whether the site has no page there.
    search_fields: frozenset[str] = frozenset()  # The parameters that hold words to search for.


class _Saved(NamedTuple):
    """A response that needs a file, and the name that it would like."""

    url: str
    media_type: str
    digest: str
    wish: str


class Layout:
    """The files and redirects of one exported site."""

    def __init__(self, copy: Snapshot, resolver: Resolver, fold: Callable[[str], str]) -> None:
        """Paths with one `fold` are one file."""
        self._copy = copy
        self._resolver = resolver
        self._fold = fold
        self._names = naming.Layout(urls.domain(copy.origin))
        self._digests: dict[str, str] = {}  # By folded path.
        self._folders: set[str] = set()
        self._pages: set[str] = set()
        self._locations: dict[str, Location] = {}
        self._owners: set[str] = set()
        self._locate(sorted(map(self._saved, filter(self._is_kept, copy.captures)), key=_rank))
        found = sorted(self._moves(resolver.aliases))
        moves = [move for move in found if self.answers(move.source)]
        self.unanswered = len(found) - len(moves)
        self.moves = [move for move in moves if not self._needs_no_rule(move)]
        self.forwarding = self._forwarding(moves)
        for path, names in sorted(searches.fields_by_path(copy).items()):
            self._forward_searches(path, names)

    def is_own(self, url: str) -> bool:
        return urls.domain(url) == self._names.domain

    def location(self, url: str) -> Location | None:
        """Only for the URL that a file is made from. Others with the same bytes share it."""
        return self._locations[url] if url in self._owners else None

    def address(self, url: str) -> str:
        """The new address of a URL that is saved, or nothing if the export lacks it."""
        place = self._copy.place(url)
        if (found := self._locations.get(place.url)) is None:
            return ""
        return f"{found.address}#{place.fragment}" if place.fragment else found.address

    def nearest(self, url: str, purpose: Purpose) -> str:
        """As `address`, but also for a URL that another saved one answers, such as a short link."""
        if address := self.address(url):
            return address
        place = self._resolver.resolve(url, purpose)
        address = self.address(place.url) if place else ""
        if not (place and address):
            return ""
        old = urls.target(url)
        if "?" in old and "?" not in address and matching.stem(old) == matching.stem(address):
            address += "?" + old.partition("?")[2]  # The page's scripts may read it.
        return f"{address}#{place.fragment}" if place.fragment else address

    @staticmethod
    def answers(address: str) -> bool:
        """Whether a file or a rule can be found by an old address."""
        return bool(_segments(address.partition("?")[0]))

    def serves(self, url: str) -> bool:
        """Whether a host would send some file for one of the site's URLs, ignoring its query."""
        return self.is_own(url) and bool(self._served(urls.path(url)))

    def has(self, file: str) -> bool:
        return self._fold(file) in self._digests or self._fold(file) in self._folders

    def is_folder(self, name: str) -> bool:
        return self._fold(name) in self._folders

    def _is_kept(self, capture: Capture) -> bool:
        if not capture.path or self._copy.place(capture.url).url != capture.url:
            return False
        # Another host's modules import by that host's paths, and its pages are its own business.
        is_foreign = capture.kind in media.PAGES or Use.is_module(capture.uses)
        return self.is_own(capture.url) or not is_foreign

    def _saved(self, capture: Capture) -> _Saved:
        url, media_type = capture.url, capture.media_type
        wish = _file_for(urls.path(url), media_type) if self.is_own(url) else ""
        return _Saved(url, media_type, capture.digest, wish)

    def _locate(self, saved: list[_Saved]) -> None:
        for each in saved:
            self._folders.update(map(self._fold, _parents(each.wish)))
        for each in saved:
            address = urls.target(each.url)
            if each.wish and self._digests.get(self._fold(each.wish)) == each.digest:
                self._locations[each.url] = Location(each.wish, address)
            elif each.wish and self._may_take_path(each) and self._is_free(each.wish):
                self._give(each, Location(each.wish, address))
        for each in saved:
            if each.url not in self._locations:
                file = self._other_name(each)
                self._give(each, Location(file, "/" + quote(file, "/@=,+")))
            elif each.url in self._owners and each.media_type == media.HTML:
                self._add_twin(each)

    def _may_take_path(self, saved: _Saved) -> bool:
        """It has no query or, as for `a.css?v=2`, no query has been seen to change the answer."""
        if "?" not in saved.url:
            return True
        return (
            saved.media_type != media.HTML and not self._resolver.candidate(saved.url).significant
        )

    def _give(self, saved: _Saved, location: Location) -> None:
        self._hold(location.file, saved.digest)
        self._locations[saved.url] = location
        self._owners.add(saved.url)
        if saved.media_type == media.HTML:
            self._pages.add(location.file)

    def _hold(self, file: str, digest: str) -> None:
        self._digests[self._fold(file)] = digest
        self._folders.update(map(self._fold, _parents(file)))

    def _is_free(self, file: str) -> bool:
        parents = map(self._fold, _parents(file))
        return not self.has(file) and not any(each in self._digests for each in parents)

    def _other_name(self, saved: _Saved) -> str:
        url = saved.url
        if urls.hostname(url) in url.partition("?")[2]:  # The name must not keep the old host.
            url = f"{url.partition('?')[0]}?{naming.short_hash(url)}"
        parts = self._names.preferred(url, saved.media_type).split("/")
        file = "/".join(f"_{part}" if _RESERVED.fullmatch(part) else part for part in parts)
        if urls.extension(file) in EXECUTED:
            file += ".txt"
        for choice in (file, naming.hashed(file, saved.url)):
            if self._is_free(choice):
                return choice
        return f"{naming.ADDED}/files/{naming.hashed(file.rpartition('/')[2], saved.url)}"

    def _add_twin(self, saved: _Saved) -> None:
        file, address, _ = location = self._locations[saved.url]
        if address.endswith("/") or urls.extension(address) in media.EXTENSIONS[media.HTML]:
            return
        twin = file.removesuffix(f"/{INDEX}") + ".html"
        if self._is_free(twin):
            self._hold(twin, saved.digest)
            self._locations[saved.url] = location._replace(twin=twin)
        elif self._digests.get(self._fold(twin)) != saved.digest:  # It would answer for this one.
            self._locations[saved.url] = Location(file, address + "/")

    def _moves(self, aliases: Mapping[str, str]) -> Iterator[Move]:
        copy = self._copy
        for url in filter(self.is_own, {*self._locations, *copy.redirects, *aliases}):
            end = copy.place(aliases.get(url, url))
            target = self.address(end.url)
            if not target and not self.is_own(end.url):
                target = end.url
            if target and end.fragment:
                target += f"#{end.fragment}"
            if target and target != urls.target(url):
                is_final = url not in copy.redirects or copy.redirects[url].status in PERMANENT
                yield Move(urls.target(url), 301 if is_final else 302, target)

    def _needs_no_rule(self, move: Move) -> bool:
        """As from /a/index.html to /a/, where a rule could only make a loop."""
        file = self._served(move.path)
        return bool(file) and file == self._served(re.split("[?#]", move.target)[0])

    def _served(self, path: str) -> str:
        """The digest of what a host with no rules would send."""
        if not (path.startswith("/") and (names := _segments(path))):
            return ""
        bare = "/".join(names)
        files = bare, f"{bare}.html", f"{bare}/{INDEX}", bare + INDEX
        return next(filter(None, (self._digests.get(self._fold(each)) for each in files)), "")

    def _forwarding(self, moves: list[Move]) -> dict[str, Forwarding]:
        found: dict[str, Forwarding] = {}
        ruled = set(self.moves)
        for move in moves:
            file = _file_for(move.path, media.HTML)
            if file and self._is_free(file):
                self._hold(file, "")
                found[file] = Forwarding({}, is_stub=True)
            elif file in self._pages and move.query and move in ruled:
                found.setdefault(file, Forwarding({}, is_stub=False))
            if file in found and (found[file].is_stub or (move.query and move in ruled)):
                found[file].targets.setdefault(move.query, move.target)
        return found

    def _forward_searches(self, path: str, names: set[str]) -> None:
        """Searching needs JavaScript anyway, so a script does this on every host."""
        file = _file_for(path, media.HTML)
        if file in self._pages:
            self.forwarding.setdefault(file, Forwarding({}, is_stub=False))
        elif file and self._is_free(file):
            self._hold(file, "")
            self.forwarding[file] = Forwarding({}, is_stub=True)
        if old := self.forwarding.get(file):
            self.forwarding[file] = old._replace(search_fields=old.search_fields | names)


def _rank(saved: _Saved) -> tuple[bool, bool, bool, str]:
    """Of /a/, /a/index.html and /a, the first has the best right to their file."""
    url = saved.url
    return "?" in url, not url.endswith("/"), not urls.extension(url), url


def _parents(file: str) -> Iterator[str]:
    while file := file.rpartition("/")[0]:
        yield file


def _segments(path: str) -> list[str]:
    """The names that a host would look for, or none if files cannot or must not have them."""
    names = [unquote(part, errors="surrogateescape") for part in path.split("/")[1:]]
    if not all(names[:-1]) or any(_NOT_IN_NAME.search(n) or _RESERVED.fullmatch(n) for n in names):
        return []
    sizes = [len(name.encode()) for name in names]
    return names if max(sizes) <= _NAME_BYTES and sum(sizes) + len(sizes) <= _PATH_BYTES else []


def _file_for(path: str, media_type: str) -> str:
    """The file that a host would send for a path, with the right type. There may be none."""
    if not (names := _segments(path)):
        return ""
    file, extension = "/".join(names), urls.extension(path)
    if extension in media.EXTENSIONS.get(media_type, ()):
        return file
    if media_type == media.HTML:
        return f"{file}/{INDEX}" if names[-1] else file + INDEX
    # Scripts and browsers take these whatever their type is said to be.
    is_lax = media.kind_of(media_type) in (Kind.JSON, Kind.OTHER)
    runs = extension in EXECUTED or media.kind_of(media.expected(path)) in media.PAGES
    return file if names[-1] and is_lax and not (extension and runs) else ""
