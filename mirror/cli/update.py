"""`mirror update DIR`."""

from collections.abc import Sequence

from mirror.cli import crawl
from mirror.cli.parser import Parser, add_options, given_options
from mirror.options import LAYOUT, SPECS
from mirror.store.snapshot import Snapshot

_FIXED = {"directory", "host_directory", *LAYOUT}


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror update",
        usage="mirror update DIR [OPTION]...",
        description="Fetch what has changed, from the start URLs and with the options that the "
        "copy remembers.\nA login is never remembered, so give it again.",
    )
    parser.add_argument("folder", metavar="DIR", help="The copy.")
    add_options(parser, SPECS.keys() - _FIXED)
    crawl.add_output_flags(parser)
    arguments = parser.parse(words)
    with Snapshot.read(arguments.folder) as copy:
        starts, place = copy.starts, {"directory": copy.root, "host_directory": False}
    return crawl.crawl(starts, {**given_options(arguments), **place}, arguments)
