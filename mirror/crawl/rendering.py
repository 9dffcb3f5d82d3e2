"""`--render`: saved pages are run in a browser, and what they ask for becomes ordinary jobs.

The browser is answered from the copy and never from the network, so every rule of the crawl holds.
"""

import hashlib
from collections import deque
from dataclasses import dataclass, field

from mirror import limits, urls
from mirror.browser.renderer import Content, Rendered, Renderer, Wanted
from mirror.crawl.follower import Admission
from mirror.crawl.stats import Tally
from mirror.errors import MirrorError
from mirror.links.document import Document, mark_nofollow
from mirror.links.guesses import FETCHED
from mirror.model import Capture, Job, Links, Trail, Use
from mirror.offline.builder import Builder
from mirror.offline.scripts import has_scripts
from mirror.policy import actions, traps
from mirror.policy.scope import Scope
from mirror.store.store import Store
from mirror.urls import media

_TABS = 4
_DONE = "rendered"  # In a page's attempt, so that a resumed run does not render it again.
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
        self, store: Store, scope: Scope, builder: Builder, admission: Admission, tally: Tally
    ) -> None:
        self._store = store
        self._scope = scope
        self._builder = builder
        self._admission = admission
        self._tally = tally
        self._renderer: Renderer | None = None
        self._offered: set[str] = set()
        self._queue: deque[Job] = deque()
        self._open: dict[str, _Open] = {}
        self._unanswered: list[Wanted] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._queue or self._open)

    def begin(self) -> None:
        if self._scope.options.render:
            self._renderer = Renderer(self._scope.options.user_agent)
            self._renderer.start()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()

    def offer(self, job: Job, document: Document | None = None) -> None:
        """A job has had its outcome. Queue it if it left a page that is to be rendered."""
        if self._renderer is None:
            if job.start and is_empty_shell(document):
                self._tally.notice(
                    "The start page is empty until its scripts run. If the copy lacks pages or "
                    "data, run again with --render."
                )
            return
        is_shown = self._admission.uses(job.url) & (Use.LINK | Use.FRAME)
        if is_shown and job.url in self._store.paths and job.url not in self._offered:
            attempt = self._store.journal.attempt(job.url)
            if attempt and attempt.state == "saved":
                self._offered.add(job.url)
                self._queue += [job] * (attempt.detail != _DONE)

    def step(self) -> None:
        if not (renderer := self._renderer):
            return
        while self._queue and len(self._open) < _TABS:
            self._start(renderer, self._queue.popleft())
        while not renderer.news.empty():
            news = renderer.news.get()
            if isinstance(news, MirrorError):
                raise news
            if isinstance(news, Wanted):
                self._wanted(news)
            else:
                self._rendered(news)
        waiting, self._unanswered = self._unanswered, []
        for wanted in waiting:
            url = self._store.place(wanted.url).url
            if self._admission.open & {url, self._store.key(wanted.url)}:
                self._unanswered.append(wanted)
            else:
                renderer.answer(wanted.number, self._content(self._store.journal.capture(url)))

    def _start(self, renderer: Renderer, job: Job) -> None:
        capture = self._store.journal.capture(job.url)
        document = (
            self._builder.document(capture) if capture and capture.kind in media.PAGES else None
        )
        if not (capture and document and document.page and has_scripts(document.page)):
            return
        if content := self._content(capture):
            stored = self._store.journal.links(job.url)
            links = {url: stored.get(url, use) for url, use in document.links.items()}
            self._open[capture.address] = _Open(job, links)
            renderer.render(capture.address, content)

    def _wanted(self, wanted: Wanted) -> None:
        page, url = self._open[wanted.page], urls.resolve(wanted.page, wanted.url)
        is_data = wanted.kind in ("fetch", "xhr", "image", "other")
        if url and not (is_data and actions.is_harmful(url)):
            use = _USES.get(wanted.kind, Use.ASSET)
            page.observed[url] = page.observed.get(url, 0) | use
            if use != Use.LINK:
                depth = self._admission.depth(page.job.url)
                self._admission.admit(url, use, depth, page.job, Trail())
        if wanted.number:
            self._unanswered.append(wanted._replace(url=url or wanted.url))

    def _rendered(self, rendered: Rendered) -> None:
        page, journal = self._open.pop(rendered.page), self._store.journal
        capture, attempt = journal.capture(page.job.url), journal.attempt(page.job.url)
        if not (capture and attempt):
            return
        if not rendered.finished:
            self._tally.notice(
                f"{rendered.page} did not settle in the browser, and may lack parts."
            )
        found = page.observed
        for url in filter(None, (urls.resolve(rendered.page, link) for link in rendered.links)):
            found[url] = found.get(url, 0) | Use.LINK
        if any(use & Use.NOFOLLOW for use in page.links.values()):
            found = mark_nofollow(found)
        links = page.links | {url: use | page.links.get(url, 0) for url, use in found.items()}
        journal.put_capture(capture, links)
        journal.put_attempt(attempt._replace(detail=_DONE))
        # Traps are judged by what the reader sees: every route of an app has the same shell.
        digest = hashlib.sha256(rendered.words.encode("utf-8", "replace")).hexdigest()
        shown = capture._replace(digest=digest, novelty=traps.fingerprint(rendered.words, found))
        self._admission.follow(page.job, shown, links)

    def _content(self, capture: Capture | None) -> Content | None:
        if not capture or capture.size > limits.SCRIPT_DATA_SIZE:
            return None
        if capture.kind not in media.REWRITTEN:
            self._store.commit()  # Its file may still be staged.
        body = self._builder.references.read(capture)
        charset = f"; charset={capture.charset}" * bool(capture.charset)
        return None if body is None else Content(capture.media_type + charset, body)
