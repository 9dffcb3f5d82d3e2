"""What a Flash film may load. No browser plays one now, but a player such as Ruffle can."""

import re
import zlib
from collections.abc import Iterator
from urllib.parse import parse_qsl

from mirror import limits
from mirror.links.guesses import Mention
from mirror.links.html import Page
from mirror.model import Use

_NAME = r"(?:https?:)?[\w./%~ -]{1,200}\.(?:swf|flv|f4v|mp[34]|xml|txt|png|jpe?g|gif)"
_FILE = re.compile(_NAME, re.I | re.A)
# ActionScript 2 ends a string with a zero, and ActionScript 3 puts its length first.
_IN_FILM = re.compile(rf"(?<![\w./%~ -])(?:{_NAME})(?![a-z])", re.I | re.A)
_HEADER = 8


def in_film(data: bytes) -> Iterator[Mention]:
    if data.startswith(b"CWS"):
        try:
            data = zlib.decompressobj().decompress(data[_HEADER:], limits.PARSED_SIZE)
        except zlib.error:
            return
    for name in dict.fromkeys(_IN_FILM.findall(data.decode("latin-1"))):
        is_counted = ord(name[0]) == len(name) - 1
        yield Mention(name[1:] if is_counted else name, Use.DATA)


def in_variables(page: Page) -> Iterator[Mention]:
    """The files that a page tells its films of, in `flashvars` or in a film's own query."""
    queries: list[str] = []
    for element in [*page.all("embed"), *page.all("object"), *page.all("param")]:
        given = element.attr("src") or element.attr("data") or element.attr("value") or ""
        is_variables = (element.attr("name") or "").lower() == "flashvars"
        queries += element.attr("flashvars") or "", given if is_variables else ""
        queries.append(given.partition(".swf?")[2])
    for _, value in parse_qsl("&".join(queries)):
        if _FILE.fullmatch(value):
            yield Mention(value, Use.DATA)
