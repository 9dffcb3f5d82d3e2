"""--max-pages: which pages have a place in the copy."""

from collections import deque

from mirror.model import Job, Use
from mirror.urls import media


class PageLimit:
    """Counts pages, and keeps those past the limit in case a place comes free."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._pages: set[str] = set()
        self._overflow: deque[Job] = deque()

    def admits(self, job: Job) -> bool:
        if not self._most or not Use.is_link(job.use) or media.expected(job.url) != media.HTML:
            return True
        if len(self._pages) >= self._most and job.url not in self._pages:
            self._overflow.append(job)
            return False
        self._pages.add(job.url)
        return True

    def release(self, url: str) -> Job | None:
        """A page came to nothing. Returns the one that may have its place."""
        if url not in self._pages:
            return None
        self._pages.remove(url)
        return self._overflow.popleft() if self._overflow else None
