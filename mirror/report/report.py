"""`_mirror/report.html`: whether the copy is whole, in words for anyone.

To add a section, write a module in `sections/` and its template, and name it in `SECTIONS`.
"""

from mirror import assets, urls
from mirror.assets.words import when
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
from mirror.results.status import Status
from mirror.urls.naming import href_from_own_page

# These follow the summary. Each takes the Subject, and returns a rendered template or "".
SECTIONS = (
    remaining.render,
    trial.render,
    failed.render,
    size.render,
    left_out.render,
    changes.render,
    history.render,
)


def render(subject: Subject, status: Status, has_search: bool) -> bytes:
    copy = subject.copy
    return assets.encoded(
        "report/templates/report.html",
        site=urls.authority(copy.origin),
        title=status.title,
        when=when(copy.facts.last_run.at),
        home=href_from_own_page(copy.home),
        has_search=has_search,
        sections=[summary.render(subject, status), *(section(subject) for section in SECTIONS)],
    )
