"""The table that takes the runtime from the site's URLs to the copy's files.

A small copy's is one file. A large copy's is cut into shards, which a page loads as it needs them.
runtime/table.js reads both, and must find the same shard for a URL as `_shard_key` does.
"""

import contextlib
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import chain, islice
from typing import NamedTuple

from mirror import urls
from mirror.limits import MB
from mirror.model import Capture, State, Use
from mirror.net import kept_headers
from mirror.offline.resolver import Resolver
from mirror.offline.scripts import TABLE, key_of
from mirror.policy import matching
from mirror.policy.matching import Candidate
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.media import Kind

SHARDS = "table"

# Marks in a row's kind.
_PAGE = "p"
_HAS_RUNTIME = "+"
_SHARED = "c"  # Its server lets other origins read it.
_STATIC = "s"

_MOST_UNSHARDED = 4000
_SHARD_SIZE = 256
_MOST_AT_HAND = 300
_EARLY_SIZE = MB
_EARLY_OVERHEAD = 30_000  # What loading any file costs, as bytes.
_MOST_REFUSED = 200
_MOST_QUERIES = 64  # Of one path, in one shard.


class Row(NamedTuple):
    """A URL, its file, its kind and its sidecar; or a URL, nothing, its target and a fragment."""

    key: str
    path: str
    kind: str
    extra: str
    facts: str = ""  # In JSON: its status, its headers, and what is known of its parameters.


