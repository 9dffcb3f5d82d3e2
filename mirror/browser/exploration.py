"""The browser's part in a crawl: which saved pages it runs, and when.

The scanners read what a page's markup, style sheets and scripts name. What a script works out as it
runs can be found only by running it, so a sample of the pages is opened in a browser. The browser
has no network. Each request that it makes becomes an ordinary job of the crawl (`visiting.py`).

While a first crawl waits for the network, one page of each kind is opened. What those visits found
is judged only once the queue is empty, when the scanners have found all that they can, and the rest
of the sample is chosen then. A visit is remembered, and stands for as long as the page and all that
it read stay the same. Once the files are converted, a few are tried from file:// (`trial.py`).

The browser's thread never touches the crawl. It leaves its news in the run's inbox.
"""

from collections import deque
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from mirror.assets.words import counted
from mirror.browser import replay, requests
from mirror.browser.sampling import Choice, Experience, Sampler
from mirror.browser.visiting import Visitor
from mirror.browser.visits import TABS, News, Report, Visit, Wanted
from mirror.crawl.follower import as_page
from mirror.crawl.result import Result
from mirror.errors import MirrorError
from mirror.links import traits
from mirror.links.document import Document
from mirror.links.traits import Traits
from mirror.model import Capture, Job, StartJob, Use, merged_links
from mirror.run import Run
from mirror.store.facts import Trial
from mirror.store.visits import Visited

if TYPE_CHECKING:
    from mirror.browser.driver import Driver

_NAMES_FOR_WORDS = 2000
_TRIALS = 2
_EMPTY_SHELL = (
    "The start page is empty until its scripts run. If the copy lacks pages or data, run again "
    "with --explore."
)
_NOT_PRESSED = (
    "As you are signed in, no button was pressed, so what buttons load is missing. "
    "--explore presses them."
)


