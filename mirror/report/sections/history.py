"""The words that the last run with any change added and removed, and what history costs."""

import time

from mirror import assets
from mirror.history import diff, versions
from mirror.report.subject import Subject
from mirror.results.passages import excerpt

_COMPARED = 200
_PAGES = 50
_PASSAGES = 10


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
        pages=[
            (subject.names.titled(each.url), excerpt(each.passages, _PASSAGES), len(each.passages))
            for each in reworded[:_PAGES]
        ],
        unlisted=len(reworded[_PAGES:]) + found.uncompared,
    )
