"""A browser tab with a profile of its own. It is used for page after page, as a new one is dear."""

import contextlib
import json
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import resources
from typing import Any, Protocol

from playwright.async_api import Browser, CDPSession, Error, Frame, Page, Request

from mirror import assets, urls
from mirror.browser.interception import Paused
from mirror.policy import actions

DESKTOP = (1280, 1200)
_OTHER_DESKTOP = (1170, 1090)
PHONE = (390, 800)
_UNAVAILABLE = "about:invalid#"
_SCALE = 0.1  # Nobody looks, and drawing at full size would take most of the time.
_ANIMATION_SPEED = 20
_SCRIPTS = ("watch", "reading", "controls", "actions")


class Listener(Protocol):
    """What a tab tells of the page that is open in it."""

    def route(self, request: Paused) -> Awaitable[None]: ...
    def began(self, request: Request) -> None: ...
    def ended(self, request: Request) -> None: ...
    def missed(self, url: str, kind: str) -> None: ...
    def threw(self, message: str) -> None: ...
    def may_load(self, url: str) -> Awaitable[bool]: ...


@cache
def _script() -> str:
    folder = resources.files("mirror.browser") / "page"
    code = "".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    words = {"verbs": actions.VERBS, "finalVerbs": actions.FINAL_VERBS, "signs": actions.SIGNS}
    declared = f"const actionWords = {json.dumps(words)};\n"
    return f"if (window === top) {assets.own_scope(declared + code)}"


class Tab:
    """The DevTools calls that a visit needs, and the events that it listens to."""

    def __init__(self, page: Page, session: CDPSession) -> None:
        self._page = page
        self.keyboard = page.keyboard
        self.has_crashed = False
        self._session = session
        self._listener: Listener | None = None
        self._top_frame = ""
        self._clock_script: dict[str, str] = {}
        self._frame_origins: dict[str, str] = {}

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

    @property
    def main_frame(self) -> Frame:
        return self._page.main_frame

    async def add_script(self, code: str) -> None:
        """It runs in every frame of every later page, before their own scripts."""
        await self._page.add_init_script(code)

    def origin_of(self, frame: str) -> str:
        """The origin of an inner frame's document. Nothing for the page itself."""
        return self._frame_origins.get(frame, "")

    async def open(self, url: str, listener: Listener, is_shifted: bool) -> None:
        self._listener = listener
        self._frame_origins.clear()
        await self.resize(_OTHER_DESKTOP if is_shifted else DESKTOP)
        await self._shift_clock(is_shifted)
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
        is_gesture = action in ("use", "followLink")
        flags = {"awaitPromise": True, "returnByValue": True, "userGesture": is_gesture}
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

    async def _shift_clock(self, is_shifted: bool) -> None:
        if script := self._clock_script:
            self._clock_script = {}
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", script)
        if is_shifted:
            source = {"source": assets.read("browser/page/shifted.js")}
            added = await self._session.send("Page.addScriptToEvaluateOnNewDocument", source)
            self._clock_script = added

    async def _listen(self) -> None:
        page, context = self._page, self._page.context
        await context.add_init_script(_script())
        frames = await self._session.send("Page.getFrameTree")
        self._top_frame = frames["frameTree"]["frame"]["id"]
        self._session.on("Page.frameAttached", self._frame_attached)
        self._session.on("Page.frameNavigated", self._frame_navigated)
        await self._session.send("Page.enable")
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
        await context.expose_function("__mirrorMayLoad", self._may_load)

    def _frame_attached(self, event: dict[str, Any]) -> None:
        """A frame that is blank, or written by its parent, acts for that parent."""
        self._frame_origins[event["frameId"]] = self.origin_of(event["parentFrameId"])

    def _frame_navigated(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if frame["id"] != self._top_frame and frame["url"].startswith("http"):
            self._frame_origins[frame["id"]] = urls.origin(frame["url"])

    async def _may_load(self, url: object = "") -> bool:
        return await self._listener.may_load(str(url)) if self._listener else False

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
