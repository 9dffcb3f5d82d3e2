"""What could not be fetched, and the pages that link to it."""

from typing import NamedTuple

from mirror import assets
from mirror.model import Attempt
from mirror.report import failures
from mirror.report.names import Name
from mirror.report.subject import LISTED, Subject

_GROUPS = (
    ("Could not be fetched", "An update tries these again."),
    ("Could not be fetched from other sites", "Pages that use these may look incomplete."),
    ("Already broken on the site", "These lead nowhere on the live site either."),
    ("Not in the archive", "Another archive, or another date, may have these."),
)


class _Row(NamedTuple):
    """One failed URL."""

    name: Name  # With the earlier copy, if one is kept.
    why: str
    referrers: list[Name]
    unlisted: int


def render(subject: Subject) -> str:
    shown = [attempt for group in subject.failures for attempt in group[:LISTED]]
    referrers = failures.referrers(subject.copy, shown)
    groups = []
    for group, (heading, advice) in zip(subject.failures, _GROUPS, strict=True):
        ranked = sorted(group[:LISTED], key=lambda each: -referrers[each.url].count)
        if rows := [_row(subject, each, referrers[each.url]) for each in ranked]:
            groups.append((heading, advice, len(group), rows))
    return assets.render("report/templates/failed.html", groups=groups)


def _row(subject: Subject, attempt: Attempt, referrers: failures.Referrers) -> _Row:
    # With no saved page to blame, it was a sitemap or a page that -A or -R dropped.
    sources = referrers.first
    if attempt.referrer and not sources:
        sources = [attempt.referrer]
    return _Row(
        subject.names.linked(attempt.url),
        failures.explain(attempt),
        list(map(subject.names.linked, sources)),
        referrers.count - len(referrers.first),
    )
