"""`mirror URL`: the command's main job."""

import argparse
import contextlib
import getpass
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mirror import urls
from mirror.cli import display, prompt, summary
from mirror.cli.parser import Parser, add_options, given_options
from mirror.cli.terminal import say
from mirror.errors import Exit
from mirror.options import Options
from mirror.version import VERSION

EXAMPLES = """\
Turn a website into a folder that works offline.

examples:
  mirror example.org                     the whole site, into ./example.org/
  mirror -np example.org/docs/           only what is under /docs/
  mirror --page example.org/a/story      one page and what it needs
  mirror -m -k -E -p -np URL             a wget recipe, with only the name changed
  mirror                                 ask for the URL

Run the same command again, and it carries on, or updates a finished copy.

usage: mirror [OPTION]... [URL]...
       mirror COMMAND DIR ...            see 'mirror COMMAND --help'
"""
COMMANDS = """\
commands:
  update   fetch what has changed         verify   check that a copy is whole
  search   find words in a copy           serve    browse a copy through loopback
  export   write a zip, WARC or WACZ      convert  rebuild a copy from its originals
  why      explain what became of a URL   batch    mirror a list of sites
"""


def build_parser(brief: bool = True) -> Parser:
    parser = Parser(
        prog="mirror",
        usage=argparse.SUPPRESS,
        description=EXAMPLES,
        epilog=COMMANDS,
        add_help=False,
    )
    add = parser.add_argument
    add("urls", nargs="*", help=argparse.SUPPRESS)
    add_options(parser, brief=brief)
    add_output_flags(parser, brief)
    rare = (lambda _: argparse.SUPPRESS) if brief else str
    add("-i", "--input-file", action="append", default=[], metavar="FILE",
        help=rare("Read start URLs from FILE, one on each line; - is standard input."))  # fmt: skip
    add("-h", "--help", action="store_true", help="Show the options that matter most.")
    add("--help-all", action="store_true", help="Show every option.")
    add("-V", "--version", action="store_true", help="Show the version.")
    return parser


def add_output_flags(parser: Parser, brief: bool = False) -> None:
    """The flags of any command that crawls, beyond the library's options."""
    rare = (lambda _: argparse.SUPPRESS) if brief else str
    add = parser.add_argument
    add("-q", "--quiet", action="store_true", help="Print errors only.")
    add("--json", action="store_true", help=rare("Print events and the summary as JSON lines."))
    add("--open", action="store_true", help="Open the copy in the browser at the end.")
    add("--ask-password", action="store_true", help=rare("Ask for the password of --user."))
    add("--warc-file", metavar="NAME", help=rare("Also export the copy as NAME.warc.gz."))


def main(words: Sequence[str]) -> int:
    parser = build_parser()
    arguments = parser.parse(words)
    if arguments.help or arguments.help_all:
        build_parser(brief=not arguments.help_all).print_help()
        return Exit.OK
    if arguments.version:
        say(f"mirror {VERSION}")
        return Exit.OK
    given = given_options(arguments)
    Options.build(given)
    starts = list(arguments.urls)
    if not starts:
        if (answer := prompt.ask(ask_folder=not given.keys() & {"no_parent", "page"})) is None:
            return Exit.OK
        starts = [answer[0]]
        given |= {"no_parent": True} if answer[1] else {}
    return crawl(starts, given, arguments)


def crawl(starts: Sequence[str], given: dict[str, Any], arguments: argparse.Namespace) -> int:
    """Mirror each site among the start URLs into its own copy, one after another."""
    sites: dict[str, list[str]] = {}
    shares_folder = given.get("flat") or not given.get("host_directory", True)
    for start in starts:
        domain = urls.domain(urls.parse_typed(start).url)
        sites.setdefault("" if shares_folder else domain, []).append(start)
    if arguments.ask_password:
        given = {**given, "password": getpass.getpass("Password: ")}
    codes = []
    for site in sites.values():
        codes.append(_crawl_site(site, given, arguments))
        if codes[-1] == Exit.INTERRUPTED:
            return Exit.INTERRUPTED
    return min(filter(None, codes), default=Exit.OK)


def _crawl_site(starts: list[str], given: dict[str, Any], arguments: argparse.Namespace) -> int:
    from mirror.crawler import Crawler

    verbose = bool(given.get("verbose"))
    with display.listening(arguments.quiet, verbose, arguments.json) as listener:
        crawler = Crawler(starts, on_event=listener, **given)
        with stopping_on_signals(crawler.stop):
            result = crawler.go()
    if arguments.json:
        display.print_json(result)
    else:
        summary.show(result, arguments.quiet, bool(given.get("dry_run")))
    if arguments.open and result.home:
        import webbrowser

        webbrowser.open(result.home.absolute().as_uri())
    return result.exit_code


@contextlib.contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C winds down. The second ends at once, which is only a crash."""

    def first(number: int, frame: object) -> None:
        stop()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = {number: signal.signal(number, first) for number in (signal.SIGINT, signal.SIGTERM)}
    # Threads that wait on sockets get the interpreter back sooner.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        for number, handler in before.items():
            signal.signal(number, handler)
