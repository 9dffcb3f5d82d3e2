"""Programs that pip cannot supply."""

import os
import sys
from pathlib import Path
from shutil import which

from environment import PYTHON, note, succeeds

_INSTALL = {
    "apt-get": "env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends",
    "dnf": "dnf install -q -y",
    "pacman": "pacman -S --needed --noconfirm",
}


def install_packages(*names: str) -> bool:
    if not (manager := next(filter(which, _INSTALL), None)):
        return False
    note(f"Installing {' '.join(names)} with {manager}.")
    if manager == "apt-get":
        _as_root("apt-get", "update", "-qq")
    return _as_root(*_INSTALL[manager].split(), *names)


def ensure_chromium() -> None:
    if _has_chromium():
        return
    # Ubuntu's package is a snap, which cannot read the tests' temporary folders.
    if not _is_ubuntu() and install_packages("chromium") and _has_chromium():
        return
    note("Installing Chromium with Playwright.")
    if sys.platform == "linux":
        _as_root(PYTHON, "-m", "playwright", "install-deps", "chromium")
    if not succeeds(PYTHON, "-m", "playwright", "install", "chromium"):
        sys.exit("Cannot get Chromium. Install it, then run this again.")


def _has_chromium() -> bool:
    is_on_path = any(map(which, ("chromium", "chromium-browser", "google-chrome")))
    return is_on_path or succeeds(PYTHON, Path(__file__).with_name("has_browser.py"))


def _is_ubuntu() -> bool:
    release = Path("/etc/os-release")
    return release.is_file() and "ID=ubuntu" in release.read_text("utf-8").splitlines()


def _as_root(*words: str | Path) -> bool:
    """Never stops to ask for a password."""
    if sys.platform != "win32" and os.geteuid() == 0:
        return succeeds(*words)
    return bool(which("sudo")) and succeeds("sudo", "-n", *words)
