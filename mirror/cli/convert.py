"""`mirror convert DIR`."""

from collections.abc import Sequence
from contextlib import closing

from mirror import extras
from mirror.cli.parser import Parser, add_options, given_options
from mirror.cli.terminal import complain, say
from mirror.crawl import settings
from mirror.errors import Exit
from mirror.offline import rescan
from mirror.offline.builder import Builder
from mirror.options import Options
from mirror.processes import Processes
from mirror.store.old_files import set_aside_notice
from mirror.store.snapshot import find_copy
from mirror.store.store import Store
from mirror.words import counted


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror convert",
        usage="mirror convert DIR [OPTION]...",
        description="Rebuild the browsable files from the stored originals, with no network.",
    )
    parser.add_argument("folder", metavar="DIR", help="The copy.")
    add_options(parser, ("scripts", "remove", "search_page"))
    parser.add_argument("-q", "--quiet", action="store_true", help="Print errors only.")
    arguments = parser.parse(words)
    given = given_options(arguments)
    Options.build(given)
    with Store.open(find_copy(arguments.folder)) as store, closing(Processes()) as processes:
        options, _ = settings.merge(store, given)
        builder = Builder(store, options, processes)
        rescan.if_outdated(store)
        written = builder.finish(thorough=True)
        extras.refresh(store, options)
        failures = builder.take_failures()
        home, set_aside = store.root / store.home, store.set_aside
    for path, kept in set_aside.items():
        complain(set_aside_notice(path, kept))
    for failure in failures:
        complain(f"{failure.url}: {failure.reason}")
    if not arguments.quiet:
        say(f"{counted(written, 'file')} rebuilt.")
        say(f"Open: {home.absolute()}")
    return Exit.DISK if failures else Exit.OK
