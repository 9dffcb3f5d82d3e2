"""The copies directly inside one folder, and what is shown of each."""

import contextlib
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mirror.errors import MirrorError
from mirror.report import sizes
from mirror.report.subject import Subject
from mirror.report.verdict import Verdict, judge
from mirror.store import journal
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot, is_copy
from mirror.store.store import is_locked

_SPARING = 10  # A copy that keeps changing is read for at most a tenth of the time.


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    verdict: Verdict | None = None  # None until its journal has been read.
    address: str = ""
    home: str = ""
    at: float = 0.0
    pages: int = 0
    files: int = 0
    size: int = 0
    is_readable: bool = False
    is_update: bool = False
    is_finished: bool = True
    is_bounded: bool = False  # By --max-pages or --max-file-size, which an update lifts.
    is_signed_in: bool = False
    is_open: bool = False  # For writing, or it was when its writer was killed.
    options: Mapping[str, Any] = field(default_factory=dict)


def name_of(root: Path) -> str:
    return os.fsencode(root.name).decode(errors="replace")


class Shelf:
    """Reading a large copy is slow, so an entry is kept until its journal changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._kept: dict[Path, tuple[object, float, Entry]] = {}

    def roots(self) -> list[Path]:
        found = []
        for root in self.folder.glob("*"):
            with contextlib.suppress(OSError):  # Someone else's folder.
                found += [root] * is_copy(root)
        return found

    def known(self, root: Path) -> Entry:
        """Without reading, for a copy that is being written or does not exist yet."""
        return kept[2] if (kept := self._kept.get(root)) else Entry(name_of(root))

    def entry(self, root: Path) -> Entry:
        if not is_copy(root):
            self._kept.pop(root, None)
            return self.known(root)
        version, began = _version(root), time.monotonic()
        was, until, entry = self._kept.get(root) or (None, 0.0, self.known(root))
        if version != was and not (began < until and self.is_in_use(root)):
            entry = _read(root)
            self._kept[root] = version, began + (time.monotonic() - began) * _SPARING, entry
        return entry

    def is_in_use(self, root: Path) -> bool:
        return self.known(root).is_open and is_locked(root)


def _version(root: Path) -> list[tuple[int, int]]:
    found = []
    for file in (journal.FILE, f"{journal.FILE}-wal"):
        with contextlib.suppress(OSError):
            status = os.stat(root / file)
            found.append((status.st_mtime_ns, status.st_size))
    return found


def _read(root: Path) -> Entry:
    try:
        with Snapshot.read(root) as copy:
            return _describe(copy)
    except (MirrorError, OSError) as error:
        return Entry(name_of(root), Verdict("bad", "This copy cannot be read", str(error)))


def _describe(copy: Snapshot) -> Entry:
    subject, facts = Subject(copy), copy.facts
    start = facts.latest_starts[0] if facts.latest_starts else ""
    return Entry(
        title=(start and subject.names.title(copy.place(start).url)) or name_of(copy.root),
        verdict=judge(subject),
        address=start.partition("://")[2].removesuffix("/"),
        home=copy.home,
        at=facts.last_run.at or (copy.root / journal.FILE).stat().st_mtime,
        pages=sum(bar.files for bar in subject.types if bar.label == sizes.PAGES),
        files=sum(bar.files for bar in subject.types),
        size=sum(sizes.usage(copy, sum(bar.sizes.total() for bar in subject.types))),
        is_readable=True,
        is_update=facts.round > 1,
        is_finished=facts.state is Round.COMPLETE,
        is_bounded=bool(facts.bounds),
        is_signed_in=facts.signed_in,
        is_open=facts.running,
        options=copy.options.remembered(),
    )
