"""The copies directly inside one folder, and what is shown of each."""

import contextlib
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mirror.copy import Copy
from mirror.errors import MirrorError
from mirror.results.status import Status, Verdict

_SPARING = 10  # A copy that keeps changing is read for at most a tenth of the time.


@dataclass(frozen=True, slots=True)
class Entry:
    """What is shown of a copy, even of one that does not exist yet or cannot be read."""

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
                if Copy.exists(root):
                    found.append(root)
        return found

    def known(self, root: Path) -> Entry:
        """Without reading, for a copy that is being written or does not exist yet."""
        return self._kept[root][2] if root in self._kept else Entry(name_of(root))

    def entry(self, root: Path) -> Entry:
        if not Copy.exists(root):
            self._kept.pop(root, None)
            return self.known(root)
        version, began = Copy(root).revision(), time.monotonic()
        was, until, entry = self._kept.get(root) or (None, 0.0, self.known(root))
        if version != was and not (began < until and self.is_in_use(root)):
            entry = _read(root)
            self._kept[root] = version, began + (time.monotonic() - began) * _SPARING, entry
        return entry

    def is_in_use(self, root: Path) -> bool:
        return Copy.exists(root) and Copy(root).is_in_use()


def _read(root: Path) -> Entry:
    try:
        return _describe(Copy(root).status())
    except (MirrorError, OSError) as error:
        return Entry(name_of(root), Verdict("bad", "This copy cannot be read", str(error)))


def _describe(status: Status) -> Entry:
    start = status.starts[0] if status.starts else ""
    return Entry(
        title=status.title or name_of(status.folder),
        verdict=status.verdict,
        address=start.partition("://")[2].removesuffix("/"),
        home=status.home,
        at=status.at,
        pages=status.pages,
        files=status.files,
        size=status.size,
        is_readable=True,
        is_update=status.is_update,
        is_finished=status.is_finished,
        is_bounded=status.is_bounded,
        is_signed_in=status.is_signed_in,
        options=status.options,
    )
