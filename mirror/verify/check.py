"""Whether a copy is whole: its files, its originals, its fetches and its links."""

from collections.abc import Iterator, Sequence

from mirror import urls
from mirror.model import Fault
from mirror.policy import rules
from mirror.report import gaps, status
from mirror.report.gaps import Absent
from mirror.results import OnProgress, no_progress
from mirror.results.status import Cause
from mirror.results.verification import Finding, Group, Problem, Verification
from mirror.store.snapshot import Snapshot
from mirror.verify.files import damaged_files, damaged_originals, one_for_each_file
from mirror.verify.links import LinkCheck


def verify(copy: Snapshot, progress: OnProgress = no_progress) -> Verification:
    """It only reads."""
    findings = list(damaged_files(copy))
    damaged = {finding.subject for finding in findings}
    lacking = gaps.absent(copy)
    missing = tuple(gaps.of(copy, lacking))
    findings += [*damaged_originals(copy), *_unfetched(copy, lacking), *_left_out(copy)]

    links, total = LinkCheck(copy, damaged), len(set(copy.paths.values()) - {""})
    for done, capture in enumerate(one_for_each_file(copy), 1):
        progress("Checking files", done, total)
        is_readable = capture.is_parsed and capture.path not in damaged
        if is_readable and (file := copy.tree.find(capture.path)):
            links.read(capture, file.read_bytes())
    findings += links.findings()
    findings.sort(key=lambda each: (list(Problem).index(each.kind), each.subject))

    is_whole = not missing and not any(each.group is Group.LOST for each in findings)
    return Verification(
        whole=is_whole,
        verdict=status.verdict(is_whole, is_finished=not copy.unfinished),
        missing=missing,
        folder=copy.root,
        files=total,
        links=links.count,
        cut=sum(each.cause is Cause.LIMIT for each in lacking),
        has_scripts=copy.captures.any_has_runtime(),
        findings=tuple(findings),
    )


def _unfetched(copy: Snapshot, lacking: Sequence[Absent]) -> Iterator[Finding]:
    """What the runs did not get."""
    if copy.unfinished:
        detail = f"a run did not finish. {copy.facts.last_run.stopped}".strip()
        yield Finding(Group.LOST, Problem.UNFINISHED, copy.origin, detail)
    for each in lacking:
        if each.cause is not Cause.LIMIT:
            group = Group.NETWORK if each.cause is Cause.OTHER_HOST else Group.LOST
            yield Finding(group, Problem.FAILED, each.url, each.reason, each.referrer)
    listed = {each.url for each in lacking}
    for attempt in copy.failures():
        if attempt.url in listed or urls.target(attempt.url) == "/robots.txt":
            continue
        group, detail = Group.WARNING, attempt.reason
        if copy.place(attempt.url).path:
            detail += ", so the copy keeps an earlier version"
        elif attempt.fault is Fault.GONE:
            group = Group.SITE
        yield Finding(group, Problem.FAILED, attempt.url, detail, attempt.referrer)


def _left_out(copy: Snapshot) -> Iterator[Finding]:
    for rule, count, example in copy.skips.counts():
        left = rules.explain(rule)
        flag = f"; to include, use {left.flag}" if left.flag else ""
        subject = f"{example} and {count - 1} more" if count > 1 else example
        yield Finding(Group.LEFT_OUT, Problem.RULE, subject, left.reason + flag)
