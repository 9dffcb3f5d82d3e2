"""`mirror history DIR [URL]`."""

import json
import time
from collections.abc import Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import say, say_table
from mirror.errors import Exit
from mirror.history import versions
from mirror.store.history import Run
from mirror.store.snapshot import Snapshot
from mirror.words import amount


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror history",
        usage="mirror history DIR [URL]",
        description="List the runs that changed the copy, or one URL's versions.",
    )
    add_place(parser)
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")
    arguments = parser.parse(words)
    with Snapshot.read(arguments.folder) as copy:
        if arguments.url:
            _show_versions(copy, versions.find_url(copy, arguments.url), arguments.json)
        else:
            _show_runs(copy, arguments.json)
    return Exit.OK


def add_place(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="The copy.")
    parser.add_argument(
        "url", metavar="URL", nargs="?", default="", help="A URL, a /path, or a file of the copy."
    )


def when(run: Run) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(run.at))


def _show_runs(copy: Snapshot, as_json: bool) -> None:
    runs, size = copy.history.runs(), versions.size(copy)
    if as_json:
        names = [name.removeprefix("is_") for name in Run._fields]
        print(json.dumps({"runs": [dict(zip(names, r, strict=True)) for r in runs], "size": size}))
        return
    rows = [
        (str(run.number), when(run), *map(str, (run.added, run.changed, run.removed)), _note(run))
        for run in runs
    ]
    say_table([("Run", "When", "Added", "Changed", "Removed", ""), *rows], figures=range(2, 5))
    say(f"Earlier versions take {amount(size)}.")


def _note(run: Run) -> str:
    notes = ["first copy"] * (run.number == 1) + ["unfinished"] * (not run.is_finished)
    if not run.is_visible:
        notes.append(f"{run.reworked} changed only in markup")
    notes += [f"restored run {run.restored}"] * bool(run.restored)
    return ", ".join(notes + ["no longer kept"] * (not run.is_kept))


def _show_versions(copy: Snapshot, url: str, as_json: bool) -> None:
    found = list(versions.of(copy, url))
    if as_json:
        listed = [
            {"run": run.number, "at": run.at, "change": change, "size": capture and capture.size}
            for run, change, capture in found
        ]
        print(json.dumps({"url": url, "versions": listed}))
        return
    say(url)
    rows = [
        (str(run.number), when(run), change, amount(capture.size) if capture else "")
        for run, change, capture in found
    ]
    say_table([("Run", "When", "Change", "Size"), *rows], figures=range(3, 4))
