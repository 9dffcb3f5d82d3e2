"""`Crawler.seen`: every URL that the crawl has met, with its depth, its uses and its state."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mirror.model import Job, Links, Use


class _Refusal(NamedTuple):
    use: int
    depth: int


class Seen:
    """To its users it is a list of the processed URLs, in order, with a constant-time `in`."""

    def __init__(self) -> None:
        self._order: list[str] = []
        self._processed: set[str] = set()
        self._uses: dict[str, int] = {}  # Of each URL that is wanted.
        self._depths: dict[str, int] = {}
        self._refused: dict[str, _Refusal] = {}
        self._waiting: set[str] = set()
        self._unproved: set[str] = set()  # Guesses that were wrong, or are not yet asked for.

    def __contains__(self, url: object) -> bool:
        return url in self._processed

    def __iter__(self) -> Iterator[str]:
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> str:
        return self._order[index]

    def __eq__(self, other: object) -> bool:
        return self._order == (other._order if isinstance(other, Seen) else other)

    def __repr__(self) -> str:
        return repr(self._order)

    def append(self, url: str) -> None:
        """A URL has had its final outcome."""
        self._waiting.discard(url)
        if url not in self._processed:
            self._processed.add(url)
            self._order.append(url)

    def restart(self) -> None:
        """Forget all but the list, so that the site can be walked again."""
        for each in (self._uses, self._depths, self._refused, self._waiting, self._unproved):
            each.clear()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def some_waiting(self, most: int) -> list[str]:
        """A set's order is by hash, so these are a fair sample."""
        return list(islice(self._waiting, most))

    def is_wanted(self, url: str) -> bool:
        return url in self._uses

    def is_waiting(self, url: str) -> bool:
        return url in self._waiting

    def is_unproved(self, url: str) -> bool:
        return url in self._unproved

    def is_done(self, url: str) -> bool:
        return url in self._processed and url in self._uses and url not in self._waiting

    def uses(self, url: str) -> int:
        return self._uses.get(url, 0)

    def depth(self, url: str) -> int:
        return self._depths.get(url, 0)

    def unfamiliar(self, links: Links) -> list[tuple[str, int]]:
        """The links that name a new URL or a new use. On most pages, few do."""
        known = self._uses.get
        differing = ((url, use) for url, use in links.items() if use != known(url))
        return [
            (url, use)
            for url, use in differing
            if not known(url) or Use.adds_to(use, known(url, 0))
        ]

    def want(self, url: str, use: int, depth: int) -> None:
        """Add a URL, or add to what is known of it."""
        self._uses[url] = self.uses(url) | Use.without_marks(use)
        self._depths[url] = min(depth, self._depths.get(url, depth))
        self._refused.pop(url, None)

    def wait_for(self, job: Job) -> None:
        self._unproved.discard(job.url)
        self._waiting.add(job.url)

    def doubt(self, url: str) -> None:
        self._unproved.add(url)

    def refuse(self, url: str, use: int, depth: int) -> None:
        self._refused[url] = _Refusal(use, depth)

    def was_refused(self, url: str, use: int, depth: int) -> bool:
        """Whether a link at least as good as this one has been refused already."""
        old = self._refused.get(url)
        return old is not None and depth >= old.depth and not Use.is_stronger(use, old.use)
