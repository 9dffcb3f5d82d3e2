"""A zip of the browsable files."""

import contextlib
import zipfile
from pathlib import Path

from mirror.export.rebuilt import rebuilt
from mirror.export.task import Task
from mirror.results.verification import Group
from mirror.store.snapshot import Snapshot
from mirror.urls.naming import ADDED
from mirror.verify.files import damaged_files

PACKED = ("image/png", "image/jpeg", "image/webp", "video/", "font/woff", "application/zip")


def write(task: Task, draft: Path) -> None:
    # A zip's names are Unicode, and a folder's may be any bytes.
    top = task.copy.root.resolve().name.encode(errors="replace").decode().replace("?", "_")
    with (
        contextlib.nullcontext(task.copy) if task.is_on_disk else rebuilt(task, draft) as copy,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        paths = paths_in(copy)
        for path, url in task.counting("Packing", paths.items(), len(paths)):
            if file := copy.tree.find(path):
                capture = copy.captures.get(url)
                is_packed = capture and capture.media_type.startswith(PACKED)
                name = f"{top or 'site'}/{path}".encode(errors="replace").decode()
                archive.write(file, name, zipfile.ZIP_STORED if is_packed else None)
        for finding in damaged_files(copy):
            if finding.group is Group.LOST:
                task.mark_damaged(finding.subject)


def paths_in(copy: Snapshot) -> dict[str, str]:
    """The copy's own files, each with its URL if it has one. With -nH, its folder has others."""
    added = (file for file in (copy.root / ADDED).rglob("*") if file.is_file())
    paths = {file.relative_to(copy.root).as_posix(): "" for file in added}
    paths |= {path: url for url, path in copy.paths.items() if path}
    return dict(sorted(paths.items()))
