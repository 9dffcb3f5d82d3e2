"""Taking some URLs out of every run of a copy, so that no byte of them stays in its folder."""

import json
from collections.abc import Collection, Sequence

from mirror.policy.reach import is_within
from mirror.store.store import Store

_TABLES = (
    "versions",
    "held_since",
    "redirects",
    "attempts",
    "requests",
    "listings",
    "rendered",
    "visits",
    "signatures",
)


def purge(store: Store, leaving: Collection[str], parts: Sequence[str]) -> None:
    """`parts` also name the redirects to drop. Our own pages are left to be made again."""
    with store.rewriting() as journal:
        paths = set()
        for url in leaving:
            earlier = (span.version.file for span in store.history.spans(url))
            paths |= {capture.path for capture in earlier if capture}
            if capture := store.captures.get(url):
                paths.add(capture.path)
                store.drop(capture)
        for path in paths - {*store.paths.values(), ""}:
            store.discard_edits(path)
        moved = [url for url in (*store.redirects, *store.history.urls()) if is_within(url, parts)]
        for table in _TABLES:
            sql = f"DELETE FROM {table} WHERE url = ?"
            journal.run_for_each(sql, ((url,) for url in {*leaving, *moved}))
        for run in store.history.runs():
            facts = store.history.facts(run.number)
            for name in ("starts", "latest_starts", "unfinished", "gone"):
                if urls := facts.get(name):
                    facts[name] = [url for url in urls if not is_within(store.key(url), parts)]
            sql = "UPDATE history SET facts = ? WHERE number = ?"
            journal.run(sql, json.dumps(facts), run.number)
