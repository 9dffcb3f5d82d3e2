"""What a converted file refers to, as BeautifulSoup reads it.

The crawl finds links with another parser, so a link that it missed shows up here.
"""

import contextlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bs4 import BeautifulSoup, ParserRejectedMarkup
from bs4.filter import SoupStrainer

from mirror.links import attributes, css, markup
from mirror.links.context import Context
from mirror.links.text import Text
from mirror.urls.media import Kind

_LINKS = {"a": ("href", "xlink:href"), "area": ("href",)}
_LOADS = {
    **dict.fromkeys(("img", "script", "iframe", "frame", "embed", "input"), ("src",)),
    **dict.fromkeys(("audio", "source", "track"), ("src",)),
    **dict.fromkeys(("body", "table", "td", "th"), ("background",)),
    "video": ("src", "poster"),
    "object": ("data",),
}
_SVG_LOADS = ("image", "use", "feimage")
_LOADED_RELS = frozenset({"stylesheet", "icon"})
# Browsers see only text in these, whatever it looks like.
_RAW = frozenset(
    {"style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "plaintext"}
)


@dataclass(slots=True)
class Reading:
    """What one file links to, loads and offers as anchors."""

    links: set[str] = field(default_factory=set)
    loads: set[str] = field(default_factory=set)
    anchors: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Noting(Context):
    """Keeps references as they are written."""

    found: set[str] = field(default_factory=set)

    def map(self, reference: str, use: int) -> None:
        self.found.add(reference)


def _noting(found: set[str]) -> Context:
    return _Noting("", "", lambda url, use: None, found=found)


class _Reader(SoupStrainer):
    """Sees each tag as it is parsed and builds almost no tree, which saves most of the time."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(True)
        self._reading = reading
        self._links, self.loads = _noting(reading.links), _noting(reading.loads)
        self._has_svg = False

    def allow_string_creation(self, string: str) -> bool:
        return False

    def allow_tag_creation(self, nsprefix: str | None, name: str, attrs: Any) -> bool:
        self._has_svg |= name == "svg"
        if attrs:
            self._note(name, attrs)
        return name in _RAW

    def _note(self, tag: str, attrs: Mapping[str, str]) -> None:
        reading = self._reading
        if "id" in attrs:
            reading.anchors.add(attrs["id"])
        if tag == "a" and "name" in attrs:
            reading.anchors.add(attrs["name"])
        reading.links.update(attrs[name] for name in _LINKS.get(tag, ()) if name in attrs)
        reading.loads.update(attrs[name] for name in _LOADS.get(tag, ()) if name in attrs)
        if tag in _SVG_LOADS and self._has_svg:
            reading.loads.update(attrs[name] for name in _LINKS["a"] if name in attrs)
        elif tag == "link" and "href" in attrs:
            is_loaded = _LOADED_RELS.intersection(attrs.get("rel", "").lower().split())
            (reading.loads if is_loaded else reading.links).add(attrs["href"])
        elif tag == "meta" and attrs.get("http-equiv", "").lower() == "refresh":
            attributes.refresh(attrs.get("content", ""), self._links)
        if "srcset" in attrs:
            attributes.srcset(attrs["srcset"], self.loads)
        if "(" in attrs.get("style", ""):
            css.edits(attrs["style"], self.loads)


def read(data: bytes, kind: Kind, charset: str = "") -> Reading:
    reading = Reading()
    if kind is Kind.CSS:
        css.edits(Text(data, css.declared_charset(data)).value, _noting(reading.loads))
        return reading
    text = Text(data, markup.sniff(data, charset, kind is not Kind.HTML)).value
    reader = _Reader(reading)
    # On markup that it rejects, what was seen up to there still counts.
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(ParserRejectedMarkup):
        soup = BeautifulSoup(
            text, "html.parser", parse_only=reader, on_duplicate_attribute="ignore"
        )
        for style in soup.find_all("style", recursive=False):
            css.edits(style.get_text(), reader.loads)
    return reading
