"""Files that only their owner can read."""

import ctypes
import os
import sys
import tempfile
from pathlib import Path

_OWNER_ALONE = "D:P(A;;FA;;;OW)"  # In SDDL: inherit nothing, and allow the owner everything.
_SDDL_REVISION = 1
_DACL_SECURITY_INFORMATION = 4


def write(path: Path, data: bytes) -> None:
    """Replace a file in one step. It is private before it holds anything."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".private-")
    try:
        with open(handle, "wb") as opened:
            _restrict(draft)
            opened.write(data)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _restrict(file: str) -> None:
    """Windows ignores the mode that mkstemp gives, and copies the folder's access list."""
    if sys.platform == "win32":
        security, descriptor = ctypes.WinDLL("advapi32", use_last_error=True), ctypes.c_void_p()
        parse = security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        try:
            if not (
                parse(_OWNER_ALONE, _SDDL_REVISION, ctypes.byref(descriptor), None)
                and security.SetFileSecurityW(file, _DACL_SECURITY_INFORMATION, descriptor)
            ):
                raise ctypes.WinError(ctypes.get_last_error())
        finally:
            ctypes.WinDLL("kernel32").LocalFree(descriptor)