class Exploration:
    """The `crawl.browser.Browser` that drives a real one, started when a page needs it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._options = run.options
        self._seen = run.seen
        self._store = run.store
        self._stats = run.stats
        self._visitor = Visitor(run)
        self._sampler = Sampler(run.options.explores, run.options.render)
        self._experience = Experience()
        self._driver: Driver | None = None
        self._no_browser = ""  # Why none can be used.
        self._trials = 0
        self._has_report = False  # From the first page, which tries the controls that all have.

        self._offered: dict[str, Job] = {}  # The pages with scripts that the crawl has met.
        self._scriptless: set[str] = set()
        self._visited: list[str] = []  # In this run.
        self._visited_before = set(run.store.visits.urls())
        self._doubted: set[str] = set()  # Pages whose files lacked something in a browser.
        # Whether pages are being opened ahead of the scanners. `--render` opens all as they come.
        self._is_early = (
            run.follows_links
            and run.options.explores
            and not (run.options.render or run.store.facts.explored or self._visited_before)
        )

        # Work that waits for `advance`.
        self._pages_to_relink: list[Job] = []
        self._remembered: list[str] = []  # Their earlier visits may still stand.
        self._unchanged: list[str] = []  # Passed over, as an earlier round sampled their like.
        self._filled: list[str] = []  # `serve --fill` has added to their links.
        self._to_revisit: deque[Choice] = deque()
        self._may_have_pages = False  # Whether anything has happened since the sampler had none.

    @property
    def is_busy(self) -> bool:
        return bool(self._visitor.open_pages)

    def begin(self) -> None:
        if self._options.needs_browser:
            self._started_driver().wait_until_ready()

    def explore_again(self, pages: Iterable[str]) -> None:
        self._doubted.update(pages)

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            driver.close()

    def settled(self, job: Job, result: Result | None) -> None:
        url, store = job.url, self._store
        self._visitor.settled(url)
        if url in self._offered or url in self._scriptless:
            return
        if url in store.facts.filled and url in store.paths:
            self._pages_to_relink.append(job)
            self._filled.append(url)
            self._may_have_pages = True

        parsed = result if result and result.document else None
        if url in self._doubted:
            self._offered[url] = job
            self._to_revisit.append(Choice(url, uses_controls=True))
            self._may_have_pages = True
        elif not self._runs_pages:
            if url in self._visited_before:
                self._pages_to_relink.append(job)
            if isinstance(job, StartJob) and parsed and traits.is_empty_shell(parsed.document):
                self._stats.notice(_EMPTY_SHELL)
        elif parsed and not parsed.traits:
            self._scriptless.add(url)
        elif self._is_shown(url) and (capture := store.captures.get(url)) and capture.is_page:
            self._offer(job, capture, parsed)

    def advance(self, is_queue_empty: bool) -> bool:
        if self._pages_to_relink:
            self._run.dispatcher.enqueue(self._restore_browser_links())
            return True
        if self._visitor.advance():
            return True
        has_caught_up = is_queue_empty and self._may_choose
        if self._is_early and has_caught_up:
            self._judge_early_visits()
            return True
        if not (self._may_have_pages and (has_caught_up or self._is_early)):
            return False
        if has_caught_up and (jobs := self._weigh_earlier_visits()):
            self._run.dispatcher.enqueue(jobs)
            return True
        try:
            self._open_pages()
        except MirrorError as error:
            self._give_up(error)
        return False

    def try_copy(self) -> bool:
        run, store = self._run, self._store
        if not (self._visited and self._driver and self._options.explores and run.may_go_on()):
            return False
        from mirror.browser import trial

        others = self._offered.keys() - set(self._visited)
        self._stats.browse("Trying the copy offline")
        self._trials += 1
        originals = self._visitor.take_first()
        found, lacking = trial.run(
            store,
            self._driver,
            visited=self._visited,
            others=others,
            originals=originals,
            go_on=run.may_go_on,
        )
        store.remember(trial=found)
        if self._trials >= _TRIALS or not run.scope.may_press:
            return False
        # From its file, a page can read all of the copy, so what it asks for there is never sent.
        # It is run on the site again, where the browser keeps origins apart.
        self._doubted.update(lacking)
        self._to_revisit += (Choice(url, uses_controls=True) for url in lacking)
        self._may_have_pages = bool(lacking)
        return bool(lacking)

    def finish(self, is_complete: bool) -> None:
        store = self._store
        self._stats.browse("")
        if self._driver and self._run.follows_links:  # A run in steps may yet go on.
            self._driver.dismiss()
        if self._no_browser:
            self._stats.conclude(f"What scripts load may be missing. {self._no_browser}")
            store.remember(trial=Trial(no_browser=self._no_browser))
            return
        if is_complete and self._options.explores:
            store.remember(explored=store.facts.round)
        if self._trials:
            from mirror.browser import trial

            for line in trial.lines(store.facts.trial, store.root):
                self._stats.conclude(line)

    # Choosing pages

    @property
    def _runs_pages(self) -> bool:
        return self._options.explores or self._options.render

    @property
    def _may_choose(self) -> bool:
        """Choosing a sample and weighing earlier visits both wait for every download to end."""
        takes_every_page = self._options.render and not self._remembered
        return takes_every_page or not self._run.q.is_busy

    def _is_shown(self, url: str) -> bool:
        """A frame that only a browser found has been run already, inside its page."""
        uses = self._seen.uses(url)
        return Use.is_link(uses) or (Use.is_frame(uses) and not Use.is_observed(uses))

    def _offer(self, job: Job, capture: Capture, parsed: Result | None) -> None:
        options, explored_in = self._options, self._store.facts.explored
        self._offered[job.url] = job
        if visited := self._store.visits.get(job.url):
            self._pages_to_relink.append(job)
        is_first_sample = options.explores and not (explored_in or options.render)
        if visited and (visited.used_controls or not is_first_sample):
            self._remembered.append(job.url)
            self._may_have_pages = True
        elif not options.render and self._has_offered_twin(capture):
            return
        elif capture.changed_in <= explored_in and not options.render:
            self._unchanged.append(job.url)
            self._may_have_pages = True
        else:
            self._offer_to_sampler(job.url, parsed)

    def _has_offered_twin(self, capture: Capture) -> bool:
        """`/about/` and `/about/index.html` share a file, so one visit does for both."""
        sharers = self._store.sharers(capture)
        return any(url in self._offered for url in sharers if url != capture.url)

    def _offer_to_sampler(self, url: str, parsed: Result | None = None) -> None:
        if self._no_browser:
            return
        found = parsed.traits if parsed else traits.of(self._document(url))
        if found:
            is_page = Use.is_link(self._seen.uses(url))  # A frame is run by its page.
            self._sampler.offer(url, found._replace(is_shell=found.is_shell and is_page))
            self._may_have_pages = True

    def _restore_browser_links(self) -> list[Job]:
        """A page that is fetched again has only the links that the scanners see."""
        store, follower, jobs = self._store, self._run.follower, list[Job]()
        while self._pages_to_relink:
            job = self._pages_to_relink.pop()
            if not (capture := store.captures.get(job.url)):
                continue
            more = dict(store.facts.filled.get(job.url, {}))
            visited = store.visits.get(job.url)
            if visited and (visited.inputs[job.url] == capture.digest or not self._runs_pages):
                more = merged_links(more, visited.links)
            stored = store.captures.links(job.url)
            links = merged_links(stored, more)
            if links != stored:
                store.relink(capture, links)
            for url in more:
                depth = self._seen.depth(job.url) + Use.is_navigation(links[url])
                jobs += follower.admit(url, links[url], depth, as_page(job), job.ancestry)
        return jobs

    def _weigh_earlier_visits(self) -> list[Job]:
        """What they read has been asked for again by now, so it shows which of them still stand."""
        store, jobs = self._store, list[Job]()
        for visited in filter(None, map(store.visits.get, self._remembered)):
            if self._still_stands(visited):
                self._sampler.begin(_traits(visited), visited.used_controls)
                self._learn(visited)
                jobs += self._visitor.resume(visited.links, list(visited.inputs))
            else:
                self._to_revisit.append(Choice(visited.url, visited.used_controls))
        self._remembered.clear()

        while self._filled:
            url = self._filled.pop()
            links = store.captures.links(url)
            scripts = [each for each, use in links.items() if Use.is_code(use)]
            jobs += self._visitor.resume(store.facts.filled[url], [url, *scripts])

        if self._unchanged and not jobs:
            self._replace_lost_samples()
        return jobs

    def _still_stands(self, visited: Visited) -> bool:
        for url, digest in visited.inputs.items():
            capture = self._store.capture_at(url)
            if digest != (capture.digest if capture else ""):
                return False
        return True

    def _replace_lost_samples(self) -> None:
        """If a page that was visited has gone, others must now stand for its kind."""
        gone = set(self._store.visits.urls()) - set(self._offered)
        for url in gone:
            self._store.visits.drop(url)
        while gone and self._unchanged:
            self._offer_to_sampler(self._unchanged.pop())

    # Visiting them

    def _open_pages(self) -> None:
        while self._visitor.open_pages < (TABS if self._has_report else 1):
            choice = self._next_choice()
            if choice is None or self._no_browser:
                self._may_have_pages = False
                return
            self._open(choice)

    def _next_choice(self) -> Choice | None:
        if self._is_early:
            return self._sampler.next_early()
        return self._to_revisit.popleft() if self._to_revisit else self._sampler.next()

    def _open(self, choice: Choice) -> None:
        document = self._document(choice.url)
        content = replay.content(self._store, self._store.captures.get(choice.url))
        if not (document and document.page and content and (found := traits.of(document))):
            self._store.visits.drop(choice.url)
            return
        visit = Visit(document.url, content, is_app=found.is_shell)
        if choice.uses_controls and self._run.scope.may_press:
            names = islice(self._offered, _NAMES_FOR_WORDS)
            visit = visit._replace(
                uses_controls=True, words=requests.search_words(document.page.words, names)
            )
            if choice.url not in self._doubted:
                visit = visit._replace(tried=self._experience.of(traits.files(found)))
        elif choice.uses_controls:
            self._stats.conclude(_NOT_PRESSED)

        self._stats.browse(f"Exploring, {counted(len(self._visited), 'page')} done: {visit.url}")
        driver = self._started_driver()
        driver.visit(visit, tell=partial(self._post, driver, visit))
        self._sampler.begin(found, choice.uses_controls)
        self._visitor.begin(self._offered[choice.url], found, document, visit)

    def _post(self, driver: "Driver", visit: Visit, news: News) -> None:
        """The one method that the browser's thread calls."""
        self._run.inbox.post(partial(self._hear, driver, visit, news))

    def _hear(self, driver: "Driver", visit: Visit, news: News) -> None:
        if driver is not self._driver:
            return
        if isinstance(news, Wanted):
            self._visitor.ask(news)
        elif not isinstance(news, Report):
            self._give_up(news)
        else:
            self._may_have_pages = self._has_report = True
            if self._is_early:
                self._visitor.hold(visit, news)
                self._experience.add(self._visitor.files_of(visit), news.tried)
            else:
                self._end(visit, news)

    def _judge_early_visits(self) -> None:
        self._is_early, self._may_have_pages = False, True
        for visit, report in self._visitor.take_held():
            self._end(visit, report)

    def _end(self, visit: Visit, report: Report) -> None:
        if not (visited := self._visitor.end(report)):
            return
        self._visited.append(visited.url)
        self._learn(visited)
        if self._driver and (second := self._visitor.second_visit(visited, visit)):
            try:
                self._driver.visit(second, tell=partial(self._post, self._driver, second))
            except MirrorError as error:
                self._give_up(error)

    def _learn(self, visited: Visited) -> None:
        found = _traits(visited)
        self._sampler.learn(visited.url, found, visited.found_by_reading, visited.found_by_using)
        self._experience.add(traits.files(found), frozenset(visited.tried))

    def _document(self, url: str) -> Document | None:
        capture = self._store.captures.get(url)
        return self._store.document(capture) if capture else None

    def _started_driver(self) -> "Driver":
        from mirror.browser.driver import Driver  # Most runs need not wait for asyncio.

        if self._driver is None:
            self._driver = Driver(self._options.user_agent)
        return self._driver

    def _give_up(self, error: MirrorError) -> None:
        if self._options.needs_browser:
            raise error
        self.close()
        self._no_browser, self._may_have_pages = str(error), False
        self._visitor = Visitor(self._run)


def _traits(visited: Visited) -> Traits:
    return Traits(frozenset(visited.code), frozenset(visited.markup))
