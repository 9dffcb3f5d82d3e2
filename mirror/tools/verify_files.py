"""Which files and originals are no longer as they were stored."""

import contextlib
import zlib
from collections.abc import Iterator

from mirror.model import Capture, Use
from mirror.naming import ADDED
from mirror.offline import additions
from mirror.offline.builder import Builder
from mirror.offline.scripts import RUNTIME
from mirror.store.snapshot import Snapshot, is_parsed
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.tools.stored import Files
from mirror.tools.verify_findings import Finding, Group, Problem


def damaged_files(copy: Snapshot) -> Iterator[Finding]:
    files, data_is_sound = Files(copy), True
    for capture in one_for_each_file(copy):
        if problem := _problem(files, capture):
            yield Finding(Group.LOST, problem[0], capture.path, problem[1])
            is_data = capture.uses & Use.DATA and not is_parsed(capture.media_type, capture.size)
            data_is_sound &= not is_data or problem[0] is Problem.MISSING
    yield from _damaged_additions(copy, files, data_is_sound)


def damaged_originals(copy: Snapshot) -> Iterator[Finding]:
    files = Files(copy)
    for capture in copy.journal.captures():
        if is_parsed(capture.media_type, capture.size) and not files.true_original(capture):
            yield Finding(Group.LOST, Problem.ORIGINAL, capture.url, "its original is damaged")


def one_for_each_file(copy: Snapshot) -> Iterator[Capture]:
    seen = {""}
    for capture in copy.journal.captures():
        if capture.path not in seen:
            seen.add(capture.path)
            yield capture


def _problem(files: Files, capture: Capture) -> tuple[Problem, str] | None:
    if (file := files.find(capture.path)) is None:
        return Problem.MISSING, "missing"
    if not (digest := digest_of(file)):
        return Problem.MISSING, "cannot be read"
    is_converted = is_parsed(capture.media_type, capture.size)
    if digest == (capture.file_digest if is_converted else capture.digest):
        return None
    if (size := file.stat().st_size) < capture.file_size:
        return Problem.CUT_SHORT, f"cut short, to {size} of {capture.file_size} bytes"
    return Problem.ALTERED, "altered"


def _damaged_additions(copy: Snapshot, files: Files, data_is_sound: bool) -> Iterator[Finding]:
    """These are compared with what would be written now, which damaged data would make wrong."""
    paths: list[str] = []
    # The Store is over a read-only journal. What raises here is a finding of its own.
    with contextlib.suppress(OSError, zlib.error):
        paths = Builder(Store(copy.root, copy.journal), copy.options).damaged_additions()
    for path in paths:
        if not files.find(path):
            yield Finding(Group.LOST, Problem.MISSING, path, "missing")
        elif data_is_sound:
            yield Finding(Group.LOST, Problem.ALTERED, path, "altered")
    if (path := f"{ADDED}/{RUNTIME}") not in paths and (file := files.find(path)):
        theirs, ours = file.read_bytes(), additions.runtime()
        if theirs != ours and ours.startswith(theirs):
            yield Finding(Group.LOST, Problem.CUT_SHORT, path, "cut short")
        elif theirs != ours:
            yield Finding(Group.WARNING, Problem.ALTERED, path, "altered, or another version's")
