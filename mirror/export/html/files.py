"""The files that a page uses, read from the copy and written as data: URLs."""

import base64
import re

from mirror import limits
from mirror.export.task import Task
from mirror.links.document import Document
from mirror.model import Capture
from mirror.offline.resolver import Resolver
from mirror.policy.matching import Purpose
from mirror.urls import media

NOTHING = "data:,"
_TOTAL_SIZE = 256 * limits.MB  # Of all that one page embeds, counting each use of a file.
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.A)


class Files:
    """Finds each file, and keeps count of what the page has had and what it lacks."""

    def __init__(self, task: Task, loaded: frozenset[str] | None) -> None:
        """`loaded` has the URLs that a browser asked for, or is None if none ran the page."""
        self.was_run = loaded is not None
        self.removed_selectors = task.copy.options.remove
        self._task = task
        self._loaded = loaded
        self._resolver = Resolver(task.copy)
        self._lacking: dict[str, None] = {}
        self._room = _TOTAL_SIZE

    @property
    def lacking(self) -> list[str]:
        return list(self._lacking)

    def find(self, url: str) -> Capture | None:
        place = self._resolver.resolve(url, Purpose.ASSET)
        return self._task.copy.captures.get(place.url) if place else None

    def is_unused(self, capture: Capture) -> bool:
        """Whether a browser showed the page without asking for a file."""
        return self._loaded is not None and capture.url not in self._loaded

    def data_url(self, url: str) -> str:
        capture = self.find(url)
        data = self._read(url, None if capture and capture.is_page else capture)
        if capture is None or data is None:
            return NOTHING
        is_plain = _MEDIA_TYPE.fullmatch(capture.media_type)
        return encoded(capture.media_type if is_plain else media.BINARY, data)

    def document(self, url: str, charset: str = "") -> Document | None:
        """`charset` is for a file that was sent with none."""
        capture = self.find(url)
        data = self._read(url, capture)
        if capture is None or data is None:
            return None
        is_declared = data.startswith(b"@charset")
        charset = capture.charset or ("" if is_declared else charset)
        return Document(data, capture.address, capture.kind, charset)

    def _read(self, url: str, capture: Capture | None) -> bytes | None:
        data = self._task.read(capture) if capture and capture.size <= self._room else None
        if data is None:
            self._lacking[url] = None
        else:
            # Even an empty file takes room, so that files which name each other come to an end.
            self._room -= max(len(data), 1024)
        return data


def encoded(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
