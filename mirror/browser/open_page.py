"""One page in a browser: its requests, and waiting until it is calm.

Nothing that a page asks for leaves the browser. A GET is put to the director, and so is a POST
whose answer the page reads. The rest fail.
"""

import asyncio
import base64
import contextlib
import hashlib
import os
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mirror import limits, urls
from mirror.browser.devtools import BrowserError
from mirror.browser.interception import Paused
from mirror.browser.tab import Tab
from mirror.browser.traffic import Load
from mirror.browser.visits import Act, Content, Request, Step, Visit
from mirror.policy import sending
from mirror.urls.conventions import CACHE_BUSTER_VALUE
from mirror.urls.naming import STATE

Ask = Callable[[Request], Awaitable[Content | None]]

_NEVER = ("ping", "websocket", "eventsource", "cspviolationreport")
_UNSEEN = re.compile(r"^about:|/favicon\.ico$")  # A dead end of ours, and the browser's own wish.
_CALM_FRAMES = 3
_SETTLING = 4.0  # Seconds that a page which is never calm is waited for, at each step.
_GLANCE = 0.25  # Seconds between looks at a page that has not answered.
_RELOADS = 2
_IMAGE_TRIES = 4
_MOST_SLOWNESS = 4.0
_CACHE_BUSTER = re.compile(CACHE_BUSTER_VALUE)
_SHOWN_KINDS = ("image", "document")
_READ_KINDS = (
    "fetch",
    "xhr",
    "script",
    "stylesheet",
    "font",
    "media",
    "texttrack",
    "pixels",
    "blocking",
)
_BLANK = Content(
    "image/gif", base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
)


