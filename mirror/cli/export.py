"""`mirror export DIR FILE`."""

from collections.abc import Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import say
from mirror.errors import Exit
from mirror.export.formats import export
from mirror.words import amount

DESCRIPTION = """\
Write a copy as one file, with no network. The extension chooses the format:

  .zip       the browsable files, to unpack and open anywhere
  .warc.gz   the server's responses, as WARC 1.1
  .wacz      that WARC with an index and a list of pages, for web archive players
"""


def main(words: Sequence[str]) -> int:
    parser = Parser(prog="mirror export", usage="mirror export DIR FILE", description=DESCRIPTION)
    parser.add_argument("folder", metavar="DIR", help="The copy.")
    parser.add_argument("file", metavar="FILE", help="The file to write.")
    parser.add_argument("-q", "--quiet", action="store_true", help="Print errors only.")
    arguments = parser.parse(words)
    file = export(arguments.folder, arguments.file)
    if not arguments.quiet:
        say(f"Wrote {file} ({amount(file.stat().st_size)}).")
    return Exit.OK
