"""What a run returns."""

from mirror.crawl.stats import Stats
from mirror.events import Summary
from mirror.model import Change
from mirror.net.client import Client
from mirror.policy import rules
from mirror.results.status import Status
from mirror.store.store import Store
from mirror.urls.naming import ADDED


def summary_of(store: Store, stats: Stats, client: Client, status: Status | None) -> Summary:
    facts = store.facts
    # The page that this run was asked for, which may be one that it added to a larger copy.
    asked = filter(None, (store.place(url).path for url in facts.latest_starts))
    path = store.home if store.main_start in facts.latest_starts else next(asked, store.home)
    home = store.root / path if path else None
    return Summary(
        folder=store.root,
        home=home,
        report=store.root / ADDED / "report.html" if status else None,
        exit_code=stats.exit_code,
        stopped=stats.stopped,
        fetched=stats.count,
        received=client.received,
        seconds=stats.seconds,
        concurrency=client.peak,
        files=len(set(store.paths.values()) - {""}),
        update=facts.round > 1,
        added=stats.changes(Change.ADDED),
        changed=stats.changes(Change.CHANGED),
        gone=store.count_gone(),
        pruned=facts.last_run.pruned,
        failures=stats.failures,
        left_out=tuple(rules.explain(*row) for row in store.skips.counts(of_this_walk=True)),
        notices=stats.notices,
        sizes=stats.sizes,
        browsing=stats.conclusions,
        status=status,
    )
