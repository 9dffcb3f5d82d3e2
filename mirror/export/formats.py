"""The formats of `mirror export`. A new one is a row here, and a module of that name beside this.

The module has `write(task: Task, draft: Path) -> None`. It fills the draft, which is a file for it
to create or an empty folder. `target.py` puts the draft in place.
"""

import contextlib
import importlib
from pathlib import Path
from typing import NamedTuple

from mirror.assets.words import command_line
from mirror.errors import MirrorError, UsageError
from mirror.export import section
from mirror.export.options import ExportOptions
from mirror.export.target import Target
from mirror.export.task import Task
from mirror.results import Exported, OnProgress, no_progress
from mirror.store.snapshot import Snapshot


class Format(NamedTuple):
    """One thing that a copy can be exported as."""

    name: str
    suffix: str  # Empty for a folder.
    title: str  # For someone who does not know the name.
    description: str
    options: tuple[str, ...] = ()  # The fields of `ExportOptions` that not every format takes.
    is_one_page: bool = False

    @property
    def is_folder(self) -> bool:
        return not self.suffix

    def write(self, task: Task, draft: Path) -> None:
        importlib.import_module(f"mirror.export.{self.name}").write(task, draft)


_ROWS = (
    Format("zip", ".zip", "Zip file", "The browsable files, to unpack and open anywhere"),
    Format(
        "warc", ".warc.gz", "Web archive (WARC)", "The server's responses, for web archive tools"
    ),
    Format(
        "wacz",
        ".wacz",
        "Web archive (WACZ)",
        "A WARC with an index, for ReplayWeb.page and other players",
    ),
    Format("zim", ".zim", "Kiwix book", "A book for Kiwix, to read on a phone"),
    Format("epub", ".epub", "E-book (EPUB)", "The pages in reading order, for an e-reader"),
    Format(
        "html",
        ".html",
        "One page",
        "One page as one file, with its styles and pictures",
        is_one_page=True,
    ),
    Format(
        "site",
        "",
        "Website",
        "A static site for a web host, where the old addresses still answer",
        options=("base_url", "include_gone"),
    ),
    Format(
        "markdown",
        "",
        "Markdown notes",
        "Each page's text as Markdown, with llms.txt and llms-full.txt",
    ),
)
FORMATS = {row.name: row for row in _ROWS}


def export(
    latest: Snapshot,
    path: Path,
    *,
    format: str | None,
    at: int | None,
    options: ExportOptions,
    progress: OnProgress,
) -> Exported:
    """`Copy.export` says what the arguments mean."""
    from mirror.report import gaps, status

    chosen = choose(path, format, options)
    with contextlib.nullcontext(latest) if at is None else latest.at(at) as whole:
        copy = _narrowed(whole, options)
        notes: list[str] = []
        if chosen.is_one_page and not options.page:
            copy, notes = _first_page(copy)
        target = Target(latest, path, chosen.suffix)
        task = Task(copy, path.name, progress, options, is_earlier=at is not None)
        task.note(*notes)
        missing = list(gaps.of(copy, gaps.absent(copy)))
        verdict = status.verdict(is_whole=not missing, is_finished=not copy.unfinished)
        with target.draft() as draft:
            chosen.write(task, draft)
            placed = target.replace(is_whole=not task.damaged)
    if damaged := task.damaged:
        repair = command_line("mirror", "verify", "--repair", latest.root)
        raise MirrorError(
            f"The copy has missing or altered files ({len(damaged)}, such as {damaged[0]}), so the "
            f"export is named {placed.path}. To mend the copy, run {repair}"
        )
    warning = ""
    if missing:
        warning = " ".join([verdict, *(gap.text for gap in missing), "The export lacks the same."])
    return Exported(
        path=placed.path,
        size=placed.size,
        whole=not missing,
        warning=warning,
        notes=(*task.notes, *placed.notes),
    )


def page_text(latest: Snapshot, typed: str, format: str, at: int | None) -> str:
    """`Copy.page_text` says what the arguments mean."""
    check_text_format(format)
    with contextlib.nullcontext(latest) if at is None else latest.at(at) as copy:
        capture = section.find_page(copy, typed)
        task = Task(copy, "", no_progress, ExportOptions(), is_earlier=at is not None)
        text: str = importlib.import_module(f"mirror.export.{format}").page_text(task, capture)
    if damaged := task.damaged:
        repair = command_line("mirror", "verify", "--repair", latest.root)
        raise MirrorError(f"{damaged[0]} is missing or altered. To mend the copy, run {repair}")
    return text


def check_text_format(name: str) -> None:
    if name not in ("markdown", "html"):
        raise UsageError(f"One page's text can be markdown or html, but not {name!r}.")


def choose(path: Path, name: str | None, options: ExportOptions) -> Format:
    """The format that is named, or that a suffix implies. Raises UsageError if none will do."""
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
    _check_options(chosen, options)
    return chosen


def _check_options(chosen: Format, options: ExportOptions) -> None:
    for name in options.given():
        takers = [row.name for row in _ROWS if name in row.options]
        if takers and chosen.name not in takers:
            raise UsageError(f"{options.flag(name)} is only for --format {' or '.join(takers)}.")


def _narrowed(copy: Snapshot, options: ExportOptions) -> Snapshot:
    if options.page:
        return section.of_page(copy, options.page)
    return section.of_part(copy, options.section) if options.section else copy


def _first_page(copy: Snapshot) -> tuple[Snapshot, list[str]]:
    """The start page alone, with a note if the user may have expected more."""
    first = section.of_page(copy, "")
    if len(list(first.captures.pages())) == len(list(copy.captures.pages())):
        return first, []
    return first, [f"The file holds one page, {first.main_start}. --page chooses another."]
