"""Starting the user's Chrome, Chromium or Edge through Playwright. None is ever downloaded."""

import contextlib
import importlib.util
import json
import os
import shutil
import sys
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mirror.assets.extras import install_command
from mirror.errors import UsageError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
)
# No name resolves, so the browser itself can reach nothing: not even an address in digits.
OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")
PRELOAD = Path(__file__).with_name("whole_messages.cjs")
_environment = threading.Lock()


@contextlib.asynccontextmanager
async def driver() -> AsyncIterator["Playwright"]:
    if not importlib.util.find_spec("playwright"):
        raise UsageError(f"Playwright is not installed. Get it with: {install_command('browser')}")
    if (chosen := os.environ.get("MIRROR_BROWSER")) and not shutil.which(chosen):
        raise _missing(f" (MIRROR_BROWSER names {chosen}, which is no program)")
    from playwright.async_api import async_playwright

    async with contextlib.AsyncExitStack() as stack:
        with _preloading():
            playwright = await stack.enter_async_context(async_playwright())
        yield playwright


@contextlib.contextmanager
def _preloading() -> Iterator[None]:
    """Playwright starts Node.js with our environment, and has no other way to give it options."""
    with _environment:
        own = os.environ.get("NODE_OPTIONS")
        preload = json.dumps(str(PRELOAD), ensure_ascii=False)
        os.environ["NODE_OPTIONS"] = f"{own or ''} --require {preload}"
        try:
            yield
        finally:
            if own is None:
                del os.environ["NODE_OPTIONS"]
            else:
                os.environ["NODE_OPTIONS"] = own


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
