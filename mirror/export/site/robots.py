"""What the site asked of search engines, which the published site asks again."""

import re

from mirror.export.site.base import Base, Rebaser
from mirror.links.html import Page
from mirror.links.text import splice
from mirror.model import Capture

FILE = "robots.txt"
_RULE = re.compile(r"[a-z_-]+(: ?-?\w+)?", re.A)
_NAMES_OLD_HOST = re.compile(r"\s*(site-?map|host)\s*:", re.I)
_BEFORE_PATH = re.compile(r"^\s*(?:dis)?allow\s*:\s*(?=/)", re.I)
_ROBOT_NAMES = ("robots", "googlebot", "bingbot")


def published(text: str, old_origin: str, base: Base, sitemap: str) -> str:
    """The site's robots.txt for its new address. `sitemap` is a URL, or empty."""
    if text.lstrip().startswith("<"):  # The site answers any address with a page.
        return ""
    lines = [
        _BEFORE_PATH.sub(lambda match: match[0] + base.prefix, line)
        for line in re.split(r"\r\n?|\n", text)
        if not _NAMES_OLD_HOST.match(line)
    ]
    kept = "\n".join(lines).strip()
    kept = splice(kept, Rebaser(old_origin, base).origins(kept))
    parts = [kept, f"Sitemap: {sitemap}" if sitemap else ""]
    return "\n".join(f"{part}\n" for part in parts if part)


def header_rules(capture: Capture) -> str:
    """The rules in a response's X-Robots-Tag, if they are safe to write into a host's settings."""
    rules = map(str.strip, capture.headers.get("x-robots-tag", "").split(","))
    return ", ".join(filter(_RULE.fullmatch, rules))


def page_rules(page: Page) -> str:
    tags = (tag for name in _ROBOT_NAMES for tag in page.meta("name", name))
    return ", ".join(tag.attr("content") or "" for tag in tags)


def forbids_indexing(rules: str) -> bool:
    # In `max-image-preview: none`, the last word is not a rule.
    words = re.split(r"[,\s]+", re.sub(r":\s*", ":", rules.lower()))
    return "noindex" in words or "none" in words
