"""Events as output: live on a terminal, plain lines in a pipe, or JSON lines."""

import contextlib
import sys
import time
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mirror.assets.words import amount, duration
from mirror.cli.terminal import complain, safe, say, say_json
from mirror.events import Event, Failure, Fetched, Listener, Notice, Progress, Summary, Verdict

if TYPE_CHECKING:
    from rich.live import Live

GONE = (404, 410)
_ACTIVE_SHOWN = 4
_FORECAST_EVERY = 30.0  # Seconds, where each one stays on the screen.


@contextlib.contextmanager
def listening(
    quiet: bool, verbose: bool, as_json: bool, plain: bool = False
) -> Iterator[Listener | None]:
    if as_json:
        yield lambda event: None if isinstance(event, Progress) else print_json(event)
    elif quiet:
        yield None
    elif verbose or plain or not sys.stdout.isatty():
        activities, next_forecast = {""}, time.monotonic() + _FORECAST_EVERY

        def show(event: Event) -> None:
            nonlocal next_forecast
            _plain(event, verbose)
            if isinstance(event, Progress) and event.sections and time.monotonic() > next_forecast:
                next_forecast = time.monotonic() + _FORECAST_EVERY
                say(f"{event.queued} URLs are queued. {forecast(event)}")
            if isinstance(event, Progress) and event.browsing not in activities:
                activities.add(event.browsing)
                say(event.browsing)

        yield show
    else:
        from rich.live import Live

        with Live(auto_refresh=False, transient=True) as live:
            yield _Panel(live).show


def print_json(value: Event | Summary) -> None:
    say_json(value, event=type(value).__name__.lower())


def _plain(event: Event, verbose: bool) -> None:
    if isinstance(event, Fetched) and verbose:
        for line in ("", f"( {event.number} )", f"URL: {event.url}"):
            say(line)
        say(f"FILE: {event.file or 'none, as it was read only for its links'}")
    elif isinstance(event, Fetched) and event.change != "unchanged":
        say(f"{event.change if event.file else 'read'} {event.url}")
    elif isinstance(event, Verdict):
        say(f"* {event.url} ... {event.verdict}")
    elif isinstance(event, Notice):
        say(event.message)
    elif isinstance(event, Failure) and event.referrer:
        is_dead = event.status in GONE and not event.counts
        say(f"{'broken link' if is_dead else 'failed'} {event.url}: {event.reason}")


def forecast(event: Progress) -> str:
    waiting = "Waiting: " + ", ".join(f"{count:,} in {name}" for name, count in event.sections)
    if event.seconds_left is None:
        return waiting
    return f"At least {duration(event.seconds_left)} left. {waiting}"


def show_failure(failure: Failure) -> None:
    source = f" (linked from {failure.referrer})" if failure.referrer else ""
    complain(f"{failure.url}: {failure.reason}{source}")


class _Panel:
    def __init__(self, live: "Live") -> None:
        self._live = live
        self._samples: deque[tuple[float, int]] = deque([(time.monotonic(), 0)], maxlen=15)

    def show(self, event: Event) -> None:
        from rich.text import Text

        if isinstance(event, Notice):
            self._live.console.print(Text(safe(event.message), "yellow"))
        if not isinstance(event, Progress):
            return
        self._samples.append((now := time.monotonic(), event.received))
        then, before = self._samples[0]
        rate = (event.received - before) / max(now - then, 0.2)
        text = Text(no_wrap=True, overflow="ellipsis")
        text.append(f"{event.saved} saved", "bold green").append(f"   {event.queued} queued   ")
        text.append(f"{event.failed} failed", "red" if event.failed else "")
        text.append(f"   {amount(event.received)}   {amount(rate)}/s")
        if event.sections:
            text.append(f"\n{safe(forecast(event))}")
        if event.browsing:
            text.append(f"\n{safe(event.browsing)}", "cyan")
        for url in [*event.active, *[""] * _ACTIVE_SHOWN][:_ACTIVE_SHOWN]:
            text.append(f"\n  {safe(url)}", "dim")
        self._live.update(text, refresh=True)
