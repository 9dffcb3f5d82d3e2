"""`mirror URL`: the command's main job."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirror import urls
from mirror.cli import commands, display, mistakes, prompt, summary, wget
from mirror.cli.parser import Parser, add_options, given_options
from mirror.cli.signals import stopping_on_signals
from mirror.cli.terminal import complain, say
from mirror.errors import DiskError, Exit, UsageError, combined
from mirror.events import Event, Listener, Notice, Summary
from mirror.options import AUTO, Options
from mirror.urls import archived
from mirror.version import VERSION

if TYPE_CHECKING:
    from mirror.copy import Copy

EXAMPLES = """\
Turn a website into a folder that works offline.

examples:
  mirror example.org                     the whole site, into ./example.org/
  mirror -np example.org/docs/           only what is under /docs/
  mirror --page example.org/a/story      one page and what it needs
  mirror old.warc.gz                     the site in a WARC or WACZ, or at a Wayback URL
  mirror -m -k -E -p -np URL             a wget recipe, with only the name changed
  mirror                                 ask for the URL

Run the same command again, and it carries on, or updates a finished copy.

usage: mirror [OPTION]... [URL]...
       mirror COMMAND DIR ...            see 'mirror COMMAND --help'
"""
WGET = """\
wget's flags:
  -r  as -l 5        -m  as -l inf        -p  with neither of those, as --page
  -e COMMAND  a wgetrc command, such as robots=off        -nv  no live progress
  -k, -E, -N, -c, -K and -x ask for what mirror does anyway.
"""


def build_parser(brief: bool = True) -> Parser:
    parser = Parser(
        prog="mirror",
        usage=argparse.SUPPRESS,
        description=EXAMPLES,
        epilog=commands.listing() if brief else f"{WGET}\n{commands.listing()}",
        add_help=False,
    )
    add = parser.add_argument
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
    recipe = wget.translate(words, parser.flags())
    arguments = parser.parse(recipe.flags)
    if arguments.help or arguments.help_all:
        build_parser(brief=not arguments.help_all).print_help()
        return Exit.OK
    if arguments.version:
        say(f"mirror {VERSION}")
        return Exit.OK
    mistakes.check(recipe.urls)
    arguments.plain = recipe.plain
    os.environ.update(recipe.environment)
    for warning in () if arguments.quiet else recipe.warnings:
        complain(warning)
    given = ({} if recipe.is_recipe else {"explore": AUTO}) | given_options(arguments)
    Options.build(given)
    if arguments.input_file:
        return _crawl_lists(recipe.urls, given, arguments)
    if recipe.urls or any(given.get("archive", ())):
        return crawl(recipe.urls, given, arguments)
    if (answer := prompt.ask(ask_folder=not given.keys() & {"no_parent", "page"})) is None:
        return Exit.OK
    return crawl([answer[0]], given | ({"no_parent": True} if answer[1] else {}), arguments)


def _crawl_lists(starts: list[str], given: dict[str, Any], arguments: argparse.Namespace) -> int:
    from mirror.library import url_list

    given = _with_password(given, arguments)
    lists = [url_list.read(source, Options.build(given)) for source in arguments.input_file]
    problems = [problem for each in lists for problem in each.problems]
    for problem in problems:
        complain(problem)
    if not (starts := [*starts, *(url for each in lists for url in each.urls)]):
        raise UsageError("The list given to -i has no URL in it.")
    return crawl(starts, given, arguments) or (Exit.OTHER if problems else Exit.OK)


def crawl(starts: Sequence[str], given: dict[str, Any], arguments: argparse.Namespace) -> int:
    """Mirror each site among the start URLs into its own copy, one after another."""
    from mirror.crawler import Crawler

    sites = _by_site(starts, given.get("flat") or not given.get("host_directory", True))
    _check_warc(arguments.warc_file, given)
    given = _with_password(given, arguments)
    codes: set[int] = set()
    for site in sites:
        with _watching(given, arguments) as watch:
            crawler = Crawler(site, on_event=watch.listener, **given)
            with stopping_on_signals(watch.stopper(crawler.stop)):
                result = crawler.go()
        _conclude(result, given, arguments, is_one_of_many=len(sites) > 1)
        if result.exit_code == Exit.INTERRUPTED:
            return Exit.INTERRUPTED
        codes.add(result.exit_code)
    return combined(codes)


def _by_site(starts: Sequence[str], share_folder: bool) -> list[list[str]]:
    """The start URLs of each copy. Files of an archive go with every site that is named."""
    files = [start for start in starts if archived.is_file(start)]
    sites: dict[str, list[str]] = {}
    for start in starts:
        if start not in files:
            capture = archived.typed_capture(start)
            domain = urls.domain(urls.parse_typed(capture.url if capture else start).url)
            sites.setdefault("" if share_folder else domain, list(files)).append(start)
    return list(sites.values()) or [files]


def update(copy: "Copy", given: dict[str, Any], arguments: argparse.Namespace) -> int:
    _check_warc(arguments.warc_file, given)
    given = _with_password(given, arguments)
    with _watching(given, arguments) as watch, stopping_on_signals(watch.stopper(copy.stop)):
        result = copy.update(on_event=watch.listener, **given)
    _conclude(result, given, arguments, is_one_of_many=False)
    return result.exit_code


def _with_password(given: dict[str, Any], arguments: argparse.Namespace) -> dict[str, Any]:
    if not arguments.ask_password:
        return given
    arguments.ask_password = False
    return {**given, "password": prompt.ask_password(given.get("user", ""))}


class _Watch:
    """Passes a run's events to the display, and knows from them whether it is still signing in."""

    def __init__(self, show: Listener | None, is_signing_in: bool) -> None:
        self._show = show
        self._is_signing_in = is_signing_in
        self.listener = self._hear if is_signing_in else show

    def stopper(self, stop: Callable[[], None]) -> Callable[[], None]:
        def stop_or_leave() -> None:
            if self._is_signing_in:  # There is nothing to wind down yet, and a window may be open.
                raise KeyboardInterrupt
            stop()

        return stop_or_leave

    def _hear(self, event: Event) -> None:
        if not isinstance(event, Notice):
            self._is_signing_in = False
        if self._show:
            self._show(event)


