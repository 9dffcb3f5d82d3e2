"""Signing in by hand, in a browser window, for single sign-on and second factors."""

import asyncio
import contextlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mirror.browser.chromium import Chromium
from mirror.browser.devtools import BrowserError, Session
from mirror.errors import LoginError
from mirror.options import Options

_POLL = 0.2  # Seconds.


def sign_in(options: Options, url: str) -> Sequence[Mapping[str, Any]]:
    """The window's cookies, once the user has closed it."""
    leave = threading.Event()
    # On a thread of its own, since the caller's may have an event loop already.
    with ThreadPoolExecutor(1) as executor:
        try:
            records = executor.submit(asyncio.run, _watch(options, url, leave)).result()
        finally:
            leave.set()
    if not records:
        raise LoginError("The browser window was closed before any site had set a cookie.")
    return records


async def _watch(options: Options, url: str, leave: threading.Event) -> Sequence[Mapping[str, Any]]:
    arguments = [] if options.proxy else ["--no-proxy-server"]
    if not options.check_certificate:
        arguments.append("--ignore-certificate-errors")
    found: Sequence[Mapping[str, Any]] = []
    windows: list[Session] = []

    def show(window: Session, target: str = "") -> None:
        windows.append(window)
        window.post("Runtime.runIfWaitingForDebugger")

    # The browser may end with its last window, so keep the latest that it told us.
    with (
        contextlib.closing(await Chromium.launch(arguments)) as browser,
        contextlib.suppress(BrowserError),
    ):
        first, profile = await browser.new_window(on_popup=show)
        show(first)
        first.post("Page.navigate", url=url)  # If it fails, the window says why and can try again.
        while not leave.is_set():
            is_done = all(window.is_closed for window in windows)
            answer = await browser.session.send("Storage.getCookies", browserContextId=profile)
            found = answer["cookies"]
            if is_done:
                break
            await asyncio.sleep(_POLL)
    return found
