"""Starting the user's Chrome or Chromium through Playwright."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mirror.errors import UsageError

if TYPE_CHECKING:
    from playwright.sync_api import Browser

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# No name resolves, so the browser itself can reach nothing: not even an address in digits.
OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")


@contextlib.contextmanager
def launched(arguments: Sequence[str] = (), headless: bool = True) -> Iterator["Browser"]:
    """A browser for the calling thread alone. Raises UsageError if there is none."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise UsageError(
            f"This needs Playwright. Install it with: {sys.executable} -m pip install playwright"
        ) from None
    program = os.environ.get("MIRROR_BROWSER") or next(
        filter(None, map(shutil.which, _PROGRAMS)), None
    )
    # Chromium cannot use its sandbox as root.
    sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)
    with sync_playwright() as playwright:
        for channel in (None,) if program else (None, "chrome", "msedge"):
            try:
                browser = playwright.chromium.launch(
                    executable_path=program,
                    channel=channel,
                    headless=headless,
                    args=list(arguments),
                    chromium_sandbox=sandbox,
                    handle_sigint=False,
                )
            except Error as error:
                detail = f" ({error.message.splitlines()[0]})" if program else ""
                continue
            try:
                yield browser
            finally:
                with contextlib.suppress(Exception):  # Ctrl-C may have ended it already.
                    browser.close()
            return
    raise UsageError(
        f"No Chrome or Chromium could be started{detail}. Install one with: "
        f"{sys.executable} -m playwright install --with-deps chromium"
    )
