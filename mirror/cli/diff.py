"""`mirror diff DIR [URL] [--from N] [--to N]`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Console
from rich.text import Text

from mirror.assets.words import amount, counted
from mirror.cli.parser import Parser
from mirror.cli.terminal import safe, say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import Diff, Difference
from mirror.results.passages import Passage, excerpt

_PASSAGES_SHOWN = 8  # For each page, unless one URL was asked for.
_STYLES = {"same": "", "removed": "red strike", "added": "green bold"}
_BRACKETS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror diff",
        usage="mirror diff DIR [URL] [--from N] [--to N]",
        description="Show the text that was added, removed and reworded. With no numbers, by the "
        "last run that changed something.",
    )
    parser.add_copy()
    parser.add_optional_url()
    parser.add_argument("--from", dest="from_", type=int, metavar="N", help="The earlier run.")
    parser.add_argument("--to", type=int, metavar="N", help="The later run.")
    parser.add_json()
    arguments = parser.parse(words)
    found = Copy(arguments.folder).diff(arguments.url, from_=arguments.from_, to=arguments.to)
    if arguments.json:
        say_json(found)
    elif found.from_ == found.to and arguments.from_ is None:
        say(f"Nothing to compare: the copy keeps no state from before run {found.to}.")
    else:
        console = Console(soft_wrap=True)
        most = None if arguments.url else _PASSAGES_SHOWN
        for line in _lines(found, most, has_colour=bool(console.color_system)):
            if console.is_terminal:
                console.print(line)
            else:
                say(line.plain)
    return Exit.OK


def _lines(found: Diff, most: int | None, has_colour: bool) -> Iterator[Text]:
    changed = len(found.changed) + found.only_shared
    counts = f"{len(found.added)} added, {changed} changed, {len(found.removed)} removed"
    if found.reworked:
        counts += f", and {found.reworked} changed only in markup"
    yield Text(f"From run {found.from_} to run {found.to}: {counts}", "bold")
    groups = (("Added", found.added), ("Removed", found.removed), ("Changed", found.changed))
    for title, entries in groups:
        for number, entry in enumerate(entries):
            if entry.passages or not number:
                yield Text()
            yield Text.assemble((f"{title}: ", "bold"), safe(f"{entry.url}  {_about(entry)}"))
            yield from (_passage(each, has_colour) for each in excerpt(entry.passages, most))
            if hidden := len(entry.passages) - len(entry.passages[:most]):
                yield Text(f"    and {hidden} more: name this URL to see them all", "dim")
    for (pages, example), alike in groupby(found.shared, lambda each: (each.pages, each.example)):
        yield Text()
        yield Text.assemble((f"On {counted(pages, 'page')}, ", "bold"), f"such as {safe(example)}")
        yield from (_passage(passage, has_colour) for passage in alike)
    if found.gone:
        yield Text()
    for url in found.gone:
        yield Text.assemble(("Gone from the site, and kept: ", "bold"), safe(url))


def _about(entry: Difference) -> str:
    sizes = (amount(size) for size in (entry.old_size, entry.new_size) if size is not None)
    about = entry.title or ", now ".join(sizes)
    return f"({about})" if about else ""


def _passage(passage: Passage, has_colour: bool) -> Text:
    if not passage.old:
        return Text(safe(f"  + {passage.new}"), "green")
    if not passage.new:
        return Text(safe(f"  - {passage.old}"), "red")
    line = Text("  ~ ")
    for mark, text in passage.pieces():
        line.append(safe(text if has_colour else _BRACKETS[mark].format(text)), _STYLES[mark])
    return line
