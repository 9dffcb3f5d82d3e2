"""What can be done to a copy, besides crawling. Each is one call into the library."""

import os
import subprocess
import sys
from pathlib import Path

from mirror import repair
from mirror.errors import MirrorError, disk_error
from mirror.export import formats
from mirror.export.formats import Exported, Format
from mirror.export.task import Progress
from mirror.restore import restore as restore_run
from mirror.store.old_files import set_aside_notice
from mirror.store.snapshot import Snapshot
from mirror.verify.check import verify
from mirror.verify.findings import Verification

_EXPORTS = "exports"


def check(root: Path, progress: Progress) -> Verification:
    def tick(done: int, total: int) -> None:
        progress("Files", done, total)

    with Snapshot.read(root) as copy:
        return verify(copy, tick)


def mend(root: Path, progress: Progress) -> Verification:
    if (plan := repair.prepare(root)).needs_network:
        repair.Repairer(plan, {}).go()
    return check(root, progress)


def export(root: Path, chosen: Format, progress: Progress) -> Exported:
    """Into a folder of their own, so that no export replaces a file that lay beside the copies."""
    folder = root.parent / _EXPORTS
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise disk_error(error, folder) from None
    file = folder / (root.name + (chosen.suffix or f"-{chosen.name}"))
    return formats.run(root, file, format=chosen.name, progress=progress)


def restore(root: Path, number: int) -> list[str]:
    """Returns what to tell the user."""
    run, _, set_aside, failures, _ = restore_run(root, number)
    undo = f" To undo this, restore version {run.number - 1}." if run else ""
    notices = (set_aside_notice(*each) for each in set_aside.items())
    return [f"The copy is as it was in version {number}.{undo}", *notices, *failures]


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
