"""`mirror restore DIR [URL] --to N`."""

from collections.abc import Sequence

from mirror.cli.history import add_place
from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, say
from mirror.errors import Exit
from mirror.restore import restore
from mirror.store.old_files import set_aside_notice


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror restore",
        usage="mirror restore DIR [URL] --to N",
        description="Bring back the copy, or one URL, as run N left it. It needs no network, and "
        "can be undone.",
    )
    add_place(parser)
    parser.add_argument("--to", type=int, required=True, metavar="N", help="See mirror history.")
    parser.add_argument("-q", "--quiet", action="store_true", help="Print errors only.")
    arguments = parser.parse(words)
    run, home, set_aside, failures, in_the_way = restore(
        arguments.folder, arguments.to, arguments.url
    )
    for path in in_the_way:
        complain(f"{path} is your own, so it stays. The site's is beside it, with ~ in its name.")
    for line in (*(set_aside_notice(*each) for each in set_aside.items()), *failures):
        complain(line)
    if arguments.quiet:
        pass
    elif run:
        counts = f"{run.added} added, {run.changed} changed, {run.removed} removed"
        say(f"Restored run {arguments.to}: {counts}. To undo it, restore run {run.number - 1}.")
        say(f"Open: {home.absolute()}")
    elif not failures:
        say(f"Nothing to restore: it is as run {arguments.to} left it.")
    return Exit.OTHER if failures else Exit.OK
