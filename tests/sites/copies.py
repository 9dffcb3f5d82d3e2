"""Looking at a copy from outside."""

from pathlib import Path

from mirror.store.tree import FRONT_PAGE_MARK


def tree(folder):
    """The site's own files in a copy, as {relative path: bytes}."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in files}
    ours = (".mirror/", "_mirror/")
    found = {name: path.read_bytes() for name, path in named.items() if not name.startswith(ours)}
    return {name: data for name, data in found.items() if not data.startswith(FRONT_PAGE_MARK)}
