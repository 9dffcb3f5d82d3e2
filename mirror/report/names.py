"""How a URL is shown to a reader, and where its file is from `_mirror/`."""

from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.links.document import Document
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.naming import href_from_own_page

_LONGEST = 160
_TITLED = 300  # Past this many pages, the report names them by address alone.
_HEAD = 16 * 1024


def visible(text: str) -> str:
    """Short, and with no character that could hide or reorder its neighbours."""
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 30]}…{text[-29:]}"
    return "".join(filter(str.isprintable, " ".join(text.split())))


class Name(NamedTuple):
    """A URL as the report shows it."""

    address: str
    href: str = ""  # Of the saved file.
    title: str = ""


class Names:
    """Makes each `Name`, and reads each title once."""

    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._titles: dict[str, str] = {}

    def address(self, url: str) -> str:
        url = self._copy.key(url)
        short = urls.target(url) if urls.origin(url) == self._copy.origin else url
        decoded = unquote(short)
        return visible(decoded if decoded.isprintable() and "\ufffd" not in decoded else short)

    def linked(self, url: str) -> Name:
        return Name(
            self.address(url), href_from_own_page(self._copy.paths.get(self._copy.key(url), ""))
        )

    def titled(self, url: str) -> Name:
        return self.linked(url)._replace(title=self.title(url))

    def title(self, url: str) -> str:
        if url not in self._titles and len(self._titles) < _TITLED:
            self._titles[url] = visible(title_of(self._copy, url))
        return self._titles.get(url, "")


def title_of(copy: Snapshot, url: str) -> str:
    """Only the start of the page is parsed, as every run waits for the report."""
    capture = copy.captures.get(url)
    if not capture or capture.kind not in media.PAGES:
        return ""
    data = copy.originals.get(capture.digest) or b""
    end = max(_HEAD, data.find(b"</title") + len(b"</title><"))
    if len(data) > end:  # At a tag, since half a character would mislead the sniffer.
        data = data[: data.rfind(b"<", 0, end) + 1]
    page = Document(data, capture.address, capture.kind, capture.charset).page
    titles = page.markup.select("title:not(svg title)") if page else []
    return " ".join(titles[0].text.split()) if titles else ""
