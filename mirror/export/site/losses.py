"""What cannot work on a static host, gathered while the pages are written."""

from collections.abc import Iterator

from mirror import urls
from mirror.assets.words import counted
from mirror.model import Use

_SHOWN = 5


class Losses:
    """The forms and the unsaved links that were met, for the export's notes."""

    def __init__(self, origin: str) -> None:
        self._domain = urls.domain(origin)
        self._forms: dict[str, str] = {}  # Each with the first page that has it.
        self._links: dict[str, str] = {}
        self._queries: dict[str, str] = {}
        self._hosts: dict[str, str] = {}

    def form(self, action: str, page: str) -> None:
        self._forms.setdefault(urls.path(action), page)

    def unsaved(self, url: str, use: int, page: str, has_path: bool) -> None:
        """`has_path` says that it would be answered, were it not for its query or its ending."""
        if urls.domain(url) != self._domain:
            if Use.is_needed(use):
                self._hosts.setdefault(urls.authority(url), page)
        elif Use.is_certain(use) and has_path and "?" in url:
            self._queries.setdefault(urls.target(url), page)
        elif Use.is_certain(use) and not has_path:
            self._links.setdefault(urls.target(url), page)

    def lines(self) -> Iterator[str]:
        for found, noun, plural, problem in (
            (self._forms, "address", "addresses", "Forms cannot work. They are sent to {}:"),
            (self._links, "address", "addresses", "Pages refer to {} that the copy lacks:"),
            (self._queries, "link", "", "The query is ignored in {}, as the copy lacks its page:"),
            (self._hosts, "other host", "", "Pages still load files from {}:"),
        ):
            if found:
                yield problem.format(counted(len(found), noun, plural))
            for name in sorted(found)[:_SHOWN]:
                yield f"  {name}  (on {urls.target(found[name])})"
            if len(found) > _SHOWN:
                yield f"  and {len(found) - _SHOWN:,} more"
