"""A copy on the shelf, joined with the work on it."""

import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from werkzeug.exceptions import NotFound

from mirror.batch.sites import Running
from mirror.ui.form import Order
from mirror.ui.jobs import Crawl, Jobs, State, Task
from mirror.ui.shelf import Entry, Shelf, name_of


class Card(NamedTuple):
    """All that a page shows of one copy, taken at one moment."""

    root: Path
    entry: Entry
    crawl: Crawl | None
    state: State | None  # The crawl's, taken once, so that all parts of a page agree.
    task: Task | None
    is_busy: bool
    is_in_use: bool  # By another program.

    @property
    def name(self) -> str:
        return name_of(self.root)

    @property
    def link(self) -> str:
        return link(self.root)

    @property
    def hue(self) -> int:
        return zlib.crc32(self.name.encode()) % 360


def link(root: Path) -> str:
    """A copy's page, from the shelf's."""
    return f"copies/{quote(name_of(root), safe='')}/"


class Cards:
    """Makes the cards, and starts a crawl from one."""

    def __init__(self, shelf: Shelf, jobs: Jobs) -> None:
        self._shelf = shelf
        self._jobs = jobs

    def all(self) -> list[Card]:
        """Those crawled here come first, and keep their places. Then the newest."""
        crawled = list(reversed(self._jobs.crawls()))
        others = (self.of(root) for root in self._shelf.roots() if root not in crawled)
        return [*map(self.of, crawled), *sorted(others, key=lambda card: -card.entry.at)]

    def find(self, name: str) -> Path:
        """A name is looked up, and never made into a path."""
        for root in (*self._jobs.crawls(), *self._shelf.roots()):
            if name_of(root) == name:
                return root
        raise NotFound("That copy is not on the shelf. It may have been moved or deleted.")

    def of(self, root: Path) -> Card:
        crawl, task, shelf = self._jobs.crawls().get(root), self._jobs.task(root), self._shelf
        state = crawl.state if crawl else None
        is_busy = state not in (None, State.PAUSED, State.ENDED) or bool(task and task.is_busy)
        entry = shelf.known(root) if is_busy else shelf.entry(root)
        is_in_use = not is_busy and shelf.is_in_use(root)
        return Card(
            root=root,
            entry=entry,
            crawl=crawl,
            state=state,
            task=task,
            is_busy=is_busy,
            is_in_use=is_in_use,
        )

    def start(self, order: Order) -> None:
        """A crawl that carries on counts on from what is saved."""
        card = self.of(order.root)
        before, status = Running(card.name), card.entry.status
        if card.crawl and card.state is State.PAUSED:
            before = card.crawl.figures
        elif status and not (status.finished or status.last_run.was_update):
            before = Running(card.name, saved=status.files, pages=status.pages)
        self._jobs.crawl(order, before)
