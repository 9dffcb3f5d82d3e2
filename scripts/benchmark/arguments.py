"""The benchmark's command line."""

import argparse
from pathlib import Path

from benchmark import sites
from benchmark.tools import TOOLS
from mirror.options import values

_ABOUT = """\
Time mirror beside other crawlers, on a site served from loopback.

examples:
  scripts/bench python --chart docs/images/speed.svg            every tool, 50 ms, 8 connections
  scripts/bench postgres --update --tools mirror,wget2   a second run, with nothing changed
  scripts/bench postgres --rtt 0.2 --tools auto,wget2    -j auto against 8 connections
  scripts/bench python --tools default,mirror            what the browser phase costs
  scripts/bench 2000 --cap 4 --tools auto                a server that takes 4 requests at once
  scripts/bench 100000 --rtt 0 --tools mirror            generated pages
  scripts/bench --file 2G --tools mirror,wget            one large file, from nginx
"""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=_ABOUT, formatter_class=argparse.RawTextHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    manuals = ", ".join(sites.MANUALS)
    source.add_argument("site", nargs="?", help=f"A folder, a number of pages, or {manuals}.")
    source.add_argument("--file", type=values.size, metavar="SIZE", help="One file, from nginx.")
    add = parser.add_argument
    add("--rtt", type=values.seconds, metavar="SECONDS", help="Round trip (default 0.05).")
    add("--cap", type=values.count, default=0, metavar="N", help="Requests served at once.")
    add("-j", "--jobs", type=values.count, default=8, metavar="N", help="Connections (default 8).")
    add("--tools", type=values.items, metavar="LIST", help=f"From {', '.join(TOOLS)}.")
    add("--update", action="store_true", help="Also time a second run over each copy.")
    add("--chores", action="store_true", help="Also time mirror's resume, verify, search, diff.")
    add("--runs", type=values.count, default=3, metavar="N", help="Runs of each (default 3).")
    add("--timeout", type=values.seconds, default=900, metavar="SECONDS", help="For one run.")
    add("--chart", type=Path, metavar="FILE", help="Draw the times as SVG.")
    arguments = parser.parse_args()

    if arguments.file is not None and (arguments.rtt or arguments.cap):
        parser.error("nginx answers at once, so --file takes neither --rtt nor --cap")
    if arguments.rtt is None:
        arguments.rtt = 0.05 if arguments.file is None else 0.0
    if 0 in (arguments.jobs, arguments.runs, arguments.timeout, arguments.file):
        parser.error("--jobs, --runs, --timeout and --file must be more than 0")
    arguments.update |= arguments.chores  # A diff needs two runs.
    if unknown := set(arguments.tools or ()) - TOOLS.keys():
        parser.error(f"unknown tool {min(unknown)}; choose from {', '.join(TOOLS)}")
    if arguments.chart and not arguments.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {arguments.chart.parent}")
    return arguments
