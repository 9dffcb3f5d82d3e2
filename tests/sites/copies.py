"""Looking at a copy from outside."""

from pathlib import Path


def tree(folder):
    """The site's own files in a copy, as {relative path: bytes}."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in files}
    ours = (".mirror/", "_mirror/")
    return {name: path.read_bytes() for name, path in named.items() if not name.startswith(ours)}
