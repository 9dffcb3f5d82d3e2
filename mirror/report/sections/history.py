"""The words that the last run with any change added and removed, and what history costs."""

import os
import time
from typing import NamedTuple

from mirror import assets
from mirror.assets.words import command_line
from mirror.history import diff, earlier, versions
from mirror.report.names import Name
from mirror.report.subject import Subject
from mirror.results import Difference
from mirror.results.passages import Passage, excerpt

_COMPARED = 200
_PAGES = 50
_PASSAGES = 10


class _Page(NamedTuple):
    """A page that changed, and the ways to its version from before."""

    name: Name
    passages: list[Passage]
    total: int
    earlier: str  # A file beside the report, if there is one.
    restore: str  # The command, unless this is an export.


def render(subject: Subject) -> str:
    copy = subject.copy
    kept = [run for run in copy.history.runs() if run.kept]
    first, last = diff.default_span(copy, "", None, None)
    if first == last:
        return ""
    found = diff.compare(copy, first, last, most=_COMPARED)
    run = next(each for each in kept if each.number == last)
    reworded = [entry for entry in found.changed if entry.passages]
    return assets.render(
        "report/templates/history.html",
        first=kept[0].number,
        run=run,
        day=time.strftime("%Y-%m-%d", time.localtime(run.at)),
        size=versions.size(copy),
        shared=found.shared[:_PAGES],
        pages=[_page(subject, each, first) for each in reworded[:_PAGES]],
        is_exported=subject.is_exported,
        unlisted=len(reworded[_PAGES:]) + found.uncompared,
    )


def _page(subject: Subject, change: Difference, run: int) -> _Page:
    copy, name, restore = subject.copy, "", ""
    if not subject.is_exported:
        if page := earlier.page(copy, change.url, run):
            name = earlier.name_of(change.url, run)
            subject.attachments[name] = page
        folder = os.path.abspath(copy.root)
        restore = command_line("mirror", "restore", folder, change.url, f"--to={run}")
    return _Page(
        name=subject.names.titled(change.url),
        passages=excerpt(change.passages, _PASSAGES),
        total=len(change.passages),
        earlier=name,
        restore=restore,
    )
