"""Whether a copy is whole, in a heading and a sentence."""

from collections.abc import Sequence

from mirror.assets.words import counted
from mirror.model import Attempt
from mirror.policy import rules
from mirror.report.subject import Subject
from mirror.results.status import Verdict
from mirror.store.facts import Round

_RETRY = "Run the same command again to retry."


def judge(subject: Subject) -> Verdict:
    copy, skips = subject.copy, subject.skips
    missing, elsewhere, _ = subject.failures

    def unsaved(failed: Sequence[Attempt]) -> int:
        return sum(not copy.paths.get(attempt.url) for attempt in failed)

    if copy.facts.state is Round.OPEN:
        why = copy.facts.last_run.stopped or "The last run did not reach the end."
        return Verdict("bad", "This copy is not finished", why)
    if lost := unsaved(missing):
        why = f"{counted(lost, 'file')} could not be fetched. {_RETRY}"
        return Verdict("bad", "This copy is not complete", why)
    if failing := copy.facts.trial.failing:
        why = f"A browser that tried it met {counted(failing, 'fault')}, listed below."
        return Verdict("bad", "Parts of this copy do not work offline", why)
    if cut := [rule for rule in rules.CUTTING if skips[rule]]:
        count = counted(sum(skips[rule] for rule in cut), "link")
        why = f"It leaves out {count}: {'; '.join(rules.explain(rule).reason for rule in cut)}."
        return Verdict("warn", "This copy is smaller than the site", why)
    if lost := unsaved(elsewhere):
        why = f"{counted(lost, 'file')} from other sites could not be fetched. {_RETRY}"
        return Verdict("warn", "This copy is nearly complete", why)
    if stale := len(missing) + len(elsewhere):
        why = f"{counted(stale, 'file')} could not be checked for changes. {_RETRY}"
        return Verdict("warn", "This copy is complete, but may be out of date", why)
    if copy.facts.trial.no_browser:
        why = "Every file that was found is saved, but no browser could look for what scripts load."
        return Verdict("warn", "This copy may lack parts", why)
    if skips.keys() - rules.HARMLESS:
        why = "Every page and file that the settings allow is saved."
        return Verdict("good", "This copy is complete, within its settings", why)
    return Verdict("good", "This copy is complete", "Every page and file that was found is saved.")
