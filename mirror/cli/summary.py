"""The closing words of a run."""

from collections import defaultdict
from collections.abc import Sequence

from mirror.assets.words import amount, counted, when
from mirror.cli.display import GONE, show_failure
from mirror.cli.terminal import complain, say, say_table
from mirror.errors import Exit
from mirror.events import Failure, Summary
from mirror.policy.rules import Rule, explain
from mirror.results import LeftOut
from mirror.results.status import Gap, Status

_LISTED = 10
_REASONS: dict[str, str] = {Rule.DOMAIN: "on other sites, which links still lead to"}


def show(summary: Summary, quiet: bool, dry_run: bool) -> None:
    errors = [failure for failure in summary.failures if failure.counts]
    # A start that failed is the whole story.
    if quiet or (errors and not summary.fetched and not summary.stopped):
        for failure in errors:
            show_failure(failure)
        if summary.stopped and summary.exit_code:
            complain(_stop(summary))
        if summary.status and not quiet:
            say("The run changed nothing.")
            show_status(summary.status, with_basis=False)
        return
    say()
    say(
        f"{summary.fetched} URLs fetched in {summary.seconds:.1f} seconds, "
        f"achieved concurrency = {summary.concurrency}"
    )
    if summary.update and summary.fetched:
        _changes(summary)
    if dry_run:
        _sizes(summary)
    _failures("Failed", errors)
    others = [failure for failure in summary.failures if not failure.counts]
    dead = [failure for failure in others if failure.status in GONE]
    _failures("Broken links, which lead nowhere on the live site either", dead)
    elsewhere = [failure for failure in others if failure.status not in GONE]
    _failures("Could not be fetched, mostly from other sites", elsewhere)
    _left_out(summary.left_out)
    for line in summary.browsing:
        say(line)
    if summary.stopped:
        say(summary.stopped if summary.status else _stop(summary))
    if summary.status:
        show_status(summary.status, with_basis=False)
    if summary.report:
        say(f"Report: {summary.report.absolute()}")
        if (search := summary.report.with_name("search.html")).exists():
            say(f"Search: {search.absolute()}")
    if summary.files and not dry_run:
        say(f"Open: {(summary.home or summary.folder).absolute()}")


def show_status(status: Status, with_basis: bool) -> None:
    """`with_basis` adds what the verdict rests on, which a run has said already."""
    contents = counted(status.pages, "page") if status.pages else counted(status.files, "file")
    holds = f"It has {contents}, and takes {amount(status.size)} on disk."
    say(f"{status.verdict} {holds}")
    for gap in status.missing:
        say(f"  {with_flag(gap)}")
    if status.whole and not status.last_run.succeeded:
        say(f"It shows the site as of {when(status.as_of)}.")
    if with_basis:
        say(status.checked)
    if (step := status.next_step).command:
        say(f"{step.text.removesuffix('.')}: {step.command}")


def with_flag(gap: Gap) -> str:
    return f"{gap.text} ({gap.flag} lifts that.)" if gap.flag else gap.text


def _stop(summary: Summary) -> str:
    if summary.exit_code == Exit.AUTH:
        return f"{summary.stopped} The next run carries on from here."
    return f"{summary.stopped} Run the same command again to carry on."


def _changes(summary: Summary) -> None:
    fate = ""
    if summary.pruned:
        fate = " (removed)"
    elif summary.gone:
        fate = " (kept; --prune removes them)"
    say(f"Update: {summary.added} added, {summary.changed} changed, {summary.gone} gone{fate}")


def _sizes(summary: Summary) -> None:
    say("Dry run, so nothing was saved. The copy would hold:")
    rows = [
        (
            line.section,
            counted(line.files, "file"),
            amount(line.known_bytes),
            f"and {line.unknown} of unknown size" if line.unknown else "",
        )
        for line in summary.sizes
    ]
    total = amount(sum(line.known_bytes for line in summary.sizes))
    files = counted(sum(line.files for line in summary.sizes), "file")
    say_table([*rows, ("all", files, total, "")], figures=range(1, 3), indent="  ")


def _failures(title: str, failures: Sequence[Failure]) -> None:
    if failures:
        say(f"{title}: {len(failures)}")
    for failure in failures[:_LISTED]:
        source = f" (linked from {failure.referrer})" if failure.referrer else ""
        say(f"  {failure.url}: {failure.reason}{source}")
    if len(failures) > _LISTED:
        say(f"  and {len(failures) - _LISTED:,} more")


def _left_out(groups: Sequence[LeftOut]) -> None:
    if groups:
        say("Left out on purpose:")
    by_rule = defaultdict(list)
    for group in groups:
        by_rule[group.rule].append(group)
    for rule, alike in by_rule.items():
        first, count = alike[0], counted(sum(group.count for group in alike), "URL")
        reason = _REASONS.get(rule, explain(rule).reason)
        flag = f"; to include, use {first.flag}" if first.flag else ""
        say(f"  {count} {reason}{flag}")
        if patterns := _patterns(alike):
            more = f" and {len(patterns) - _LISTED} more" if len(patterns) > _LISTED else ""
            say(f"    of the form {'  '.join(patterns[:_LISTED])}{more}")


def _patterns(alike: Sequence[LeftOut]) -> list[str]:
    """A rule that goes by a pattern has that after its reason, in brackets."""
    rule = alike[0].rule
    plain = explain(rule).reason
    details = [each.reason[len(plain) + 2 : -1] for each in alike if each.reason != plain]
    if rule == Rule.LOOP:  # A loop may have a remark there, which is not the form of a URL.
        return [detail for detail in details if detail.startswith("/")]
    return details
