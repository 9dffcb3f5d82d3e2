"""Completing the families of the files that only a browser found. See `browser.families`."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from mirror import limits, urls
from mirror.browser import series
from mirror.browser.series import Table
from mirror.crawl.follower import Follower
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.model import Ancestry, Capture, Job, Use
from mirror.store.store import Store
from mirror.urls import media
from mirror.urls.media import Kind

_MOST_ALIKE = 20  # Members with the very same bytes. A server that gives more answers anything.
_TABLES_PER_FOLDER = 3  # Files of one folder whose names are looked for in the scripts.


class _Guess(NamedTuple):
    """A URL that may be of the same family as one that a page asked for."""

    url: str
    first: str  # The member that a page asked for.
    use: int
    table: Table | None = None


class Families:
    """Guesses the siblings of a file, and guesses further from each that proves right."""

    def __init__(self, seen: Seen, store: Store, stats: Stats, follower: Follower) -> None:
        self._seen = seen
        self._store = store
        self._stats = stats
        self._follower = follower
        self._members: set[str] = set()
        self._asked: dict[str, _Guess] = {}
        self._answered: deque[_Guess] = deque()
        self._sizes: Counter[str] = Counter()
        self._alike: Counter[tuple[str, str]] = Counter()
        self._searches: Counter[tuple[str, str]] = Counter()

    def __contains__(self, url: str) -> bool:
        return url in self._members

    @property
    def is_due(self) -> bool:
        return bool(self._answered)

    def begin(self, first: Capture, scripts: Iterable[str]) -> list[Job]:
        """`scripts` are the URLs of those that the page has, among which a table may be."""
        if first.url in self._members or not series.is_file(first.url):
            return []
        self._members.add(first.url)
        use = Use.POSSIBLE_PAGE if first.kind in media.PAGES else Use.DATA | Use.reading(first.uses)
        guess = _Guess(first.url, first.url, use | Use.OBSERVED)
        jobs = self._count_on(guess) if series.starts_series(first.url) else []
        self._searches[place := (urls.folder(first.url), first.media_type)] += 1
        if self._searches[place] <= _TABLES_PER_FOLDER:
            texts = map(self._text, map(self._store.capture_at, scripts))
            for table in series.tables(first.url, filter(None, texts)):
                jobs += self._ask(table.guesses(), guess._replace(table=table))
        return jobs

    def settled(self, url: str) -> None:
        if guess := self._asked.pop(url, None):
            self._answered.append(guess)

    def step(self) -> list[Job]:
        jobs: list[Job] = []
        while self._answered:
            guess = self._answered.popleft()
            if not (capture := self._store.capture_at(guess.url)):
                continue
            self._link(guess)
            self._alike[guess.first, capture.digest] += 1
            # Map tiles can be identical, so equal images do not end the series.
            is_image = capture.media_type.startswith("image/")
            if not is_image and self._alike[guess.first, capture.digest] > _MOST_ALIKE:
                continue
            if not guess.table or series.starts_series(guess.url):
                jobs += self._count_on(guess._replace(table=None))
            if guess.table:
                guess.table.reward()
                guess.table.read(self._text(capture))
                jobs += self._ask(guess.table.guesses(), guess)
        return jobs

    def _count_on(self, guess: _Guess) -> list[Job]:
        """Not on other hosts, whose tiles are not ours to take in bulk."""
        is_own = urls.domain(guess.url) == urls.domain(self._store.origin)
        return self._ask(series.neighbours(guess.url), guess) if is_own else []

    def _ask(self, found: Iterable[str], like: _Guess) -> list[Job]:
        jobs: list[Job] = []
        for url in found:
            if url in self._members:
                if like.table and url in self._store.paths:
                    like.table.reward()
                continue
            if self._sizes[like.first] >= limits.FAMILY:
                self._stats.notice(
                    f"Files like {like.first} go on past {limits.FAMILY}, so some may be missing."
                )
                break
            self._members.add(url)
            self._sizes[like.first] += 1
            self._asked[self._store.key(url)] = like._replace(url=url)
            depth = self._seen.depth(like.first)
            jobs += self._follower.admit(url, like.use, depth, self._parent(like), Ancestry())
            if self._seen.is_done(url):
                self.settled(url)
        return jobs

    def _parent(self, guess: _Guess) -> Job:
        return Job(guess.first, page_origin=self._store.origin)

    def _link(self, guess: _Guess) -> None:
        """Or nothing would lead to it, and an update would take it for gone."""
        if first := self._store.captures.get(guess.first):
            links = self._store.captures.links(first.url)
            if guess.url not in links:
                self._store.put(first, links | {guess.url: guess.use})

    def _text(self, capture: Capture | None) -> str:
        is_text = capture and capture.kind in (Kind.SCRIPT, Kind.JSON, *media.PAGES)
        if not (capture and is_text and capture.size <= limits.PARSED_SIZE):
            return ""
        return (self._store.body(capture) or b"").decode("latin-1")
