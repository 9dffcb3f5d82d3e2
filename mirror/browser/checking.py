"""Uses pages from file:// as the crawl's browser used the site, and notes what goes wrong.

A page in doubt is also run from its original, which shows what is the site's own fault.
"""

import contextlib
import queue
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice

from mirror.browser import replay, requests
from mirror.browser.driver import Driver
from mirror.browser.judging import Judge
from mirror.browser.sampling import Experience, Sampler
from mirror.browser.visits import TABS, YES, Content, News, Original, Report, Request, Visit, Wanted
from mirror.errors import MirrorError
from mirror.links import traits
from mirror.links.traits import Traits
from mirror.model import Capture, Links, Use
from mirror.offline.resolver import Resolver
from mirror.policy.matching import Purpose
from mirror.report import needs_server, status
from mirror.results import OnProgress
from mirror.results.verification import Finding, Group, Problem, Verification
from mirror.store.snapshot import Snapshot
from mirror.urls import media

_NAMES_FOR_WORDS = 2000
_COMPARED = 2  # Pages that are also run from their originals, with nothing to suspect.
_SERVICE_WORKER = re.compile(rb"skipWaiting|clients\.claim|precacheAndRoute|\.respondWith\(")
_OF_A_PAGE = (Problem.SCRIPT, Problem.BLANK, Problem.STALLED)


def browse(
    copy: Snapshot, result: Verification, most: int, progress: OnProgress
) -> tuple[Verification, dict[str, Links]]:
    """Add to `result` what the browser finds in `most` pages, or with 0 in all.

    Also returns what each page asked for in vain.
    """
    pages = [each for each in sample(copy, most) if copy.tree.find(each.path)]
    with contextlib.closing(Driver(copy.options.user_agent)) as driver:
        driver.wait_until_ready()
        judge = use(copy, driver, pages, progress=progress, experience=Experience(), originals={})
    named = {each.subject for each in result.findings if each.kind is not Problem.HOST}
    new = [each for each in judge.findings if each.subject not in named or each.kind in _OF_A_PAGE]
    new += _needing_server(copy, {each.subject for each in new})
    is_whole = result.whole and not any(each.group is Group.LOST for each in new)
    browsed = replace(
        result,
        whole=is_whole,
        verdict=status.verdict(is_whole, is_finished=not copy.unfinished),
        findings=(*result.findings, *new),
        opened=len(pages),
        pages=len(_pages(copy)),
        controls=judge.controls,
    )
    return browsed, judge.lacking


def _needing_server(copy: Snapshot, listed: set[str]) -> list[Finding]:
    """What the crawl's own visits met, on pages that this check may not have opened."""
    findings = []
    for need in needs_server.of(copy):
        if need.is_certain or need.subject not in listed:
            group = Group.LOST if need.is_certain else Group.NETWORK
            source = copy.paths.get(need.page, "")
            findings.append(Finding(group, Problem.SERVER, need.subject, need.reason, source))
    return findings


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
    copy: Snapshot,
    driver: Driver,
    pages: Sequence[Capture],
    progress: OnProgress,
    experience: Experience,
    originals: Mapping[str, Original],
) -> Judge:
    """`progress` is called often, and may raise. `originals` have been run already."""
    session, waiting = _Session(copy, driver, experience, originals), deque(pages)
    while session.done < len(pages):
        # The first page tries the controls that all pages have, so the others wait for it.
        # After a crawl they need not, as its visits have tried those.
        while waiting and session.open < (TABS if session.done or originals else 1):
            session.begin(waiting.popleft())
        session.hear_next(timeout=0.1)
        progress("Using pages", session.done, len(pages))
    return session.judge


def _pages(copy: Snapshot) -> dict[str, Capture]:
    """Those that a reader can come to, which are not the ones that only a service worker lists."""

    @cache
    def is_service_worker(url: str) -> bool:
        script = copy.capture_at(url)
        code = copy.body(script) if script and script.kind is media.Kind.SCRIPT else None
        return bool(_SERVICE_WORKER.search(code or b""))

    def is_reached(page: Capture) -> bool:
        if Use.is_link(page.uses) or not Use.is_navigation(page.uses):
            return Use.is_link(page.uses)
        attempt = copy.attempts.get(page.url)
        return not (attempt and is_service_worker(attempt.referrer))

    pages = (capture for capture in copy.captures if capture.path and capture.is_page)
    return {page.path: page for page in pages if is_reached(page)}


