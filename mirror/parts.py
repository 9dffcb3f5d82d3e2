"""The parts of one run, each given what it needs. `crawler.py` has the loop that joins them."""

from dataclasses import dataclass

from mirror.auth.session import Session
from mirror.crawl.cache import Cache
from mirror.crawl.follower import Follower
from mirror.crawl.hosts import Hosts
from mirror.crawl.recorder import Recorder
from mirror.crawl.redirects import Redirects
from mirror.crawl.rendering import Rendering
from mirror.crawl.rounds import Rounds
from mirror.crawl.seen import Seen
from mirror.crawl.stand_ins import StandIns
from mirror.crawl.stats import Stats
from mirror.events import Summary
from mirror.model import Change
from mirror.net.client import Client
from mirror.offline.builder import Builder
from mirror.options import Options
from mirror.policy import rules
from mirror.policy.scope import Scope
from mirror.processes import Processes
from mirror.store.store import Store
from mirror.urls.naming import ADDED


@dataclass(frozen=True, slots=True)
class Parts:
    options: Options
    store: Store
    scope: Scope
    client: Client
    hosts: Hosts
    stats: Stats
    cache: Cache
    session: Session
    stand_ins: StandIns
    recorder: Recorder
    follower: Follower
    redirects: Redirects
    builder: Builder
    rendering: Rendering
    rounds: Rounds

    @classmethod
    def assemble(
        cls,
        options: Options,
        store: Store,
        scope: Scope,
        client: Client,
        hosts: Hosts,
        stats: Stats,
        seen: Seen,
        processes: Processes,
        is_stepped: bool,
    ) -> "Parts":
        follower = Follower(options, scope, seen, store, stats)
        return cls(
            *(options, store, scope, client, hosts, stats),
            cache=Cache(options, scope, store),
            session=Session(options, scope, store, stats, client, hosts),
            stand_ins=StandIns(options, store, stats, hosts),
            recorder=Recorder(options, scope, seen, store, stats),
            follower=follower,
            redirects=Redirects(scope, seen, store, stats, follower),
            # Nobody may come back for what `getPage` leaves waiting, so no link counts on it.
            builder=Builder(store, options)
            if is_stepped
            else Builder(store, options, processes, seen.is_waiting),
            rendering=Rendering(options, scope, seen, store, stats, follower),
            rounds=Rounds(options, store, stats),
        )

    def summary(self) -> Summary:
        store, stats, facts = self.store, self.stats, self.store.facts
        has_report = store.paths and not self.options.dry_run
        return Summary(
            folder=store.root,
            home=store.root / home if (home := store.home) else None,
            report=store.root / ADDED / "report.html" if has_report else None,
            exit_code=stats.exit_code,
            stopped=stats.stopped,
            fetched=stats.count,
            received=self.client.received,
            seconds=stats.seconds,
            concurrency=self.client.peak,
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
