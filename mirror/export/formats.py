"""The formats of `mirror export`. A new one is a row here, and a module of that name beside this.

The module has `write(task: Task, draft: Path) -> None`. It fills the draft, which is a file for it
to create or an empty folder. `target.py` puts the draft in place.
"""

import contextlib
import importlib
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from mirror.errors import MirrorError, UsageError
from mirror.export.target import Target
from mirror.export.task import Progress, Task
from mirror.store.snapshot import Snapshot


class Format(NamedTuple):
    name: str
    suffix: str  # Empty for a folder.
    description: str

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    def write(self, task: Task, draft: Path) -> None:
        importlib.import_module(f"mirror.export.{self.name}").write(task, draft)


_ROWS = (
    Format("zip", ".zip", "The browsable files, to unpack and open anywhere"),
    Format("warc", ".warc.gz", "The server's responses, for web archive tools"),
    Format("wacz", ".wacz", "A WARC with an index, for ReplayWeb.page and other players"),
    Format("zim", ".zim", "A book for Kiwix, to read on a phone"),
    Format("site", "", "A static site for a web host, where the old addresses still answer"),
    Format("markdown", "", "Each page's text as Markdown, with llms.txt and llms-full.txt"),
)
FORMATS = {row.name: row for row in _ROWS}


class Exported(NamedTuple):
    path: Path
    notes: list[str]  # What the user should know, such as what cannot work in this format.


def export(
    folder: str | PathLike[str],
    file: str | PathLike[str],
    *,
    format: str | None = None,
    at: int | None = None,
    base_url: str = "",
) -> Path:
    """Write a copy in the format that is named, or else in the one that the file's suffix names.

    `at` is the number of an earlier run, and `base_url` is where a site will be published.
    An earlier export is replaced only by a whole one. From a damaged copy, what is left goes to
    NAME.incomplete.EXT, and MirrorError says so.
    """
    return run(folder, file, format=format, at=at, base_url=base_url).path


def run(
    folder: str | PathLike[str],
    file: str | PathLike[str],
    *,
    format: str | None = None,
    at: int | None = None,
    base_url: str = "",
    progress: Progress = lambda stage, done, total: None,
) -> Exported:
    """As `export`, for a caller that shows progress and notes."""
    path = Path(file).expanduser()
    chosen = _choose(path, format)
    if base_url and chosen.name != "site":
        raise UsageError("--base-url is only for --format site.")
    with (
        Snapshot.read(folder) as latest,
        contextlib.nullcontext(latest) if at is None else latest.at(at) as copy,
    ):
        target = Target(latest, path, chosen.suffix)
        task = Task(copy, path.name, progress, base_url, is_earlier=at is not None)
        with target.draft() as draft:
            chosen.write(task, draft)
            path = target.replace(is_whole=not task.damaged)
    if damaged := task.damaged:
        raise MirrorError(
            f"The copy has missing or altered files ({len(damaged)}, such as {damaged[0]}), so the "
            f"export is named {path}. 'mirror verify --repair' mends the copy."
        )
    return Exported(path, task.notes)


def _choose(path: Path, name: str | None) -> Format:
    if name is not None and name not in FORMATS:
        raise UsageError(f"There is no format {name!r}. The formats are {', '.join(FORMATS)}.")
    files = [row for row in _ROWS if not row.is_folder]
    implied = next((row for row in files if path.name.lower().endswith(row.suffix)), None)
    chosen = FORMATS[name] if name else implied
    if chosen is None:
        suffixes = ", ".join(row.suffix for row in files)
        raise UsageError(f"{path}: give --format, or a name that ends in one of {suffixes}.")
    if implied not in (None, chosen):
        wanted = "a folder" if chosen.is_folder else f"a {chosen.suffix} file"
        raise UsageError(f"{path} has another format's suffix: --format {name} writes {wanted}.")
    return chosen
