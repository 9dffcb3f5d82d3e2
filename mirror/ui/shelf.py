"""The copies directly inside one folder, and what is shown of each."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from mirror.copy import Copy
from mirror.errors import MirrorError
from mirror.results.status import Status

_SPARING = 10  # A copy that keeps changing is read for at most a tenth of the time.


@dataclass(frozen=True, slots=True)
class Entry:
    """What is shown of a copy, even of one that does not exist yet or cannot be read."""

    title: str
    status: Status | None = None
    problem: str = ""  # Why it cannot be read.

    @property
    def exists(self) -> bool:
        return bool(self.status or self.problem)

    @property
    def address(self) -> str:
        return self.status.url.partition("://")[2].removesuffix("/") if self.status else ""

    @property
    def at(self) -> float:
        return (self.status and self.status.last_run.at) or 0.0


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
        status = Copy(root).status()
    except (MirrorError, OSError) as error:
        return Entry(name_of(root), problem=str(error))
    return Entry(status.title or name_of(root), status)
