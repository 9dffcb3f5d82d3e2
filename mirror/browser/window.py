"""Signing in by hand, in a browser window, for single sign-on and second factors."""

import asyncio
import contextlib
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mirror.browser import chromium
from mirror.errors import LoginError
from mirror.options import Options

_POLL_MS = 200


def sign_in(options: Options, url: str) -> Sequence[Mapping[str, Any]]:
    """The window's cookies, once the user has closed it."""
    leave = threading.Event()
    # On a thread of its own, since Playwright cannot close a browser after KeyboardInterrupt.
    with ThreadPoolExecutor(1) as executor:
        try:
            records = executor.submit(asyncio.run, _watch(options, url, leave)).result()
        finally:
            leave.set()
    if not records:
        raise LoginError("The browser window was closed before any site had set a cookie.")
    return records


async def _watch(options: Options, url: str, leave: threading.Event) -> Sequence[Mapping[str, Any]]:
    async with chromium.driver() as playwright:
        from playwright.async_api import Error

        arguments = [] if options.proxy else ["--no-proxy-server"]
        app = await chromium.launch(playwright, arguments, headless=False)
        context = await app.new_context(
            no_viewport=True, ignore_https_errors=not options.check_certificate
        )
        page = await context.new_page()
        with contextlib.suppress(Error):  # The window shows what went wrong, and can try again.
            await page.goto(url, wait_until="commit")
        found: Sequence[Mapping[str, Any]] = []
        # The browser may end with its last window, so keep the latest that it told us.
        with contextlib.suppress(Error):
            while not leave.is_set():
                pages = context.pages
                found = await context.cookies()
                if not pages:
                    break
                with contextlib.suppress(Error):
                    await pages[0].wait_for_timeout(_POLL_MS)
        return found
