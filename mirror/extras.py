"""What every run and every conversion leaves in `_mirror/` for the reader."""

import re
from pathlib import Path

from mirror.options import Options
from mirror.report import report
from mirror.store.facts import Round
from mirror.store.store import Store
from mirror.urls.naming import ADDED, STATE

_PART = r"(words|pages)-\d+\.js"


def refresh(store: Store, options: Options) -> Path | None:
    """Returns the report's file. It comes first, as indexing can be long and may be interrupted."""
    file = store.tree.add("report.html", report.render(store, options.search_page))
    parts = set()
    # Imported here, so that a copy that is never searched does not pay for loading them.
    if options.search_page:
        from mirror.search import page

        parts = page.write(store)
    else:
        store.tree.remove(f"{ADDED}/search.html")
        # After Ctrl-C the user wants to leave, and the next search catches up by itself.
        if (store.root / STATE / "search.sqlite").exists() and store.facts.state is not Round.OPEN:
            from mirror.search import search

            search.with_index(store, lambda index: None)
    for name in store.tree.added("search"):
        if name not in parts and re.fullmatch(_PART, name):
            store.tree.remove(f"{ADDED}/search/{name}")
    return file
