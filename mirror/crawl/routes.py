"""Pages that come with the status 404.

A static host answers an app's routes with the app itself, and with that status. So does a server
that is set up wrongly, for real pages. A visitor sees those pages, so a copy should have them.
"""

import html
import re
import threading

from mirror import limits, urls
from mirror.model import Body, Job
from mirror.net import visit
from mirror.net.client import Client

_SAYS_MISSING = re.compile(r"\b404\b|not (be )?found|no longer|n.t (find|exist)|not exist", re.I)
_WORD = re.compile(r"\w{3,}")
_MADE_UP = "mirror-checks-a-missing-page"
_FEWEST_WORDS = 20
_MOST_FOLDERS = 20


class Routes:
    """Tells such a page from an error page. Any thread may ask."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._error_pages: dict[str, frozenset[str] | None] = {}  # Their words, by folder.

    def is_page(self, job: Job, body: Body) -> bool:
        from mirror.links import reading, traits  # The first request does not wait for the parsers.

        document = reading.document_of(body, job)
        if not (document and document.page) or _SAYS_MISSING.search(document.page.words):
            return False
        if traits.is_empty_shell(document):
            return True
        words = set(_WORD.findall(document.page.words)) - set(_WORD.findall(job.url))
        if len(words) < _FEWEST_WORDS or (usual := self._error_page(job.address)) is None:
            return False
        return len(words - usual) >= max(_FEWEST_WORDS, len(words) / 2)

    def _error_page(self, url: str) -> frozenset[str] | None:
        """What the site says of a URL that is made up, beside this one."""
        folder = urls.origin(url) + urls.path(url).rstrip("/").rpartition("/")[0] + "/"
        with self._lock:
            if folder not in self._error_pages and len(self._error_pages) < _MOST_FOLDERS:
                self._error_pages[folder] = self._ask(folder + _MADE_UP)
            return self._error_pages.get(folder)

    def _ask(self, url: str) -> frozenset[str] | None:
        try:
            answer = visit.visit(self._client, url, most=limits.ROUTE_SIZE, follows=False)
        except visit.VisitError:
            return None
        text = answer.content.decode(errors="replace")
        return frozenset(_WORD.findall(html.unescape(text))) if answer.status == 404 else None
