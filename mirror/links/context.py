"""One walk over a document serves both to find its references and to replace them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from mirror import urls
from mirror.model import Links, Use

Mapper = Callable[[str, int], str | None]
"""Takes an absolute URL and its `Use` bits. Returns the reference to write, or None to leave it."""

GIVEN = "data-mirror-url"
"""Holds an href or a src as the site wrote it, which is what its scripts and selectors expect."""

UNAVAILABLE = "about:invalid#"
"""Put before a URL, it is never fetched, and still says what was there."""

# Browsers ignore tabs and line breaks in a URL. On Windows, `C:/` names a file too.
_LOCAL_FILE = re.compile(r"[\0- ]*(f\s*i\s*l\s*e\s*:|[a-z]\s*[:|]\s*[/\\])", re.I)
_NOT_A_URL = ("data:", "about:", "blob:")


@dataclass(slots=True)
class Context:
    """What a reference is resolved against, and what to do with the URL."""

    base: str
    encoding: str
    mapper: Mapper
    # With <base href>, even "#top" leads away from the page.
    rebased: bool = False
    resolved: dict[str, str | None] = field(default_factory=dict)  # Kept from walk to walk.
    keeps_given: bool = False  # See `GIVEN`.
    blocks_files: bool = False  # A page on the web cannot refer to a local file, and nor may ours.

    def map(self, reference: str, use: int) -> str | None:
        """What to write in place of a reference, or None when it stays."""
        head = reference.partition("#")[0]
        mapped = self.map_head(head, use)
        return mapped if mapped is None else with_fragment(mapped, reference[len(head) :])

    def map_head(self, head: str, use: int) -> str | None:
        if not head.strip() and not (self.rebased and Use.is_link(use)):
            return None
        if (url := self.resolved.get(head, "")) == "":
            url = self.resolved[head] = urls.resolve(self.base, head, self.encoding)
        if url is None and self.blocks_files and _LOCAL_FILE.match(head):
            return UNAVAILABLE + "file:"
        mapped = self.mapper(url, use) if url else None
        return None if mapped == head else mapped


def with_fragment(mapped: str, fragment: str) -> str:
    """A redirect's own fragment wins, as in a browser."""
    return mapped if "#" in mapped and not mapped.startswith(_NOT_A_URL) else mapped + fragment


def collector(links: Links) -> Mapper:
    def collect(url: str, use: int) -> None:
        old = links.get(url)
        links[url] = use if old is None else Use.in_one_page(old, use)

    return collect
