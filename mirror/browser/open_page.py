"""One page in a browser: its requests, and waiting until it is calm.

Nothing that a page asks for leaves the browser. A GET is put to the director, and the rest fail.
"""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from playwright import async_api
from playwright.async_api import Error, Route

from mirror import limits
from mirror.browser.tab import Tab
from mirror.browser.visits import Act, Content, Request, Step, Visit

Ask = Callable[[Request], Awaitable[Content | None]]

_NEVER = ("ping", "websocket", "eventsource", "cspviolationreport")
_CALM_FRAMES = 3
_SETTLING = 4.0  # Seconds that a page which is never calm is waited for, at each step.
_RELOADS = 2
_MOST_SLOWNESS = 4.0
_CACHE_BUSTER = re.compile(r"[\d.]{10,}")


class OpenPage:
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
        self._under_way: set[async_api.Request] = set()
        self._requests = self._asking = self._openings = 0
        self._started = time.monotonic()
        self._waited = 0.0
        self._slowness = _slowness()

    @property
    def is_loading(self) -> bool:
        return bool(self._under_way)

    @property
    def seconds(self) -> float:
        """The time taken, apart from waiting for the director."""
        return (time.monotonic() - self._started - self._waited) / self._slowness

    async def open(self) -> None:
        await self.patiently(self.tab.open(self._visit.url, self))

    async def call(self, action: str, argument: object = None) -> Any:
        """Run one of `actions.js`. Raises TimeoutError if the page is frozen."""
        for _ in range(_RELOADS):
            with contextlib.suppress(Error):  # It may be loading itself again.
                return await self.patiently(self.tab.call(action, argument))
            await asyncio.sleep(0.1)
        return await self.patiently(self.tab.call(action, argument))

    async def patiently(self, work: Awaitable[Any]) -> Any:
        """A page that is blocked on a request of its own is not frozen."""
        task, deadline = asyncio.ensure_future(work), self.seconds + limits.FROZEN_PAGE
        try:
            while not (await asyncio.wait([task], timeout=0.25))[0]:
                self._waited += 0.25 * bool(self._asking)
                if self.tab.has_crashed:
                    raise Error("crashed")
                if self.seconds > deadline:
                    raise TimeoutError
            return task.result()
        finally:
            task.cancel()

    async def settle(self, with_timers: bool = True) -> None:
        """Wait until nothing is loading, and if wished until no timer is about to run."""
        deadline, calm = self.seconds + _SETTLING, 0
        while calm < _CALM_FRAMES and self.seconds < deadline:
            requests, started = self._requests, time.monotonic()
            if self._asking:
                await asyncio.sleep(0.01)
                self._waited += time.monotonic() - started
                calm = 0
                continue
            is_loaded, is_busy = await self.call("pause")
            is_loading = self._under_way or self._requests != requests or not is_loaded
            calm = 0 if is_loading or (is_busy and with_timers) else calm + 1
            self.is_loaded |= is_loaded
            if not self.is_loaded and self.seconds < limits.PAGE_SECONDS / 2:
                deadline = self.seconds + _SETTLING

    async def route(self, route: Route) -> None:
        request = route.request
        self._requests += 1
        with contextlib.suppress(Error):  # The page has moved on, or is closed.
            if request.method not in ("GET", "HEAD") or request.resource_type in _NEVER:
                if request.resource_type not in _NEVER:
                    self.missed(request.url, "post")
                await route.abort()
            elif self._leaves_page(request):
                await self._navigate(route)
            elif self._requests > limits.PAGE_REQUESTS:
                await route.abort()
            elif request.url.startswith("file:"):
                self._count(request.url)
                await route.continue_()
            else:
                await self._answer(route)

    def _leaves_page(self, request: async_api.Request) -> bool:
        try:
            return request.is_navigation_request() and request.frame.parent_frame is None
        except Error:  # A window that is still opening has no frame.
            return True

    async def _navigate(self, route: Route) -> None:
        url, content = route.request.url, self._visit.content
        is_reload = self.step.act is Act.OPEN and url == self._visit.url
        if self._openings and not (is_reload and self._openings < _RELOADS):
            self.missed(url, "link")
            await route.fulfill(status=204)  # Which keeps the page where it is.
            return
        self._openings += 1
        await (_fulfil(route, content) if content else route.continue_())

    async def _answer(self, route: Route) -> None:
        self._asking += 1
        try:
            request = route.request
            content = await self._ask(Request(request.url, request.resource_type, self.step))
        finally:
            self._asking -= 1
        if content:
            self._count(request.url)
            self.finds += content.is_find
        await _fulfil(route, content)

    def began(self, request: async_api.Request) -> None:
        self._under_way.add(request)

    def ended(self, request: async_api.Request) -> None:
        self._under_way.discard(request)
        if request.url.startswith("file:") and request.failure not in (None, "net::ERR_ABORTED"):
            self.missed(request.url, request.resource_type)

    def _count(self, url: str) -> None:
        if (name := _CACHE_BUSTER.sub("", url)) not in self._loaded:
            self._loaded.add(name)
            self.loads += 1

    def missed(self, url: str, kind: str) -> None:
        if len(self.unanswered) < limits.PAGE_REQUESTS:
            self.unanswered.setdefault((url, kind), Request(url, kind, self.step))

    def threw(self, message: str) -> None:
        if len(self.errors) < limits.PAGE_REQUESTS:
            self.errors.setdefault(message.partition("\n")[0][:200], self.step)


def _slowness() -> float:
    """On a busy machine a page needs longer, and is no more frozen for that."""
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0.0
    return min(max(load / (os.cpu_count() or 1) / 2, 1.0), _MOST_SLOWNESS)


async def _fulfil(route: Route, content: Content | None) -> None:
    origin = route.request.headers.get("origin", "*")
    headers = {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
    if content is None:
        await route.fulfill(status=404, headers=headers)
    else:
        headers["Content-Type"] = content.content_type
        await route.fulfill(headers=headers, body=content.body)
