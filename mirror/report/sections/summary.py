"""The verdict, and the totals."""

from mirror import assets
from mirror.report import sizes, verdict
from mirror.report.subject import Subject


def render(subject: Subject) -> str:
    types = subject.types
    return assets.render(
        "report/templates/summary.html",
        verdict=verdict.judge(subject),
        pages=sum(bar.files for bar in types if bar.label == sizes.PAGES),
        files=sum(bar.files for bar in types),
        size=sum(subject.usage),
        failed=sum(map(len, subject.failures)),
        dead=len(subject.failures.dead),
        skipped=subject.skips.total(),
    )
