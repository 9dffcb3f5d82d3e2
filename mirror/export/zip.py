"""A zip of the browsable files: only the copy's own, as with -nH its folder may hold others."""

import zipfile
from pathlib import Path

from mirror.export.task import Task
from mirror.store.files import Files
from mirror.urls import naming
from mirror.verify.files import damaged_files
from mirror.verify.findings import Group

_PACKED = ("image/png", "image/jpeg", "image/webp", "video/", "font/woff", "application/zip")


def write(task: Task, draft: Path) -> None:
    copy = task.copy
    files = Files(copy)
    # A zip's names are Unicode, and a folder's may be any bytes.
    top = copy.root.resolve().name.encode(errors="replace").decode().replace("?", "_") or "site"
    types = {each.path: each.media_type for each in copy.captures if each.path}
    added = (copy.root / naming.ADDED).rglob("*")
    paths = sorted({*types, *(file.relative_to(copy.root).as_posix() for file in added)})
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in task.counting("Packing", paths, len(paths)):
            if file := files.find(path):
                is_packed = types.get(path, "").startswith(_PACKED)
                name = f"{top}/{path}".encode(errors="replace").decode()
                archive.write(file, name, zipfile.ZIP_STORED if is_packed else None)
    for finding in damaged_files(copy):
        if finding.group is Group.LOST:
            task.mark_damaged(finding.subject)