@dataclass(slots=True)
class _Trial:
    """One page's visits: from its file and, if there is reason, from its original."""

    capture: Capture
    file: str
    traits: Traits | None
    ours: Report | None = None
    theirs: Report | None = None  # Kept while the file is given a second, longer look.
    online: list[Request] = field(default_factory=list)
    is_starved: bool = False  # The original asked for something that the copy lacks.


class _Session:
    """The visits of one check, several at once."""

    def __init__(
        self,
        copy: Snapshot,
        driver: Driver,
        experience: Experience,
        originals: Mapping[str, Original],
    ) -> None:
        self.judge = Judge(copy)
        self.open = self.done = 0
        self._copy = copy
        self._resolver = Resolver(copy)
        self._driver = driver
        self._experience = experience
        self._originals = originals
        self._trials: dict[str, _Trial] = {}
        self._news: queue.SimpleQueue[News] = queue.SimpleQueue()

    def begin(self, capture: Capture) -> None:
        copy = self._copy
        file, document = (copy.root.resolve() / capture.path).as_uri(), copy.document(capture)
        found = traits.of(document) if copy.options.scripts != "drop" else None
        visit = Visit(file, folder=copy.root)
        if found and document and document.page:
            words = requests.search_words(document.page.words, islice(copy.paths, _NAMES_FOR_WORDS))
            tried = self._experience.of(traits.files(found))
            visit = visit._replace(
                uses_controls=True, tried=tried, words=words, is_app=found.is_shell
            )
        self.open += 1
        self._trials[file] = _Trial(capture, file, found)
        self._driver.visit(visit, self._news.put)

    def hear_next(self, timeout: float) -> None:
        try:
            news = self._news.get(timeout=timeout)
        except queue.Empty:
            return
        if isinstance(news, MirrorError):
            raise news
        if isinstance(news, Wanted):
            self._answer(news, self._trials.get(news.page))
            return
        trial = self._trials.pop(news.page)
        if trial.ours and trial.theirs:
            words = f"{trial.ours.words}\n{news.words}"
            self._end(trial, trial.ours._replace(words=words), trial.theirs)
        elif trial.ours:
            self._compare(trial, trial.ours, news)
        elif original := self._originals.get(trial.capture.url):
            trial.is_starved = original.is_starved
            self._compare(trial, news, original.report)
        elif self._needs_original(trial, news) and (
            content := replay.content(self._copy, trial.capture)
        ):
            trial.ours, self._trials[trial.capture.address] = news, trial
            self._driver.visit(Visit(trial.capture.address, content), self._news.put)
        else:
            self._end(trial, news, None)

    def _compare(self, trial: _Trial, ours: Report, theirs: Report) -> None:
        """A frame's work is not waited for, so a file that seems to lack words may only be slow."""
        if ours.trouble or ours.is_blank or not replay.lacks_most(theirs.words, ours.words):
            self._end(trial, ours, theirs)
            return
        trial.ours, trial.theirs = ours, theirs
        self._trials[trial.file] = trial
        again = Visit(trial.file, folder=self._copy.root, awaited=theirs.words)
        self._driver.visit(again, self._news.put)

    def _needs_original(self, trial: _Trial, ours: Report) -> bool:
        if not trial.traits:
            return False
        is_written = trial.traits.is_shell or self._copy.rendered(trial.capture)
        return bool(self.done < _COMPARED or is_written or ours.errors or ours.is_blank)

    def _answer(self, wanted: Wanted, trial: _Trial | None) -> None:
        content = None
        if not wanted.request.is_read:
            # What the copy may have an answer for needs no proof that the page reads it.
            content = YES if self._resolver.has_path_of(wanted.request.url) else None
        elif trial and wanted.page == trial.file:
            trial.online.append(wanted.request)
        elif trial:
            content = self._original_for(wanted.request)
            trial.is_starved |= content is None
        wanted.answer(content)

    def _original_for(self, request: Request) -> Content | None:
        if not (asked := requests.wanted(request)):
            return None
        purpose = Purpose.DATA if request.kind in ("fetch", "xhr") else Purpose.ASSET
        if place := self._resolver.resolve(asked[0], purpose):
            return replay.content(self._copy, self._copy.captures.get(place.url))
        return replay.refusal(self._copy, asked[0])

    def _end(self, trial: _Trial, ours: Report, theirs: Report | None) -> None:
        if trial.traits:
            self._experience.add(traits.files(trial.traits), ours.tried)
        self.judge.requests(trial.capture, ours, trial.online)
        self.judge.compare(trial.capture, ours, theirs, trial.is_starved)
        self.open -= 1
        self.done += 1
