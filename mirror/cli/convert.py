"""`mirror convert DIR`."""

from collections.abc import Sequence

from mirror.assets.words import counted
from mirror.cli.parser import Parser, add_options, given_options
from mirror.cli.terminal import complain, say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.options import CONVERSION


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror convert",
        usage="mirror convert DIR [OPTION]...",
        description="Rebuild the browsable files from the stored originals, with no network.",
    )
    parser.add_copy()
    add_options(parser, CONVERSION)
    parser.add_quiet()
    parser.add_json()
    arguments = parser.parse(words)
    converted = Copy(arguments.folder).convert(**given_options(arguments))
    if arguments.json:
        say_json(converted)
    else:
        for line in (*converted.notices, *converted.failures):
            complain(line)
        if not arguments.quiet:
            say(f"{counted(converted.rebuilt, 'file')} rebuilt.")
            say(f"Open: {converted.home.absolute()}")
    return Exit.DISK if converted.failures else Exit.OK
