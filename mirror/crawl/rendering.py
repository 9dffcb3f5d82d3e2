"""The browser's part in a crawl: which saved pages it runs, and when.

Pages are run once the queue is empty, so that the scanners have found all that they can. A visit is
remembered, and stands for as long as the page and all that it read stay the same.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING

from mirror.browser import replay, requests, traits
from mirror.browser.sampling import Choice, Experience, Sampler
from mirror.browser.traits import Traits
from mirror.browser.visits import TABS, Visit
from mirror.crawl.follower import Follower, as_page
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.crawl.visiting import Visitor
from mirror.errors import MirrorError
from mirror.links.document import Document
from mirror.model import Capture, Job, Result, StartJob, Use, merged_links
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.store.facts import Trial
from mirror.store.store import Store
from mirror.store.visits import Visited
from mirror.urls import media
from mirror.words import counted

if TYPE_CHECKING:
    from mirror.browser.explorer import Explorer

_NAMES_FOR_WORDS = 2000
_TRIALS = 2
_EMPTY_SHELL = (
    "The start page is empty until its scripts run. If the copy lacks pages or data, run again "
    "with --explore."
)


class Rendering:
    def __init__(
        self,
        options: Options,
        scope: Scope,
        seen: Seen,
        store: Store,
        stats: Stats,
        follower: Follower,
    ) -> None:
        self._options = options
        self._scope = scope
        self._seen = seen
        self._store = store
        self._stats = stats
        self._follower = follower
        self._visitor = Visitor(seen, store, stats, follower)
        self._sampler = Sampler(options.explores, options.render)
        self._experience = Experience()
        self._explorer: Explorer | None = None
        self._offered: dict[str, Job] = {}
        self._scriptless: set[str] = set()
        self._unchanged: list[str] = []  # Passed over, as an earlier round sampled their like.
        self._remembered: list[str] = []
        self._stale: deque[Choice] = deque()
        self._gaining: list[Job] = []
        self._visited: list[str] = []
        self._has_news = False  # For the sampler, since it last had nothing to run.
        self._no_browser = ""
        self._is_off = False
        self._trials = 0
        self._filled: list[str] = []
        self._visited_before = set(store.visits.urls())
        self._doubted: set[str] = set()  # Pages whose files lacked something in a browser.

    @property
    def has_news(self) -> bool:
        return self._has_news

    @property
    def opens_early(self) -> bool:
        """Choosing a sample and weighing old visits both wait for every download to end."""
        return self._options.render and not self._remembered

    def is_busy(self, may_open: bool) -> bool:
        return bool(self._visitor.is_busy or self._gaining or (may_open and self._has_news))

    def begin(self) -> None:
        if self._options.needs_browser and not self._is_off:
            self._browser()

    def explore_again(self, pages: Iterable[str]) -> None:
        """Run some pages on the site, whatever the options say, once the crawl has met them."""
        self._doubted.update(pages)

    def turn_off(self) -> None:
        self._is_off = True

    def close(self) -> None:
        explorer, self._explorer = self._explorer, None
        if explorer:
            explorer.close()

    def offer(self, job: Job, result: Result | None = None) -> None:
        """A job has had its outcome."""
        parsed = result if result and result.document else None
        self._visitor.settled(job.url)
        if self._is_off or job.url in self._offered or job.url in self._scriptless:
            return
        if job.url in self._store.facts.filled and job.url in self._store.paths:
            self._gaining.append(job)
            self._filled.append(job.url)
            self._has_news = True
        uses = self._seen.uses(job.url)
        is_shown = uses & Use.LINK or (uses & Use.FRAME and not uses & Use.OBSERVED)
        if job.url in self._doubted:
            self._offered[job.url] = job
            self._stale.append(Choice(job.url, uses_controls=True))
            self._has_news = True
        elif not (self._options.explores or self._options.render):
            if job.url in self._visited_before:
                self._gaining.append(job)
            if isinstance(job, StartJob) and parsed and traits.is_empty_shell(parsed.document):
                self._stats.notice(_EMPTY_SHELL)
        elif parsed and not parsed.traits:
            self._scriptless.add(job.url)
        elif is_shown and (capture := self._store.captures.get(job.url)):
            self._offer_page(job, capture, parsed)

    def awaited(self) -> list[str]:
        """The URLs that open pages are waiting for."""
        return self._visitor.awaited()

    def step(self, may_open: bool) -> list[Job]:
        jobs = self._regain() + self._visitor.step()
        try:
            if self._explorer:
                jobs += self._visitor.hear(self._explorer)
                ended, more = self._visitor.finish()
                jobs += more
                for visited in ended:
                    self._visited.append(visited.url)
                    self._learn(visited)
            if may_open and self._has_news and not jobs:
                jobs += self._recall() or self._open_tabs()
        except MirrorError as error:
            if self._options.needs_browser:
                raise
            self._give_up(str(error))
        return jobs

    def try_copy(self, go_on: Callable[[], bool]) -> bool:
        """Use the converted files in the browser. Returns whether that has led to more work."""
        if not (self._visited and self._explorer and self._options.explores and go_on()):
            return False
        from mirror.verify import trial

        store = self._store
        others = self._offered.keys() - set(self._visited)
        self._stats.browse("Trying the copy offline")
        self._trials += 1
        originals = self._visitor.take_first()
        found, lacking = trial.run(store, self._explorer, self._visited, others, originals, go_on)
        store.remember(trial=found)
        if self._trials >= _TRIALS or not self._scope.may_press:
            return False
        # From its file, a page can read all of the copy, so what it asks for there is never sent.
        # It is run on the site again, where the browser keeps origins apart.
        self._doubted.update(lacking)
        self._stale += (Choice(url, uses_controls=True) for url in lacking)
        self._has_news = bool(lacking)
        return self._has_news

    def finish(self, is_complete: bool) -> None:
        """Say what a browser did."""
        store = self._store
        self._stats.browse("")
        if self._no_browser:
            self._stats.conclude(f"What scripts load may be missing. {self._no_browser}")
            store.remember(trial=Trial(no_browser=self._no_browser))
        elif is_complete and self._options.explores:
            store.remember(explored=store.facts.round)
        if self._trials and not self._no_browser:
            from mirror.verify import trial

            for line in trial.lines(store.facts.trial, store.root):
                self._stats.conclude(line)

    def _offer_page(self, job: Job, capture: Capture, parsed: Result | None) -> None:
        options, explored = self._options, self._store.facts.explored
        if capture.kind not in media.PAGES:
            return
        self._offered[job.url] = job
        if visited := self._store.visits.get(job.url):
            self._gaining.append(job)
        is_sampled = options.explores and not (explored or options.render)
        if visited and (visited.used_controls or not is_sampled):
            self._remembered.append(job.url)
        elif capture.changed_in <= explored and not options.render:
            self._unchanged.append(job.url)
        else:
            self._consider(job.url, parsed)
        self._has_news |= bool(self._remembered or self._unchanged)

    def _consider(self, url: str, parsed: Result | None = None) -> None:
        if self._no_browser:
            return
        if found := parsed.traits if parsed else traits.of(self._document(url)):
            is_page = bool(self._seen.uses(url) & Use.LINK)  # A frame is run by its page.
            self._sampler.offer(url, found._replace(is_shell=found.is_shell and is_page))
            self._has_news = True

    def _regain(self) -> list[Job]:
        """A page that is fetched again has only the links that the scanners see."""
        store, jobs = self._store, list[Job]()
        while self._gaining:
            job = self._gaining.pop()
            if not (capture := store.captures.get(job.url)):
                continue
            visited = store.visits.get(job.url)
            more = dict(store.facts.filled.get(job.url, {}))
            is_repeated = self._options.explores or self._options.render
            if visited and (visited.inputs[job.url] == capture.digest or not is_repeated):
                more = merged_links(more, visited.links)
            stored = store.captures.links(job.url)
            if (links := merged_links(stored, more)) != stored:
                store.put(capture, links)
            for url in more:
                depth = self._seen.depth(job.url) + bool(links[url] & Use.NAVIGATION)
                jobs += self._follower.admit(url, links[url], depth, as_page(job), job.ancestry)
        return jobs

    def _recall(self) -> list[Job]:
        """Weigh the visits of earlier runs, now that what they read has been asked for again."""
        store, jobs = self._store, list[Job]()
        for visited in filter(None, map(store.visits.get, self._remembered)):
            now = (store.capture_at(url) for url in visited.inputs)
            if [each.digest if each else "" for each in now] == list(visited.inputs.values()):
                self._sampler.begin(_traits(visited), visited.used_controls)
                self._learn(visited)
                jobs += self._visitor.resume(visited.links, list(visited.inputs))
            else:
                self._stale.append(Choice(visited.url, visited.used_controls))
        self._remembered.clear()
        while self._filled:
            links = store.captures.links(url := self._filled.pop())
            scripts = [each for each, use in links.items() if use & (Use.SCRIPT | Use.MODULE)]
            jobs += self._visitor.resume(store.facts.filled[url], [url, *scripts])
        if self._unchanged and not jobs and (gone := set(store.visits.urls()) - set(self._offered)):
            for url in gone:  # Other pages must now stand for their kinds.
                store.visits.drop(url)
            while self._unchanged:
                self._consider(self._unchanged.pop())
        return jobs

    def _open_tabs(self) -> list[Job]:
        # The first page tries the controls that all pages have, so the others wait for it.
        while len(self._visitor.open) < (TABS if self._visited else 1):
            choice = self._stale.popleft() if self._stale else self._sampler.next()
            if choice is None or self._no_browser:
                self._has_news = False
                break
            self._start(choice)
        return []

    def _start(self, choice: Choice) -> None:
        store = self._store
        document = self._document(choice.url)
        content = replay.content(store, store.captures.get(choice.url))
        if not (document and document.page and content and (found := traits.of(document))):
            store.visits.drop(choice.url)
            return
        visit = Visit(document.url, content)
        if choice.uses_controls and self._scope.may_press:
            words = requests.search_words(
                document.page.words, islice(self._offered, _NAMES_FOR_WORDS)
            )
            tried = self._experience.of(traits.files(found))
            if choice.url in self._doubted:
                tried = frozenset()
            visit = Visit(document.url, content, uses_controls=True, tried=tried, words=words)
        elif choice.uses_controls:
            self._stats.conclude(
                "As you are signed in, no button was pressed, so what buttons load is missing. "
                "--explore presses them."
            )
        self._stats.browse(f"Exploring, {counted(len(self._visited), 'page')} done: {visit.url}")
        self._browser().visit(visit)
        self._sampler.begin(found, choice.uses_controls)
        self._visitor.begin(self._offered[choice.url], found, document, visit)

    def _learn(self, visited: Visited) -> None:
        found = _traits(visited)
        self._sampler.learn(visited.url, found, visited.found_by_reading, visited.found_by_using)
        self._experience.add(traits.files(found), frozenset(visited.tried))
        self._has_news = True

    def _document(self, url: str) -> Document | None:
        capture = self._store.captures.get(url)
        return self._store.document(capture) if capture else None

    def _browser(self) -> "Explorer":
        from mirror.browser.explorer import Explorer  # Most runs need not wait for asyncio.

        if self._explorer is None:
            self._explorer = Explorer(self._options.user_agent)
        return self._explorer

    def _give_up(self, reason: str) -> None:
        self.close()
        self._no_browser, self._has_news = reason, False
        self._visitor = Visitor(self._seen, self._store, self._stats, self._follower)


def _traits(visited: Visited) -> Traits:
    return Traits(frozenset(visited.code), frozenset(visited.markup))
