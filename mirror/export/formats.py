"""A copy as one file: a zip of what is browsable, or a web archive of what the server sent."""

import contextlib
import os
import zipfile
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from mirror.errors import MirrorError, UsageError, disk_error
from mirror.export.wacz import write_wacz
from mirror.export.warc import write_warc
from mirror.store.files import Files
from mirror.store.snapshot import Snapshot
from mirror.urls.naming import ADDED, STATE
from mirror.verify.files import damaged_files
from mirror.verify.findings import Group

Writer = Callable[[Snapshot, BinaryIO, str], list[str]]
"""Takes the copy, where to write, and the archive's name. Returns what was missing or damaged."""

_PACKED = ("image/png", "image/jpeg", "image/webp", "video/", "font/woff", "application/zip")


def export(folder: str | PathLike[str], file: str | PathLike[str]) -> Path:
    """Write the format that the file's extension names. It replaces an older file only whole.

    From a damaged copy, what is left goes to NAME.incomplete.EXT, and MirrorError says so.
    """
    target = Path(file).expanduser()
    extension, write = _format(target)
    with Snapshot.read(folder) as copy:
        _check_target(copy, target)
        draft = target.with_name(f".mirror-export-{os.getpid()}.part")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with open(draft, "wb") as stream:
                damaged = write(copy, stream, target.name)
                stream.flush()
                os.fsync(stream.fileno())
            if damaged:
                target = target.with_name(f"{target.name[: -len(extension)]}.incomplete{extension}")
            os.replace(draft, target)
        except OSError as error:
            error.filename = None if error.filename == str(draft) else error.filename
            raise disk_error(error, target) from None
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    if damaged:
        raise MirrorError(
            f"The copy has missing or altered files ({len(damaged)}, such as {damaged[0]}), so the "
            f"export is named {target}. 'mirror verify --repair' mends the copy."
        )
    return target


def _format(target: Path) -> tuple[str, Writer]:
    writers: dict[str, Writer] = {".zip": _write_zip, ".warc.gz": write_warc, ".wacz": write_wacz}
    for extension, write in writers.items():
        if target.name.lower().endswith(extension):
            return extension, write
    raise UsageError(f"{target}: the name must end in .zip, .warc.gz or .wacz.")


def _check_target(copy: Snapshot, target: Path) -> None:
    if os.path.isdir(target):
        raise UsageError(f"{target} is a folder. Name the file to write.")
    real, root = Path(os.path.realpath(target)), Path(os.path.realpath(copy.root))
    if real.is_relative_to(root):
        path = real.relative_to(root)
        if path.parts[0] in (STATE, ADDED) or path.as_posix() in copy.paths.values():
            raise UsageError(f"{target} belongs to the copy. Write the export somewhere else.")


def _write_zip(copy: Snapshot, stream: BinaryIO, name: str) -> list[str]:
    """Only the copy's own files: with -nH, the folder may hold anything else of the user's."""
    files, top = Files(copy), copy.root.resolve().name or "site"
    types = {each.path: each.media_type for each in copy.captures if each.path}
    added = (file.relative_to(copy.root).as_posix() for file in (copy.root / ADDED).rglob("*"))
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted({*types, *added}):
            if file := files.find(path):
                is_packed = types.get(path, "").startswith(_PACKED)
                archive.write(file, f"{top}/{path}", zipfile.ZIP_STORED if is_packed else None)
    return [each.subject for each in damaged_files(copy) if each.group is Group.LOST]
