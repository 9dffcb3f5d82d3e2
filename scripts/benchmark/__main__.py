"""Run the race, and print its medians."""

import contextlib
import os
import platform
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmark import arguments, chart, nginx, sites
from benchmark.measure import Run, RunError, measure, median
from benchmark.server import Server, Traffic
from benchmark.tools import CHORES, PYTHON, TOOLS
from mirror.assets.words import amount, counted

_UPDATE = "unchanged update"


class Course(NamedTuple):
    title: str
    url: str
    traffic: Callable[[], Traffic]


class Result(NamedTuple):
    tool: str
    label: str
    first: Run
    later: dict[str, Run]  # What was then done with the copy.


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def find_site(name: str) -> tuple[str, sites.Site]:
    if name.isdecimal() and int(name):
        return f"{int(name):,} generated pages", sites.generated(int(name))
    title, folder = sites.MANUALS.get(name, (Path(name).resolve().name, name))
    if not Path(folder, "index.html").is_file():
        hint = " docs/contributing/development.md names its package." * (name in sites.MANUALS)
        sys.exit(f"bench: there is no index.html in {folder}.{hint}")
    return title, sites.folder(Path(folder))


@contextlib.contextmanager
def serving(given: Namespace) -> Iterator[Course]:
    if given.file:
        with nginx.serving_file(given.file) as url:
            yield Course(f"One {amount(given.file)} file from nginx", url, Traffic)
        return
    title, site = find_site(given.site)
    server = Server(site, given.rtt, given.cap)
    capped = f", {given.cap} served at once" * bool(given.cap)
    setting = f"{given.rtt * 1000:g} ms round trip, {counted(given.jobs, 'connection')}{capped}"
    with server.running() as url:
        yield Course(f"{title}, {setting}", url, server.take_traffic)


def choose_tools(given: Namespace) -> list[str]:
    # The small crawlers hold a body in memory, so a large file is not for them.
    rivals = {name: tool for name, tool in TOOLS.items() if name not in ("auto", "default")}
    usual = [n for n, tool in rivals.items() if not (given.file and tool.is_small)]
    names = list(dict.fromkeys(given.tools or usual))
    for name in names:
        if not TOOLS[name].is_installed and given.tools:
            sys.exit(f"bench: {name} is not installed.")
        if not TOOLS[name].is_installed:
            note(f"{name} is not installed, so it is left out.")
    return [name for name in names if TOOLS[name].is_installed]


def steps(name: str, course: Course, given: Namespace) -> dict[str, list[str]]:
    """The commands for a fresh copy, and for whatever is then done with it."""
    tool = TOOLS[name]
    command = tool.command(course.url, given.jobs, given.rtt)
    found = {"first": command}
    if given.update and not tool.is_small:
        found[_UPDATE] = command
    if given.chores and tool.title == "mirror":
        found["resume"] = [*command, "-nc"]
        found |= {label: [*tool.program, *words.split()] for label, words in CHORES.items()}
    return found


def heat(commands: Iterable[list[str]], course: Course, given: Namespace) -> list[Run]:
    with tempfile.TemporaryDirectory(prefix="bench-") as out:
        return [measure(each, Path(out), course.traffic, given.timeout) for each in commands]


def race(names: list[str], course: Course, given: Namespace) -> list[Result]:
    """The tools take turns, so that a change in the machine's load falls on all of them."""
    labels = {name: TOOLS[name].label() for name in names}
    commands = {name: steps(name, course, given) for name in names}
    heats: dict[str, list[list[Run]]] = {name: [] for name in names}
    for number in range(1, given.runs + 1):
        for name in list(heats):
            try:
                heats[name].append(runs := heat(commands[name].values(), course, given))
            except RunError as error:
                note(f"{name} failed: {error}")
                del heats[name]
            else:
                times = ", then ".join(f"{run.seconds:.2f} s" for run in runs)
                note(f"Run {number} of {given.runs}: {name} {times}")
    results = []
    for name, done in heats.items():
        medians = dict(zip(commands[name], map(median, zip(*done, strict=True)), strict=True))
        results.append(Result(name, labels[name], medians.pop("first"), medians))
    return results


def limit(run: Run, given: Namespace) -> float:
    """No client with that many connections, and one request at a time on each, is faster."""
    return float(run.requests * given.rtt / min(given.jobs, given.cap or given.jobs))


def cells(label: str, run: Run, given: Namespace) -> list[str]:
    ratio = f"{run.seconds / floor:.2f}" if (floor := limit(run, given)) else "-"
    counts = [f"{n:.0f}" if run.requests else "-" for n in (run.requests, run.bodies, run.at_once)]
    times = [f"{run.seconds:.2f} s", ratio, f"{run.cpu:.2f} s"]
    sizes = [amount(run.peak_bytes), f"{run.files:.0f}", amount(run.saved_bytes)]
    return [label, *times, *sizes, *counts]


def print_table(results: list[Result], given: Namespace) -> None:
    heads = "Tool,Time,x limit,CPU,Memory,Files,Saved,Requests,Bodies,At once"
    rows = [heads.split(",")]
    for result in results:
        rows.append(cells(result.label, result.first, given))
        for label, run in result.later.items():
            # wget can stop at the first 304, and that time must not pass for a fast update.
            gave_up = label == _UPDATE and run.requests < result.first.requests / 2
            rows.append(cells(f"  {label}{', gave up early' * gave_up}", run, given))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *figures in rows:
        print(label.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), sep="  ")


def bar(result: Result) -> chart.Bar:
    tool, seconds = TOOLS[result.tool], result.first.seconds
    if tool.is_small:
        return chart.Bar(result.label, seconds, "small")
    return chart.Bar(result.label, seconds, "ours" if tool.title == "mirror" else "other")


def main() -> int:
    given = arguments.parse()
    names = choose_tools(given)
    with serving(given) as course:
        results = race(names, course, given)
    if not results:
        return 1
    machine = f"{platform.system()} {platform.machine()}, {counted(os.cpu_count() or 1, 'core')}"
    method = f"Median of {counted(given.runs, 'run')}, start to exit. {machine}, {PYTHON}."
    print(course.title, method, "", sep="\n")
    print_table(results, given)
    if given.chart:
        bars, floor = list(map(bar, results)), limit(results[0].first, given)
        given.chart.write_text(chart.draw(course.title, method, bars, floor), encoding="utf-8")
    return int(len(results) < len(names))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
