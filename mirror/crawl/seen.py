"""`Crawler.seen`: every URL that the crawl has met, with its depth, its uses and its state."""

from collections.abc import Iterator

from mirror.model import Job, Links, Use

_USES = (1 << Use.BITS) - 1


class Seen:
    """To its users it is a list of the processed URLs, in order, with a constant-time `in`."""

    def __init__(self) -> None:
        self._order: list[str] = []
        self._processed: set[str] = set()
        # Depth and uses are packed into one number, to save memory.
        self._wanted: dict[str, int] = {}
        self._refused: dict[str, int] = {}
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
        for each in (self._wanted, self._refused, self._waiting, self._unproved):
            each.clear()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def is_wanted(self, url: str) -> bool:
        return url in self._wanted

    def is_waiting(self, url: str) -> bool:
        return url in self._waiting

    def is_unproved(self, url: str) -> bool:
        return url in self._unproved

    def is_done(self, url: str) -> bool:
        return url in self._processed and url in self._wanted and url not in self._waiting

    def uses(self, url: str) -> int:
        return self._wanted.get(url, 0) & _USES

    def depth(self, url: str) -> int:
        return self._wanted.get(url, 0) >> Use.BITS

    def unfamiliar(self, links: Links) -> list[tuple[str, int]]:
        """The links that name a new URL or a new use. On most pages, few do."""
        get = self._wanted.get
        return [
            (url, use)
            for url, use in links.items()
            if use & ~get(url, 0) & ~Use.MARKS or not get(url)
        ]

    def want(self, url: str, use: int, depth: int) -> None:
        """Add a URL, or add to what is known of it."""
        old = self._wanted.get(url, depth << Use.BITS)
        self._wanted[url] = min(depth, old >> Use.BITS) << Use.BITS | old & _USES | use & ~Use.MARKS
        self._refused.pop(url, None)

    def wait_for(self, job: Job) -> None:
        self._unproved.discard(job.url)
        self._waiting.add(job.url)

    def doubt(self, url: str) -> None:
        self._unproved.add(url)

    def refuse(self, url: str, use: int, depth: int) -> None:
        self._refused[url] = depth << Use.BITS | use

    def was_refused(self, url: str, use: int, depth: int) -> bool:
        """Whether a link at least as good as this one has been refused already."""
        if (old := self._refused.get(url)) is None:
            return False
        is_better = use & ~old & ~Use.MARKS or old & Use.MARKS & ~use or depth < old >> Use.BITS
        return not is_better
