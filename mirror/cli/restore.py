"""`mirror restore DIR [URL] --to N`."""

from collections.abc import Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import Restored


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror restore",
        usage="mirror restore DIR [URL] --to N",
        description="Bring back the copy, or one URL, as run N left it. It needs no network, and "
        "can be undone.",
    )
    parser.add_copy()
    parser.add_optional_url()
    parser.add_argument("--to", type=int, required=True, metavar="N", help="See mirror history.")
    parser.add_quiet()
    parser.add_json()
    arguments = parser.parse(words)
    restored = Copy(arguments.folder).restore(arguments.to, arguments.url)
    if arguments.json:
        say_json(restored)
    else:
        for line in (*restored.notices, *restored.failures):
            complain(line)
        if not arguments.quiet:
            _show(restored, arguments.to)
    return Exit.OTHER if restored.failures else Exit.OK


def _show(restored: Restored, number: int) -> None:
    if run := restored.run:
        counts = f"{run.added} added, {run.changed} changed, {run.removed} removed"
        say(f"Restored run {number}: {counts}. To undo it, restore run {run.number - 1}.")
        say(f"Open: {restored.home.absolute()}")
    elif not restored.failures:
        say(f"Nothing to restore: it is as run {number} left it.")
