"""Starting the user's Chrome, Chromium or Edge through Playwright. None is ever downloaded."""

import contextlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mirror.errors import UsageError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "microsoft-edge-stable"),
)
# No name resolves, so the browser itself can reach nothing: not even an address in digits.
OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")


def driver() -> contextlib.AbstractAsyncContextManager["Playwright"]:
    if not importlib.util.find_spec("playwright"):
        raise UsageError(
            f"Playwright is not installed. Get it with: {sys.executable} -m pip install playwright"
        )
    if (chosen := os.environ.get("MIRROR_BROWSER")) and not shutil.which(chosen):
        raise _missing(f" (MIRROR_BROWSER names {chosen}, which is no program)")
    from playwright.async_api import async_playwright

    return async_playwright()


async def launch(
    playwright: "Playwright", arguments: Sequence[str] = (), headless: bool = True
) -> "Browser":
    """Raises UsageError if there is none."""
    from playwright.async_api import Error

    chosen = os.environ.get("MIRROR_BROWSER")
    program = next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)
    # Chromium cannot use its sandbox as root.
    sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)
    detail = ""
    for channel in (None,) if program else (None, "chrome", "msedge"):
        try:
            return await playwright.chromium.launch(
                executable_path=program,
                channel=channel,
                headless=headless,
                args=list(arguments),
                chromium_sandbox=sandbox,
                handle_sigint=False,
            )
        except Error as error:
            if "sandbox" in error.message.replace("--no-sandbox", "").lower():
                detail = " (this system does not let it use its sandbox)"
            elif program:
                detail = f" ({error.message.splitlines()[0]})"
    raise _missing(detail)


def _missing(detail: str) -> UsageError:
    return UsageError(
        f"No Chrome, Chromium or Edge could be started{detail}. Install one, or run: "
        f"{sys.executable} -m playwright install --with-deps chromium"
    )
