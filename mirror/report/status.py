"""The one verdict on a copy. The summary, `verify`, the report, exports and `mirror ui` show it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mirror.assets.words import command_line, counted
from mirror.errors import Exit
from mirror.options import Options
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.report import commands, gaps, sizes, unfinished
from mirror.report.gaps import Absent
from mirror.report.subject import Subject
from mirror.results.status import Action, Cause, Gap, LastRun, Status, Step
from mirror.store.snapshot import Snapshot

WHOLE = "The copy is whole."
NOT_WHOLE = "The copy is not whole."
_TRAP_GROWTH = 10  # With no limit at all, an endless calendar would never let the run end.


def of(copy: Snapshot, options: Options | None = None) -> Status:
    """`options` are the last run's, for a command that needs those that no copy remembers."""
    return of_subject(Subject(copy, options))


def of_subject(subject: Subject) -> Status:
    copy, start = subject.copy, subject.copy.main_start
    lacking = gaps.absent(copy)
    missing = tuple(gaps.of(copy, lacking))
    last_run = _last_run(copy)
    return Status(
        whole=not missing,
        finished=not copy.unfinished,
        verdict=verdict(is_whole=not missing, is_finished=not copy.unfinished),
        missing=missing,
        checked=f"{subject.provenance} {_checked(copy)}".lstrip(),
        as_of=copy.facts.complete_at or copy.facts.last_run.at,
        last_run=last_run,
        next_step=_next_step(subject, missing, lacking, last_run),
        folder=copy.root,
        url=start,
        title=subject.names.title(copy.place(start).url),
        home=copy.home,
        pages=sum(bar.files for bar in subject.types if bar.label == sizes.PAGES),
        files=sum(bar.files for bar in subject.types),
        size=sum(subject.usage),
        signed_in=copy.facts.signed_in,
    )


def verdict(is_whole: bool, is_finished: bool) -> str:
    if not is_finished:
        return unfinished.VERDICT
    return WHOLE if is_whole else NOT_WHOLE


def _last_run(copy: Snapshot) -> LastRun:
    last = copy.facts.last_run
    return LastRun(
        at=last.at,
        succeeded=not (last.exit_code or last.stopped),
        problem=last.stopped or last.failure,
        was_update=copy.facts.round > 1,
        added=last.added,
        changed=last.changed,
        gone=copy.count_gone(),
    )


def _checked(copy: Snapshot) -> str:
    trial, chosen = copy.facts.trial, False
    for rule, _, _ in copy.skips.counts():
        chosen |= rules.effect_of(rule) is rules.Effect.CHOSEN
    text = "That goes by the links that were found"
    text += ", within the part of the site that you chose." if chosen else "."
    if trial.no_browser:
        return f"{text} No browser could be used, so what scripts load may be missing."
    if trial.pages:
        tried = counted(trial.pages, "page")
        return f"{text} A browser tried {tried} offline, and others may behave differently."
    if copy.captures.any_has_runtime():
        return f"{text} Its scripts were not tried in a browser."
    return text


def _next_step(
    subject: Subject, missing: Sequence[Gap], lacking: Sequence[Absent], last_run: LastRun
) -> Step:
    copy, causes = subject.copy, {gap.cause for gap in missing}
    update = commands.carry_on(copy, subject.options)
    exit_code = copy.facts.last_run.exit_code
    if Cause.LOGIN in causes or exit_code == Exit.AUTH:
        command = command_line("mirror", "update", os.path.abspath(copy.root), "--login-browser")
        return Step(action=Action.SIGN_IN, text="Sign in, and update the copy.", command=command)
    if Cause.UNFINISHED in causes:
        return Step(action=Action.CARRY_ON, text="Carry on from where it stopped.", command=update)
    may_come = {each.cause for each in lacking if not each.is_unarchived}
    if Cause.DISK in causes or may_come & {Cause.FAILED, Cause.OTHER_HOST}:
        return Step(action=Action.RETRY, text="Try again for what failed.", command=update)
    # The user's own limits come first, as the site's rules for robots are not lightly set aside.
    for each in sorted(lacking, key=lambda each: each.rule in rules.OF_ROBOTS):
        if lift := _lift(copy, each.rule):
            command = f"{update} {_as_typed(each.rule, lift)}"
            return Step(action=Action.LIFT, text="Fetch the rest.", command=command, options=lift)
    if Cause.OFFLINE in causes:
        folder = os.path.abspath(copy.root)
        command = command_line("mirror", "verify", "--browser", "--repair", folder)
        return Step(action=Action.REPAIR, text="Fetch what those pages lack.", command=command)
    was_mistyped = copy.facts.last_run.had_wrong_start
    if not last_run.succeeded and not was_mistyped and exit_code != Exit.INTERRUPTED:
        return Step(action=Action.RETRY, text="Update it again later.", command=update)
    return Step(action=Action.READ, text="Open it in a browser.")


def _lift(copy: Snapshot, rule: str) -> Mapping[str, Any] | None:
    if rules.name_of(rule) == Rule.TRAP:
        return {"trap_limit": copy.options.trap_limit * _TRAP_GROWTH}
    return rules.lift_of(rule)


def _as_typed(rule: str, lift: Mapping[str, Any]) -> str:
    if rules.name_of(rule) == Rule.TRAP:
        return f"--trap-limit {lift['trap_limit']}"
    return rules.explain(rule).flag
