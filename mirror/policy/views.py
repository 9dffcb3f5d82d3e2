"""URLs that show a page again in another way, or that only count visitors."""

import re
from urllib.parse import unquote

from mirror import urls

_VIEW = re.compile(
    r"[?&;](?:"
    r"(?:do|action|veaction)=(?:edit\w*|history|revisions|diff|backlink|recent|media|raw|info"
    r"|login|register|resendpwd|profile|admin|subscribe|watch|unwatch|purge|print|submit|source"
    r"|export_\w+|credits|lostpassword|formedit|draft|revert)(?:[&;]|$)"
    r"|(?:oldid|diff|replytocom|add-to-cart|add_to_wishlist|returnto|mobileaction)="
    r"|rev=\d{9,}|printable=yes|share=(?:twitter|facebook|email|linkedin|reddit|x)\b"
    r")|[/=]Special:(?:WhatLinksHere|RecentChanges\w*|UserLogin|CreateAccount|Log|Contributions"
    r"|Random\w*|CiteThisPage|MobileDiff|Diff|History|EditPage|DownloadAsPdf|UrlShortener)\b",
    re.I,
)
# Code forges show each file again with its authors, and pack each commit in several formats.
_FORGE_VIEW = re.compile(
    r"/[^/?]+/(?:-/)?(?:blame/(?:branch|tag|commit|main|master|[0-9a-f]{40})/"
    r"|(?:archive|snapshot)/[^?]*[0-9a-f]{40}\.(?:zip|tar|bundle))"
)
_FOR_A_VISITOR = re.compile(
    r"/(wp-admin|admin(istrator)?|register|sign-?up|(my-?)?account|cart|basket|checkout|search"
    r"|xmlrpc|(forgot|reset|lost)[-_]?password)(\.php)?/?(\?|$)|/wp-admin/|[?&][sq]=",
    re.I,
)
_WIKI_INDEX = re.compile(r"[?&;]do=index(?:[&;]|$)")
_PIXEL = re.compile(
    r"/[\w-]*(pixel|indexer|taskrunner|beacon|track|counter|1x1|webbug|hit)(\.gif|\.png|\.php)?"
    r"\?.*\d{9}",
    re.I,
)


def is_view(url: str, depth: int) -> bool:
    if ("/blame/" in url or "/archive/" in url or "/snapshot/" in url) and _FORGE_VIEW.search(url):
        return True
    if "?" not in url and "Special" not in url:
        return False
    target = unquote(urls.target(url))
    # Every wiki page offers the same index. The start page's is kept: it finds unlinked articles.
    return bool(_VIEW.search(target) or (depth > 1 and _WIKI_INDEX.search(target)))


def is_pixel(url: str) -> bool:
    return "?" in url and bool(_PIXEL.search(url[:500]))


def needs_server(url: str) -> bool:
    """Whether it is for a visitor's own account, basket or search, which no copy could offer."""
    return bool(_FOR_A_VISITOR.search(urls.target(url)))
