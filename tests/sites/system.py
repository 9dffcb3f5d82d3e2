"""What the system that runs the tests lacks."""

import ctypes
import os
import sys

import pytest

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
_NO_BROWSER = "No browser runs under Wine"

needs_browser = pytest.mark.skipif(IS_WINE, reason=_NO_BROWSER)
needs_verifier = pytest.mark.skipif(
    IS_WINE, reason="Wine does not check certificates as Windows does"
)
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, links or terminals")


def require_browser():
    if IS_WINE:
        pytest.skip(_NO_BROWSER)