class OpenPage:
    """Decides what becomes of each request of one visit, and counts what the page loads."""

    def __init__(self, tab: Tab, visit: Visit, ask: Ask, loaded: set[str]) -> None:
        """`loaded` is shared by all tabs. `loads` counts what this one was first to ask for."""
        self.tab = tab
        self.is_loaded = False
        self.loads = self.finds = 0
        self.step = Step(Act.OPEN)
        self.unanswered: dict[tuple[str, str], Request] = {}
        self.errors: dict[str, Step] = {}
        self._visit = visit
        self._ask = ask
        self._loaded = loaded
        self._routed: set[str] = set()
        self._redirected: dict[str, Content] = {}
        self._unseen: dict[str, Request] = {}  # Images and frames that wait to be shown.
        self._failed_images = Counter[str]()
        self._telling: list[asyncio.Task[Content | None]] = []
        self._requests = self._asking = self._openings = 0
        self._started = time.monotonic()
        self._waited = 0.0
        self._slowness = _slowness()

    @property
    def is_loading(self) -> bool:
        return self.tab.is_loading or bool(self._asking)

    @property
    def seconds(self) -> float:
        """The time taken, apart from waiting for the director."""
        return (time.monotonic() - self._started - self._waited) / self._slowness

    async def open(self) -> None:
        await self.patiently(self.tab.open(self._visit.url, self, self._visit.is_shifted))

    async def call(self, action: str, argument: object = None) -> Any:
        """Run one of `actions.js`. Raises TimeoutError if the page is frozen."""
        for _ in range(_RELOADS):
            with contextlib.suppress(BrowserError):  # It may be loading itself again.
                return await self.patiently(self.tab.call(action, argument))
            await asyncio.sleep(0.1)
        return await self.patiently(self.tab.call(action, argument))

    async def patiently(self, work: Awaitable[Any]) -> Any:
        """A page that is blocked on a request of its own is not frozen."""
        task, deadline = asyncio.ensure_future(work), self.seconds + limits.FROZEN_PAGE
        try:
            while not (await asyncio.wait([task], timeout=_GLANCE))[0]:
                if self._asking:
                    self._waited += _GLANCE
                if self.tab.has_crashed:
                    raise BrowserError("crashed")
                if self.seconds > deadline:
                    raise TimeoutError
            return task.result()
        finally:
            task.cancel()

    async def settle(self, with_timers: bool = True) -> None:
        """Wait until nothing is loading, and if wished until no timer is about to run."""
        deadline, was_quiet, quiet_calls = self.seconds + _SETTLING, False, 0
        while self.seconds < deadline:
            requests, started = self._requests, time.monotonic()
            if self._asking:
                await asyncio.sleep(0.01)
                self._waited += time.monotonic() - started
                was_quiet, quiet_calls = False, 0
                continue
            # The page counts the frames, as a call costs twice as much as a frame in a benchmark.
            wish = {"frames": _CALM_FRAMES, "maySkip": with_timers and was_quiet}
            was_loading = self.tab.is_loading or not self.is_loaded
            is_loaded, is_busy = await self.call("pause", wish)
            self.is_loaded |= is_loaded
            was_quiet = is_loaded and not (self.tab.is_loading or self._requests != requests)
            quiet_calls = quiet_calls + 1 if was_quiet else 0
            if was_quiet and not (is_busy or was_loading):
                return
            if not with_timers and quiet_calls >= _CALM_FRAMES:  # Each was at least one frame.
                return
            if not self.is_loaded and self.seconds < limits.PAGE_SECONDS / 2:
                deadline = self.seconds + _SETTLING

    async def route(self, request: Paused) -> None:
        self._requests += 1
        self._routed.add(request.url)
        if request.is_preflight:
            await request.answer_with_nothing()
        elif request.kind in _NEVER or _UNSEEN.search(request.url):
            if request.kind == "eventsource":
                self.missed(request.url, "stream")
            await request.abort()
        elif request.method not in ("GET", "HEAD") and not request.is_read:
            self._note(Request(request.url, "post", self.step, is_read=request.is_navigation))
            # A form that fails would take the page with it.
            await (request.answer_with_nothing() if request.is_navigation else request.abort())
        elif request.is_navigation:
            await self._navigate(request)
        elif self._requests > limits.PAGE_REQUESTS:
            await request.abort()
        elif request.url.startswith("file:"):
            await self._open_file(request)
        elif content := self._redirected.pop(request.url, None):
            await request.answer(content)
        else:
            await self._answer(request)

    async def may_load(self, url: str) -> bool:
        """Whether a request may be made before the page has shown that it reads the answer."""
        if sending.is_static_file(url):
            return True
        return bool(await self._ask_director(Request(url, "fetch", self.step, is_read=False)))

    async def load_shown(self) -> None:
        """Ask for the images and frames that were held back, and can now be seen."""
        if not (held := list(self._unseen.values())):
            return
        shown = await self.call("shown", [(request.url, request.kind) for request in held])
        for request, is_shown in zip(held, shown, strict=True):
            if is_shown and self._unseen.pop(request.url, None):
                if self._visit.content:
                    await self._content(request)
                else:
                    self._note(request)

    async def note_unread(self) -> None:
        """At the end of a visit, note what was asked for and never used."""
        await self.load_shown()
        ignored = [Request(str(url), "fetch", self.step) for url in await self.call("unread")]
        for request in (*self._unseen.values(), *ignored):
            self._note(request._replace(is_read=False))

    async def _open_file(self, request: Paused) -> None:
        if self._visit.folder and _is_in_copy(request.url, self._visit.folder):
            self._count(request.url)
            await request.proceed()
        else:
            await request.abort()

    async def _answer(self, paused: Paused) -> None:
        frame_origin = self.tab.frames.origin_of(paused.frame)
        request = Request(
            paused.url, paused.kind, self.step, frame_origin=frame_origin, sent=paused.sent
        )
        if self._needs_evidence(request):
            if request.kind not in _SHOWN_KINDS:  # Such as a prefetch, which nobody reads.
                self._note(request._replace(is_read=False))
                await paused.abort()
                return
            if not frame_origin and not await self._is_shown(request):
                self._unseen[request.url] = request
                await paused.answer(_BLANK)
                return
        content = await self._content(request)
        if content is None and request.kind == "image":
            self._failed_images[request.url] += 1
            # A handler that answers an error with a fallback would otherwise go round for ever.
            content = _BLANK if self._failed_images[request.url] > _IMAGE_TRIES else None
        if content and content.url and urls.domain(content.url) != urls.domain(request.url):
            # The browser must know whose answer it is, or the page could read another origin's.
            self._redirected[content.url] = content
            await paused.redirect(content.url)
        else:
            await paused.answer(content)

    async def _is_shown(self, request: Request) -> bool:
        return bool(await self.call("shown", [(request.url, request.kind)]) == [True])

    def _needs_evidence(self, request: Request) -> bool:
        """A `fetch` or XHR needs none, as `reading.js` makes one only when it is read."""
        if request.step.act.is_passive or request.kind in (*_READ_KINDS, "link", "post", "stream"):
            return False
        return request.url.startswith("http") and not sending.is_static_file(request.url)

    async def _navigate(self, request: Paused) -> None:
        url, content = request.url, self._visit.content
        is_reload = self.step.act is Act.OPEN and url == self._visit.url
        if self._openings and not (is_reload and self._openings < _RELOADS):
            self.missed(url, "link")
            await request.answer_with_nothing()
            return
        self._openings += 1
        await (request.answer(content) if content else self._open_file(request))

    async def _content(self, request: Request) -> Content | None:
        content = await self._ask_director(request)
        if content and content.url:
            # Data under a new address is nothing new, unless it says something new.
            is_data = request.kind in ("fetch", "xhr") and ("?" in request.url or request.sent.body)
            self._count(hashlib.sha256(content.body).hexdigest() if is_data else request.url)
            self.finds += content.is_find
        return content

    async def _ask_director(self, request: Request) -> Content | None:
        self._asking += 1
        try:
            return await self._ask(request)
        finally:
            self._asking -= 1

    def ended(self, load: Load, error: str) -> None:
        if load.url.startswith("file:") and error not in ("", "net::ERR_ABORTED"):
            self.missed(load.url, load.kind)
        elif load.url.startswith("http") and not (error or load.url in self._routed):
            # It came from the browser's cache, but the director must know all that a page read.
            self._routed.add(load.url)
            cached = Request(load.url, load.kind, self.step)
            self._telling.append(asyncio.create_task(self._content(cached)))

    def _count(self, url: str) -> None:
        if (name := _CACHE_BUSTER.sub("", url)) not in self._loaded:
            self._loaded.add(name)
            self.loads += 1

    def missed(self, url: str, kind: str) -> None:
        request = Request(url, kind, self.step)
        if not self._needs_evidence(request):
            self._note(request)
        elif len(self._unseen) < limits.PAGE_REQUESTS:
            self._unseen[url] = request

    def _note(self, request: Request) -> None:
        if len(self.unanswered) < limits.PAGE_REQUESTS:
            self.unanswered.setdefault((request.url, request.kind), request)

    def threw(self, message: str) -> None:
        if len(self.errors) < limits.PAGE_REQUESTS:
            self.errors.setdefault(message[:200], self.step)


def _is_in_copy(url: str, folder: Path) -> bool:
    """Whether a file: URL names one of a copy's browsable files, by way of no symbolic link."""
    parts = urlsplit(url)
    host = f"//{parts.netloc}" if parts.netloc else ""
    try:
        inside = Path(url2pathname(host + parts.path)).resolve().relative_to(folder.resolve())
    except (ValueError, OSError):
        return False
    return [part.lower() for part in inside.parts[:1]] != [STATE]


def _slowness() -> float:
    """On a busy machine a page needs longer, and is no more frozen for that."""
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0.0
    return min(max(load / (os.cpu_count() or 1) / 2, 1.0), _MOST_SLOWNESS)
