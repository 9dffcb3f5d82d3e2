"""`mirror diff DIR [URL] [--from N] [--to N]`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from mirror.cli.history import add_place
from mirror.cli.parser import Parser
from mirror.cli.terminal import safe, say
from mirror.errors import Exit
from mirror.history import diff, versions
from mirror.history.diff import Diff, Entry
from mirror.history.passages import Passage, excerpt
from mirror.store.snapshot import Snapshot
from mirror.words import amount, counted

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
    add_place(parser)
    parser.add_argument("--from", dest="first", type=int, metavar="N", help="The earlier run.")
    parser.add_argument("--to", dest="last", type=int, metavar="N", help="The later run.")
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")
    arguments = parser.parse(words)
    with Snapshot.read(arguments.folder) as copy:
        url = versions.find_url(copy, arguments.url) if arguments.url else ""
        found = diff.compare(
            copy, *diff.default_span(copy, url, arguments.first, arguments.last), url
        )
    if arguments.json:
        print(json.dumps(_record(found)))
    elif found.first == found.last and arguments.first is None:
        say(f"Nothing to compare: the copy keeps no state from before run {found.last}.")
    else:
        console = Console(soft_wrap=True)
        for line in _lines(found, None if url else _PASSAGES_SHOWN, bool(console.color_system)):
            console.print(line) if console.is_terminal else say(line.plain)
    return Exit.OK


def _lines(found: Diff, most: int | None, has_colour: bool) -> Iterator[Text]:
    changed = len(found.changed) + found.only_shared
    counts = f"{len(found.added)} added, {changed} changed, {len(found.removed)} removed"
    if found.reworked:
        counts += f", and {found.reworked} changed only in markup"
    yield Text(f"From run {found.first} to run {found.last}: {counts}", "bold")
    groups = (("Added", found.added), ("Removed", found.removed), ("Changed", found.changed))
    for title, entries in groups:
        for number, entry in enumerate(entries):
            if entry.passages or not number:
                yield Text()
            yield Text.assemble((f"{title}: ", "bold"), safe(f"{entry.url}  {_about(entry)}"))
            yield from (_passage(each, has_colour) for each in excerpt(entry.passages, most))
            if hidden := len(entry.passages) - len(entry.passages[:most]):
                yield Text(f"    and {hidden} more: name this URL to see them all", "dim")
    heading = None
    for passage, pages, example in found.shared:
        if heading != (heading := (pages, example)):
            yield Text()
            yield Text.assemble(
                (f"On {counted(pages, 'page')}, ", "bold"), f"such as {safe(example)}"
            )
        yield _passage(passage, has_colour)


def _about(entry: Entry) -> str:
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


def _record(found: Diff) -> dict[str, Any]:
    def entry(each: Entry) -> dict[str, Any]:
        return {**each._asdict(), "passages": [passage._asdict() for passage in each.passages]}

    shared = [
        {**passage._asdict(), "pages": pages, "example": example}
        for passage, pages, example in found.shared
    ]
    groups = {"added": found.added, "removed": found.removed, "changed": found.changed}
    listed = {name: list(map(entry, entries)) for name, entries in groups.items()}
    ends = {"from": found.first, "to": found.last}
    return {
        **ends,
        **listed,
        "shared": shared,
        "only_shared": found.only_shared,
        "reworked": found.reworked,
    }
