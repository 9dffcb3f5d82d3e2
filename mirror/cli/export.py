"""`mirror export DIR OUT` and `mirror export URL OUT`."""

import contextlib
import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from mirror.assets.words import amount
from mirror.cli.parser import ACCESS, Parser, add_options, given_options
from mirror.cli.terminal import complain, progress_bar, say, say_json
from mirror.copy import FORMATS, Copy, ExportOptions, check_text_format, save_page
from mirror.errors import Exit, UsageError

_INTRODUCTION = (
    "Write a copy in another format, with no network. Given a URL, fetch that one page, and keep\n"
    "no copy. A file's suffix chooses the format:"
)
_FOR_FETCHING = {*ACCESS, "external_assets", "robots", "timeout", "tries", "user_agent"}


def main(words: Sequence[str]) -> int:
    arguments = _parser().parse(words)
    fetching = given_options(arguments)
    options = {name: getattr(arguments, f"export_{name}") for name in ExportOptions.names()}
    is_url = arguments.source.lower().startswith(("http://", "https://"))
    if fetching and not is_url:
        raise UsageError("The options for fetching are of use only with a URL, not with a copy.")
    if is_url and arguments.at is not None:
        raise UsageError("--at is for a copy, as a URL has no earlier runs.")
    if arguments.file == "-":
        _print_page(arguments, is_url, fetching, ExportOptions.build(options))
        return Exit.OK

    with progress_bar(not (arguments.quiet or arguments.json)) as progress:
        options |= {"format": arguments.format, "progress": progress}
        if is_url:
            exported = save_page(arguments.source, arguments.file, **options, **fetching)
        else:
            exported = Copy(arguments.source).export(arguments.file, at=arguments.at, **options)
    if arguments.json:
        say_json(exported)
    elif not arguments.quiet:
        say(f"Wrote {exported.path} ({amount(exported.size)}).")
        for note in exported.notes:
            say(note)
    if exported.warning and not arguments.json:
        complain(exported.warning)
    return Exit.OK


def _parser() -> Parser:
    rows = [f"  {f.name:<10}{f.suffix or 'folder':<10}{f.description}" for f in FORMATS.values()]
    parser = Parser(
        prog="mirror export",
        usage="mirror export DIR|URL OUT [OPTION]...",
        description="\n".join([_INTRODUCTION, "", *rows]),
    )
    add = parser.add_argument
    add("source", metavar="DIR|URL", help="The copy, or a page's http:// or https:// address.")
    add("file", metavar="OUT", help="The file or folder to write, or - to print one page.")
    add("--format", type=str.lower, metavar="NAME", help="One of the names above.")
    add("--at", type=int, metavar="N", help="The copy as run N left it. See 'mirror history'.")
    for option in fields(ExportOptions):
        # The prefix keeps them apart from a crawl's options, which also have a `page`.
        flag, dest = ExportOptions.flag(option.name), f"export_{option.name}"
        add(flag, dest=dest, default=option.default, **option.metadata)
    parser.add_quiet()
    parser.add_json()
    add_options(parser, _FOR_FETCHING)
    return parser


def _print_page(
    arguments: Namespace, is_url: bool, fetching: dict[str, Any], options: ExportOptions
) -> None:
    format = arguments.format or "markdown"
    check_text_format(format)
    unfit = [options.flag(name) for name in options.given() if name != "page"]
    if unfit or arguments.json:
        flag = unfit[0] if unfit else "--json"
        raise UsageError(f"{flag} does not go with -, which prints the page that --page names.")
    with contextlib.ExitStack() as stack:
        if is_url:
            copy = stack.enter_context(Copy.of_page(arguments.source, **fetching))
        else:
            copy = Copy(arguments.source)
        text = copy.page_text(options.page, format=format, at=arguments.at)
    if sys.stdout.isatty():
        for line in text.expandtabs().splitlines():
            say(line)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # As in an exported file.
        print(text.removesuffix("\n"), flush=True)
