"""Keeps the index true to the copy. It is built on first use, and catches up before each use."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from mirror.links.document import Document
from mirror.links.markup import Markup
from mirror.search import pdf, terms, text
from mirror.store import search_index
from mirror.store.search_index import Index
from mirror.store.snapshot import Snapshot
from mirror.urls import media

T = TypeVar("T")
Listener = Callable[[int], object]
"""Is told how many pages must be read before the index is current."""

# Raise the number when pages are read, or text is cut, in another way. Indexes are then rebuilt.
VERSION = f"3 {unicodedata.unidata_version}"
_SAMPLE = 500
_BATCH = 100


def with_index(copy: Snapshot, work: Callable[[Index], T], listener: Listener | None = None) -> T:
    def run(index: Index) -> T:
        _update(index, copy, listener)
        return work(index)

    return search_index.using(copy.root, VERSION, terms.split, run)


def unread_pdfs(copy: Snapshot) -> int:
    """How many PDFs are not searched, because the extra is not installed."""
    return 0 if pdf.is_installed() else len(list(copy.captures.pages([pdf.MEDIA_TYPE])))


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _update(index: Index, copy: Snapshot, listener: Listener | None) -> None:
    removed = copy.options.remove
    wanted = _pages(copy)
    if index.get("holds") == (holds := digest_of([wanted, removed])):
        return
    stamps = {path: digest_of([page, removed]) for path, page in wanted.items()}
    held = index.stamps()
    new = [path for path, stamp in stamps.items() if held.get(path) != stamp]
    if listener:
        listener(len(new))
    index.replace(held.keys() - wanted.keys(), [])
    for start in range(0, len(new), _BATCH):
        paths, rows = new[start : start + _BATCH], []
        for path in paths:
            url, digest = wanted[path]
            if source := _read(copy, url, removed):
                rows.append((path, url, stamps[path], digest, source))
        index.replace(paths, rows)
    common = text.repeated(index.sample(_SAMPLE))
    index.clean(digest_of(sorted(common)), partial(text.entry, common=common))
    with index.transaction("IMMEDIATE"):
        # An original may be lost, or another process have indexed another moment of a crawl.
        if index.stamps() == stamps:
            index.set("holds", holds)


def _pages(copy: Snapshot) -> dict[str, tuple[str, str]]:
    """The URL and digest for each path. Pages with the same bytes count once."""
    pages: dict[str, tuple[str, str]] = {}
    digests = set()
    types = [*media.PAGE_TYPES, *[pdf.MEDIA_TYPE] * pdf.is_installed()]
    sums = copy.visits.rendered_sums()
    for url, path, original in copy.captures.pages(types):
        digest = original + sums.get(url, "")  # An app's routes differ only once they have run.
        has_moved = url in copy.redirects and copy.place(url).path != path
        if digest not in digests and not has_moved:
            digests.add(digest)
            pages[path] = url, digest
    return pages


def _read(copy: Snapshot, url: str, removed: Sequence[str]) -> text.Source | None:
    if (capture := copy.captures.get(url)) is None:
        return None
    if capture.media_type == pdf.MEDIA_TYPE:
        if (file := copy.original(capture)) is None:
            return None
        with file:
            return pdf.read(file, capture.path)
    document = copy.document(capture)
    if document is None or document.kind not in media.PAGES:
        return None
    return read_page(document, copy.rendered(capture), capture.path, removed)


def read_page(
    document: Document, rendered: bytes | None, name: str, removed: Sequence[str]
) -> text.Source:
    """It does no I/O, and all that it takes and gives can be sent to a worker process."""
    # Not `document.page`, which would also look for the page's links.
    source = text.read(Markup(document.text.value, document.xml), name, removed)
    if rendered is None:
        return source
    shown = text.read(Markup(rendered.decode("utf-8-sig")), name, removed)
    # Scripts also take text away, as when they turn sections into tabs.
    met = {line.text for line in shown.lines}
    return shown._replace(lines=shown.lines + [x for x in source.lines if x.text not in met])
