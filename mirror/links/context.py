"""One walk over a document serves both to find its references and to replace them."""

from collections.abc import Callable
from dataclasses import dataclass

from mirror import urls
from mirror.model import Links, Use

Mapper = Callable[[str, int], str | None]
"""Takes an absolute URL and its `Use` bits. Returns the reference to write, or None to leave it."""

_NOT_A_URL = ("data:", "about:", "blob:")


@dataclass(frozen=True, slots=True)
class Context:
    base: str
    encoding: str
    mapper: Mapper
    # With <base href>, even "#top" leads away from the page.
    rebased: bool = False

    def map(self, reference: str, use: int) -> str | None:
        """What to write in place of a reference, or None when it stays."""
        head, mark, fragment = reference.partition("#")
        mapped = self.map_head(head, use)
        if mapped is None or ("#" in mapped and not mapped.startswith(_NOT_A_URL)):
            return mapped  # A redirect's own fragment wins, as in a browser.
        return mapped + mark + fragment

    def map_head(self, head: str, use: int) -> str | None:
        if not head.strip() and not (self.rebased and use & Use.LINK):
            return None
        url = urls.resolve(self.base, head, self.encoding)
        mapped = self.mapper(url, use) if url else None
        return None if mapped == head else mapped


def collector(links: Links) -> Mapper:
    def collect(url: str, use: int) -> None:
        links[url] = links.get(url, 0) | use

    return collect
