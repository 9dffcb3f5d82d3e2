"""Keeps each browsable file true to its original and to where its targets are.

A file is written as soon as it arrives, with the names that its targets are expected to get.
Only those that then prove stale are converted again: in idle moments, or by `finish`.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mirror import limits
from mirror.links.document import Document
from mirror.model import UNCONVERTED, Capture, Links, Place, Use
from mirror.offline import additions, front_page
from mirror.offline.convert import CONVERTER_VERSION, Places, Settings
from mirror.offline.converter import Converted, Converter
from mirror.offline.stale import Checks, Known
from mirror.options import Options
from mirror.policy.filters import Filters
from mirror.store.store import Store
from mirror.store.tree import Unwritten, digest_of
from mirror.system.processes import CallError, Processes
from mirror.urls import media
from mirror.urls.media import Kind

_COMMIT_EVERY = 200
_GLANCE = 0.002


class _Order(NamedTuple):
    """A conversion that is under way."""

    capture: Capture
    document: Document
    conversion: str
    version: int | None  # Of its targets' places. None if more than those may yet change.


class Builder:
    """Converts files as they arrive, and again when a target turns out to be elsewhere."""

    def __init__(
        self,
        store: Store,
        options: Options,
        processes: Processes | None = None,
        is_awaited: Callable[[str], bool] = lambda url: False,
    ) -> None:
        """A URL that `is_awaited` is expected to get the name that it suggests."""
        self._store = store
        self._options = options
        self._processes = processes or Processes(0)
        self._converter = Converter[_Order](self._processes)
        self._checks = Checks(store, is_awaited)
        self._unconverted: dict[str, Unwritten] = {}
        self._reported = 0
        # Whoever rejects the index pages wants a server's files, not a site to browse.
        self._files_only = not Filters(options).keeps("index.html")
        settings = [CONVERTER_VERSION, options.scripts, options.remove, options.external_assets]
        settings.append(options.search_page)
        self._settings = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]

    @property
    def has_idle_work(self) -> bool:
        return self._checks.is_due or self._converter.is_busy

    def write(self, capture: Capture, document: Document, links: Links) -> None:
        """Convert a file that has just arrived."""
        places = self._checks.places(links)
        self._checks.rely(capture.url, places)
        self._write(capture, document, links, places)

    def write_unconverted(self, capture: Capture, data: bytes, cause: str) -> None:
        reason = f"{capture.path} could not be converted ({cause}), so it is saved as it came"
        self._unconverted[capture.url] = Unwritten(capture.url, capture.path, reason)
        self._put(capture, Converted(data), UNCONVERTED)

    def collect(self, waits: bool = False) -> None:
        """Write the files whose conversions have ended."""
        for order, outcome in self._converter.finished(waits):
            capture = self._store.captures.get(order.capture.url)
            if capture and capture.digest == order.capture.digest:
                # The URL is remembered for each file, so it had better be the crawl's own string.
                capture = capture._replace(url=order.capture.url, file_size=order.capture.file_size)
                self._accept(order._replace(capture=capture), outcome)

    def settled(self, url: str) -> None:
        """A URL has had its outcome."""
        self._checks.settled(url)

    def use_idle_moment(self) -> None:
        """Do a little of what `finish` would."""
        if self._converter.is_busy:
            self._converter.wait(_GLANCE)
            self.collect()
            return
        capture = self._store.captures.get(self._checks.next_due())
        if not (capture and capture.path and capture.is_parsed):
            return
        if not self._checks.has_passed(capture.url, capture.conversion, capture.uses):
            places = self._checks.places(links := self._store.captures.links(capture.url))
            if not self._checks.watch(capture.url, places):
                self._refresh(capture, links, places)

    def finish(self, tick: Callable[[], None] = lambda: None, thorough: bool = False) -> int:
        """Bring every file up to date, and count them. `thorough` reads each to see if it is."""
        store = self._store
        self.collect(waits=True)
        store.settle()
        self._checks.close()
        written = 0
        for capture in self._unchecked():
            if thorough and digest_of(store.root / capture.path) != capture.file_digest:
                capture = capture._replace(file_size=-1, conversion="")
            started, links = time.monotonic(), store.captures.links(capture.url)
            if self._refresh(capture, links, self._checks.places(links, expects=False)):
                self._processes.report_wait(time.monotonic() - started)
                written += 1
                if written % _COMMIT_EVERY == 0:
                    store.commit()
                    tick()
        self.collect(waits=True)
        store.commit()
        additions.write(store, thorough)
        if not self._files_only:
            front_page.write(store)
        return written

    def take_failures(self) -> list[Unwritten]:
        """The files that could not be converted or written since this was last asked."""
        new = list(self._unconverted.values())[self._reported :]
        self._reported = len(self._unconverted)
        return new + self._store.take_unwritten()

    def _unchecked(self) -> Iterator[Capture]:
        captures, has_passed = self._store.captures, self._checks.has_passed
        waiting = [row[0] for row in captures.conversions() if not has_passed(*row)]
        return filter(None, map(captures.get, waiting))

    def _refresh(self, capture: Capture, links: Links, places: Known) -> bool:
        """Convert a file again if it is stale. Returns whether it was."""
        digest = self._digest(capture, self._address(capture), links, places)
        is_current = capture.conversion == digest
        has_failed = capture.conversion == UNCONVERTED and capture.url in self._unconverted
        is_done = (is_current or has_failed) and self._store.is_in_place(capture)
        if is_done or (document := self._store.document(capture)) is None:
            self._checks.passed(capture, self._version(capture, links))
            return False
        self._write(capture, document, links, places)
        return True

    def _write(self, capture: Capture, document: Document, links: Links, places: Known) -> None:
        if (address := self._address(capture)) != document.url:
            document = document.at(address)
        digest = self._digest(capture, address, links, places)
        order = _Order(capture, document, digest, self._version(capture, links))
        if self._stays_exact(capture):
            self._accept(order, Converted(document.data, is_exact=True))
            return
        settings = Settings(self._store.layout.domain, self._options)
        targets = self._places(capture, links, places)
        if outcome := self._converter.submit(capture.url, order, document, targets, settings):
            self._accept(order, outcome)
        self.collect()

    def _accept(self, order: _Order, outcome: Converted | BaseException) -> None:
        if not isinstance(outcome, Converted):
            cause = str(outcome) if isinstance(outcome, CallError) else type(outcome).__name__
            self.write_unconverted(order.capture, order.document.data, cause)
            return
        new = self._put(order.capture, outcome, order.conversion)
        if self._options.scripts == "adapt" and not self._files_only:
            additions.offer(self._store, new, order.document)
        self._checks.passed(new, order.version)

    def _version(self, capture: Capture, links: Links) -> int | None:
        """A file also depends on the content that it takes in, and on the URLs that share it."""
        is_shared = len(self._store.sharers(capture)) > 1
        return None if is_shared or _inlined(links) else self._checks.version

    def _put(self, capture: Capture, converted: Converted, conversion: str) -> Capture:
        store, data = self._store, converted.data
        new = capture._replace(
            conversion=conversion,
            is_exact=converted.is_exact,
            has_runtime=converted.has_runtime,
            search_boxes=converted.search_boxes,
        )
        is_there = capture.file_size == len(data) and store.is_in_place(capture)
        if not (is_there and hashlib.sha256(data).hexdigest() == capture.file_digest):
            new = store.write(new, data)
        for url in store.sharers(new):
            store.captures.change(url, **new.of_file())
        return new

    def _places(self, capture: Capture, links: Links, known: Known) -> Places:
        targets, inlined = dict(known), {}
        if capture.kind in media.PAGES and len(known) < len(links):
            targets |= {url: self._store.place(url) for url in links.keys() - known.keys()}
        for url in _inlined(links):
            target = self._inlinable(targets[url])
            if target and (data := self._store.body(target)) is not None:
                inlined[url] = target, data
        return Places.of(capture.path, targets, inlined)

    def _digest(self, capture: Capture, address: str, links: Links, places: Known) -> str:
        """Of all that a file's conversion depends on, apart from its original."""
        parts = [path + fragment for _, path, fragment in places.values()]
        parts += capture.path, address, capture.charset
        inlined = [places[url] for url in _inlined(links)]
        parts += [target.digest for target in map(self._inlinable, inlined) if target]
        mode = "-" if self._stays_exact(capture) else self._settings
        return mode + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    def _address(self, capture: Capture) -> str:
        """A converted file can hold its URL, so those that share one must agree on which."""
        url = self._store.sharers(capture)[0]
        first = self._store.captures.get(url) if url != capture.url else None
        return (first or capture).address

    def _inlinable(self, place: Place) -> Capture | None:
        capture = self._store.captures.get(place.url) if place.path else None
        return capture if capture and capture.size <= limits.INLINED_SIZE else None

    def _stays_exact(self, capture: Capture) -> bool:
        """Downloads do: a sheet or a script that is only linked to, and any file of a listing."""
        is_part = capture.kind in (Kind.CSS, Kind.SCRIPT, Kind.MANIFEST)
        return self._files_only or (is_part and not Use.is_loaded(capture.uses))


def _inlined(links: Links) -> list[str]:
    """A page has many links but few different uses, so those are looked at first."""
    if not any(map(Use.is_inlined, set(links.values()))):
        return []
    return [url for url, use in links.items() if Use.is_inlined(use)]
