"""A browser tab with a profile of its own. It is used for page after page, as a new one is dear."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Coroutine
from functools import cache
from typing import Any, Protocol

from mirror import assets, urls
from mirror.browser.chromium import Chromium
from mirror.browser.devtools import BrowserError, Message, Session
from mirror.browser.frames import Frames
from mirror.browser.interception import Paused
from mirror.browser.keyboard import Keyboard
from mirror.browser.traffic import Load, Traffic
from mirror.links.context import UNAVAILABLE
from mirror.policy import actions

DESKTOP = (1280, 1200)
_OTHER_DESKTOP = (1170, 1090)
PHONE = (390, 800)
_SCALE = 0.1  # Nobody looks, and drawing at full size would take most of the time.
_ANIMATION_SPEED = 20
_BLANK_POPUP = 2.0  # Seconds that another window has to ask for a page.
_SCRIPTS = ("watch", "reading", "controls", "actions")


class Listener(Protocol):
    """What a tab tells of the page that is open in it."""

    def route(self, request: Paused) -> Awaitable[None]: ...
    def ended(self, load: Load, error: str) -> None: ...
    def missed(self, url: str, kind: str) -> None: ...
    def threw(self, message: str) -> None: ...
    def may_load(self, url: str) -> Awaitable[bool]: ...


@cache
def _script() -> str:
    bridge = assets.own_scope(assets.read("browser/page/bridge.js"))
    code = "".join(assets.read(f"browser/page/{name}.js") for name in _SCRIPTS)
    words = {"verbs": actions.VERBS, "finalVerbs": actions.FINAL_VERBS, "signs": actions.SIGNS}
    declared = f"const actionWords = {json.dumps(words)};\n"
    return f"{bridge}\nif (window === top) {assets.own_scope(declared + code)}"


class Tab:
    """The DevTools calls that a visit needs, and the events that it listens to."""

    # These exist once `start` has returned.
    frames: Frames
    keyboard: Keyboard

    def __init__(self, browser: Chromium) -> None:
        self.has_crashed = False
        self._browser = browser
        self._traffic = Traffic(self._began, self._ended)
        self._listener: Listener | None = None
        self._clock_script: Message = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_loading(self) -> bool:
        return bool(self._traffic)

    async def start(self) -> None:
        session, self._profile = await self._browser.new_window(self._catch_popup)
        self._session = session
        self.frames, self.keyboard = Frames(session), Keyboard(session)
        session.on("Fetch.requestPaused", lambda event: self._spawn(self._route(event)))
        session.on("Runtime.bindingCalled", self._called)
        session.on("Page.javascriptDialogOpening", self._dismiss_dialog)
        session.on("Inspector.targetCrashed", self._crashed)
        session.post("Page.enable")
        session.post("Page.setInterceptFileChooserDialog", enabled=True)
        session.post("Emulation.setFocusEmulationEnabled", enabled=True)
        session.post("Runtime.addBinding", name="__mirrorTell")
        session.post("Fetch.enable")
        self.add_script(_script())
        self._prefer("light")
        self._watch(session)
        await self.frames.begin()

    def add_script(self, code: str) -> None:
        """It runs in every frame of every later page, before their own scripts."""
        self._session.post("Page.addScriptToEvaluateOnNewDocument", source=code)

    async def open(self, url: str, listener: Listener, is_shifted: bool) -> None:
        self._listener = listener
        self._traffic.forget()
        self._session.post("Network.setCacheDisabled", cacheDisabled=url.startswith("file:"))
        await self.resize(_OTHER_DESKTOP if is_shifted else DESKTOP)
        await self._shift_clock(is_shifted)
        await self._navigate(url)
        self._session.post("Animation.setPlaybackRate", playbackRate=_ANIMATION_SPEED)

    async def call(self, action: str, argument: object = None) -> Any:
        """Run one of `actions.js`. Only using a control counts as a user's gesture."""
        code = f"__mirrorExplorer.{action}({json.dumps(argument)})"
        return await self.frames.evaluate(code, is_gesture=action in ("use", "followLink"))

    async def resize(self, size: tuple[int, int]) -> None:
        await self._session.send(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
            scale=_SCALE,
            dontSetVisibleSize=True,
        )

    def darken(self) -> None:
        self._prefer("dark")

    async def clear(self) -> None:
        """So that what one page was made to remember does not change the next."""
        self._listener, url = None, self.frames.url
        await self.call("forget")
        await self._navigate("about:blank")
        await self.frames.evaluate("0")  # It is answered once the old page has gone.
        self._prefer("light")
        await self._session.send(
            "Storage.clearDataForOrigin",
            origin="file://" if url.startswith("file:") else urls.origin(url),
            storageTypes="cookies,local_storage,indexeddb",
        )

    async def close(self) -> None:
        self._listener = None
        await self._browser.close_profile(self._profile)

    async def _navigate(self, url: str) -> None:
        if error := (await self._session.send("Page.navigate", url=url)).get("errorText"):
            raise BrowserError(error)

    def _prefer(self, color_scheme: str) -> None:
        features = [
            {"name": "prefers-color-scheme", "value": color_scheme},
            {"name": "prefers-reduced-motion", "value": "no-preference"},
        ]
        self._session.post("Emulation.setEmulatedMedia", features=features)

    async def _shift_clock(self, is_shifted: bool) -> None:
        if script := self._clock_script:
            self._clock_script = {}
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", **script)
        if is_shifted:
            self._clock_script = await self._session.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source=assets.read("browser/page/shifted.js"),
            )

    # Events

    def _watch(self, session: Session) -> None:
        """Follow the requests and errors of the page or of a worker, and then let it run."""
        session.on("Target.attachedToTarget", lambda event: self._watch(session.attached(event)))
        session.on("Runtime.exceptionThrown", self._threw)
        session.post(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True
        )
        session.post("Runtime.enable")
        self._traffic.watch(session)
        session.post("Runtime.runIfWaitingForDebugger")

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _route(self, event: Message) -> None:
        request = Paused(self._session, event, self.frames.top)
        with contextlib.suppress(BrowserError):  # The page has moved on, or is closed.
            await (self._listener.route(request) if self._listener else request.abort())

    def _catch_popup(self, session: Session, target: str) -> None:
        """Nobody answers another window, but where it was to go is a link."""

        def close() -> None:
            self._browser.session.post("Target.closeTarget", targetId=target)

        def note(event: Message) -> None:
            request = event["request"]
            self._missed(request["url"], "link" if request["method"] == "GET" else "post")
            close()

        session.on("Fetch.requestPaused", note)
        session.post("Fetch.enable")
        session.post("Runtime.runIfWaitingForDebugger")
        asyncio.get_running_loop().call_later(_BLANK_POPUP, close)

    def _called(self, event: Message) -> None:
        """From `bridge.js`. A page could call it too, and say anything."""
        with contextlib.suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
            message = json.loads(event["payload"])
            url = str(message["url"]).encode(errors="replace").decode()
            if "question" in message:
                self._spawn(
                    self._answer(url, int(message["question"]), event["executionContextId"])
                )
            else:
                self._missed(url, str(message["kind"]))

    async def _answer(self, url: str, question: int, context: int) -> None:
        may_load = await self._listener.may_load(url) if self._listener else False
        code = f"__mirrorAnswer({question}, {json.dumps(may_load)})"
        self._session.post("Runtime.evaluate", expression=code, contextId=context)

    def _began(self, load: Load) -> None:
        """A copy asks no network for what it lacks, so its dead ends tell us."""
        if load.url.startswith(UNAVAILABLE):
            self._missed(load.url.removeprefix(UNAVAILABLE), load.kind)

    def _ended(self, load: Load, error: str) -> None:
        if self._listener:
            self._listener.ended(load, error)

    def _missed(self, url: str, kind: str) -> None:
        if self._listener:
            self._listener.missed(url, kind)

    def _threw(self, event: Message) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        text = str(thrown.get("description") or thrown.get("value") or details["text"])
        name, _, message = text.partition("\n")[0].partition(": ")
        if self._listener:
            self._listener.threw((message or name).encode(errors="replace").decode())

    def _dismiss_dialog(self, event: Message) -> None:
        self._session.post("Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload")

    def _crashed(self, event: Message) -> None:
        self.has_crashed = True
