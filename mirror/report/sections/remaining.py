"""For a run that was stopped or cut short: what waits, and the command that carries on."""

from mirror import assets
from mirror.policy.rules import Rule
from mirror.report import commands, waiting
from mirror.report.subject import EXAMPLES, Subject


def render(subject: Subject) -> str:
    copy, facts = subject.copy, subject.copy.facts
    is_open = bool(copy.unfinished)
    if subject.is_exported or not (is_open or subject.skips[Rule.MAX_PAGES]):
        return ""
    urls = waiting.urls(copy)
    return assets.render(
        "report/templates/remaining.html",
        saved=sum(bar.files for bar in subject.types),
        waiting=len(urls),
        unchecked=len(copy.attempts.unconfirmed(facts.round)) if is_open else 0,
        examples=list(map(subject.names.address, urls[:EXAMPLES])),
        command=commands.carry_on(copy, subject.options),
        blanks=commands.blanks(subject.options),
        signed_in=facts.signed_in,
    )