@contextlib.contextmanager
def _watching(given: dict[str, Any], arguments: argparse.Namespace) -> Iterator[_Watch]:
    verbose, plain = bool(given.get("verbose")), getattr(arguments, "plain", False)
    with display.listening(arguments.quiet, verbose, arguments.json, plain) as show:
        yield _Watch(show, is_signing_in=bool(given.get("login") or given.get("login_browser")))


def _conclude(
    result: Summary, given: dict[str, Any], arguments: argparse.Namespace, is_one_of_many: bool
) -> None:
    if arguments.json:
        display.print_json(result)
    else:
        summary.show(_without_unarchived(result), arguments.quiet, bool(given.get("dry_run")))
    if arguments.open and result.home and not given.get("dry_run"):
        import webbrowser

        webbrowser.open(result.home.absolute().as_uri())
    if arguments.warc_file and result.files and result.exit_code != Exit.INTERRUPTED:
        _write_warc(result.folder, arguments, is_one_of_many)


def _without_unarchived(result: Summary) -> Summary:
    """What an archive lacks is no broken link. The verdict counts it, and the report lists it."""
    shown = (
        each for each in result.failures if each.counts or each.reason != archived.NOT_ARCHIVED
    )
    return replace(result, failures=tuple(shown))


def _check_warc(name: str | None, given: dict[str, Any]) -> None:
    if not name:
        return
    if given.get("dry_run"):
        raise UsageError("--dry-run saves nothing, so --warc-file would have nothing to write.")
    if not (folder := Path(name).expanduser().parent).is_dir():
        raise DiskError(f"Cannot write the WARC: there is no folder {folder}.")


def _write_warc(folder: Path, arguments: argparse.Namespace, is_one_of_many: bool) -> None:
    from mirror.copy import Copy

    stem = arguments.warc_file.removesuffix(".gz").removesuffix(".warc")
    file = f"{stem}-{folder.name}.warc.gz" if is_one_of_many else f"{stem}.warc.gz"
    exported = Copy(folder).export(file)
    if not (arguments.quiet or arguments.json):
        say(f"WARC: {exported.path.absolute()}")
