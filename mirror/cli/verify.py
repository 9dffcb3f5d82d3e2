"""`mirror verify DIR`."""

import argparse
import contextlib
import getpass
import json
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mirror import limits, values
from mirror.cli.crawl import stopping_on_signals
from mirror.cli.parser import ACCESS, Parser, add_options, given_options
from mirror.cli.terminal import complain, say
from mirror.errors import Exit
from mirror.options import Options
from mirror.store.old_files import REPLACED
from mirror.store.snapshot import Snapshot, find_copy
from mirror.verify.check import verify
from mirror.verify.findings import Finding, Group, Problem, Verification
from mirror.words import counted

_SAMPLE = 20
_LISTED = {Group.LOST: 50}
_TITLES = {
    Group.SITE: "Already broken on the site",
    Group.LEFT_OUT: "Left out by the rules",
    Group.NETWORK: "Still needs the network",
    Group.WARNING: "Worth a look",
    Group.LOST: "Lost or damaged",
}


def build_parser() -> Parser:
    parser = Parser(
        prog="mirror verify",
        usage="mirror verify DIR [OPTION]...",
        description="Check every file, link, asset and anchor of a copy. The exit code is 1 if "
        "anything is lost.\nOnly --repair changes it or uses the network. Give it the login again.",
    )
    add = parser.add_argument
    add("folder", metavar="DIR", help="The copy.")
    add("--repair", action="store_true", help="Rebuild from the originals, and fetch the gaps.")
    add("--browser", action="store_true", help="Also use pages in a browser, with no network.")
    add("--sample", type=_sample, metavar="N",
        help=f"Open N pages, or all (default {_SAMPLE}). Implies --browser.")  # fmt: skip
    add("--json", action="store_true", help="Print the result as JSON.")
    add("-v", "--verbose", action="store_true", dest="everything", help="List every finding.")
    add("-q", "--quiet", action="store_true", help="Print only what is lost or damaged.")
    add("--ask-password", action="store_true", help="Ask for the password of --user.")
    add_options(parser, ACCESS)
    return parser


def main(words: Sequence[str]) -> int:
    arguments = build_parser().parse(words)
    Options.build(given_options(arguments))
    root = find_copy(arguments.folder)
    is_plain = not (arguments.json or arguments.quiet)
    tell = say if is_plain else lambda _: None
    if arguments.repair:
        result = _repair(root, arguments, tell, partial(_check, root, arguments, is_plain))
    else:
        result = _check(root, arguments, is_plain)
    if arguments.json:
        _print_json(result)
    elif arguments.quiet:
        for finding in result.of(Group.LOST):
            complain(str(finding))
    else:
        _show(result, arguments.everything, arguments.repair)
    return Exit.OK if result.is_sound else Exit.OTHER


def _check(root: Path, arguments: argparse.Namespace, is_plain: bool) -> Verification:
    with Snapshot.read(root) as copy:
        with _progress("Checking files", is_plain) as tick:
            result = verify(copy, tick)
        if arguments.browser or arguments.sample is not None:
            from mirror.verify.browsing import browse

            most = _SAMPLE if arguments.sample is None else arguments.sample
            with _progress("Using pages", is_plain) as tick:
                browse(copy, result, most, tick)
    return result


