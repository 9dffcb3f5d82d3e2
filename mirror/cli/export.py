"""`mirror export DIR OUT`."""

from collections.abc import Sequence
from dataclasses import fields

from mirror.assets.words import amount
from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, progress_bar, say, say_json
from mirror.copy import FORMATS, Copy, ExportOptions
from mirror.errors import Exit

_INTRODUCTION = "Write a copy in another format, with no network. A file's suffix chooses it:"


def main(words: Sequence[str]) -> int:
    rows = [f"  {f.name:<10}{f.suffix or 'folder':<10}{f.description}" for f in FORMATS.values()]
    parser = Parser(
        prog="mirror export",
        usage="mirror export DIR OUT [OPTION]...",
        description="\n".join([_INTRODUCTION, "", *rows]),
    )
    add = parser.add_argument
    parser.add_copy()
    add("file", metavar="OUT", help="The file or folder to write.")
    add("--format", type=str.lower, metavar="NAME", help="One of the names above.")
    add("--at", type=int, metavar="N", help="The copy as run N left it. See 'mirror history'.")
    for option in fields(ExportOptions):
        add(ExportOptions.flag(option.name), default=option.default, **option.metadata)
    parser.add_quiet()
    parser.add_json()
    arguments = parser.parse(words)
    options = {option.name: getattr(arguments, option.name) for option in fields(ExportOptions)}
    with progress_bar(not (arguments.quiet or arguments.json)) as progress:
        exported = Copy(arguments.folder).export(
            arguments.file,
            format=arguments.format,
            at=arguments.at,
            progress=progress,
            **options,
        )
    if arguments.json:
        say_json(exported)
    elif not arguments.quiet:
        say(f"Wrote {exported.path} ({amount(exported.size)}).")
        for note in exported.notes:
            say(note)
    if exported.warning and not arguments.json:
        complain(exported.warning)
    return Exit.OK
