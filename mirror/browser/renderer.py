"""Runs pages in a browser that has no network. Whatever a page asks for is put to the crawl.

Playwright belongs to the thread that started it, so it has one of its own, behind two queues.
"""

import contextlib
import queue
import threading
import time
from dataclasses import dataclass, field
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple

from mirror.browser import chromium
from mirror.errors import MirrorError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Route

MOST_REQUESTS = 2000  # From one page.
_MOST_ROUTES = 500
_PATIENCE = 30.0  # Seconds for a page or a route, not counting its waits for the crawl.
_ARGUMENTS = (*chromium.OFFLINE, "--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
_NEVER = ("ping", "websocket", "eventsource", "cspviolationreport")


class Wanted(NamedTuple):
    """A page asks for a URL. `kind` is Playwright's resource type, or "link" to go there."""

    number: int
    page: str
    url: str
    kind: str


class Rendered(NamedTuple):
    page: str
    links: list[str]
    words: str
    finished: bool


class Content(NamedTuple):
    content_type: str
    body: bytes


@dataclass(slots=True)
class _Tab:
    page: "Page"
    content: Content | None
    result: Rendered
    deadline: float
    requests: int = 0
    reports: int = 0
    routes: dict[int, "Route"] = field(default_factory=dict)


class Renderer:
    """Its methods are for the owner of the crawl, who reads `news`."""

    def __init__(self, user_agent: str) -> None:
        self.news: queue.SimpleQueue[Wanted | Rendered | MirrorError] = queue.SimpleQueue()
        self._orders: queue.SimpleQueue[tuple[str | int, Content | None] | None] = (
            queue.SimpleQueue()
        )
        self._user_agent = user_agent
        self._tabs: dict[str, _Tab] = {}
        self._numbers = 0
        self._ready = threading.Event()
        self._thread = threading.Thread(target=self._work, name="mirror-browser", daemon=True)

    def start(self) -> None:
        self._thread.start()
        self._ready.wait()
        if not self.news.empty() and isinstance(error := self.news.get(), MirrorError):
            raise error

    def render(self, url: str, content: Content) -> None:
        self._orders.put((url, content))

    def answer(self, number: int, content: Content | None) -> None:
        self._orders.put((number, content))

    def close(self) -> None:
        self._orders.put(None)
        self._thread.join(1.0)

    def _work(self) -> None:
        try:
            with chromium.launched(_ARGUMENTS) as browser:
                clock = browser.new_page()
                self._ready.set()
                while self._obey(browser):
                    started = time.monotonic()
                    clock.wait_for_timeout(10)  # Playwright delivers events only while it waits.
                    self._expire(time.monotonic() - started)
        except MirrorError as error:
            self.news.put(error)
        except Exception as error:
            self.news.put(MirrorError(f"The browser failed: {str(error).splitlines()[0]}"))
        finally:
            self._ready.set()

    def _obey(self, browser: "Browser") -> bool:
        from playwright.sync_api import Error

        while not self._orders.empty():
            if (order := self._orders.get()) is None:
                return False
            subject, content = order
            try:
                if isinstance(subject, str):
                    self._open(browser, subject, content)
                for tab in list(self._tabs.values()):
                    if isinstance(subject, int) and (route := tab.routes.pop(subject, None)):
                        _fulfil(route, content)
            except Error:  # One page's crash is not the browser's.
                if isinstance(subject, str) and subject not in self._tabs:
                    self.news.put(Rendered(subject, [], "", False))
        return True

    def _open(self, browser: "Browser", url: str, content: Content | None) -> None:
        page = browser.new_page(
            user_agent=self._user_agent,
            service_workers="block",
            accept_downloads=False,
            viewport={"width": 1280, "height": 1600},
        )
        tab = _Tab(page, content, Rendered(url, [], "", False), time.monotonic() + _PATIENCE)
        self._tabs[url] = tab

        def report(links: Any, words: Any, done: Any) -> None:
            named = [link for link in links if isinstance(link, str)] if type(links) is list else []
            tab.result = Rendered(url, named, str(words), bool(done))
            tab.reports += 1
            if tab.reports <= _MOST_ROUTES:
                tab.deadline = time.monotonic() + _PATIENCE

        page.expose_function("__mirrorBusy", lambda: bool(tab.routes))
        page.expose_function("__mirrorReport", report)
        explorer = (resources.files("mirror.browser") / "explore.js").read_text("utf-8")
        page.add_init_script(f"(() => {{{explorer}}})()")
        page.context.route("**/*", lambda route: self._route(tab, route))
        page.goto(url, wait_until="commit")

    def _route(self, tab: _Tab, route: "Route") -> None:
        from playwright.sync_api import Error

        with contextlib.suppress(Error):
            request, url = route.request, tab.result.page
            tab.requests += 1
            if (
                request.method != "GET"
                or request.resource_type in _NEVER
                or tab.requests > MOST_REQUESTS
            ):
                route.abort()
            elif not (request.is_navigation_request() and request.frame.parent_frame is None):
                self._numbers += 1
                tab.routes[self._numbers] = route
                self.news.put(Wanted(self._numbers, url, request.url, request.resource_type))
            elif tab.content:
                content, tab.content = tab.content, None
                _fulfil(route, content)
            else:  # A 204 keeps the page where it is.
                self.news.put(Wanted(0, url, request.url, "link"))
                route.fulfill(status=204)

    def _expire(self, elapsed: float) -> None:
        from playwright.sync_api import Error

        for url, tab in list(self._tabs.items()):
            tab.deadline += elapsed * bool(tab.routes)
            if tab.result.finished or time.monotonic() > tab.deadline:
                del self._tabs[url]
                self.news.put(tab.result)
                with contextlib.suppress(Error):
                    tab.page.context.close()


def _fulfil(route: "Route", content: Content | None) -> None:
    origin = route.request.headers.get("origin", "*")
    headers = {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
    if content is None:
        route.fulfill(status=404, headers=headers)
    else:
        route.fulfill(headers={**headers, "Content-Type": content.content_type}, body=content.body)