def _repair(
    root: Path,
    arguments: argparse.Namespace,
    tell: Callable[[str], None],
    check: Callable[[], Verification],
) -> Verification:
    """A script that has come may ask for more, so a browser looks until nothing new appears."""
    from mirror import repair

    def fetch(plan: repair.Plan) -> None:
        crawler = repair.Repairer(plan, given)
        with stopping_on_signals(crawler.stop):
            summary = crawler.go()
        if summary.exit_code == Exit.INTERRUPTED:
            raise KeyboardInterrupt
        tell(f"Fetched {counted(summary.fetched, 'file')}. {summary.stopped}".strip())

    given = given_options(arguments)
    if arguments.ask_password:
        given["password"] = getpass.getpass("Password: ")
    plan = repair.prepare(root)
    tell(f"Rebuilt {counted(plan.rebuilt, 'file')} from the originals.")
    if plan.set_aside:
        tell(f"Kept {counted(plan.set_aside, 'altered file')} in {root / REPLACED}.")
    if plan.needs_network:
        fetch(plan)
    result = check()
    explored: set[str] = set()
    for _ in range(limits.REPAIRS):
        lacking = {page: links for page, links in result.lacking.items() if page not in explored}
        if not lacking:
            break
        explored.update(lacking)
        fetch(repair.prepare_for(root, lacking))
        result = check()
    if result.opened:
        repair.conclude(root, result)
    return result


@contextlib.contextmanager
def _progress(title: str, wanted: bool) -> Iterator[Callable[[int, int], None]]:
    if not (wanted and sys.stdout.isatty()):
        yield lambda done, total: None
        return
    from rich.progress import Progress

    with Progress(transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show(result: Verification, everything: bool, repaired: bool) -> None:
    used = f", using {counted(result.controls, 'control')}" if result.controls else ""
    opened = f", and opened {counted(result.opened, 'page')}{used}" if result.opened else ""
    say(
        f"Checked {counted(result.files, 'file')} and {counted(result.references, 'link')}{opened}."
    )
    for group, title in _TITLES.items():
        if findings := result.of(group):
            say()
            say(f"{title}:")
            for line in map(str, findings) if everything else _briefly(findings):
                say(f"  {line}")
    say()
    if result.cut:
        say(f"The copy was cut short: at least {counted(result.cut, 'URL')} of the site left out.")
    if result.is_sound:
        say(_praise(result))
        return
    lost = result.of(Group.LOST)
    say(f"The copy is not whole: {counted(len(lost), 'problem')}.")
    folder = shlex.quote(str(result.folder))
    if all(each.kind in (Problem.LOAD, Problem.BLANK, Problem.SCRIPT) for each in lost):
        say(f"Pages that fail from file:// may work with: mirror serve {folder}")
    elif not repaired:
        say(f"To mend it: mirror verify --repair{' --browser' * bool(result.lacking)} {folder}")


def _praise(result: Verification) -> str:
    """No more than was checked."""
    if stalled := sum(each.kind is Problem.STALLED for each in result.findings):
        return f"No fault was found, but {counted(stalled, 'page')} could not be tried to the end."
    if result.opened < result.pages:
        return (
            f"No fault was found, but only {result.opened} of {counted(result.pages, 'page')} "
            "were opened. --sample all opens the rest."
        )
    if result.has_scripts and not result.opened:
        return "No fault was found in its files and links. --browser also tries its scripts."
    if any(each.kind is Problem.SERVER for each in result.findings):
        return "Nothing is lost, but some of it needs the site's server."
    return "The copy is whole." if result.whole else "No fault was found in what it holds."


def _briefly(findings: list[Finding]) -> Iterator[str]:
    most = _LISTED.get(findings[0].group, 10)
    single = [finding for finding in findings if finding.kind is not Problem.HOST]
    yield from map(str, single[:most])
    if len(single) > most:
        yield f"and {len(single) - most} more (-v lists them)"
    if hosts := len(findings) - len(single):
        yield f"links to pages on {counted(hosts, 'host')} (-v lists them)"


def _print_json(result: Verification) -> None:
    fields = {
        "whole": result.whole,
        "folder": str(result.folder),
        "files": result.files,
        "links": result.references,
        "opened": result.opened,
        "cut": result.cut,
        "findings": [finding._asdict() for finding in result.findings],
    }
    print(json.dumps(fields), flush=True)


def _sample(text: str) -> int:
    try:
        return 0 if text.lower() == "all" else values.count(text)
    except ValueError:
        raise argparse.ArgumentTypeError("expected a number, or all") from None
