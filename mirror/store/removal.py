"""Deleting a copy. Only what mirror wrote goes, so the user's own files stay where they are."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from mirror.errors import UsageError, disk_error
from mirror.store.store import Store
from mirror.store.tree import FRONT_PAGE
from mirror.urls.naming import ADDED, STATE

_ADDITIONS = {
    "": r"(report|search|unsaved)\.html|(runtime|files|guide)\.js",
    "data/": r"[0-9a-f]{16}\.js",
    ".earlier/": r"\d+-[0-9a-f]+\.html",
    "table/": r"\d+\.js",
    "search/": r"[a-z]+-\d+\.js",
}


def remove(root: Path) -> bool:
    """Returns whether the folder is gone. The journal goes last, so a kill leaves a copy."""
    if root.is_symlink():
        raise UsageError(f"{root} is a link to a copy elsewhere. Delete it in the file manager.")
    with Store.open(root) as store:
        for path in filter(None, store.paths.values()):
            store.tree.remove(path)
        if store.tree.is_front_page(FRONT_PAGE):
            store.tree.remove(FRONT_PAGE)
        for folder, ours in _ADDITIONS.items():
            for name in store.tree.added(folder):
                if re.fullmatch(ours, name):
                    store.tree.remove(f"{ADDED}/{folder}{name}")
        if stuck := [path for path in store.paths.values() if store.tree.size(path) is not None]:
            raise UsageError(f"Cannot delete {root / stuck[0]}. Check its permissions.")
    try:
        with contextlib.suppress(FileNotFoundError):  # An empty copy removes itself.
            shutil.rmtree(root / STATE)
            if not os.listdir(root):
                root.rmdir()
    except OSError as error:
        raise disk_error(error, root) from None
    return not root.exists()
