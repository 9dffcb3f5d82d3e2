"""Runs pages in a browser that has no network. Whatever a page asks for is put to its director.

The visits run in an event loop, on a thread of its own.
"""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mirror.browser.chromium import OFFLINE, Chromium
from mirror.browser.freezing import Freezing
from mirror.browser.open_page import OpenPage
from mirror.browser.tab import Tab
from mirror.browser.tour import Tour
from mirror.browser.visits import Content, News, Report, Request, Visit, Wanted
from mirror.errors import MirrorError
from mirror.system import cores

# The first few would change what a page asks for. The rest are parts of the browser's own window,
# which would be drawn for nobody, and work that it does ahead.
_FEATURES_OFF = (
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "PaintHolding",
    "MediaRouter",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "OptimizationHints",
    "LensOverlay",
    "Translate",
    "InitialWebUI",
    "WebUIReloadButton",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "RenderDocument",
)
_ARGUMENTS = (
    *OFFLINE,
    "--headless",
    "--mute-audio",
    "--hide-scrollbars",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"  # It has a mouse.
    "primaryPointerType=4,availablePointerTypes=4",
    "--enable-unsafe-swiftshader",  # WebGL, with no graphics card.
    # A page runs at full speed and takes input, though nobody sees it.
    "--allow-pre-commit-input",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-renderer-backgrounding",
    "--disable-site-isolation-trials",  # Or a frame from another site would escape its tab's Fetch.
    # WebRTC resolves no name, so it needs a rule of its own. The second is the headless shell's.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--window-size=200,250",
    "--animation-duration-scale=0",  # Of the browser's own window. Pages are not affected.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    f"--disable-features={','.join(_FEATURES_OFF)}",
)
_CLOSING = 5.0


class _Order(NamedTuple):
    visit: Visit
    tell: Callable[[News], None]


class Driver:
    """Its methods are for the director, on any one thread."""

    def __init__(self, user_agent: str) -> None:
        """Returns at once, while the browser starts. If it cannot, each visit is told so."""
        self._arguments = (*_ARGUMENTS, f"--user-agent={user_agent}")
        self._orders: asyncio.Queue[_Order | None] = asyncio.Queue()
        self._loaded: set[str] = set()
        self._idle: list[Tab] = []
        self._lock = threading.Lock()  # For the next two.
        self._unfinished: list[_Order] = []
        self._failure: MirrorError | None = None
        self._loop = asyncio.new_event_loop()
        self._ready = threading.Event()
        self._thread = threading.Thread(target=self._work, name="mirror-browser", daemon=True)
        self._thread.start()

    def wait_until_ready(self) -> None:
        """Raises UsageError if there is no browser."""
        self._ready.wait()
        if self._failure:
            raise self._failure

    def visit(self, visit: Visit, tell: Callable[[News], None]) -> None:
        """Open a page. `tell` is called on the browser's thread, so it must only pass news on."""
        order = _Order(visit, tell)
        with self._lock:
            if self._failure:
                raise self._failure
            self._unfinished.append(order)
        self._soon(partial(self._orders.put_nowait, order))

    def dismiss(self) -> None:
        """Let the browser begin to end, which takes a moment. It opens no more pages."""
        self._soon(partial(self._orders.put_nowait, None))

    def close(self) -> None:
        self.dismiss()
        self._thread.join(_CLOSING)

    def _soon(self, callback: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # It has failed, and has told of that.
            self._loop.call_soon_threadsafe(callback)

    def _work(self) -> None:
        cores.exempt_this_thread()
        # What a closed page leaves unfinished is of no interest.
        self._loop.set_exception_handler(lambda loop, context: None)
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        except MirrorError as error:
            self._fail(error)
        except Exception as error:
            reason = str(error).partition("\n")[0] or type(error).__name__
            self._fail(MirrorError(f"The browser failed: {reason}"))
        finally:
            self._ready.set()

    def _fail(self, error: MirrorError) -> None:
        with self._lock:
            self._failure = error
        for order in self._unfinished:
            order.tell(error)

    async def _serve(self) -> None:
        browser = await Chromium.launch(self._arguments)
        self._ready.set()
        tasks: set[asyncio.Task[None]] = set()
        try:
            while order := await self._orders.get():
                if browser.session.is_closed:  # A page has crashed it.
                    browser.close()
                    self._idle.clear()
                    browser = await Chromium.launch(self._arguments)
                tasks.add(task := asyncio.create_task(self._visit(browser, order)))
                task.add_done_callback(tasks.discard)
        finally:
            for task in tasks:
                task.cancel()
            browser.close()

    async def _free_tab(self, browser: Chromium) -> Tab:
        if self._idle:
            return self._idle.pop()
        tab = Tab(browser)
        await tab.start()
        return tab

    async def _visit(self, browser: Chromium, order: _Order) -> None:
        visit = order.visit
        report = Report(visit.url, "crashed the browser")
        with contextlib.suppress(Exception):
            tab = await self._free_tab(browser)
            page = OpenPage(tab, visit, partial(self._ask, order), self._loaded)
            report = await (Freezing if visit.freezes else Tour)(page, visit).run()
            await self._put_back(tab, is_sound=not (report.trouble or visit.freezes))
        with self._lock:
            self._unfinished.remove(order)
        order.tell(report)

    async def _put_back(self, tab: Tab, is_sound: bool) -> None:
        with contextlib.suppress(Exception):
            if is_sound:
                await asyncio.wait_for(tab.clear(), _CLOSING)
                self._idle.append(tab)
                return
        await asyncio.wait_for(tab.close(), _CLOSING)

    async def _ask(self, order: _Order, request: Request) -> Content | None:
        future: asyncio.Future[Content | None] = self._loop.create_future()

        def deliver(content: Content | None) -> None:
            if not future.done():
                future.set_result(content)

        def answer(content: Content | None) -> None:
            self._soon(partial(deliver, content))

        order.tell(Wanted(order.visit.url, request, answer))
        return await future