class Table:
    """Is given each saved file, and then yields the scripts that list them."""

    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._resolver = Resolver(copy)
        self._rows: dict[str, Row] = {}
        self._blocking: list[str] = []  # A script that adds one of these cannot wait for a shard.
        self._modules: list[str] = []
        self._read_at_once: dict[str, int] = {}  # With their sizes.

    def add(self, capture: Capture, sidecar: str) -> None:
        key = self._key(capture.url)
        kind = _PAGE if capture.kind in media.PAGES else ""
        if capture.has_runtime:
            kind += _HAS_RUNTIME
        if "access-control-allow-origin" in capture.headers:
            kind += _SHARED
        candidate = self._resolver.describe(capture.url, capture)
        if candidate.is_static:
            kind += _STATIC
        self._rows[key] = Row(key, capture.path, kind, sidecar, _facts(candidate, capture))
        if sidecar and Use.is_blocking(capture.uses):
            self._read_at_once[capture.url] = capture.size
        if Use.is_imported(capture.uses):
            self._modules.append(capture.url)
        is_classic = capture.kind is Kind.SCRIPT and not Use.is_module(capture.uses)
        if is_classic or capture.kind is Kind.CSS or capture.media_type.startswith("font/"):
            self._blocking.append(key)

    def files(self) -> Iterator[tuple[str, bytes]]:
        # Sorted, so that `/` comes before its twin `/index.html`.
        rows = [*sorted(self._rows.values()), *self._redirects()]
        early = self._early()
        facts: dict[str, object] = {
            "cyclic": self._cyclic(),
            "early": early,
            "refused": self._refused(),
        }
        if len(rows) > _MOST_UNSHARDED:
            count = 1 << (len(rows) // _SHARD_SIZE).bit_length()
            stems = Counter(matching.stem(row.key) for row in rows)
            crowded = {stem for stem, times in stems.items() if times > _MOST_QUERIES}
            yield from self._shards(rows, count, crowded)
            facts |= {"shards": count, "crowded": sorted(crowded)}
            # The runtime can work out a file that is named as its URL is.
            blocking = (self._rows[key] for key in self._blocking)
            rows = sorted(blocking, key=lambda row: (row.key[1:] == row.path, row))[:_MOST_AT_HAND]
            rows += (self._rows[key] for key in early)
        yield TABLE, call("start", self._origin(), _lines(rows), facts)

    def _shards(
        self, rows: list[Row], count: int, crowded: set[str]
    ) -> Iterator[tuple[str, bytes]]:
        shards = defaultdict[int, list[Row]](list)
        for row in rows:
            shard = shards[zlib.crc32(_shard_key(row.key, crowded).encode()) % count]
            shard.append(row)
            if not row.path and row.kind in self._rows:
                shard.append(self._rows[row.kind])
        for number in range(count):
            yield f"{SHARDS}/{number}.js", call("list", _lines(shards[number]))

    def _redirects(self) -> Iterator[Row]:
        variants = self._resolver.variants
        for url in sorted({*self._copy.redirects, *variants}):
            place = self._copy.place(variants.get(url, url))
            if place.path and place.url != url:
                facts = _facts(self._resolver.candidate(url))
                yield Row(self._key(url), "", self._key(place.url), place.fragment, facts)

    def _early(self) -> dict[str, list[str]]:
        """What scripts read at once, each with the pages that load it first. None means all pages.

        A page that no browser has run may need it too, so all pages get as much as is cheap.
        """
        found, room = {}, _EARLY_SIZE
        for url in sorted(self._read_at_once, key=lambda url: (self._read_at_once[url], url)):
            room -= self._read_at_once[url] + _EARLY_OVERHEAD
            readers = [] if room >= 0 else self._readers.get(url, [])
            if room >= 0 or readers:
                found[self._key(url)] = readers
        return found

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        readers = defaultdict(list)
        for visit in self._copy.visits:
            for url in (url for url, use in visit.links.items() if Use.is_blocking(use)):
                readers[self._copy.place(url).url].append(self._key(visit.url))
        return readers

    def _refused(self) -> dict[str, int]:
        """The status with which the site turned a script away. Many then show a guest's page.

        A 404 counts only if a script was seen to ask, as most are our own wrong guesses.
        """
        copy = self._copy
        visits = filter(None, map(copy.visits.get, copy.visits.urls()))
        asked = {url for visit in visits for url, digest in visit.inputs.items() if not digest}
        dead = (each for each in copy.attempts.having(State.FAILED) if each.url in asked)
        attempts = chain(copy.attempts.having(State.MISSED), dead)
        refused = (each for each in attempts if 400 <= each.status < 500)
        known = (each for each in refused if each.status != 404 or each.url in asked)
        return {self._key(each.url): each.status for each in islice(known, _MOST_REFUSED)}

    def _cyclic(self) -> list[str]:
        """Modules that import each other, which Firefox must be told of before it runs any."""
        copy, graph = self._copy, {}
        for url in self._modules:
            links = copy.captures.links(url).items()
            graph[url] = {copy.place(link).url for link, use in links if Use.is_imported(use)}
        return sorted(map(self._key, _in_cycles(graph)))

    def _origin(self) -> str:
        starts = filter(None, map(self._copy.capture_at, self._copy.starts))
        own = (each.address for each in starts if self._key(each.url)[1:2] != "/")
        return urls.origin(next(own, self._copy.origin))

    def _key(self, url: str) -> str:
        return key_of(url, urls.domain(self._copy.origin))


def call(function: str, *arguments: object) -> bytes:
    """A script that calls the runtime. The BOM makes it UTF-8 whatever the page's encoding."""
    return f"\ufeff__mirror.{function}(...{json.dumps(arguments, ensure_ascii=False)});\n".encode()


def _in_cycles(graph: dict[str, set[str]]) -> set[str]:
    """The nodes that both lead to a cycle and can be reached from one."""
    backwards = defaultdict[str, set[str]](set)
    for node, targets in graph.items():
        for target in targets:
            backwards[target].add(node)
    return graph.keys() - _sortable(graph) - _sortable(backwards)


def _sortable(graph: dict[str, set[str]]) -> set[str]:
    sorter, found = TopologicalSorter(graph), set[str]()
    with contextlib.suppress(CycleError):  # It goes on to give all that no cycle blocks.
        sorter.prepare()
    while ready := sorter.get_ready():
        found.update(ready)
        sorter.done(*ready)
    return found


def _lines(rows: list[Row]) -> str:
    """One string, which a browser loads far faster than an object of that size."""
    return "\n".join("\t".join(row if row.facts else row[:-1]) for row in rows)


def _facts(candidate: Candidate, capture: Capture | None = None) -> str:
    named = candidate._asdict().items()
    facts = {name: value for name, value in named if value and name not in ("key", "is_static")}
    if capture and capture.status != 200:
        facts["status"] = capture.status
    if capture and (headers := kept_headers.for_scripts(capture.headers)):
        facts["headers"] = headers
    return json.dumps(facts, separators=(",", ":")) if facts else ""


def _shard_key(key: str, crowded: set[str]) -> str:
    """All the spellings that the runtime tries for a URL are in one shard."""
    stem = matching.stem(key)
    return f"{stem}?{key.partition('?')[2]}" if stem in crowded else stem
