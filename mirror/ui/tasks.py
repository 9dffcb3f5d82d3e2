"""What can be done to a copy, besides crawling. Each is one call into the library."""

import os
import re
import subprocess
import sys
from pathlib import Path

from mirror.copy import FORMATS, Copy
from mirror.errors import MirrorError, disk_error
from mirror.results import Exported, OnProgress

_EXPORTS = "exports"
_SECTION_NAME = 40  # Characters of a section's path that go into a file's name.


def export(copy: Copy, format: str, progress: OnProgress, section: str = "") -> Exported:
    """Into a folder of their own, so that no export replaces a file that lay beside the copies."""
    folder = copy.folder.parent / _EXPORTS
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise disk_error(error, folder) from None
    # Each section has its own name, so that it does not replace an export of the whole site.
    name = "-".join([copy.folder.name, *re.findall(r"\w+", section[-_SECTION_NAME:])])
    file = folder / (name + (FORMATS[format].suffix or f"-{format}"))
    return copy.export(file, format=format, section=section, progress=progress)


def restore(copy: Copy, number: int, url: str) -> list[str]:
    """Returns what to tell the user."""
    restored = copy.restore(number, url)
    undo = f" To undo this, restore version {restored.run.number - 1}." if restored.run else ""
    done = f"{url or 'The copy'} is as it was in version {number}.{undo}"
    return [done, *restored.notices, *restored.failures]


def reveal(folder: Path) -> None:
    """Show a folder in the file manager."""
    # On macOS, opening a folder named example.app would run it.
    program = ["open", "-R"] if sys.platform == "darwin" else ["xdg-open"]
    try:
        if sys.platform == "win32":
            os.startfile(folder, "explore")
        else:
            null = subprocess.DEVNULL
            child = subprocess.Popen(
                [*program, folder], stdin=null, stdout=null, stderr=null, start_new_session=True
            )
            if child.wait(2):
                raise OSError
    except subprocess.TimeoutExpired:
        pass  # Some file managers return only when their window closes.
    except OSError:
        raise MirrorError(f"No file manager could be started. Open {folder} yourself.") from None
