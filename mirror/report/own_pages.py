"""What every run and every conversion leaves in `_mirror/` for the reader."""

import re
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

from mirror import assets
from mirror.history import earlier
from mirror.offline import guide
from mirror.options import Options
from mirror.report import report, status, unsaved
from mirror.report.subject import Subject
from mirror.results.status import Status
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.system.processes import Processes
from mirror.urls.naming import ADDED, STATE

_PART = r"(words|pages)-\d+\.js"
_EARLIER = r"\d+-[0-9a-f]+\.html"
_QUICKLY_INDEXED = 500  # Files.


def prepare(store: Store, processes: Processes) -> Future[None] | None:
    """Begin the slow part of `refresh` in a worker process. `refresh` does what is left."""
    if not guide.Settings.of(store).has_search_page:
        return None
    return processes.submit_long(_index, store.root.absolute())


def preload() -> Iterator[str]:
    """Compile the templates that every run needs, and yield each name.

    That is most of the time that a benchmark's small copy takes after its last request.
    """
    usual = ("report", "summary", "lists", "size", "left_out", "changes", "history", "unsaved")
    for template in ("assets/page.html", *(f"report/templates/{name}.html" for name in usual)):
        assets.load(template)
        yield template


def _index(root: Path) -> None:
    from mirror.search import indexing

    with Snapshot.read(root) as copy:
        indexing.with_index(copy, lambda index: None)


def refresh(
    store: Store, options: Options, hurries: bool = False, is_exported: bool = False
) -> Status:
    """Returns the verdict that the report shows.

    A crawl `hurries` if it was stopped: the user wants to leave, and the next search catches up.
    """
    settings = guide.Settings.of(store)
    has_search = settings.has_search_page
    if options.scripts == "adapt":
        store.tree.add(guide.FILE, guide.script(settings))
        store.tree.add("unsaved.html", unsaved.render(store, has_search))
    else:
        store.tree.remove(f"{ADDED}/{guide.FILE}")
        store.tree.remove(f"{ADDED}/unsaved.html")
    try:
        is_stopped = hurries and bool(store.unfinished)
        _refresh_search(store, has_search, options.search_page, is_stopped)
    finally:  # Last, to count the index's size, but even if indexing is interrupted.
        subject = Subject(store, options, is_exported)
        verdict = status.of_subject(subject)
        store.tree.add("report.html", report.render(subject, verdict, has_search))
    _replace_attachments(store, subject.attachments)
    return verdict


def _replace_attachments(store: Store, attachments: dict[str, bytes]) -> None:
    for name in store.tree.added(earlier.FOLDER):
        if f"{earlier.FOLDER}/{name}" not in attachments and re.fullmatch(_EARLIER, name):
            store.tree.remove(f"{ADDED}/{earlier.FOLDER}/{name}")
    for name, content in attachments.items():
        store.tree.add(name, content)


def _refresh_search(store: Store, has_page: bool, is_asked_for: bool, is_stopped: bool) -> None:
    """Search is imported here, so that a copy that is never searched does not pay for it."""
    parts = set()
    if has_page:
        from mirror.search import page

        if is_stopped and not is_asked_for and len(store.paths) > _QUICKLY_INDEXED:
            page.postpone(store)
            return
        parts = page.write(store)
    else:
        store.tree.remove(f"{ADDED}/search.html")
        if (store.root / STATE / "search.sqlite").exists() and not is_stopped:
            from mirror.search import indexing

            indexing.with_index(store, lambda index: None)
    for name in store.tree.added("search"):
        if name not in parts and re.fullmatch(_PART, name):
            store.tree.remove(f"{ADDED}/search/{name}")
