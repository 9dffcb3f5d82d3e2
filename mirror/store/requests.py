"""What scripts sent with their requests, so that an update can ask in the same way."""

import json

from mirror.store.journal import Journal, loads
from mirror.urls.exchanges import Request


class Requests:
    """By the URL under which `urls/exchanges.py` files each. A plain GET has no row."""

    def __init__(self, journal: Journal) -> None:
        self._run = journal.run

    def get(self, url: str) -> Request | None:
        sql = "SELECT method, headers, body FROM requests WHERE url = ?"
        row = self._run(sql, url).fetchone()
        return Request(row[0], loads(row[1]), row[2]) if row else None

    def put(self, url: str, request: Request) -> None:
        headers = json.dumps(request.headers)
        sql = "REPLACE INTO requests VALUES (?, ?, ?, ?)"
        self._run(sql, url, request.method, headers, request.body)

    def drop_unused(self) -> None:
        tables = ("captures", "versions", "redirects", "attempts", "skipped")
        unused = (f"NOT EXISTS (SELECT 1 FROM {t} WHERE url = requests.url)" for t in tables)
        self._run(f"DELETE FROM requests WHERE {' AND '.join(unused)}")
