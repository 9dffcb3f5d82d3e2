"""URLs that differ in spelling alone: by tracking parameters, or by the order of the others."""

import re

from mirror.urls.conventions import TRACKING_NAME

_TRACKING = re.compile(rf"(?:{TRACKING_NAME})=.*", re.I)


class Duplicates:
    """Remembers the first spelling of each URL that was met."""

    def __init__(self) -> None:
        self._first: dict[int, str] = {}

    def original(self, url: str) -> str:
        """The spelling to ask for. Of several orders, it is the first that was met."""
        base, _, query = url.partition("?")
        parts = [part for part in query.split("&") if not _TRACKING.fullmatch(part)]
        url = f"{base}?{'&'.join(parts)}" if any(parts) else base
        if len(parts) < 2 or not all("=" in part for part in parts):
            return url
        # The sort is stable, as the order of one name's values may matter.
        key = hash((base, *sorted(parts, key=lambda part: part.partition("=")[0])))
        return self._first.setdefault(key, url)
