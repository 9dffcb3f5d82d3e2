"""What a copy's bytes are spent on: by section of the site, and by type of file."""

import contextlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mirror.store import journal
from mirror.store.snapshot import Snapshot
from mirror.urls.media import PAGE_TYPES
from mirror.urls.naming import ADDED, EXTERNAL, STATE

PAGES, OTHER = "Pages", "Other"
# The order gives each its colour. A media type belongs to the first that names its beginning.
TYPES = {
    PAGES: PAGE_TYPES,
    "Images": ("image/",),
    "Video and audio": ("video/", "audio/"),
    "Documents": ("application/pdf", "application/epub", "application/msword", "text/plain",
                  "text/markdown", "text/csv", "application/vnd.openxml", "application/vnd.oasis"),
    "Styles and fonts": ("text/css", "font/", "application/font", "application/x-font"),
    "Scripts and data": ("text/javascript", "application/json", "application/wasm",
                         "application/xml"),
    OTHER: ("",),
}  # fmt: skip
_SECTIONS = 8
_DOMINANT = 0.8  # A folder with this share of the bytes says little, so it is opened up.
_DEEPEST = 8
_FIRST_REPORT = 10_000  # About its size, as it cannot be measured before it is written.


class Folder(NamedTuple):
    """The files of one type in one folder."""

    path: str
    type: str
    files: int
    size: int


class Bar(NamedTuple):
    """A section or a type, in a chart."""

    label: str
    files: int
    sizes: Counter[str]  # By type.


class Usage(NamedTuple):
    """The bytes that the copy's folder takes, apart from any files of the user's."""

    site: int
    added: int
    state: int


def usage(copy: Snapshot, site: int) -> Usage:
    added = _taken(copy.root / ADDED)
    added += max(0, _FIRST_REPORT - (copy.tree.size(f"{ADDED}/report.html") or 0))
    # While a run lasts, the journal is spread over several files that overlap.
    state = _taken(copy.root / STATE, but=os.path.basename(journal.FILE)) + copy.journal_size()
    return Usage(site, added, state)


def _taken(folder: os.PathLike[str], but: str = "") -> int:
    size = 0
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                size += _taken(entry)
            elif not (but and entry.name.startswith(but)):
                size += entry.stat(follow_symlinks=False).st_size
    return size


def folders(rows: Iterable[tuple[str, str, int, int]]) -> list[Folder]:
    return [Folder(path, _type(media_type), files, size) for path, media_type, files, size in rows]


def _type(media_type: str) -> str:
    return next(name for name, starts in TYPES.items() if media_type.startswith(starts))


def by_type(every: list[Folder]) -> list[Bar]:
    groups = {name: [each for each in every if each.type == name] for name in TYPES}
    return [_bar(name, groups[name]) for name in _largest_first(groups) if groups[name]]


def by_section(every: list[Folder]) -> list[Bar]:
    """The largest sections, and then all of the others as one."""
    total = _size(every)
    groups = _children(every, "")
    groups |= _children(groups.pop(f"{EXTERNAL}/", []), f"{EXTERNAL}/")
    for _ in range(_DEEPEST):
        largest = max(groups, key=lambda name: _size(groups[name]), default="")
        if _size(groups.get(largest, [])) > _DOMINANT * total:
            groups |= _children(groups.pop(largest), largest)
    names = _largest_first(groups)
    if len(names) <= _SECTIONS:
        return [_bar(_label(name), groups[name]) for name in names]
    shown, others = names[: _SECTIONS - 1], names[_SECTIONS - 1 :]
    rest = _bar(f"{len(others):,} more sections", [f for name in others for f in groups[name]])
    return [*(_bar(_label(name), groups[name]) for name in shown), rest]


def _children(every: list[Folder], parent: str) -> dict[str, list[Folder]]:
    groups = defaultdict(list)
    for each in every:
        groups[each.path[: each.path.find("/", len(parent)) + 1] or parent].append(each)
    return groups


def _label(path: str) -> str:
    if path.startswith(f"{EXTERNAL}/"):
        return path.removeprefix(f"{EXTERNAL}/").rstrip("/")
    return f"/{path}" if path else "Top level"


def _size(every: list[Folder]) -> int:
    return sum(each.size for each in every)


def _largest_first(groups: dict[str, list[Folder]]) -> list[str]:
    return sorted(groups, key=lambda name: (-_size(groups[name]), name))


def _bar(label: str, every: list[Folder]) -> Bar:
    sizes: Counter[str] = Counter()
    for each in every:
        sizes[each.type] += each.size
    return Bar(label, sum(each.files for each in every), sizes)
