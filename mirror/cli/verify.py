"""`mirror verify DIR`."""

import argparse
import shlex
from collections.abc import Iterator, Sequence

from mirror.assets.words import counted
from mirror.cli import prompt, summary
from mirror.cli.parser import ACCESS, Parser, add_options, given_options
from mirror.cli.signals import stopping_on_signals
from mirror.cli.terminal import complain, progress_bar, say, say_json
from mirror.copy import SAMPLE, Copy
from mirror.errors import Exit
from mirror.options import Options, values
from mirror.results.verification import Finding, Group, Problem, Verification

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
    parser.add_copy()
    add("--repair", action="store_true", help="Rebuild from the originals, and fetch the gaps.")
    add("--browser", action="store_true", help="Also use pages in a browser, with no network.")
    add("--sample", type=_sample, metavar="N",
        help=f"Open N pages, or all (default {SAMPLE}). Implies --browser.")  # fmt: skip
    parser.add_json()
    add("-v", "--verbose", action="store_true", dest="everything", help="List every finding.")
    add("-q", "--quiet", action="store_true", help="Print only what is lost or damaged.")
    add("--ask-password", action="store_true", help="Ask for the password of --user.")
    add_options(parser, ACCESS)
    return parser


def main(words: Sequence[str]) -> int:
    arguments = build_parser().parse(words)
    given = given_options(arguments)
    Options.build(given)
    copy, browser, sample = Copy(arguments.folder), arguments.browser, arguments.sample
    if arguments.ask_password and arguments.repair:
        given["password"] = prompt.ask_password(given.get("user", ""))
    with progress_bar(not (arguments.json or arguments.quiet)) as progress:
        if arguments.repair:
            with stopping_on_signals(copy.stop):
                result = copy.repair(browser=browser, sample=sample, progress=progress, **given)
        else:
            result = copy.verify(browser=browser, sample=sample, progress=progress)
    if arguments.json:
        say_json(result)
    elif arguments.quiet:
        for finding in result.of(Group.LOST):
            complain(str(finding))
    else:
        _show(result, arguments.everything)
    return Exit.OK if result.is_sound else Exit.OTHER


def _show(result: Verification, everything: bool) -> None:
    if repairs := result.repairs:
        say(f"Rebuilt {counted(repairs.rebuilt, 'file')} from the originals.")
        if repairs.fetched:
            say(f"Fetched {counted(repairs.fetched, 'file')}.")
        for notice in repairs.notices:
            say(notice)
    used = f", using {counted(result.controls, 'control')}" if result.controls else ""
    opened = f", and opened {counted(result.opened, 'page')}{used}" if result.opened else ""
    say(f"Checked {counted(result.files, 'file')} and {counted(result.links, 'link')}{opened}.")
    for group, title in _TITLES.items():
        if findings := result.of(group):
            say()
            say(f"{title}:")
            for line in map(str, findings) if everything else _briefly(findings):
                say(f"  {line}")
    say()
    lost = result.of(Group.LOST)
    say(result.verdict)
    for gap in result.missing:
        say(f"  {summary.with_flag(gap)}")
    if not lost:
        for line in _limits_of_check(result):
            say(line)
        return
    say(f"  {counted(len(lost), 'problem is', 'problems are')} listed above as lost or damaged.")
    folder = shlex.quote(str(result.folder))
    lost = [each for each in lost if each.kind is not Problem.SERVER]  # Nothing mends those.
    if not lost:
        return
    if all(each.kind in (Problem.LOAD, Problem.BLANK, Problem.SCRIPT) for each in lost):
        say(f"Pages that fail from file:// may work with: mirror serve {folder}")
    elif not result.repairs:
        needs_browser = any(each.kind is Problem.REQUEST for each in lost)
        flags = "--repair --browser" if needs_browser else "--repair"
        say(f"To mend it: mirror verify {flags} {folder}")


def _limits_of_check(result: Verification) -> Iterator[str]:
    """So that the verdict claims no more than was checked."""
    if stalled := sum(each.kind is Problem.STALLED for each in result.findings):
        yield f"{counted(stalled, 'page')} could not be tried to the end."
    if result.opened < result.pages:
        opened = f"{result.opened} of {counted(result.pages, 'page')}"
        yield f"Only {opened} were opened in a browser. --sample all opens the rest."
    if result.has_scripts and not result.opened:
        yield "That covers its files and links. --browser also tries its scripts."
    if any(each.kind is Problem.SERVER for each in result.findings):
        yield "Some of it needs the site's server, as listed above."


def _briefly(findings: list[Finding]) -> Iterator[str]:
    most = _LISTED.get(findings[0].group, 10)
    single = [finding for finding in findings if finding.kind is not Problem.HOST]
    yield from map(str, single[:most])
    if len(single) > most:
        yield f"and {len(single) - most} more (-v lists them)"
    if hosts := len(findings) - len(single):
        yield f"links to unsaved pages on {counted(hosts, 'host')} (-v lists them)"


def _sample(text: str) -> int:
    try:
        return 0 if text.lower() == "all" else values.count(text)
    except ValueError:
        raise argparse.ArgumentTypeError("expected a number, or all") from None
