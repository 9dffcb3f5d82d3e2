"""One run over one open copy: its parts wired together, its beginning and its end.

A round is one walk over the whole site. A run that is stopped leaves its round open, and the next
run resumes it. Once a round is complete, the next run starts a new one: an update.
"""

import time
from collections.abc import Sequence
from pathlib import Path

from mirror import extras, urls
from mirror.auth.session import Session
from mirror.crawl import pruning
from mirror.crawl.follower import Admission
from mirror.crawl.hosts import Hosts, Origin
from mirror.crawl.recorder import Recorder
from mirror.crawl.rendering import Rendering
from mirror.crawl.stats import Seen, Tally
from mirror.crawl.worker import Result
from mirror.errors import DiskError, Exit, UsageError
from mirror.events import Progress, Summary
from mirror.links.document import Document
from mirror.model import Failed, Fault, Job, Use
from mirror.net.client import Client
from mirror.offline.builder import Builder
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.store.store import Store

_TICK = 0.2
_GLANCE = 0.005  # While a browser waits for its answers.
_BOUNDS = (Rule.MAX_PAGES, Rule.MAX_SIZE)


class Run:
    def __init__(
        self,
        store: Store,
        scope: Scope,
        client: Client,
        hosts: Hosts,
        tally: Tally,
        seen: Seen,
    ) -> None:
        self.store = store
        self.scope = scope
        self.options = options = scope.options
        self.client = client
        self.pool = hosts.pool
        self.tally = tally
        self.builder = Builder(store, options)
        self.hosts = hosts
        self.admission = Admission(scope, store, self.hosts, tally, seen)
        self.recorder = Recorder(scope, store, self.builder, self.hosts, self.admission, tally)
        self.builder.references.awaited = self.admission.open
        self.session = Session(store, scope, client, self.hosts, self.recorder, tally)
        self.rendering = Rendering(store, scope, self.builder, self.admission, tally)
        self._report: Path | None = None
        self._gone: list[str] = []
        self._pruned = 0
        self._next_tick = 0.0

    def begin(self) -> None:
        journal, options = self.store.journal, self.options
        bounds = [options.max_pages, options.max_file_size]
        # A round that stopped at a limit is resumed only if the limit has changed.
        resumes = journal.get("state") == "open" or journal.get("bounds", bounds) not in (
            bounds,
            None,
        )
        self.admission.round = journal.get("round", 0) + (not resumes)
        journal.set("round", self.admission.round)
        journal.set("state", "open")
        journal.set("bounds", None)
        journal.drop_skips()
        self.builder.rescan()
        self.hosts.homes = self._homes()
        if resumes and self.store.paths and self.admission.collected is None:
            self.tally.notice(f"Carrying on from the {len(self.store.paths)} files already saved.")
        self.store.commit()
        self.session.begin()
        self.rendering.begin()

    def continue_from(self, previous: "Run") -> None:
        """Keep what an earlier `getPage` learnt: each host's rules, and the series it has met."""
        self.admission.traps = previous.admission.traps
        for name, origin in previous.hosts.origins.items():
            if origin.rules and not origin.closed:
                self.hosts.origins.setdefault(name, Origin(origin.rules, good_url=origin.good_url))

    def _homes(self) -> dict[str, str]:
        store = self.store
        starts = store.journal.get("latest_starts", [])
        saved = (store.journal.capture(store.place(url).url) for url in starts)
        own = (each.address for each in saved if each and each.url.startswith(store.origin + "/"))
        return {urls.origin(address): address for address in own}

    @property
    def is_busy(self) -> bool:
        waiting = (
            self.pool.pending,
            self.admission.stored,
            self.hosts.turned_away,
            self.hosts.down,
        )
        return any(waiting) or self.rendering.is_busy

    def step(self) -> None:
        """Do one piece of the owner's work, waiting a moment for a worker if there is none."""
        if self.hosts.down:
            self._host_down(*self.hosts.down.popleft())
        elif self.hosts.turned_away:
            job, why = self.hosts.turned_away.popleft()
            if isinstance(why, Failed):
                self.recorder.failed(job, why)
            else:
                self.recorder.refused(job, why)
            self._settled(job)
        elif self.admission.stored:
            self.recorder.replay(job := self.admission.stored.popleft())
            self._settled(job)
        elif self.rendering.is_busy and not self.pool.pending:
            time.sleep(_GLANCE)
        elif self.builder.lookout.due and self.pool.is_quiet:
            self.builder.use_idle_moment()
        elif result := self.pool.next(_GLANCE if self.rendering.is_busy else _TICK / 2):
            self.take(result)
        self.rendering.step()
        if self._is_over_quota and self.pool.waiting:
            self.tally.stop("The quota (-Q) is used up.", Exit.OK)
        if time.monotonic() >= self._next_tick:
            self.store.commit()
            self.progress()

    @property
    def _is_over_quota(self) -> bool:
        return 0 < self.options.quota <= self.client.received

    def take(self, result: Result) -> None:
        if self._is_over_quota:  # Before its links are queued, or an idle worker would take one.
            self.pool.stop_dispatch()
        outcome = result.outcome
        if isinstance(outcome, Failed) and outcome.fault is Fault.FATAL:
            raise (DiskError if outcome.status == Exit.DISK else UsageError)(outcome.reason)
        if not self.hosts.absorbs(result.job, outcome) and not self.session.absorbs(result):
            self.recorder.record(result)
            self._settled(result.job, result.document)

    def _settled(self, job: Job, document: Document | None = None) -> None:
        self.builder.lookout.settled(job.url)
        self.rendering.offer(job, document)

    def progress(self) -> None:
        self._next_tick = time.monotonic() + _TICK
        tally, client = self.tally, self.client
        saved, queued, failed = tally.count, len(self.admission.open), len(tally.failures)
        active = client.active()
        tally.tell(
            Progress(
                saved=saved, queued=queued, failed=failed, received=client.received, active=active
            )
        )

    def _host_down(self, url: str, failed: Failed) -> None:
        if self.scope.is_own(url) or urls.origin(url) in self.hosts.homes:
            reason = f"{urls.authority(url)} has stopped answering ({failed.reason})."
            self.tally.stop(reason, failed.fault.exit_code)

    def seed_sitemaps(self, starts: Sequence[str]) -> None:
        self.store.journal.forget_listings()
        sitemaps: list[str] = []
        homes = (self.store.journal.capture(self.store.place(url).url) for url in starts)
        for name in dict.fromkeys(urls.origin(home.address) for home in homes if home):
            robots = self.hosts.meet(name + "/").rules
            named = robots.sitemaps if robots else []
            allowed = [
                url for url in named if self.options.external_assets or self.scope.is_own(url)
            ]
            sitemaps += allowed or [f"{name}/sitemap.xml"]
        if sitemaps:  # So that a later run without them does not take their pages for gone.
            self.store.journal.set("sitemaps", sitemaps)
        for url in sitemaps:
            self.admission.start(url, Use.SITEMAP)

    def end(self, relinks: bool = True) -> None:
        """Close the round if it is complete, and make what is saved browsable."""
        store, journal, tally = self.store, self.store.journal, self.tally
        skipped = {rule for rule, _, _ in journal.skip_counts()}
        is_bounded = bool(skipped.intersection(_BOUNDS))
        is_complete = not tally.stopped and self.admission.collected is None
        if is_complete and not is_bounded:
            roots = [*store.starts, *journal.get("sitemaps", [])]
            self._gone = pruning.gone(store, self.admission.round, roots)
        if self.options.prune:
            self._prune(is_complete and not is_bounded and not tally.exit_code)
        if relinks:
            self.builder.finish(self.progress)
        if is_complete:
            journal.pin_names()
            journal.set("state", "complete")
            if is_bounded:
                journal.set("bounds", [self.options.max_pages, self.options.max_file_size])
            if not tally.failures:
                store.clear_partials()
        if tally.changes["changed"] or self._pruned:
            journal.drop_unused_originals()
        if store.in_the_way:
            tally.notice(
                f"{len(store.in_the_way)} files that mirror did not write were left alone, such as "
                f"{store.in_the_way[0]}. The site's own are beside them, with ~ in their names."
            )
        journal.set("gone", self._gone)
        journal.set(
            "last_run", {"at": time.time(), "stopped": tally.stopped, "pruned": self._pruned}
        )

        self.session.end()
        if store.paths and not self.options.dry_run and self.admission.collected is None:
            store.commit()
            self._report = extras.refresh(store, self.options)

    def _prune(self, is_safe: bool) -> None:
        if not is_safe:
            self.tally.notice("Nothing was pruned, because the run was not complete.")
            return
        for capture in filter(None, map(self.store.journal.capture, self._gone)):
            self.store.drop(capture)
            self._pruned += 1
        self._gone = []

    def summary(self) -> Summary:
        store, tally = self.store, self.tally
        return Summary(
            folder=store.root,
            home=store.root / home if (home := store.home) else None,
            report=self._report,
            exit_code=tally.exit_code,
            stopped=tally.stopped,
            fetched=tally.count,
            received=self.client.received,
            seconds=time.monotonic() - tally.started,
            concurrency=self.client.peak,
            files=len(set(store.paths.values()) - {""}),
            update=self.admission.round > 1,
            added=tally.changes["added"],
            changed=tally.changes["changed"],
            gone=len(self._gone) + self._pruned,
            pruned=self._pruned,
            failures=tuple(tally.failures),
            left_out=tuple(rules.explain(*row) for row in store.journal.skip_counts()),
            notices=tuple(tally.notices),
            sizes=tally.sizes(),
        )
