"""The site's new address, and putting it wherever a text spells out the old one."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mirror import urls
from mirror.errors import UsageError
from mirror.links.text import Edit

_SLASH = r"(?:\\{0,3}/|%2F|\\{1,2}u002F|&#x2F;|&#0?47;)"
_COLON = r"(?::|%3A|&#x3A;|&#0?58;)"
# After a slash it is part of another URL, as a web archive's. With no scheme it may be a comment.
_LEAD = re.compile(rf"""(?:(?<!/)https?{_COLON}|(?<=["'`(=]))({_SLASH})\1(?:www\.)?\Z""", re.I)
_LONGEST_LEAD = 40
_NEXT_SLASH = re.compile(_SLASH, re.I)
_QUOTE = re.compile(r"""\\*["'`]""")
_ROOTED = re.compile(r"""(?<![+\w])(?<!\+ )["'`](/[^"'`\s\\?#]{1,500}+)(?=\\?["'`?#])""")


class Base(NamedTuple):
    """Both are empty when the site may be at the root of any host."""

    origin: str = ""
    prefix: str = ""  # As in `/project`.

    @classmethod
    def parse(cls, text: str) -> "Base":
        if not text:
            return cls()
        url = urls.parse_typed(text).url
        # It is written into scripts and rules as it is.
        if text.startswith("/") or not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%-]+)*/*", url):
            raise UsageError(
                "--base-url: expected an address such as https://example.org/docs/, with no query, "
                "and only letters, digits and . _ ~ - in its path."
            )
        return cls(urls.origin(url), urls.path(url).rstrip("/"))

    def local(self, address: str) -> str:
        """The reference to an address of the site's. Another site's URL stays as it is."""
        if not address.startswith("/"):
            return address
        address = self.prefix + address
        return "/." + address if address.startswith("//") else address  # Or it would name a host.

    def absolute(self, address: str) -> str:
        return self.origin * address.startswith("/") + self.local(address)


class Rebaser:
    """Replaces the old origin, or the old root path, in text."""

    def __init__(self, old_origin: str, base: Base) -> None:
        host = urls.hostname(old_origin).removeprefix("www.")
        port = urls.domain(old_origin)[len(host) + 1 :] or "80"
        ends = rf"(?![\w@-]|\.\w|{_COLON}\d)"
        self._host = re.compile(rf"{re.escape(host)}(?:{_COLON}(?:{port}|443))?{ends}", re.I)
        self._base = base

    def origins(self, text: str) -> Iterator[Edit]:
        """The new address is escaped as the old one was."""
        for host in self._host.finditer(text):
            if lead := _LEAD.search(text, max(0, host.start() - _LONGEST_LEAD), host.start()):
                slash, new = lead[1], self._base.origin + self._base.prefix
                if slash.startswith("%"):
                    new = new.replace("%", "%25").replace(":", "%3A")
                # A script adds a path to a bare origin, while a reader needs something to see.
                if not (_NEXT_SLASH.match(text, host.end()) or _QUOTE.match(text, host.end())):
                    new = new or "/"
                yield Edit(lead.start(), host.end(), new.replace("/", slash))

    def paths(self, text: str, span: tuple[int, int], has: Callable[[str], bool]) -> Iterator[Edit]:
        """Prefix each of a script's strings that is the path of something that the site `has`."""
        for match in _ROOTED.finditer(text, *span) if self._base.prefix else ():
            if has(match[1]):
                yield Edit(match.start(1), match.start(1), self._base.prefix)
