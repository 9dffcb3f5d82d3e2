"""How an archive is named: by a file, or by an address that follows the Wayback convention."""

import os
import re
from typing import NamedTuple

from mirror import urls

NOT_ARCHIVED = "not in the archive"  # The reason of a request for which it has no good capture.

_FILE = re.compile(r".+\.(warc(\.gz)?(\.open)?|wacz)", re.I)
_HOST_FIRST = re.compile(r"[\w-]+([.:][\w-]+)+/")
# After the date may come a way of replaying, such as `id_`, or the `*` of a calendar.
_DATED = r"/(?P<stamp>(?:19|20)\d{2,12})(?:[a-z]{2}_|\*)?"
_ANY_ARCHIVE = re.compile(rf"(?P<base>https?://[^?]+?){_DATED}(?:/|/(?P<url>https?:/.+))?")
_WAYBACK_MACHINE = re.compile(rf"(?P<base>https?://web\.archive\.org/web){_DATED}/(?P<url>.+)")


class Wayback(NamedTuple):
    """`https://web.archive.org/web/2015/http://example.org/`, in its three parts."""

    base: str
    stamp: str  # YYYYMMDDhhmmss in UTC, or the start of that.
    url: str  # Empty if the address names only an archive and a date.

    @property
    def archive(self) -> str:
        return f"{self.base}/{self.stamp}/"


def is_file(text: str) -> bool:
    """Whether what a user typed names an archive's file, which may not exist."""
    if not _FILE.fullmatch(text):
        return False
    return os.path.isfile(text) or not (urls.has_scheme(text) or _HOST_FIRST.match(text))


def wayback(address: str) -> Wayback | None:
    match = _ANY_ARCHIVE.fullmatch(address) or _WAYBACK_MACHINE.fullmatch(address)
    if not match:
        return None
    url = match["url"] or ""
    if url:  # Servers on the way may have merged its two slashes.
        url = re.sub(r"^(?:(https?):/+)?", lambda found: f"{found[1] or 'http'}://", url)
    return Wayback(match["base"], match["stamp"], url)


def typed_capture(text: str) -> Wayback | None:
    """The parts of a start URL, if it is the address of a page in a web archive."""
    found = wayback(urls.parse_typed(text).url)
    return found if found and found.url else None


def is_in_archive(start: str) -> bool:
    return is_file(start) or typed_capture(start) is not None


def place(url: str) -> str:
    """The same for a URL over http and https, and with and without `www.`."""
    return urls.domain(url) + urls.target(url)
