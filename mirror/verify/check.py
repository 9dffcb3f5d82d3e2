"""Whether a copy is whole: its files, its originals, its fetches and its links."""

from collections.abc import Iterator

from mirror import urls
from mirror.model import Attempt, Fault, State, Use
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.results import OnProgress, no_progress
from mirror.results.verification import Finding, Group, Problem, Verification
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from mirror.verify.files import damaged_files, damaged_originals, one_for_each_file
from mirror.verify.links import LinkCheck


def verify(copy: Snapshot, progress: OnProgress = no_progress) -> Verification:
    """It only reads."""
    findings = list(damaged_files(copy))
    damaged = {finding.subject for finding in findings}
    findings += [*damaged_originals(copy), *gaps(copy), *_left_out(copy)]

    links, total = LinkCheck(copy, damaged), len(set(copy.paths.values()) - {""})
    for done, capture in enumerate(one_for_each_file(copy), 1):
        progress("Checking files", done, total)
        is_readable = capture.is_parsed and capture.path not in damaged
        if is_readable and (file := copy.tree.find(capture.path)):
            links.read(capture, file.read_bytes())
    findings += links.findings()
    findings.sort(key=lambda each: (list(Problem).index(each.kind), each.subject))

    cut = sum(count for rule, count, _ in copy.skips.counts() if rule in rules.CUTTING)
    return Verification(
        whole=not cut and not any(each.group is Group.LOST for each in findings),
        folder=copy.root,
        files=total,
        links=links.count,
        cut=cut,
        has_scripts=copy.captures.any_has_runtime(),
        findings=tuple(findings),
    )


def gaps(copy: Snapshot) -> Iterator[Finding]:
    """What the runs did not get."""
    if copy.facts.state is not Round.COMPLETE:
        why = copy.facts.last_run.stopped or "It was cut off, or is still going."
        yield Finding(Group.LOST, Problem.UNFINISHED, copy.origin, f"a run did not finish. {why}")
    own = {urls.domain(url) for url in (copy.origin, *copy.starts)}
    starts = {copy.place(url).url for url in copy.starts}
    for attempt in _standing_failures(copy, starts):
        detail = attempt.reason
        if copy.place(attempt.url).path:
            group, detail = Group.WARNING, f"{detail}, so the copy keeps an earlier version"
        elif attempt.url in starts:
            group = Group.LOST
        elif attempt.fault is Fault.GONE:
            group = Group.SITE
        else:
            group = Group.LOST if urls.domain(attempt.url) in own else Group.NETWORK
        yield Finding(group, Problem.FAILED, attempt.url, detail, attempt.referrer)
    for url, rule, referrer in copy.skips:
        if rule == Rule.ROBOTS_DOWN and urls.domain(url) in own and not copy.place(url).path:
            yield Finding(Group.LOST, Problem.FAILED, url, rules.explain(rule).reason, referrer)


def _standing_failures(copy: Snapshot, starts: set[str]) -> Iterator[Attempt]:
    """One from an earlier round stands only while something in the copy still wants its URL."""
    latest, older = copy.facts.round, {}
    for attempt in copy.attempts.having(State.FAILED):
        if urls.target(attempt.url) == "/robots.txt" and not attempt.referrer:
            continue  # What it kept out is what counts.
        if attempt.round == latest or attempt.url in starts:
            yield attempt
        elif not copy.skips.get(attempt.url):
            older[attempt.url] = attempt
    gone = set(copy.facts.gone)
    for url in copy.paths.keys() - gone if older else ():
        for link, use in copy.captures.links(url).items():
            if Use.is_certain(use) and (standing := older.pop(copy.place(link).url, None)):
                yield standing


def _left_out(copy: Snapshot) -> Iterator[Finding]:
    for rule, count, example in copy.skips.counts():
        left = rules.explain(rule)
        flag = f"; to include, use {left.flag}" if left.flag else ""
        subject = f"{example} and {count - 1} more" if count > 1 else example
        yield Finding(Group.LEFT_OUT, Problem.RULE, subject, left.reason + flag)
