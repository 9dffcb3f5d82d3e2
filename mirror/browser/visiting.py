"""Saved pages in a browser: what they ask for becomes ordinary jobs.

The browser is answered from the copy and never from the network, so every rule of the crawl holds.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mirror import urls
from mirror.browser import replay, requests, unreached, varying
from mirror.browser.families import Families
from mirror.browser.varying import SecondVisit
from mirror.browser.visits import YES, Original, Report, Request, Visit, Wanted
from mirror.crawl.follower import as_page
from mirror.links.document import Document, mark_nofollow
from mirror.links.traits import Traits, files
from mirror.model import Ancestry, Capture, Job, Links, Unreached, Use, merged_links
from mirror.policy import actions, sending, trackers, traps
from mirror.run import Run
from mirror.store.visits import Visited
from mirror.urls import exchanges, media
from mirror.urls.media import Kind

_MUCH = 0.25  # Of the words that a browser showed, a share that the original lacks.
_MOST_UNREACHED = 20


@dataclass(slots=True)
class _Open:
    """A page that is in the browser, and what it has asked for so far."""

    job: Job
    traits: Traits
    uses_controls: bool
    document: Document
    links: Links = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    unreached: dict[tuple[Unreached, str], None] = field(default_factory=dict)
    data_hosts: set[str] = field(default_factory=set)
    found_by_reading: bool = False
    found_by_using: bool = False


class Visitor:
    """Answers the requests of the pages that are open, and records each visit when it ends."""

    def __init__(self, run: Run) -> None:
        self._seen = run.seen
        self._store = run.store
        self._stats = run.stats
        self._follower = run.follower
        self._dispatcher = run.dispatcher
        self._families = Families(run.seen, run.store, run.stats, run.follower)
        self._open: dict[str, _Open] = {}
        self._unanswered: list[tuple[Wanted, str]] = []  # Each with the URL that it waits for.
        self._postponed: list[Wanted] = []  # To be asked again, once a guess has had its outcome.
        self._held: list[tuple[Visit, Report]] = []  # Over, but not to be judged yet.
        self._may_answer = False
        self._found: set[str] = set()
        self._first: dict[str, Original] | None = None
        self._second: dict[str, tuple[str, SecondVisit]] = {}  # Each with its page's URL.
        self._compared: set[str] = set()  # Paths whose requests a second visit has seen.

    @property
    def open_pages(self) -> int:
        return len(self._open) - len(self._held) + len(self._second)

    def begin(self, job: Job, traits: Traits, document: Document, visit: Visit) -> None:
        self._open[visit.url] = _Open(as_page(job), traits, visit.uses_controls, document)

    def hold(self, visit: Visit, report: Report) -> None:
        """A visit's tab is free, but `end` must wait until the scanners have caught up."""
        self._held.append((visit, report))

    def take_held(self) -> list[tuple[Visit, Report]]:
        held, self._held = self._held, []
        return held

    def files_of(self, visit: Visit) -> frozenset[str]:
        """The scripts and sheets of a page whose visit has not been recorded yet."""
        return files(self._open[visit.url].traits)

    def ask(self, wanted: Wanted) -> None:
        """Take a page's request. Its answer waits until its URL has had an outcome."""
        if wanted.page in self._second:
            wanted.answer(self._second[wanted.page][1].answer(wanted.request))
            return
        page, asked = self._open.get(wanted.page), requests.wanted(wanted.request)
        if page is None or asked is None:
            wanted.answer(None)
            return
        url, use = asked
        if not wanted.request.is_read:
            wanted.answer(YES if self._seen.is_done(self._store.key(url)) else None)
            return
        if self._is_plain_file(url, wanted.request):
            url = exchanges.url_of(url)
        if self._is_being_guessed(key := self._store.key(url)):
            self._dispatcher.hurry(key)
            self._postponed.append(wanted)
            return
        jobs = self._admit(page, url, use, wanted.request.frame_origin)
        if jobs and (exchanges.is_key(url) or self._takes_cookies(url, wanted.request)):
            self._store.requests.put(key, wanted.request.sent)
        self._dispatcher.enqueue(jobs)
        self._answer_if_settled(wanted, url)

    def second_visit(self, visited: Visited, visit: Visit) -> Visit | None:
        """Begin one if the first visit's requests may differ next time."""
        asked = [url for url, digest in visited.inputs.items() if digest and "?" in url]
        asked = [url for url in asked if Use.is_observed(visited.links.get(url, 0))]
        asked = [url for url in asked if url.partition("?")[0] not in self._compared]
        if not (doubted := varying.worked_out(self._store, asked, visited.inputs)):
            return None
        self._compared.update(url.partition("?")[0] for url in doubted)
        self._second[visit.url] = visited.url, SecondVisit(self._store, visited.inputs)
        presses = any(Use.is_pressed(visited.links[url]) for url in doubted)
        return visit._replace(is_shifted=True, uses_controls=presses)

    def settled(self, url: str) -> None:
        self._families.settled(url)
        self._may_answer = bool(self._unanswered or self._postponed)

    def advance(self) -> bool:
        """Act on the outcomes that have come. Returns whether any was awaited."""
        if not (self._may_answer or self._families.is_due):
            return False
        self._dispatcher.enqueue(self._families.step())
        waiting, self._unanswered, self._may_answer = self._unanswered, [], False
        for wanted, url in waiting:
            self._answer_if_settled(wanted, url)
        postponed, self._postponed = self._postponed, []
        for wanted in postponed:
            self.ask(wanted)
        return True

    def end(self, report: Report) -> Visited | None:
        """Record a visit, and follow the links that it showed."""
        if report.page in self._second:
            url, second = self._second.pop(report.page)
            if visited := self._store.visits.get(url):
                self._store.visits.put(visited._replace(varying=second.varying()))
            return None
        page = self._open.pop(report.page)
        if self._first is None:
            is_starved = "" in page.inputs.values()
            self._first = {page.job.url: Original(_as_read(report), is_starved)}
        if not (capture := self._store.captures.get(page.job.url)):
            return None
        visited = self._record(page, capture, report)
        self._dispatcher.enqueue(self._follow(page, capture, report.words, visited.links))
        return visited

    def take_first(self) -> dict[str, Original]:
        """The first visit, by its URL, so that trying the copy need not repeat it."""
        first, self._first = self._first or {}, {}
        return first

    def resume(self, links: Mapping[str, int], scripts: Sequence[str]) -> list[Job]:
        """Take up the families of what a page was seen to ask for before this run."""
        jobs: list[Job] = []
        for url, use in links.items():
            capture = self._store.capture_at(url) if Use.is_observed(use) else None
            if capture and self._is_find(capture):
                jobs += self._families.begin(capture, scripts)
        return jobs

    def _answer_if_settled(self, wanted: Wanted, url: str) -> None:
        hops = self._store.hops(url)
        if any(map(self._seen.is_waiting, hops)):
            self._dispatcher.hurry(hops[-1])
            self._unanswered.append((wanted, url))
        elif self._needs_headers(url, wanted.request):
            self.ask(wanted)
        else:
            self._dispatcher.enqueue(self._answer(wanted, url))

    def _is_being_guessed(self, key: str) -> bool:
        """A guess goes without the script's cookies. If it fails, the script's request follows."""
        return self._seen.is_waiting(key) and not Use.is_certain(self._seen.uses(key))

    def _is_plain_file(self, key: str, request: Request) -> bool:
        """Libraries add headers to every request, and a file is mostly the same without them."""
        url = exchanges.url_of(key)
        is_file = request.sent.method == "GET" and sending.is_static_file(url)
        return is_file and not self._needs_headers(url, request)

    def _needs_headers(self, url: str, request: Request) -> bool:
        """Whether a request that was made without a script's headers has shown that they matter."""
        names = exchanges.scripts_headers(request.sent.headers)
        if not names or exchanges.is_key(url):
            return False
        if capture := self._store.capture_at(url):
            return not names.keys().isdisjoint(capture.headers.get("vary", "").split(", "))
        return replay.refusal(self._store, url) is not None

    def _takes_cookies(self, url: str, request: Request) -> bool:
        return "cookie" in request.sent.headers and not sending.is_static_file(url)

    def _sources_of(self, page: _Open) -> unreached.Sources:
        site = urls.domain(page.job.address)
        return unreached.Sources(site, page.traits.is_shell, frozenset(page.data_hosts))

    def _admit(self, page: _Open, url: str, use: int, frame_origin: str) -> list[Job]:
        seen, key, parent = self._seen, self._store.key(url), page.job
        if frame_origin and urls.domain(frame_origin) != urls.domain(parent.address):
            parent = replace(parent, page_origin=frame_origin)
            use |= Use.THIRD_PARTY
        if Use.is_code(page.document.links.get(url, 0)):
            use = page.document.links[url]
        elif not seen.is_wanted(key) or seen.is_unproved(key) or Use.is_observed(seen.uses(key)):
            use |= Use.OBSERVED
        page.links |= _merged_link(page.links, url, use)
        return self._follower.admit(url, use, seen.depth(page.job.url), parent, Ancestry())

    def _answer(self, wanted: Wanted, url: str) -> list[Job]:
        capture, page = self._store.capture_at(url), self._open.get(wanted.page)
        content = replay.content(self._store, capture) or replay.refusal(self._store, url)
        if page:
            was_sent = self._seen.is_wanted(self._store.key(url))
            found = unreached.of_answer(wanted.request, content, was_sent, self._sources_of(page))
            page.unreached |= dict.fromkeys(found)
            if capture and wanted.request.kind in ("fetch", "xhr"):
                page.data_hosts.add(urls.hostname(wanted.request.url))
        is_find = bool(page and capture and self._is_find(capture))
        wanted.answer(content and content._replace(is_find=is_find))
        if page and wanted.request.kind not in ("image", "font", "media", "stylesheet"):
            page.inputs[url] = capture.digest if capture else ""
        if not (page and capture and is_find):
            return []
        if wanted.request.step.act.is_passive:
            page.found_by_reading = True
        else:
            page.found_by_using = True
        return self._families.begin(capture, [page.job.url, *reversed(page.inputs)])

    def _is_find(self, capture: Capture) -> bool:
        """True once for each file that neither the scanners nor a family led to."""
        is_new = capture.url not in self._found and capture.url not in self._families
        self._found.add(capture.url)
        return is_new and Use.is_observed(self._seen.uses(capture.url))

    def _record(self, page: _Open, capture: Capture, report: Report) -> Visited:
        if report.trouble:
            self._stats.notice(f"{report.page} {report.trouble}, so it may lack parts.")
        original = page.document.page.words if page.document.page else ""
        differs = replay.share_lacking(report.words, original) > _MUCH
        self._store.visits.put_rendered(capture, report.html if differs else None)
        made = _made_by_scripts(page.document, report)
        for url, use in made.items():
            if not self._seen.is_wanted(self._store.key(url)):
                use |= Use.OBSERVED
            page.links |= _merged_link(page.links, url, use)
        page.unreached |= dict.fromkeys(unreached.of_report(report, self._sources_of(page)))
        is_nofollow = any(Use.is_nofollow(use) for use in page.document.links.values())
        visited = Visited(
            url=capture.url,
            code=sorted(page.traits.code),
            markup=sorted(page.traits.markup),
            used_controls=page.uses_controls,
            tried=sorted(report.tried),
            useless=sorted(report.useless),
            links=mark_nofollow(page.links) if is_nofollow else page.links,
            inputs={capture.url: capture.digest, **page.inputs},
            found_by_reading=page.found_by_reading
            or self._leads_further(made)
            or self._is_read_anew(made),
            found_by_using=page.found_by_using,
            unreached=list(page.unreached)[:_MOST_UNREACHED],
        )
        self._store.visits.put(visited)
        return visited

    def _leads_further(self, links: Links) -> bool:
        keys = (self._store.key(url) for url, use in links.items() if not Use.is_unproven(use))
        own = self._store.origin + "/"
        return any(k.startswith(own) and "?" not in k and not self._seen.is_wanted(k) for k in keys)

    def _is_read_anew(self, links: Links) -> bool:
        """Whether a saved file needs more to work offline, as the like on other pages then may."""
        read = (url for url, use in links.items() if Use.is_fetched(use) and Use.is_certain(use))
        return any(
            Use.adds_to(links[url], self._seen.uses(self._store.key(url)))
            for url in read
            if self._store.place(url).path
        )

    def _follow(self, page: _Open, capture: Capture, words: str, found: Links) -> list[Job]:
        stored = self._store.captures.links(capture.url)
        links = merged_links(
            {u: stored.get(u, use) for u, use in page.document.links.items()}, found
        )
        self._store.relink(capture, links)
        # Traps are judged by what the reader sees: every route of an app has the same shell.
        digest = hashlib.sha256(words.encode()).hexdigest()
        fingerprint = traps.fingerprint(capture.url, lambda: words, found)
        shown = capture._replace(digest=digest, fingerprint=fingerprint)
        return self._follower.follow(page.job, shown, links)


