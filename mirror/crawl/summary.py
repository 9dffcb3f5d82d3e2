"""What a run returns."""

from mirror.crawl.stats import Stats
from mirror.events import Summary
from mirror.model import Change
from mirror.net.client import Client
from mirror.options import Options
from mirror.policy import rules
from mirror.store.store import Store
from mirror.urls.naming import ADDED


def summary_of(store: Store, options: Options, stats: Stats, client: Client) -> Summary:
    facts = store.facts
    has_report = store.paths and not options.dry_run
    home = store.root / store.home if store.home else None
    return Summary(
        folder=store.root,
        home=home,
        report=store.root / ADDED / "report.html" if has_report else None,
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
        gone=len(facts.gone) + facts.last_run.pruned,
        pruned=facts.last_run.pruned,
        failures=stats.failures,
        left_out=tuple(rules.explain(*row) for row in store.skips.counts()),
        notices=stats.notices,
        sizes=stats.sizes,
        browsing=stats.conclusions,
    )
