"""`--render`: saved pages are run in a browser, and what they ask for becomes ordinary jobs.

The browser is answered from the copy and never from the network, so every rule of the crawl holds.
"""

import hashlib
from collections import deque
from dataclasses import dataclass, field

from mirror import limits, urls
from mirror.browser.renderer import Content, Rendered, Renderer, Wanted
from mirror.crawl.follower import Follower
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.errors import MirrorError
from mirror.links.document import Document, mark_nofollow
from mirror.links.guesses import FETCHED
from mirror.model import Ancestry, Capture, Job, Links, StartJob, Use
from mirror.offline.scripts import has_scripts
from mirror.options import Options
from mirror.policy import actions, traps
from mirror.store.store import Store
from mirror.urls import media

_TABS = 4
_SHELL_WORDS = 30
_USES = {
    "link": Use.LINK,
    "document": Use.FRAME,
    "script": Use.ASSET | Use.DATA,
    "fetch": Use.ASSET | FETCHED,
    "xhr": Use.ASSET | FETCHED,
    "other": Use.ASSET | Use.DATA,
}


def is_empty_shell(document: Document | None) -> bool:
    """Whether a page shows nothing, and leads nowhere, until its scripts run."""
    page = document.page if document and document.kind in media.PAGES else None
    if not page or not has_scripts(page) or page.markup.select("a[href], frame"):
        return False
    return len(page.words.split()) < _SHELL_WORDS


@dataclass(slots=True)
class _Open:
    job: Job
    links: Links
    observed: Links = field(default_factory=dict)


class Rendering:
    def __init__(
        self, options: Options, seen: Seen, store: Store, stats: Stats, follower: Follower
    ) -> None:
        self._options = options
        self._seen = seen
        self._store = store
        self._stats = stats
        self._follower = follower
        self._renderer: Renderer | None = None
        self._offered: set[str] = set()
        self._queue: deque[Job] = deque()
        self._open: dict[str, _Open] = {}
        self._unanswered: list[Wanted] = []

    def is_busy(self, may_open: bool) -> bool:
        return bool(self._open or (may_open and self._queue))

    def begin(self) -> None:
        if self._options.render:
            self._browser()

    def close(self) -> None:
        renderer, self._renderer = self._renderer, None
        if renderer:
            renderer.close()

    def offer(self, job: Job, document: Document | None = None) -> None:
        """A job has had its outcome. Queue it if it left a page that is to be rendered."""
        if not self._options.render:
            if isinstance(job, StartJob) and is_empty_shell(document):
                self._stats.notice(
                    "The start page is empty until its scripts run. If the copy lacks pages or "
                    "data, run again with --render."
                )
            return
        store = self._store
        is_shown = self._seen.uses(job.url) & (Use.LINK | Use.FRAME)
        is_new = job.url in store.paths and job.url not in self._offered
        if is_shown and is_new and store.attempts.was_saved(job.url, store.facts.round):
            self._offered.add(job.url)
            self._queue += [job] * (not store.attempts.is_rendered(job.url))

    def awaited(self) -> list[str]:
        """The URLs that open pages are waiting for."""
        return [self._store.hops(wanted.url)[-1] for wanted in self._unanswered]

    def step(self, may_open: bool) -> list[Job]:
        jobs: list[Job] = []
        while may_open and self._queue and len(self._open) < _TABS:
            self._start(self._queue.popleft())
        if not (renderer := self._renderer):
            return jobs
        while not renderer.news.empty():
            news = renderer.news.get()
            if isinstance(news, MirrorError):
                raise news
            jobs += self._wanted(news) if isinstance(news, Wanted) else self._rendered(news)
        waiting, self._unanswered = self._unanswered, []
        for wanted in waiting:
            if any(map(self._seen.is_waiting, self._store.hops(wanted.url))):
                self._unanswered.append(wanted)
            else:
                renderer.answer(wanted.number, self._content(self._store.capture_at(wanted.url)))
        return jobs

    def _browser(self) -> Renderer:
        if self._renderer is None:
            self._renderer = Renderer(self._options.user_agent)
            self._renderer.start()
        return self._renderer

    def _start(self, job: Job) -> None:
        capture = self._store.captures.get(job.url)
        document = (
            self._store.document(capture) if capture and capture.kind in media.PAGES else None
        )
        if not (capture and document and document.page and has_scripts(document.page)):
            return
        if content := self._content(capture):
            stored = self._store.captures.links(job.url)
            links = {url: stored.get(url, use) for url, use in document.links.items()}
            self._open[capture.address] = _Open(job, links)
            self._browser().render(capture.address, content)

    def _wanted(self, wanted: Wanted) -> list[Job]:
        page, url = self._open[wanted.page], urls.resolve(wanted.page, wanted.url)
        if wanted.number:
            self._unanswered.append(wanted._replace(url=url or wanted.url))
        is_data = wanted.kind in ("fetch", "xhr", "image", "other")
        if not url or (is_data and actions.is_harmful(url)):
            return []
        use = _USES.get(wanted.kind, Use.ASSET)
        page.observed[url] = page.observed.get(url, 0) | use
        if use == Use.LINK:
            return []
        return self._follower.admit(url, use, self._seen.depth(page.job.url), page.job, Ancestry())

    def _rendered(self, rendered: Rendered) -> list[Job]:
        page = self._open.pop(rendered.page)
        if not (capture := self._store.captures.get(page.job.url)):
            return []
        if not rendered.finished:
            self._stats.notice(
                f"{rendered.page} did not settle in the browser, and may lack parts."
            )
        found = page.observed
        for url in filter(None, (urls.resolve(rendered.page, link) for link in rendered.links)):
            found[url] = found.get(url, 0) | Use.LINK
        if any(use & Use.NOFOLLOW for use in page.links.values()):
            found = mark_nofollow(found)
        links = page.links | {url: use | page.links.get(url, 0) for url, use in found.items()}
        self._store.put(capture, links)
        self._store.attempts.mark_rendered(capture.url)
        # Traps are judged by what the reader sees: every route of an app has the same shell.
        digest = hashlib.sha256(rendered.words.encode("utf-8", "replace")).hexdigest()
        fingerprint = traps.fingerprint(capture.url, lambda: rendered.words, found)
        shown = capture._replace(digest=digest, fingerprint=fingerprint)
        return self._follower.follow(page.job, shown, links)

    def _content(self, capture: Capture | None) -> Content | None:
        if not capture or capture.size > limits.SCRIPT_DATA_SIZE:
            return None
        body = self._store.body(capture)
        charset = f"; charset={capture.charset}" * bool(capture.charset)
        return None if body is None else Content(capture.media_type + charset, body)
