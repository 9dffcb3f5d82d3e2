"""Keeps each browsable file true to its original and to where its targets are.

A file is written as soon as it arrives, with the names that its targets are expected to get.
Only those whose stamp then proves wrong are redone: in idle moments, or by `finish`.
"""

import hashlib
import json
from collections.abc import Callable

from mirror import urls
from mirror.links.document import SCANNER_VERSION, Document
from mirror.links.html import Page
from mirror.links.text import Edit
from mirror.model import Capture, Links, Use
from mirror.offline import page as pages
from mirror.offline import scripts, sprites
from mirror.offline.additions import HAS_RUNTIME, Additions
from mirror.offline.lookout import Lookout
from mirror.offline.references import References
from mirror.options import Options
from mirror.policy.filters import Filters
from mirror.store.snapshot import Place, is_parsed
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls import media, naming
from mirror.urls.media import Kind

# Raise this when conversion changes, and every file is converted again.
CONVERTER_VERSION = 1
EXACT = "-"  # Starts the stamp of a file that stays as it came.
_COMMIT_EVERY = 200


def layout_for(options: Options, origin: str) -> naming.Layout:
    restrict = tuple(mode.lower() for mode in options.restrict_file_names)
    return naming.Layout(
        urls.domain(origin), options.cut_dirs, options.flat, restrict, options.content_disposition
    )


class Builder:
    def __init__(self, store: Store, options: Options) -> None:
        self.references = References(store, options, layout_for(options, store.origin))
        self._store = store
        self._options = options
        # Whoever rejects the index pages wants a server's files, not a site to browse.
        self._files_only = not Filters(options).keeps("index.html")
        self._adapts = options.scripts == "adapt" and not self._files_only
        self.lookout = Lookout(store.place)
        self._additions = Additions(store, CONVERTER_VERSION, self.document)
        settings = [CONVERTER_VERSION, options.scripts, options.remove, options.external_assets]
        self._settings = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]

    def write(self, capture: Capture, document: Document, links: Links) -> Capture:
        self.references.arrived(capture.url)
        places = self.references.places(links)
        data = self._convert(capture, document, places)
        mark = HAS_RUNTIME * self._needs_runtime(document)
        capture = capture._replace(stamp=self._stamp(capture, links, places) + mark)
        if self._adapts:
            self._additions.offer(capture, document)
        is_there = capture.file_size == len(data) and self._store.is_in_place(capture)
        if is_there and hashlib.sha256(data).hexdigest() == capture.file_digest:
            return capture
        return self._store.write(capture, data)

    def use_idle_moment(self) -> None:
        """Do a little of what `finish` would."""
        journal = self._store.journal
        capture = journal.capture(self.lookout.due.popleft())
        if capture and _is_converted(capture):
            links = journal.links(capture.url)
            if self.lookout.is_ready(capture.url, links, self.references.awaited):
                self.lookout.passed(self._refresh(capture, links))

    def finish(self, tick: Callable[[], None] = lambda: None, thorough: bool = False) -> int:
        """Bring every file up to date, and count them. `thorough` reads each to see if it is."""
        store = self._store
        self.references.awaited = ()
        store.settle()
        self.lookout.close(store.journal)
        written = 0
        for capture in store.journal.captures():
            if _is_converted(capture) and not self.lookout.vouches_for(capture):
                if thorough and digest_of(store.root / capture.path) != capture.file_digest:
                    capture = capture._replace(file_digest="", stamp="")
                if self._refresh(capture, store.journal.links(capture.url)) is not capture:
                    written += 1
                    if written % _COMMIT_EVERY == 0:
                        store.commit()
                        tick()
        store.commit()
        self._additions.finish(thorough)
        return written

    def damaged_additions(self) -> list[str]:
        """The paths under `_mirror/` that scripts need, and that are missing or altered."""
        return list(self._additions.damaged())

    def rescan(self) -> None:
        """Read the stored originals again if the scanners have learnt something since."""
        journal = self._store.journal
        if journal.get("scanner", SCANNER_VERSION) != SCANNER_VERSION:
            for capture in journal.captures():
                if document := self.document(capture):
                    links = {**journal.links(capture.url), **document.links}
                    journal.put_capture(capture._replace(stamp=""), links)
        journal.set("scanner", SCANNER_VERSION)

    def document(self, capture: Capture) -> Document | None:
        data = self._store.journal.original(capture.digest)
        if data is None or not is_parsed(capture.media_type, capture.size):
            return None
        return Document(data, capture.address, capture.kind, capture.charset)

    def _refresh(self, capture: Capture, links: Links) -> Capture:
        """Convert a file again if it is stale. Otherwise the very same capture is returned."""
        stamp = self._stamp(capture, links, self.lookout.places)
        if stamp == capture.stamp.rstrip(HAS_RUNTIME) and self._store.is_in_place(capture):
            return capture
        if (document := self.document(capture)) is None:
            return capture
        new = self.write(capture, document, links)
        self._store.journal.change(
            new.url, stamp=new.stamp, file_size=new.file_size, file_digest=new.file_digest
        )
        return new

    def _stamp(self, capture: Capture, links: Links, places: dict[str, Place]) -> str:
        mode = EXACT if self._stays_exact(capture) else self._settings
        return mode + self.references.stamp(capture, links, places)

    def _convert(self, capture: Capture, document: Document, places: dict[str, Place]) -> bytes:
        if self._stays_exact(capture):
            return document.text.data
        mapper = self.references.mapper(capture.path, places)
        edits = pages.charset_edits(document) + document.edits(mapper, self._adjust)
        if document.page and self._options.remove and document.kind is not Kind.SVG:
            edits += pages.removals(document.page.markup, self._options.remove)
        if document.page and self._needs_runtime(document):
            edits += scripts.adapt(document.page, capture.path)
        # A module is run from its sidecar, so its file stays as it came.
        if self._adapts and document.script and not document.script.is_module:
            edits += document.script.edits(capture.address)
        return document.text.edited(edits)

    def _needs_runtime(self, document: Document) -> bool:
        page = document.page if document.kind in media.PAGES else None
        return self._adapts and page is not None and scripts.has_scripts(page)

    def _adjust(self, page: Page) -> list[Edit]:
        return pages.adjust(page, self._options) + sprites.inline(page, self._sprite)

    def _sprite(self, url: str) -> Document | None:
        capture = self.references.inlined(self.references.place(url))
        return self.document(capture) if capture and capture.kind is Kind.SVG else None

    def _stays_exact(self, capture: Capture) -> bool:
        """Downloads do: a sheet or a script that is only linked to, and any file of a listing."""
        is_part = capture.kind in (Kind.CSS, Kind.SCRIPT, Kind.MANIFEST)
        return self._files_only or (is_part and not capture.uses & (Use.NEEDED | Use.DATA))


def _is_converted(capture: Capture) -> bool:
    return bool(capture.path) and is_parsed(capture.media_type, capture.size)