def _merged_link(links: Links, url: str, use: int) -> Links:
    return merged_links({url: links.get(url, 0)}, {url: use})


def _as_read(report: Report) -> Report:
    return report._replace(
        errors=[(message, step) for message, step in report.errors if step.act.is_passive],
        unanswered=[each for each in report.unanswered if each.step.act.is_passive],
    )


def _is_unwanted(url: str) -> bool:
    return trackers.is_tracker(url) or actions.signs_out(url)


def _made_by_scripts(document: Document, report: Report) -> Links:
    """Links, and files that this window had no need to load, such as an image's other sizes."""
    shown = Document(report.html.encode("utf-8-sig"), report.page, Kind.HTML).links
    assets = (url for url, use in shown.items() if use == Use.ASSET)
    found = {u: Use.ASSET for u in assets if media.expected(u).startswith("image/")}
    # What was not read is never sent. Its link lets the run say so.
    for request in report.unanswered:
        is_noted = request.kind in ("link", "pixels", "blocking") or not request.is_read
        if is_noted and (asked := requests.wanted(request)):
            found |= _merged_link(found, *asked)
    for link in report.links:
        is_stem = link.endswith("=")  # A script has yet to add a value.
        if not is_stem and (url := urls.resolve(report.page, link)):
            found |= _merged_link(found, url, Use.LINK)
    new = {url: use for url, use in found.items() if Use.adds_to(use, document.links.get(url, 0))}
    return {url: use for url, use in new.items() if not _is_unwanted(url)}
