"""The small parts that the report is put together from."""

from collections.abc import Sequence
from urllib.parse import unquote

from mirror import urls
from mirror.assets import Html, tag
from mirror.links.document import Document
from mirror.store.snapshot import Snapshot
from mirror.urls import media, naming

_LONGEST = 160
_TITLED = 300  # Past this many pages, the report names them by address alone.
_HEAD = 16 * 1024
_AT_FIRST = 5


def visible(text: str) -> str:
    """Short, and with no character that could hide or reorder its neighbours."""
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 30]}…{text[-29:]}"
    return "".join(filter(str.isprintable, " ".join(text.split())))


def href(path: str) -> str:
    return naming.relative(f"{naming.ADDED}/", path)


def listing(items: Sequence[Html], total: int, at_first: int = _AT_FIRST) -> Html:
    """A list that shows its first items, folds the others, and counts those that it lacks."""
    rows = [tag("li", item) for item in items]
    if total > len(rows):
        rows.append(tag("li.quiet", f"and {total - len(rows):,} more, too many to list here"))
    if len(rows) <= at_first + 1:
        return tag("ul.rows", *rows)
    summary = tag("summary", f"Show {len(items) - at_first:,} more")
    rest = tag("details.more", summary, tag("ul.rows", *rows[at_first:]))
    return Html.of(tag("ul.rows", *rows[:at_first]), rest)


class Names:
    """How a URL is shown to a reader."""

    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._titles: dict[str, str] = {}

    def address(self, url: str) -> str:
        url = self._copy.key(url)
        short = urls.target(url) if urls.origin(url) == self._copy.origin else url
        decoded = unquote(short)
        return visible(decoded if decoded.isprintable() and "\ufffd" not in decoded else short)

    def link(self, url: str, text: str = "") -> Html:
        """To the saved file, if there is one."""
        name, path = tag("bdi", text or self.address(url)), self._copy.paths.get(url)
        return tag("a", name, href=href(path)) if path else name

    def titled(self, url: str) -> Html:
        if title := self.title(url):
            return Html.of(self.link(url, title), " ", tag("bdi.quiet", self.address(url)))
        return self.link(url)

    def title(self, url: str) -> str:
        if url not in self._titles and len(self._titles) < _TITLED:
            self._titles[url] = self._read_title(url)
        return self._titles.get(url, "")

    def _read_title(self, url: str) -> str:
        capture = self._copy.captures.get(url)
        if not capture or capture.kind not in media.PAGES:
            return ""
        data = self._copy.originals.get(capture.digest) or b""
        if len(data) > _HEAD:  # At a tag, since half a character would mislead the sniffer.
            data = data[: data.rfind(b"<", 0, _HEAD) + 1]
        page = Document(data, capture.address, capture.kind, capture.charset).page
        titles = page.markup.select("title:not(svg title)") if page else []
        return visible(titles[0].text) if titles else ""
