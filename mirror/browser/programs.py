"""Finding the user's Chrome, Chromium or Edge. None is ever downloaded."""

import importlib.util
import os
import shutil
import sys
from collections.abc import Iterator

from mirror.assets.extras import install_command
from mirror.assets.words import command_line
from mirror.errors import UsageError

_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
)
_DOWNLOAD = ("-m", "playwright", "install", "--with-deps", "chromium")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")


async def find() -> str:
    """Raises UsageError if there is none."""
    if chosen := os.environ.get("MIRROR_BROWSER"):
        if program := shutil.which(chosen):
            return program
        raise missing(f"MIRROR_BROWSER names {chosen}, which is no program")
    for place in (*_ON_PATH, *_usual_places()):
        if program := shutil.which(place):
            return program
    if _has_playwright() and (program := shutil.which(await _playwrights_chromium())):
        return program
    raise missing()


def missing(reason: str = "") -> UsageError:
    download = command_line(sys.executable, *_DOWNLOAD)
    if not _has_playwright():
        download = f"{install_command('browser')}, and then: {download}"
    detail = f" ({reason})" if reason else ""
    return UsageError(
        f"No Chrome, Chromium or Edge could be started{detail}. Install one, or run: {download}"
    )


def _usual_places() -> Iterator[str]:
    if sys.platform == "darwin":
        for name in _MAC_APPLICATIONS:
            for folder in ("/Applications", os.path.expanduser("~/Applications")):
                yield f"{folder}/{name}.app/Contents/MacOS/{name}"
    elif sys.platform == "win32":
        for program in _WINDOWS_PROGRAMS:
            for variable in _WINDOWS_FOLDERS:
                if folder := os.environ.get(variable):
                    yield os.path.join(folder, program)
    else:
        yield from ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge")


def _has_playwright() -> bool:
    return importlib.util.find_spec("playwright") is not None


async def _playwrights_chromium() -> str:
    """Where `playwright install` puts it."""
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        return playwright.chromium.executable_path
