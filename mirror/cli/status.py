"""`mirror status DIR`."""

from collections.abc import Sequence

from mirror.assets.words import when
from mirror.cli import summary
from mirror.cli.parser import Parser
from mirror.cli.terminal import say, say_json
from mirror.copy import Copy
from mirror.errors import Exit


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror status",
        usage="mirror status DIR",
        description="Tell whether a copy is whole, what it lacks, and how the last run went.\n"
        "The exit code is 1 if it is not whole. 'mirror verify' also reads every file.",
    )
    parser.add_copy()
    parser.add_json()
    arguments = parser.parse(words)
    status = Copy(arguments.folder).status()
    if arguments.json:
        say_json(status)
    else:
        last = status.last_run
        outcome = "It succeeded." if last.succeeded else f"It did not succeed. {last.problem}"
        say(f"Last run: {when(last.at)}. {outcome}")
        summary.show_status(status, with_basis=True)
    return Exit.OK if status.whole else Exit.OTHER
