"""`_mirror/report.html`: whether the copy is whole, in words for anyone.

To add a section, write a module in `sections/` and its template, and name it in `SECTIONS`.
"""

import time

from mirror import assets, urls
from mirror.options import Options
from mirror.report.sections import (
    changes,
    failed,
    history,
    left_out,
    remaining,
    size,
    summary,
    trial,
)
from mirror.report.subject import Subject
from mirror.store.snapshot import Snapshot
from mirror.urls.naming import href_from_own_page

# Each takes the Subject, and returns a rendered template or "".
SECTIONS = (
    summary.render,
    remaining.render,
    trial.render,
    failed.render,
    size.render,
    left_out.render,
    changes.render,
    history.render,
)
_MONTHS = "January February March April May June July August September October November December"


def render(copy: Snapshot, has_search: bool, options: Options | None = None) -> bytes:
    subject, starts = Subject(copy, options), copy.facts.latest_starts
    return assets.encoded(
        "report/templates/report.html",
        site=urls.authority(copy.origin),
        title=subject.names.title(copy.place(starts[0]).url) if starts else "",
        when=_when(copy.facts.last_run.at),
        home=href_from_own_page(copy.home),
        has_search=has_search,
        sections=[section(subject) for section in SECTIONS],
    )


def _when(seconds: float | None) -> str:
    if seconds is None:
        return ""
    at = time.localtime(seconds)
    day = f"{at.tm_mday} {_MONTHS.split()[at.tm_mon - 1]} {at.tm_year}"
    return f"{day}, {time.strftime('%H:%M %Z', at)}"
