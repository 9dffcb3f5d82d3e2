"""The words that the last run with any change added and removed, and what history costs."""

import time

from mirror import assets
from mirror.history import diff, versions
from mirror.history.passages import excerpt
from mirror.report.subject import Subject

_COMPARED = 200
_PAGES = 50
_PASSAGES = 10


def render(subject: Subject) -> str:
    copy = subject.copy
    kept = [run for run in copy.history.runs() if run.is_kept]
    if len(kept) < 2:
        return ""
    found = diff.compare(copy, kept[-2].number, kept[-1].number, most=_COMPARED)
    reworded = [entry for entry in found.changed if entry.passages]
    return assets.render(
        "report/templates/history.html",
        first=kept[0].number,
        run=kept[-1],
        day=time.strftime("%Y-%m-%d", time.localtime(kept[-1].at)),
        size=versions.size(copy),
        shared=found.shared[:_PAGES],
        pages=[
            (subject.names.titled(url), excerpt(passages, _PASSAGES), len(passages))
            for url, *_, passages in reworded[:_PAGES]
        ],
        unlisted=len(reworded[_PAGES:]) + found.uncompared,
    )
