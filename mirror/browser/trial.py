"""The short check with which a crawl that used a browser ends."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path

from mirror.assets.words import command_line, counted
from mirror.browser import checking
from mirror.browser.driver import Driver
from mirror.browser.sampling import Experience
from mirror.browser.visits import Original
from mirror.errors import MirrorError
from mirror.model import Links, Use
from mirror.results.verification import Finding, Group, Problem
from mirror.store.facts import Trial
from mirror.store.snapshot import Snapshot

_KEPT = 50
_LISTED = 5
_SEEN_IN_USE = (Problem.REQUEST, Problem.LOAD, Problem.SCRIPT, Problem.BLANK, Problem.STALLED)


def run(
    copy: Snapshot,
    driver: Driver,
    visited: Sequence[str],
    others: Collection[str],
    originals: Mapping[str, Original],
    go_on: Callable[[], bool],
) -> tuple[Trial, dict[str, Links]]:
    """It takes the first page, the one that needed most, and one that was not run on the site.

    It adds one with a frame, as frames are where files differ most from a site.

    Also returns what each asked for in vain.
    """

    def needs(url: str) -> int:
        visit = copy.visits.get(url)
        links = visit.links if visit else {}
        return sum(map(Use.is_observed, links.values()))

    def tick(stage: str, done: int, total: int) -> None:
        if not go_on():
            raise MirrorError("Interrupted.")

    unvisited = sorted(others)[len(others) // 2 :][:1]
    framing = islice((url for url in visited if _has_scripted_frame(copy, url)), 1)
    chosen = dict.fromkeys([visited[0], max(visited, key=needs), *unvisited, *framing])
    captures = filter(None, map(copy.captures.get, chosen))
    pages = list({each.path: each for each in captures if each.path}.values())
    explored = len(set(copy.visits.urls()))
    experience = Experience()  # A control that loaded nothing from the site needs nothing offline.
    for each in filter(None, map(copy.visits.get, visited)):
        experience.add(frozenset(each.code), frozenset(each.useless))
    try:
        judge = checking.use(
            copy, driver, pages, progress=tick, experience=experience, originals=originals
        )
    except MirrorError:
        return Trial(explored), {}
    return summed_up(explored, len(pages), judge.controls, judge.findings), judge.lacking


def _has_scripted_frame(copy: Snapshot, url: str) -> bool:
    frames = (link for link, use in copy.captures.links(url).items() if Use.is_frame(use))
    return any(frame.has_runtime for frame in filter(None, map(copy.capture_at, frames)))


def summed_up(explored: int, pages: int, controls: int, findings: Sequence[Finding]) -> Trial:
    lost = [str(f) for f in findings if f.group is Group.LOST and f.kind in _SEEN_IN_USE]
    doubts = (f for f in findings if f.group is not Group.LOST)
    other = [str(f) for f in doubts if f.kind in (Problem.SERVER, Problem.STALLED)]
    return Trial(
        explored=explored,
        pages=pages,
        controls=controls,
        failing=len(lost),
        faults=lost[:_KEPT],
        other=other[:_KEPT],
    )


def lines(trial: Trial, folder: Path) -> list[str]:
    done = f"Ran {counted(trial.explored, 'page')} in a browser"
    if not trial.pages:
        return [f"{done}. The copy was not tried offline."]
    done += f", then tried {counted(trial.pages, 'page')} and {counted(trial.controls, 'control')}"
    if not (faults := [*trial.faults, *trial.other]):
        return [f"{done} offline. Those worked."]
    found = [f"{done} offline. Not working:", *(f"  {each}" for each in faults[:_LISTED])]
    if (more := trial.failing + len(trial.other) - _LISTED) > 0:
        found.append(f"  and {more} more")
    repair = command_line("mirror", "verify", "--browser", "--repair", str(folder))
    if trial.failing:
        found.append(f"To fetch what is lacking: {repair}")
    return found
