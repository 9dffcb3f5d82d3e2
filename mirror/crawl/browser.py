"""What the crawl asks of a browser. `browser/exploration.py` is the one that really drives one."""

from collections.abc import Iterable
from typing import Protocol

from mirror.crawl.result import Result
from mirror.model import Job


class Browser(Protocol):
    """Every method is called by the crawl's owner. The browser's own news comes by the inbox."""

    @property
    def is_busy(self) -> bool:
        """Whether a page is open, so that more news will come."""

    def begin(self) -> None:
        """Raises UsageError if a browser was asked for and there is none."""

    def explore_again(self, pages: Iterable[str]) -> None:
        """Run some pages on the site, whatever the options say, once the crawl has met them."""

    def settled(self, job: Job, result: Result | None) -> None:
        """A job has had its outcome. There is no result if it needed no request."""

    def advance(self, is_queue_empty: bool) -> bool:
        """Do what is due, such as opening pages. Returns whether there was anything."""

    def try_copy(self) -> bool:
        """Use the converted files. Returns whether that has led to more work."""

    def finish(self, is_complete: bool) -> None:
        """Record what was done, for the summary."""

    def close(self) -> None:
        """End the browser's process."""
