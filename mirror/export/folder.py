"""Bringing an exported folder up to date, among files that belong to the user.

The manifest lists each file that an export wrote, with its digest. A file is ours to replace or
remove only while it matches a line there.
"""

import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from mirror.assets.words import counted
from mirror.store.tree import digest_of
from mirror.system import disk

MANIFEST = ".mirror-export"
_LINE = re.compile(r"^([0-9a-f]{64})  ([^\0\r\n]+)", re.M)
# Programs run what they find in these, so a site must not be able to put a file there.
_RESERVED = frozenset({".git", ".hg", ".svn", ".obsidian", MANIFEST})
_NAMED = 5  # Files that a note names.

_Entry = tuple[str, str]  # A path and a digest.


@dataclass(slots=True)
class Changes:
    """What an export did to a folder."""

    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    withheld: list[str] = field(default_factory=list)  # Something of the user's is in the way.
    kept: list[str] = field(default_factory=list)  # No longer exported, but edited.

    def notes(self) -> list[str]:
        written = counted(len(self.written), "file")
        notes = [f"{written} written, {len(self.removed)} removed, {self.unchanged} unchanged."]
        if self.withheld:
            notes.append(
                f"Not written, as you have edited or added what is there: {_named(self.withheld)}. "
                "To get the site's version, move yours away and export again."
            )
        if self.kept:
            notes.append(f"No longer exported, but kept as you edited: {_named(self.kept)}.")
        return notes


def update(draft: Path, folder: Path) -> Changes:
    """Move in what has changed. If this is stopped, every file is whole, and known as ours."""
    new, earlier, changes = _digests(draft), _read_manifest(folder), Changes()
    disk.sync(draft, [path for path, digest in new.items() if (path, digest) not in earlier])
    if not earlier.issuperset(new.items()):
        _write_manifest(draft, folder, earlier.union(new.items()))

    # Removals come first, as a new file or folder may need the name.
    for path in sorted({path for path, _ in earlier} - new.keys()):
        found = _found_at(folder, path)
        if (path, found) in earlier:
            _remove(folder, path)
            changes.removed.append(path)
        elif found:
            changes.kept.append(path)

    for path, digest in new.items():
        found = _found_at(folder, path)
        if found == digest:
            changes.unchanged += 1
        elif found is None or (path, found) in earlier:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            os.replace(draft / path, folder / path)
            changes.written.append(path)
        else:
            changes.withheld.append(path)
    disk.sync(folder, changes.written)

    # An edited file keeps its line, so that undoing the edit makes it ours again.
    edited = {*changes.withheld, *changes.kept}
    entries = {entry for entry in new.items() if entry[0] not in edited}
    entries.update(entry for entry in earlier if entry[0] in edited)
    if entries != _read_manifest(folder):
        _write_manifest(draft, folder, entries)
    return changes


def _digests(draft: Path) -> dict[str, str]:
    files = sorted(file for file in draft.rglob("*") if file.is_file())
    return {file.relative_to(draft).as_posix(): digest_of(file) for file in files}


def _found_at(folder: Path, path: str) -> str | None:
    """A file's digest, or None if the place is free. It is empty where we may not write."""
    *parents, name = parts = PurePosixPath(path).parts
    if _RESERVED.intersection(map(str.lower, parts)):
        return ""
    for parent in parents:
        folder /= parent
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            return ""
    file = folder / name
    if not os.path.lexists(file):
        return None
    return digest_of(file) if file.is_file() and not file.is_symlink() else ""


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink()
    with contextlib.suppress(OSError):  # It stops at the first folder that is not empty.
        for parent in PurePosixPath(path).parents[:-1]:
            (folder / parent).rmdir()


def _read_manifest(folder: Path) -> set[_Entry]:
    try:
        text = (folder / MANIFEST).read_text("utf-8", "surrogateescape")
    except FileNotFoundError:
        return set()
    return {(path, digest) for digest, path in _LINE.findall(text) if _stays_inside(path)}


def _stays_inside(text: str) -> bool:
    """A manifest may come from anyone who can write to a shared folder."""
    path = Path(text)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _write_manifest(draft: Path, folder: Path, entries: Iterable[_Entry]) -> None:
    text = "".join(f"{digest}  {path}\n" for path, digest in sorted(entries))
    (draft / MANIFEST).write_bytes(text.encode("utf-8", "surrogateescape"))
    disk.sync(draft, [MANIFEST])
    os.replace(draft / MANIFEST, folder / MANIFEST)
    disk.sync_folder(folder)


def _named(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
    return ", ".join(paths[:_NAMED]) + more
