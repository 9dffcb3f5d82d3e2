"""Uses pages from file:// as the crawl's browser used the site, and notes what goes wrong.

Each page with scripts is also run from its original, which shows what is the site's own fault.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice

from mirror.browser import replay, requests, traits
from mirror.browser.explorer import TABS, Explorer
from mirror.browser.sampling import Experience, Sampler
from mirror.browser.visits import Report, Request, Visit, Wanted
from mirror.model import Capture, Use
from mirror.store.files import Files
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.verify.findings import Problem, Verification
from mirror.verify.reports import Judge

Tick = Callable[[int, int], None]

_NAMES_FOR_WORDS = 2000


def browse(copy: Snapshot, result: Verification, most: int, tick: Tick) -> None:
    """Add to `result` what the browser finds in `most` pages, or with 0 in all."""
    stored = Files(copy)
    pages = [each for each in sample(copy, most) if stored.find(each.path)]
    with contextlib.closing(Explorer(copy.options.user_agent)) as explorer:
        judge = use(copy, explorer, pages, tick, Experience())
    named = {each.subject for each in result.findings if each.kind is not Problem.HOST}
    result.findings += (
        each
        for each in judge.findings
        if each.subject not in named
        or each.kind in (Problem.SCRIPT, Problem.BLANK, Problem.STALLED)
    )
    result.opened, result.pages = len(pages), len(_pages(copy))
    result.controls, result.lacking = judge.controls, judge.lacking


def sample(copy: Snapshot, most: int) -> list[Capture]:
    """The home page, one of each kind, then pages spread over the sorted paths."""
    pages = _pages(copy)
    chosen = [pages.pop(copy.home)] if copy.home in pages else []
    if 0 < most < len(pages) + len(chosen):
        sampler, found = Sampler(explores=True, loads_all=False), {}
        for path in sorted(pages):
            if each := traits.of(copy.document(pages[path])):
                sampler.offer(path, each)
                found[path] = traits.Traits(each.code)
        while len(chosen) < most and (choice := sampler.next()):
            sampler.begin(found[choice.url], True)
            chosen.append(pages.pop(choice.url))
    paths = sorted(pages)
    count = min(most - len(chosen), len(paths)) if most else len(paths)
    return chosen + [pages[paths[n * len(paths) // count]] for n in range(count)]


def use(
    copy: Snapshot, explorer: Explorer, pages: Sequence[Capture], tick: Tick, experience: Experience
) -> Judge:
    """`tick` is told often how many pages are done, and of how many."""
    session, waiting = _Session(copy, explorer, experience), deque(pages)
    while session.done < len(pages):
        # The first page tries the controls that all pages have, so the others wait for it.
        while waiting and session.open < (TABS if session.done else 1):
            session.begin(waiting.popleft())
        for news in explorer.news(0.1):
            session.hear(news)
        tick(session.done, len(pages))
    return session.judge


def _pages(copy: Snapshot) -> dict[str, Capture]:
    return {
        capture.path: capture
        for capture in copy.captures
        if capture.path and capture.kind in media.PAGES and capture.uses & (Use.LINK | Use.FORM)
    }


class _Trial:
    """One page's visits: from its file and, if it has scripts, from its original."""

    def __init__(self, capture: Capture, file: str, files: frozenset[str], visits: int) -> None:
        self.capture = capture
        self.file = file
        self.files = files
        self.visits = visits
        self.reports: dict[str, Report] = {}
        self.online: list[Request] = []
        self.is_starved = False  # The original asked for something that the copy lacks.


class _Session:
    def __init__(self, copy: Snapshot, explorer: Explorer, experience: Experience) -> None:
        self.judge = Judge(copy)
        self.open = self.done = 0
        self._copy = copy
        self._explorer = explorer
        self._experience = experience
        self._trials: dict[str, _Trial] = {}

    def begin(self, capture: Capture) -> None:
        copy = self._copy
        file, document = (copy.root.resolve() / capture.path).as_uri(), copy.document(capture)
        found = traits.of(document) if copy.options.scripts != "drop" else None
        files = traits.files(found) if found else frozenset()
        visits = [Visit(file)]
        if found and document and document.page and (content := replay.content(copy, capture)):
            words = requests.search_words(document.page.words, islice(copy.paths, _NAMES_FOR_WORDS))
            tried = self._experience.of(files)
            visits = [Visit(file, None, True, tried, words), Visit(capture.address, content)]
        trial = _Trial(capture, file, files, len(visits))
        self.open += 1
        for visit in visits:
            self._trials[visit.url] = trial
            self._explorer.visit(visit)

    def hear(self, news: Wanted | Report) -> None:
        trial = self._trials.get(news.page)
        if isinstance(news, Wanted):
            self._answer(news, trial)
        elif trial:
            trial.reports[news.page] = news
            del self._trials[news.page]
            if len(trial.reports) == trial.visits:
                self._end(trial)

    def _answer(self, wanted: Wanted, trial: _Trial | None) -> None:
        content = None
        if trial and wanted.page == trial.file:
            trial.online.append(wanted.request)
        elif trial:
            asked = requests.wanted(wanted.request)
            content = replay.content(self._copy, self._copy.capture_at(asked[0]) if asked else None)
            trial.is_starved |= content is None
        self._explorer.answer(wanted.number, content)

    def _end(self, trial: _Trial) -> None:
        ours, theirs = trial.reports[trial.file], trial.reports.get(trial.capture.address)
        self._experience.add(trial.files, ours.tried)
        self.judge.requests(trial.capture, ours, trial.online)
        self.judge.compare(trial.capture, ours, theirs, trial.is_starved)
        self.open -= 1
        self.done += 1
