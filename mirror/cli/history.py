"""`mirror history DIR [URL]`."""

import time
from collections.abc import Sequence

from mirror.assets.words import amount
from mirror.cli.parser import Parser
from mirror.cli.terminal import say, say_json, say_table
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import History, Run, Versions


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror history",
        usage="mirror history DIR [URL]",
        description="List the runs that changed the copy, or one URL's versions.",
    )
    parser.add_copy()
    parser.add_optional_url()
    parser.add_json()
    arguments = parser.parse(words)
    copy = Copy(arguments.folder)
    found = copy.history(arguments.url) if arguments.url else copy.history()
    if arguments.json:
        say_json(found)
    elif isinstance(found, History):
        _show_runs(found)
    else:
        _show_versions(found)
    return Exit.OK


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _show_runs(history: History) -> None:
    rows = [["Run", "When", "Added", "Changed", "Removed", ""]]
    for run in history.runs:
        counts = map(str, (run.added, run.changed, run.removed))
        rows.append([str(run.number), _when(run.at), *counts, _remarks(run)])
    say_table(rows, figures=range(2, 5))
    say(f"Earlier versions take {amount(history.size)}.")


def _remarks(run: Run) -> str:
    remarks = []
    if run.number == 1:
        remarks.append("first copy")
    if not run.finished:
        remarks.append("unfinished")
    if not run.is_visible:
        remarks.append(f"{run.reworked} changed only in markup")
    if run.restored:
        remarks.append(f"restored run {run.restored}")
    if not run.kept:
        remarks.append("no longer kept")
    return ", ".join(remarks)


def _show_versions(found: Versions) -> None:
    say(found.url)
    rows = [["Run", "When", "Change", "Size"]]
    for version in found.versions:
        size = "" if version.size is None else amount(version.size)
        rows.append([str(version.run), _when(version.at), version.change, size])
    say_table(rows, figures=range(3, 4))
