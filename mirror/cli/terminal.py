"""Text on its way to a terminal."""

import contextlib
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

    from mirror.results import OnProgress

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Control characters from a site could rewrite the screen, so show them as escapes."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def say(text: object = "", file: TextIO | None = None) -> None:
    print(safe(text), file=file or sys.stdout, flush=True)


def say_json(result: object, **first: object) -> None:
    """JSON escapes every control character itself."""
    from mirror.results import as_json

    print(as_json(result, **first), flush=True)


def complain(text: object) -> None:
    say(f"mirror: {text}", sys.stderr)


def table(rows: Iterable[Sequence["str | Text"]], figures: range) -> "Table":
    """Columns with no borders. Those numbered in `figures` are set to the right."""
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*(Text(safe(cell)) if isinstance(cell, str) else cell for cell in row))
    for number, column in enumerate(grid.columns):
        column.justify, column.no_wrap = "right" if number in figures else "left", True
    return grid


def say_table(rows: Iterable[Sequence[str]], figures: range, indent: str = "") -> None:
    """A row is one line however narrow the terminal is, so that no name is cut."""
    from rich.console import Console

    for line in Console(width=sys.maxsize).render_lines(table(rows, figures), pad=False):
        say(indent + "".join(segment.text for segment in line).rstrip())


@contextlib.contextmanager
def progress_bar(is_wanted: bool) -> Iterator["OnProgress"]:
    """It shows only on a terminal, and leaves nothing behind."""
    if not (is_wanted and sys.stdout.isatty()):
        yield lambda stage, done, total: None
        return
    from rich import progress

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, transient=True) as bar:
        line = bar.add_task("Reading", total=None)
        yield lambda stage, done, total: bar.update(
            line, description=stage, completed=done, total=total or None
        )


def hangup_signals() -> list[signal.Signals]:
    """What a terminal sends as it closes. Under nohup that is ignored, and must stay so."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        return []
    return [signal.SIGHUP]
