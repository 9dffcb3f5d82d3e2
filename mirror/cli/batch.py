"""`mirror batch LIST`."""

import argparse
from collections.abc import Sequence
from typing import Any

from mirror.batch import sites
from mirror.batch.cluster import Cluster
from mirror.batch.local import Local
from mirror.cli import batch_display
from mirror.cli.parser import Parser, add_options, given_options
from mirror.cli.signals import stopping_on_signals
from mirror.cli.terminal import complain
from mirror.errors import Exit, UsageError
from mirror.library import url_list
from mirror.options import AUTO, SPECS, Options, values

_AT_ONCE = 4
_MOST_AT_ONCE = 128
_REFUSED = {
    "host_directory": "-nH would put every site in one folder, and each needs its own.",
    "login_browser": "--login-browser needs you at the window. Sign in to that site by itself "
    "with --save-cookies, then give the batch --load-cookies.",
    "verbose": "-v cannot follow several sites at once. Ask 'mirror why' about a copy afterwards.",
}


def build_parser() -> Parser:
    parser = Parser(
        prog="mirror batch",
        usage="mirror batch LIST [-P DIR] [OPTION]...",
        description="Mirror each site of a list into a copy of its own, several at once.\n"
        "The same command resumes or updates them all. Limits such as -j apply to each site.",
    )
    add = parser.add_argument
    add("list", metavar="LIST", help="A file with a URL on each line; - is standard input.")
    add("--parallel", metavar="N", help=f"Sites at once (default {_AT_ONCE}).")
    add("--cluster", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    add("-q", "--quiet", action="store_true", help="Print errors only.")
    add("--json", action="store_true", help="Print a line of JSON as each site ends.")
    add_options(parser, SPECS.keys() - _REFUSED.keys())
    for name in _REFUSED:  # Known, so that the refusal can say why.
        add(*SPECS[name].flags, dest="refused", action="store_const", const=name,
            help=argparse.SUPPRESS)  # fmt: skip
    return parser


def main(words: Sequence[str]) -> int:
    arguments = build_parser().parse(words)
    if arguments.refused:
        raise UsageError(_REFUSED[arguments.refused])
    given = {"explore": AUTO} | given_options(arguments)
    options = Options.build(given)
    runner = _runner(arguments, options)
    planned, had_problems = _read(arguments.list, given)

    board = batch_display.Board([site.name for site in planned], arguments.quiet, arguments.json)
    is_interrupted = False

    def stop() -> None:
        nonlocal is_interrupted
        is_interrupted = True
        runner.stop()

    with board.showing(), stopping_on_signals(stop):
        runner.run(planned, board.tell)
    board.close(sites.absolute(options.directory), options.dry_run)
    if is_interrupted:
        return Exit.INTERRUPTED
    codes = [outcome.exit_code for outcome in board.outcomes.values()]
    return min(filter(None, codes), default=Exit.USAGE if had_problems else Exit.OK)


def _read(source: str, given: dict[str, Any]) -> tuple[list[sites.Site], bool]:
    # The list may be on the web, and its host is not one that the sites' logins are meant for.
    connection = ("proxy", "check_certificate", "ca_certificate", "timeout", "user_agent")
    listed = url_list.read(source, Options.build({n: given[n] for n in connection if n in given}))
    for problem in listed.problems:
        complain(problem)
    if not listed.urls:
        raise UsageError("The list has no URLs. Put one on each line.")
    return sites.plan(listed.urls, given), bool(listed.problems)


def _runner(arguments: argparse.Namespace, options: Options) -> Local | Cluster:
    if arguments.cluster is not None:
        if arguments.parallel is not None:
            raise UsageError("With --cluster, the workers' threads set how many sites run at once.")
        return Cluster(arguments.cluster, sites.absolute(options.directory), complain)
    try:
        at_once = _AT_ONCE if arguments.parallel is None else values.count(arguments.parallel)
    except ValueError:
        at_once = 0
    if not 1 <= at_once <= _MOST_AT_ONCE:
        raise UsageError(f"--parallel: expected a number from 1 to {_MOST_AT_ONCE}.")
    return Local(at_once)
