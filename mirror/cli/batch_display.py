"""One progress display and one closing table for all the sites of a batch."""

import contextlib
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from mirror.assets.words import amount, counted
from mirror.batch.sites import News, Outcome, Running
from mirror.cli.display import show_failure
from mirror.cli.summary import with_flag
from mirror.cli.terminal import complain, say, say_json, say_table, table
from mirror.errors import Exit
from mirror.events import Failure, Summary

if TYPE_CHECKING:
    from rich.live import Live

_RUNNING_SHOWN = 12
_REDRAW_EVERY = 0.1
_LISTED = 3
_TITLES = ("Site", "Files", "Received", "Failed", "Time", "Result")
_NOT_WHOLE = "not whole"


class Board:
    """Is told each site's news, and shows it live, as lines or as JSON."""

    def __init__(self, names: Sequence[str], quiet: bool, as_json: bool) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._names = names
        self._quiet = quiet
        self._as_json = as_json
        self._running: dict[str, Running] = {}
        self._live: Live | None = None
        self._started = time.monotonic()
        self._next_draw = 0.0

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        if self._quiet or self._as_json or not sys.stdout.isatty():
            yield
            return
        from rich.live import Live

        with Live(auto_refresh=False, transient=True) as self._live:
            self._draw(self._live)
            yield

    def tell(self, news: News) -> None:
        if isinstance(news, Running):
            self._running[news.site] = news
        else:
            self._running.pop(news.site, None)
            self.outcomes[news.site] = news
            self._ended(news)
        if self._live and (isinstance(news, Outcome) or time.monotonic() >= self._next_draw):
            self._draw(self._live)

    def close(self, folder: Path, dry_run: bool) -> None:
        if self._quiet or self._as_json:
            return
        say()
        rows = (_row(name, self.outcomes.get(name), dry_run) for name in self._names)
        say_table([_TITLES, *rows], figures=range(1, 5))
        ended = [self.outcomes[name] for name in self._names if name in self.outcomes]
        for outcome in ended:
            if remarks := list(_remarks(outcome)):
                say()
                say(f"{outcome.site}:")
            for remark in remarks:
                say(f"  {remark}")
        complete = sum(_is_complete(each) and _result(each) != _NOT_WHOLE for each in ended)
        seconds = time.monotonic() - self._started
        say()
        say(f"{complete} of {counted(len(self._names), 'site')} complete in {seconds:.1f} seconds.")
        if dry_run:
            say("Dry run, so nothing was saved.")
        elif sum(map(_is_complete, ended)) < len(self._names):
            say("Run the same command again to carry on.")
        if not dry_run and any(each.summary and each.summary.files for each in ended):
            say(f"Copies: {folder}")

    def _ended(self, outcome: Outcome) -> None:
        if self._as_json:
            say_json(outcome, event="site")
        elif self._quiet:
            _complain_of(outcome)
        elif not self._live:
            say(f"[{len(self.outcomes)}/{len(self._names)}] {outcome.site}: {_result(outcome)}")

    def _draw(self, live: "Live") -> None:
        from rich.console import Group
        from rich.text import Text

        self._next_draw = time.monotonic() + _REDRAW_EVERY
        text = Text(no_wrap=True, overflow="ellipsis")
        text.append(f"{len(self.outcomes)} of {counted(len(self._names), 'site')} done", "bold")
        text.append(f"   {len(self._running)} running")
        if failed := sum(bool(outcome.exit_code) for outcome in self.outcomes.values()):
            text.append(f"   {failed} with errors", "red")
        rows: list[Sequence[str | Text]] = [
            (
                f"  {each.site}",
                Text(f"{each.saved} saved", "green"),
                f"{each.queued} queued",
                Text(f"{each.failed} failed", "red" if each.failed else ""),
                amount(each.received),
            )
            for each in islice(self._running.values(), _RUNNING_SHOWN)
        ]
        live.update(Group(text, table(rows, figures=range(1, 5))), refresh=True)


def _errors(summary: Summary) -> list[Failure]:
    return [failure for failure in summary.failures if failure.counts]


def _is_complete(outcome: Outcome) -> bool:
    """Whether the run succeeded. The copy may still lack something, as `_remarks` tells."""
    return bool(outcome.summary and not outcome.exit_code and not outcome.summary.stopped)


def _result(outcome: Outcome) -> str:
    summary = outcome.summary
    if outcome.exit_code == Exit.INTERRUPTED:
        return "interrupted"
    if not summary or (outcome.exit_code and not summary.fetched):
        return "failed"
    if not _is_complete(outcome):
        return "incomplete"
    if summary.status and not summary.status.whole:
        return _NOT_WHOLE
    if not summary.update:
        return "complete"
    counts = {"added": summary.added, "changed": summary.changed, "gone": summary.gone}
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "unchanged"


def _row(name: str, outcome: Outcome | None, dry_run: bool) -> Sequence[str]:
    if not outcome or not (summary := outcome.summary):
        return name, "-", "-", "-", "-", _result(outcome) if outcome else "not started"
    files = sum(line.files for line in summary.sizes) if dry_run else summary.files
    figures = str(files), amount(summary.received), str(len(_errors(summary)))
    return name, *figures, f"{summary.seconds:.1f} s", _result(outcome)


def _remarks(outcome: Outcome) -> Iterator[str]:
    if not (summary := outcome.summary):
        yield outcome.error
        return
    errors = _errors(summary)
    yield from (f"{failure.url}: {failure.reason}" for failure in errors[:_LISTED])
    if len(errors) > _LISTED:
        where = f", in {summary.report}" if summary.report else ""
        yield f"and {len(errors) - _LISTED} more{where}"
    if summary.stopped and outcome.exit_code != Exit.INTERRUPTED:
        yield summary.stopped
    if summary.status:
        yield from map(with_flag, summary.status.missing)
    yield from summary.notices


def _complain_of(outcome: Outcome) -> None:
    if not outcome.summary:
        complain(f"{outcome.site}: {outcome.error}")
        return
    for failure in _errors(outcome.summary):
        show_failure(failure)
    if outcome.summary.stopped and outcome.exit_code:
        complain(f"{outcome.site}: {outcome.summary.stopped}")
