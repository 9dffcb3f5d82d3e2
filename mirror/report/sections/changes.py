"""What the latest round added, changed and found gone."""

from mirror import assets
from mirror.report.subject import LISTED, Subject


def render(subject: Subject) -> str:
    copy, facts = subject.copy, subject.copy.facts
    if facts.round < 2:
        return ""
    groups = (
        ("New", *copy.captures.added(facts.round, LISTED)),
        ("Changed", *copy.captures.changed(facts.round, LISTED)),
        ("Gone from the site", len(facts.gone), facts.gone[:LISTED]),
    )
    return assets.render(
        "report/templates/changes.html",
        groups=[
            (heading, count, list(map(subject.names.titled, listed)))
            for heading, count, listed in groups
            if count
        ],
        has_gone=bool(facts.gone),
        pruned=facts.last_run.pruned,
        is_finished=not copy.unfinished,
    )
