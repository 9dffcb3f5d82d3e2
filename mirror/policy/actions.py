"""URLs that do something, or show a page in another way, rather than name something to read."""

import re
from urllib.parse import unquote

from mirror import urls

_SIGN_OUT = r"(log|sign)[-_]?(out|off)|abmelden|d[eé]connexion|user_?logout|end[-_]?session"
_DESTROY = r"delete|del|remove|destroy|trash|purge|unsubscribe|revoke|deactivate"
_SERVER_SIDE = r"(\.(php|aspx?|jsp|cgi|do|action))?"
_SIGNS_OUT = re.compile(
    rf"(/|spe[cz]ial:)((\w+[-_])?({_SIGN_OUT})){_SERVER_SIDE}(/|;|\?|$)|/({_SIGN_OUT})\.html?(\?|$)"
    rf"|[?&;](\w+=)?({_SIGN_OUT})(=|&|;|$)",
    re.I,
)
_DESTROYS = re.compile(
    rf"/({_DESTROY})(([-_]|(?-i:[A-Z]))\w+)?(\.(php|aspx?|jsp|cgi|do)|/?\?|/\d+/?(\?|$))"
    rf"|/({_DESTROY})(/[^/.?]+)?/?(\?|$)"
    rf"|[?&;]((action|do|op|act|cmd|task|mode|_method)=\w*?)?({_DESTROY})(_\w+)?(=|&|;|$)"
    r"|[?&;](do|action)=(revert|rollback|(un)?watch|markpatrolled)(&|;|$)"
    # A token against forged requests marks a link that changes something.
    r"|[?&;](sectok|_wpnonce|sesskey|_?csrf\w{0,20}|authenticity_token|atl_token)=[^&;]",
    re.I,
)
_CHANGES = re.compile(
    r"[/?&=](vote|like|follow|subscribe|checkout|buy|reset|confirm|cancel|send|submit|add|create"
    rf"|update|save|upload|toggle|enable|disable|cron|install|restart|shutdown){_SERVER_SIDE}"
    r"(/\d*$|[?&=]|$)",
    re.I,
)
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
_WIKI_INDEX = re.compile(r"[?&;]do=index(?:[&;]|$)")
_PIXEL = re.compile(
    r"/[\w-]*(pixel|indexer|taskrunner|beacon|track|counter|1x1|webbug|hit)(\.gif|\.png|\.php)?"
    r"\?.*\d{9}",
    re.I,
)


def signs_out(url: str) -> bool:
    return bool(_SIGNS_OUT.search(unquote(urls.target(url))))


def is_harmful(url: str) -> bool:
    """Whether a visitor who is signed in should stay away."""
    return signs_out(url) or bool(_DESTROYS.search(unquote(urls.target(url))))


def is_action(url: str) -> bool:
    """Wider than `is_harmful`, for URLs that no link leads to and that we only guess at."""
    return is_harmful(url) or is_view(url, 1) or bool(_CHANGES.search(urls.target(url)))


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
