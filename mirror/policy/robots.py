"""robots.txt, as RFC 9309 has it, and the X-Robots-Tag header."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mirror import limits, urls

if TYPE_CHECKING:
    from protego import Protego

TOKEN = "mirror"
MOST_REDIRECTS = 5

_AGENT = re.compile(r"^([ \t]*user-agent[ \t]*:[ \t]*)([\w-]+)[^\r\n]*", re.I | re.M)
_TAG_AGENT = re.compile(r"(?!max-|unavailable_after)([a-z*][\w-]*)\s*:\s*(.*)")


class Robots:
    """With no text, everything is allowed, as when the server has no such file."""

    def __init__(self, data: bytes = b"", url: str = "") -> None:
        self.delay = 0.0
        self.sitemaps: list[str] = []
        self._rules: Protego | None = None
        if data:
            self._read(data, url)

    def _read(self, data: bytes, url: str) -> None:
        from protego import Protego

        data = data.replace(b"\r", b"\n")
        if len(data) > limits.ROBOTS_SIZE:
            data = data[: limits.ROBOTS_SIZE].rpartition(b"\n")[0]
        text = data.decode("utf-8-sig", "replace")
        self._rules = Protego.parse(_AGENT.sub(_exact_agent, text))
        self.delay = self._rules.crawl_delay(TOKEN) or 0.0
        named = (urls.resolve(url, each) for each in self._rules.sitemaps)
        self.sitemaps = [each for each in named if each and each.startswith("http")]

    def allows(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(url, TOKEN)


def own_tags(lines: Iterable[str]) -> str:
    """The X-Robots-Tag rules that bind us. After `name:`, a line is for that robot alone."""
    ours = []
    for line in lines:
        agent = "*"
        for rule in map(str.strip, line.lower().split(",")):
            if named := _TAG_AGENT.match(rule):
                agent, rule = named.groups()
            if agent in ("*", TOKEN):
                ours.append(rule)
    return ", ".join(ours)


def _exact_agent(match: re.Match[str]) -> str:
    """The RFC compares whole product tokens. protego would match `mir`, and miss `mirror/1.0`."""
    return match[1] + (TOKEN if match[2].lower() == TOKEN else "someone-else")
