"""The verdict, and the totals."""

from mirror import assets
from mirror.report.subject import Subject
from mirror.results.status import Status


def render(subject: Subject, status: Status) -> str:
    return assets.render(
        "report/templates/summary.html",
        status=status,
        provenance=subject.provenance,
        shows_step=status.finished and not subject.is_exported,
        failed=sum(map(len, subject.failures)),
        dead=len(subject.failures.dead),
        skipped=subject.skips.total(),
    )
