"""Which files and originals are no longer as they were stored."""

import contextlib
import zlib
from collections.abc import Iterator

from mirror.model import Capture
from mirror.offline import additions
from mirror.results.verification import Finding, Group, Problem
from mirror.store.snapshot import Snapshot
from mirror.store.tree import digest_of


def damaged_files(copy: Snapshot) -> Iterator[Finding]:
    for capture in one_for_each_file(copy):
        if problem := _problem(copy, capture):
            yield Finding(Group.LOST, problem[0], capture.path, problem[1])
    yield from _damaged_additions(copy)


def damaged_originals(copy: Snapshot) -> Iterator[Finding]:
    for capture in copy.captures:
        if capture.is_parsed and not copy.is_stored(capture):
            yield Finding(Group.LOST, Problem.ORIGINAL, capture.url, "its original is damaged")


def one_for_each_file(copy: Snapshot) -> Iterator[Capture]:
    seen = {""}
    for capture in copy.captures:
        if capture.path not in seen:
            seen.add(capture.path)
            yield capture


def _problem(copy: Snapshot, capture: Capture) -> tuple[Problem, str] | None:
    if (file := copy.tree.find(capture.path)) is None:
        return Problem.MISSING, "missing"
    if not (digest := digest_of(file)):
        return Problem.MISSING, "cannot be read"
    is_converted = capture.is_parsed
    if digest == (capture.file_digest if is_converted else capture.digest):
        return None
    if (size := file.stat().st_size) < capture.file_size:
        return Problem.CUT_SHORT, f"cut short, to {size} of {capture.file_size} bytes"
    return Problem.ALTERED, "altered"


def _damaged_additions(copy: Snapshot) -> Iterator[Finding]:
    """These are compared with what would be written now."""
    paths: list[str] = []
    # What raises here is a finding of its own.
    with contextlib.suppress(OSError, zlib.error):
        paths = list(additions.damaged(copy))
    for path in paths:
        if not copy.tree.find(path):
            yield Finding(Group.LOST, Problem.MISSING, path, "missing")
        else:
            yield Finding(Group.LOST, Problem.ALTERED, path, "altered")
