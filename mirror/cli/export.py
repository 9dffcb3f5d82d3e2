"""`mirror export DIR OUT`."""

import contextlib
import sys
from collections.abc import Iterator, Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import say
from mirror.errors import Exit
from mirror.export.formats import FORMATS, run
from mirror.export.task import Progress
from mirror.words import amount

_INTRODUCTION = "Write a copy in another format, with no network. A file's suffix chooses it:"


def main(words: Sequence[str]) -> int:
    rows = [f"  {f.name:<10}{f.suffix or 'folder':<10}{f.description}" for f in FORMATS.values()]
    parser = Parser(
        prog="mirror export",
        usage="mirror export DIR OUT [OPTION]...",
        description="\n".join([_INTRODUCTION, "", *rows]),
    )
    add = parser.add_argument
    add("folder", metavar="DIR", help="The copy.")
    add("file", metavar="OUT", help="The file or folder to write.")
    add("--format", type=str.lower, metavar="NAME", help="One of the names above.")
    add("--at", type=int, metavar="N", help="The copy as run N left it. See 'mirror history'.")
    add("--base-url", default="", metavar="URL", help="Where a site will be published.")
    add("-q", "--quiet", action="store_true", help="Print errors only.")
    options = vars(parser.parse(words))
    quiet = options.pop("quiet")
    with _progress(shown=not quiet and sys.stdout.isatty()) as progress:
        path, notes = run(**options, progress=progress)
    if not quiet:
        files = [each for each in (path, *path.rglob("*")) if each.is_file()]
        say(f"Wrote {path} ({amount(sum(each.stat().st_size for each in files))}).")
        for note in notes:
            say(note)
    return Exit.OK


@contextlib.contextmanager
def _progress(shown: bool) -> Iterator[Progress]:
    from rich import progress

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(*columns, transient=True, disable=not shown) as bar:
        line = bar.add_task("Reading", total=None)
        yield lambda stage, done, total: bar.update(
            line, description=stage, completed=done, total=total or None
        )
