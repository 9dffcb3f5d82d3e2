"""A browser tab with a profile of its own. It is used for page after page, as a new one is dear."""

import contextlib
import json
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import resources
from typing import Any, Protocol

from playwright.async_api import Browser, CDPSession, Error, Page, Request

from mirror import urls
from mirror.browser.interception import Paused

DESKTOP = (1280, 1200)
PHONE = (390, 800)
_UNAVAILABLE = "about:invalid#"
_SCALE = 0.1  # Nobody looks, and drawing at full size would take most of the time.
_ANIMATION_SPEED = 20


class Listener(Protocol):
    def route(self, request: Paused) -> Awaitable[None]: ...
    def began(self, request: Request) -> None: ...
    def ended(self, request: Request) -> None: ...
    def missed(self, url: str, kind: str) -> None: ...
    def threw(self, message: str) -> None: ...


@cache
def _script() -> str:
    folder = resources.files("mirror.browser") / "page"
    parts = ((folder / f"{n}.js").read_text("utf-8") for n in ("watch", "controls", "actions"))
    return f"if (window === top) (() => {{{''.join(parts)}}})()"


class Tab:
    def __init__(self, page: Page, session: CDPSession) -> None:
        self._page = page
        self.keyboard = page.keyboard
        self.has_crashed = False
        self._session = session
        self._listener: Listener | None = None
        self._top_frame = ""

    @classmethod
    async def make(cls, browser: Browser, user_agent: str) -> "Tab":
        context = await browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False, no_viewport=True
        )
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page))
        await tab._listen()
        return tab

    @property
    def url(self) -> str:
        return self._page.url

    async def open(self, url: str, listener: Listener) -> None:
        self._listener = listener
        await self.resize(DESKTOP)
        if url.startswith("file:"):
            await self._session.send("Network.enable")
            await self._session.send("Network.setCacheDisabled", {"cacheDisabled": True})
        else:
            await self._session.send("Network.disable")
        await self._page.goto(url, wait_until="commit", timeout=0)
        await self._session.send("Animation.setPlaybackRate", {"playbackRate": _ANIMATION_SPEED})

    async def call(self, action: str, argument: object = None) -> Any:
        """Run one of `actions.js`. Only using a control counts as a user's gesture."""
        code = f"__mirrorExplorer.{action}({json.dumps(argument)})"
        flags = {"awaitPromise": True, "returnByValue": True, "userGesture": action == "use"}
        answer = await self._session.send("Runtime.evaluate", {"expression": code, **flags})
        if failure := answer.get("exceptionDetails"):
            raise Error(failure.get("exception", {}).get("description", ""))
        return answer["result"].get("value")

    async def resize(self, size: tuple[int, int]) -> None:
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        small = {"scale": _SCALE, "dontSetVisibleSize": True}
        await self._session.send("Emulation.setDeviceMetricsOverride", metrics | small)

    async def darken(self) -> None:
        await self._page.emulate_media(color_scheme="dark")

    async def clear(self) -> None:
        """So that what one page was made to remember does not change the next."""
        self._listener, url = None, self._page.url
        await self.call("forget")
        await self._page.goto("about:blank", wait_until="commit")
        await self._page.emulate_media(color_scheme="light")
        origin = "file://" if url.startswith("file:") else urls.origin(url)
        stores = {"origin": origin, "storageTypes": "cookies,local_storage,indexeddb"}
        await self._session.send("Storage.clearDataForOrigin", stores)

    async def close(self) -> None:
        self._listener = None
        await self._page.context.close()

    async def _listen(self) -> None:
        page, context = self._page, self._page.context
        await context.add_init_script(_script())
        frames = await self._session.send("Page.getFrameTree")
        self._top_frame = frames["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._route)
        await self._session.send("Fetch.enable")
        context.on("page", lambda popup: popup.close())
        context.on("request", self._note_popup)
        page.on("request", lambda request: self._tell(lambda to: to.began(request)))
        page.on("requestfinished", lambda request: self._tell(lambda to: to.ended(request)))
        page.on("requestfailed", lambda request: self._tell(lambda to: to.ended(request)))
        page.on("pageerror", lambda error: self._tell(lambda to: to.threw(error.message)))
        page.on("crash", lambda _: setattr(self, "has_crashed", True))
        # A copy asks no network for what it lacks, so its runtime and its dead ends tell us.
        await context.expose_function("__mirrorMissed", self._missed)
        self._session.on("Network.requestWillBeSent", self._requested)

    def _tell(self, news: Callable[[Listener], None]) -> None:
        if self._listener:
            news(self._listener)

    async def _route(self, event: dict[str, Any]) -> None:
        request = Paused(self._session, event, self._top_frame)
        with contextlib.suppress(Error):  # The page has moved on, or is closed.
            await (self._listener.route(request) if self._listener else request.abort())

    def _note_popup(self, request: Request) -> None:
        """Nobody answers another window, but where it was to go is a link."""
        with contextlib.suppress(Error):  # A window that is still opening has no frame.
            if not request.is_navigation_request() or request.frame.page is self._page:
                return
        self._missed(request.url, "link" if request.method == "GET" else "post")

    def _missed(self, url: object = "", kind: object = "") -> None:
        self._tell(lambda to: to.missed(str(url), str(kind)))

    def _requested(self, event: dict[str, Any]) -> None:
        url = event["request"]["url"] + event["request"].get("urlFragment", "")
        if url.startswith(_UNAVAILABLE):
            self._missed(url.removeprefix(_UNAVAILABLE), event.get("type", "other").lower())
