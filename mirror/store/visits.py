"""What a browser learnt of each page that it ran, so that a later run need not run it again."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mirror.model import Capture, Links
from mirror.store.journal import Journal, loads


class Visited(NamedTuple):
    """The record of one visit."""

    url: str
    code: list[str]  # With `markup`, the page's traits.
    markup: list[str]
    used_controls: bool
    tried: list[str]
    useless: list[str]  # Of the controls that were tried, those that loaded nothing.
    links: Links  # What it asked for, and the links that its scripts made.
    inputs: dict[str, str]  # The digest of the page, and of each script and datum that it read.
    found_by_reading: bool
    found_by_using: bool
    varying: Mapping[str, Sequence[str]] = {}  # By URL, the parameters that differ on each visit.
    unreached: Sequence[Sequence[str]] = ()  # An `Unreached` value, and what it is said of.


class Visits:
    """The tables of visits, and of pages as a browser showed them."""

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run
        self._value = journal.value

    def __iter__(self) -> Iterator[Visited]:
        return filter(None, map(self.get, list(self.urls())))

    def get(self, url: str) -> Visited | None:
        data = self._value("SELECT record FROM visits WHERE url = ?", url)
        return Visited(url, **loads(zlib.decompress(data))) if data else None

    def urls(self) -> Iterator[str]:
        return (url for (url,) in self._run("SELECT url FROM visits"))

    def put(self, visited: Visited) -> None:
        record = visited._asdict()
        url = record.pop("url")
        self._run(
            "REPLACE INTO visits VALUES (?, ?)", url, zlib.compress(json.dumps(record).encode())
        )

    def drop(self, url: str) -> None:
        self._run("DELETE FROM visits WHERE url = ?", url)

    def rendered(self, capture: Capture) -> bytes | None:
        sql = "SELECT html FROM rendered WHERE url = ? AND digest = ?"
        data = self._value(sql, capture.url, capture.digest)
        return zlib.decompress(data) if data else None

    def rendered_sums(self) -> dict[str, str]:
        """By URL, what changes when its rendered page does: the checksum that zlib ends with."""
        return dict(self._run("SELECT url, hex(substr(html, -4)) FROM rendered"))

    def put_rendered(self, capture: Capture, html: str | None) -> None:
        self._run("DELETE FROM rendered WHERE url = ?", capture.url)
        if html is not None:
            # A byte order mark outranks whatever encoding the page still declares.
            data = zlib.compress(html.encode("utf-8-sig"))
            self._run("INSERT INTO rendered VALUES (?, ?, ?)", capture.url, capture.digest, data)
