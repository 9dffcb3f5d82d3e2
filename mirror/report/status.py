"""A copy as its journal describes it."""

from mirror.report import sizes
from mirror.report.subject import Subject
from mirror.report.verdict import judge
from mirror.results.status import Status
from mirror.store import journal
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot


def of(copy: Snapshot) -> Status:
    subject, facts = Subject(copy), copy.facts
    start = facts.latest_starts[0] if facts.latest_starts else ""
    return Status(
        folder=copy.root,
        title=subject.names.title(copy.place(start).url) if start else "",
        verdict=judge(subject),
        starts=tuple(copy.starts),
        home=copy.home,
        at=facts.last_run.at or (copy.root / journal.FILE).stat().st_mtime,
        pages=sum(bar.files for bar in subject.types if bar.label == sizes.PAGES),
        files=sum(bar.files for bar in subject.types),
        size=sum(subject.usage),
        is_update=facts.round > 1,
        is_finished=facts.state is Round.COMPLETE,
        is_bounded=bool(facts.bounds),
        is_signed_in=facts.signed_in,
        options=copy.options.remembered(),
    )
