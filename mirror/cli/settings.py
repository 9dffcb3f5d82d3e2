"""`mirror settings DIR`."""

from collections.abc import Sequence
from pathlib import Path

from mirror.assets.words import command_line
from mirror.cli.parser import Parser
from mirror.cli.terminal import say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.options import SPECS, as_flags, long_flag
from mirror.results.status import Remembered, Start

# The widest comes first.
_REACHES = {"site": "the whole site", "folder": "its folder", "page": "this page only"}


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror settings",
        usage="mirror settings DIR [--forget NAME]...",
        description="Show the start URLs and the options that a copy remembers, or take one back.",
    )
    parser.add_copy()
    parser.add_argument(
        "--forget",
        action="append",
        default=[],
        metavar="NAME",
        help="A start URL, a removed part, or an option's name without its dashes.",
    )
    parser.add_json()
    arguments = parser.parse(words)
    copy = Copy(arguments.folder)
    settings = copy.forget(*arguments.forget) if arguments.forget else copy.settings()
    if arguments.json:
        say_json(settings)
        return Exit.OK
    _show(settings, copy.folder)
    if arguments.forget:
        say(f"To bring the copy into line: {command_line('mirror', 'update', copy.folder)}")
    return Exit.OK


def _show(settings: Remembered, folder: Path) -> None:
    options = {name: value for name, value in settings.options.items() if as_flags({name: value})}
    groups = {
        "Start URLs": [f"{start.url}  ({_reach(start)})" for start in settings.starts],
        "Options": [command_line(*as_flags({name: value})) for name, value in options.items()],
        "Removed": list(settings.removed),
    }
    for title, lines in groups.items():
        if lines:
            say(f"{title}:")
        for line in lines:
            say(f"  {line}")
    names = [long_flag(SPECS[name]).removeprefix("--") for name in options]
    # The example should not be the start URL that the rest of the copy hangs on.
    by_reach = sorted(settings.starts, key=lambda start: list(_REACHES).index(start.reach))
    if choices := [*names, *settings.removed, *(start.url for start in by_reach[1:])]:
        example = command_line("mirror", "settings", folder, "--forget", choices[0])
        say(f"To take one back, name it as in: {example}")


def _reach(start: Start) -> str:
    reach = _REACHES[start.reach]
    return f"{reach}, to a depth of {start.level}" if start.level else reach
