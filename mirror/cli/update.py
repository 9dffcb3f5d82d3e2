"""`mirror update DIR`."""

from collections.abc import Sequence

from mirror.cli import crawl
from mirror.cli.parser import Parser, add_options, given_options
from mirror.copy import Copy
from mirror.options import LAYOUT, SPECS

_FIXED = {"directory", "host_directory", *LAYOUT}


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror update",
        usage="mirror update DIR [OPTION]...",
        description="Fetch what has changed, from the start URLs and with the options that the "
        "copy remembers.\nA login is never remembered, so give it again.",
    )
    parser.add_copy()
    add_options(parser, SPECS.keys() - _FIXED)
    crawl.add_output_flags(parser)
    arguments = parser.parse(words)
    return crawl.update(Copy(arguments.folder), given_options(arguments), arguments)
