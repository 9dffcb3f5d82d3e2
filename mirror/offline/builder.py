"""Keeps each browsable file true to its original and to where its targets are.

A file is written as soon as it arrives, with the names that its targets are expected to get.
Only those that then prove stale are converted again: in idle moments, or by `finish`.
"""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from mirror import limits
from mirror.links.document import SCANNER_VERSION, Document
from mirror.model import EXACT, UNCONVERTED, Capture, Links, Place, Use
from mirror.offline import additions, front_page
from mirror.offline.convert import CONVERTER_VERSION, Places, Settings
from mirror.offline.converter import Converted, Converter
from mirror.offline.stale import Checks
from mirror.options import Options
from mirror.policy.filters import Filters
from mirror.processes import CallError, Processes
from mirror.store.store import Store
from mirror.store.tree import Unwritten, digest_of
from mirror.urls import media
from mirror.urls.media import Kind

_COMMIT_EVERY = 200
_GLANCE = 0.002


class _Order(NamedTuple):
    capture: Capture
    document: Document
    conversion: str
    is_final: bool  # Whether the places that it was given are facts, and not expectations.


class Builder:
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
        self._is_awaited = is_awaited
        self._processes = processes or Processes(0)
        self._converter = Converter[_Order](self._processes)
        self._expected: dict[str, Place] = {}
        self._checks = Checks(store.place, is_awaited)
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
        known, find = self._expected.get, self._expected_place
        places = {url: known(url) or find(url) for url, use in links.items() if use != Use.DATA}
        self._write(capture, document, links, places, is_final=False)

    def write_unconverted(self, capture: Capture, data: bytes, cause: str) -> None:
        reason = f"{capture.path} could not be converted ({cause}), so it is saved as it came"
        self._unconverted[capture.url] = Unwritten(capture.url, capture.path, reason)
        self._put(capture, data, UNCONVERTED)

    def collect(self, waits: bool = False) -> None:
        """Write the files whose conversions have ended."""
        for order, outcome in self._converter.finished(waits):
            capture = self._store.captures.get(order.capture.url)
            if not capture or capture.digest != order.capture.digest:
                continue
            capture = capture._replace(file_size=order.capture.file_size)
            if isinstance(outcome, Converted):
                self._accept(order._replace(capture=capture), outcome)
            else:
                cause = str(outcome) if isinstance(outcome, CallError) else type(outcome).__name__
                self.write_unconverted(capture, order.document.data, cause)

    def settled(self, url: str) -> None:
        """A URL has had its outcome."""
        self._expected.pop(url, None)
        self._checks.settled(url)

    def use_idle_moment(self) -> None:
        """Do a little of what `finish` would."""
        if self._converter.is_busy:
            self._converter.wait(_GLANCE)
            self.collect()
            return
        capture = self._store.captures.get(self._checks.next_due())
        if capture and capture.path and capture.is_parsed:
            links = self._store.captures.links(capture.url)
            if self._checks.is_ready(capture.url, links):
                self._refresh(capture, links)

    def finish(self, tick: Callable[[], None] = lambda: None, thorough: bool = False) -> int:
        """Bring every file up to date, and count them. `thorough` reads each to see if it is."""
        store = self._store
        self.collect(waits=True)
        store.settle()
        self._checks.close(store.captures)
        written = 0
        for capture in store.captures:
            if capture.path and capture.is_parsed and not self._checks.has_passed(capture):
                if thorough and digest_of(store.root / capture.path) != capture.file_digest:
                    capture = capture._replace(file_size=-1, conversion="")
                started = time.monotonic()
                if self._refresh(capture, store.captures.links(capture.url)):
                    self._processes.lost(time.monotonic() - started)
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

    def rescan(self) -> None:
        """Read the stored originals again if the scanners have learnt something since."""
        store = self._store
        if store.facts.scanner not in (None, SCANNER_VERSION):
            for capture in store.captures:
                if document := store.document(capture):
                    links = {**store.captures.links(capture.url), **document.links}
                    store.put(capture._replace(conversion=""), links)
        store.remember(scanner=SCANNER_VERSION)

    def _refresh(self, capture: Capture, links: Links) -> bool:
        """Convert a file again if it is stale. Returns whether it was."""
        places = self._checks.places
        is_current = capture.conversion.startswith(self._digest(capture, links, places))
        has_failed = capture.conversion == UNCONVERTED and capture.url in self._unconverted
        is_done = (is_current or has_failed) and self._store.is_in_place(capture)
        if is_done or (document := self._store.document(capture)) is None:
            self._checks.passed(capture)
            return False
        self._write(capture, document, links, places, is_final=True)
        return True

    def _write(
        self,
        capture: Capture,
        document: Document,
        links: Links,
        places: Mapping[str, Place],
        is_final: bool,
    ) -> None:
        if (address := self._address(capture)) != document.url:
            document = document.at(address)
        order = _Order(capture, document, self._digest(capture, links, places), is_final)
        if self._stays_exact(capture):
            self._accept(order, Converted(document.data, ""))
            return
        settings = Settings(self._store.layout.domain, self._options)
        targets = self._places(capture, links, places)
        self._converter.submit(capture.url, order, document, targets, settings)
        self.collect()

    def _accept(self, order: _Order, converted: Converted) -> None:
        new = self._put(order.capture, converted.data, order.conversion + converted.marks)
        if self._options.scripts == "adapt" and not self._files_only:
            additions.offer(self._store, new, order.document)
        if order.is_final:
            self._checks.passed(new)

    def _put(self, capture: Capture, data: bytes, conversion: str) -> Capture:
        store, new = self._store, capture._replace(conversion=conversion)
        is_there = capture.file_size == len(data) and store.is_in_place(capture)
        if not (is_there and hashlib.sha256(data).hexdigest() == capture.file_digest):
            new = store.write(new, data)
        for url in store.sharers(new):
            store.captures.change(
                url, conversion=conversion, file_size=new.file_size, file_digest=new.file_digest
            )
        return new

    def _places(self, capture: Capture, links: Links, known: Mapping[str, Place]) -> Places:
        targets, inlined = {}, {}
        for url, use in links.items():
            if use != Use.DATA:
                targets[url] = known[url]
            elif capture.kind in media.PAGES:
                targets[url] = self._store.place(url)
            target = self._inlinable(targets[url]) if use & Use.INLINE else None
            if target and (data := self._store.body(target)) is not None:
                inlined[url] = target, data
        return Places(capture.path, targets, inlined)

    def _digest(self, capture: Capture, links: Links, places: Mapping[str, Place]) -> str:
        """Of all that a file's conversion depends on, apart from its original."""
        # What only scripts ask for is the runtime's business.
        written = [places[url] for url, use in links.items() if use != Use.DATA]
        parts = [path + fragment for _, path, fragment in written]
        parts += capture.path, self._address(capture), capture.charset
        inlined = [places[url] for url, use in links.items() if use & Use.INLINE]
        parts += [target.digest for target in map(self._inlinable, inlined) if target]
        mode = EXACT if self._stays_exact(capture) else self._settings
        return mode + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    def _address(self, capture: Capture) -> str:
        """A converted file can hold its URL, so those that share one must agree on which."""
        url = self._store.sharers(capture)[0]
        first = self._store.captures.get(url) if url != capture.url else None
        return (first or capture).address

    def _inlinable(self, place: Place) -> Capture | None:
        capture = self._store.captures.get(place.url) if place.path else None
        return capture if capture and capture.size <= limits.INLINED_SIZE else None

    def _expected_place(self, url: str) -> Place:
        place = self._store.place(url)
        if place.path or not self._is_awaited(place.url):
            return place
        if place.url not in self._expected:
            path = self._store.layout.preferred(place.url, media.expected(place.url))
            self._expected[place.url] = Place(place.url, path)
        return self._expected[place.url]

    def _stays_exact(self, capture: Capture) -> bool:
        """Downloads do: a sheet or a script that is only linked to, and any file of a listing."""
        is_part = capture.kind in (Kind.CSS, Kind.SCRIPT, Kind.MANIFEST)
        return self._files_only or (is_part and not capture.uses & (Use.NEEDED | Use.DATA))
