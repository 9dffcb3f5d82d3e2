"""Answering a crawl from WARC and WACZ files. Nothing here opens a connection."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from email.utils import formatdate

from mirror import urls
from mirror.archives.client import DATE, DEAD, ArchiveClient, LackingError
from mirror.archives.collection import Collection, Found
from mirror.net import recorded
from mirror.net.client import Outgoing
from mirror.options import Options
from mirror.urls import exchanges


class FileClient(ArchiveClient):
    """Gives the response that was recorded for each request."""

    def __init__(
        self, options: Options, starts: Sequence[urls.Typed], collection: Collection
    ) -> None:
        super().__init__(options, starts)
        self._collection = collection
        self._readers: set[int] = set()  # The threads that have a response open.

    @contextlib.contextmanager
    def open(self, outgoing: Outgoing) -> Iterator[recorded.Response]:
        request = exchanges.Request(
            method="GET" if outgoing.form is None else "POST",
            headers={name.lower(): value for name, value in outgoing.headers.items()},
            body=outgoing.form or b"",
        )
        found = self._collection.find(outgoing.url, request)
        if found is None or (found.entry.status >= 400 and found.entry.status not in DEAD):
            raise LackingError
        self._readers.add(threading.get_ident())
        self.peak = max(self.peak, len(self._readers))
        try:
            with contextlib.closing(self._response(found)) as response:
                yield response
        finally:
            self._readers.discard(threading.get_ident())

    def listed(self, domain: str) -> Iterator[list[str]]:
        return self._collection.urls(domain)

    def _response(self, found: Found) -> recorded.Response:
        entry = found.entry
        with self._collection.open(found.original) as record:
            response = recorded.response(entry.status, record.head.fields, record.body())
        if entry.content_type:  # A revisit may share its body with a file of another type.
            response.headers["Content-Type"] = entry.content_type
        if entry.date:
            response.headers[DATE] = formatdate(entry.date, usegmt=True)
        return response
