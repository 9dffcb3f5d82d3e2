"""What every run and every conversion leaves in `_mirror/` for the reader."""

import re

from mirror.offline import guide
from mirror.options import Options
from mirror.report import report, unsaved
from mirror.store.facts import Round
from mirror.store.store import Store
from mirror.urls.naming import ADDED, STATE

_PART = r"(words|pages)-\d+\.js"
_QUICKLY_INDEXED = 500  # Files.


def refresh(store: Store, options: Options) -> None:
    settings = guide.Settings.of(store)
    has_search = settings.has_search_page
    if options.scripts == "adapt":
        store.tree.add(guide.FILE, guide.script(settings))
        store.tree.add("unsaved.html", unsaved.render(store, has_search))
    else:
        store.tree.remove(f"{ADDED}/{guide.FILE}")
        store.tree.remove(f"{ADDED}/unsaved.html")
    try:
        _refresh_search(store, has_search, is_asked_for=options.search_page)
    finally:  # Last, to count the index's size, but even if indexing is interrupted.
        store.tree.add("report.html", report.render(store, has_search, options))


def _refresh_search(store: Store, has_page: bool, is_asked_for: bool) -> None:
    """Search is imported here, so that a copy that is never searched does not pay for it."""
    # After Ctrl-C the user wants to leave, and the next run or search catches up.
    is_stopped = store.facts.state is Round.OPEN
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
