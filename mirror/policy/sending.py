"""Whether a request may be sent at all. A crawl, an update, a repair and `serve --fill` ask here.

A GET can refund an order or unlock a door, and its URL need not show that. So the decision goes by
what started the request, and by whether we are signed in:

    The initiator        Not signed in                 Signed in
    markup               sent                          sent, but for editing and account views
    a page that opened   sent                          sent
    a pressed control    sent if the answer is read    only if the user asked for pressing
    a guess              sent                          not sent
    unproven             not sent                      not sent

The name of a static file, such as `logo.png`, is sent whatever its initiator. The words in
`actions.py` are a second guard, which can only refuse more.

A POST is sent only when we are not signed in, and the page reads the answer. It must also have been
sent as the page opened, or be a GraphQL query. A mutation, a form and any other method never are.

The initiator is stored with each link, so a later run decides as the first one did. Two rows need
evidence from elsewhere: `browser/page/reading.js` finds out whether a page reads an answer, and
`links/calls.py` guesses no URL that a script posts to or whose answer it ignores.
"""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import quote

from mirror import urls
from mirror.model import Use
from mirror.policy import actions
from mirror.policy.rules import Rule
from mirror.urls import exchanges

_STATIC_ENDING = re.compile(
    r"\.([cm]?js|css|map|wasm|woff2?|[ot]tf|eot|svg|png|jpe?g|gif|webp|avif|bmp|ico|mp[34]|m4[asv]"
    r"|web[am]|og[agv]|opus|wav|flac|m3u8|ts|vtt|srt|pdf|html?|md|txt|(geo|topo)?json|xml|[ct]sv"
    r"|ya?ml|glb|gltf|ktx2|hdr|bin|dat|sqlite3?|pf_\w+|pagefind|webmanifest)$"
)
_VERSION_QUERY = re.compile(r"((v|ver|version|hash|h|t|_)=[\w.-]*|[\d.a-f]*)")
# Frameworks let a header or a field stand for the method.
_OTHER_METHOD = re.compile(rf"^{re.escape(exchanges.METHOD)}$|x-(http-)?method|\._method$")
_DEED = re.compile(r"\.(action|do|op|act|cmd|task|method|event|operationName)$", re.I)


class Initiator(Enum):
    """What started a request."""

    MARKUP = auto()  # A link or an asset in a page, a style sheet or a sitemap.
    OPENED = auto()  # A page asked for it as it opened, or as it was scrolled or resized.
    PRESSED = auto()  # A page asked for it after we used a control, and read the answer.
    GUESS = auto()  # The text of a script or a GET form suggests it.
    UNPROVEN = auto()  # A script asked for it, and nothing shows that it only reads.

    @classmethod
    def of(cls, use: int) -> "Initiator":
        if Use.is_opened(use):
            return cls.OPENED
        if Use.is_pressed(use):
            return cls.PRESSED
        if Use.is_unproven(use):
            return cls.UNPROVEN
        if Use.is_certain(use) or Use.is_sitemap(use):
            return cls.MARKUP
        return cls.GUESS


class Login(NamedTuple):
    """Whether a run is signed in, and what the user allows it nonetheless."""

    is_signed_in: bool = False
    may_press: bool = False  # --explore
    may_edit: bool = False  # --all-views


def refusal(
    url: str, initiator: Initiator, login: Login, is_cross_site: bool, page: str = ""
) -> Rule | None:
    """The rule that forbids a request, or None if it may be sent.

    `is_cross_site` means that a frame from another site asks the mirrored site for it. `page` is
    the one that asks.
    """
    if login.is_signed_in and is_cross_site:
        return Rule.CROSS_SITE  # A browser would have kept the login from that frame.
    if not _is_plain_read(url):
        return _post_refusal(url, initiator, login)
    url = exchanges.url_of(url)
    if _looks_like_action(url, initiator, login, page):
        return Rule.ACTION
    if is_static_file(url):
        return None
    if initiator is Initiator.UNPROVEN:
        return Rule.UNPROVEN
    if not login.is_signed_in:
        return None
    if initiator is Initiator.GUESS:
        return Rule.SIGNED_IN
    if initiator is Initiator.PRESSED and not login.may_press:
        return Rule.SIGNED_IN
    return None


def _is_plain_read(url: str) -> bool:
    if not exchanges.is_key(url):
        return True
    return not any(_OTHER_METHOD.search(name) for name in exchanges.added(url))


def _post_refusal(url: str, initiator: Initiator, login: Login) -> Rule | None:
    added = exchanges.added(url)
    kind = added.get(exchanges.KIND)
    overrides = [name for name in added if name != exchanges.METHOD and _OTHER_METHOD.search(name)]
    if added.get(exchanges.METHOD) != "POST" or overrides or login.is_signed_in:
        return Rule.POST
    if kind == exchanges.QUERY:
        return None if initiator in (Initiator.OPENED, Initiator.PRESSED) else Rule.POST
    if kind or initiator is not Initiator.OPENED:
        return Rule.POST
    # Many sites have one URL for everything, and name the deed in the body.
    deeds = [value for name, value in added.items() if _DEED.search(name)]
    plain = exchanges.url_of(url)
    named = [plain, *(f"{urls.origin(url)}/{quote(deed, safe='')}" for deed in deeds)]
    is_action = any(actions.is_harmful(each) or actions.names_a_change(each) for each in named)
    return Rule.ACTION if is_action else None


def is_static_file(url: str) -> bool:
    """Whether a URL is only a file's name, with at most a version in its query."""
    path, _, query = url.partition("?")
    return bool(_STATIC_ENDING.search(urls.path(path)) and _VERSION_QUERY.fullmatch(query))


def _looks_like_action(url: str, initiator: Initiator, login: Login, page: str) -> bool:
    """The less we know of a request, the less it takes for its words to stop it."""
    if actions.acts_on_something(url):
        return True
    if initiator is Initiator.MARKUP:
        if not login.is_signed_in:
            return False
        is_unwanted_editor = actions.is_editor(url) and not login.may_edit
        return actions.is_harmful(url) or actions.changes_account(url) or is_unwanted_editor
    if actions.is_harmful(url):
        return True
    if initiator is Initiator.OPENED or is_static_file(url):
        return False
    path, mark, query = url.partition("?")
    if path == page.partition("?")[0]:  # The page's own name, such as /golf-cart, is no verb.
        return actions.names_a_change(f"{urls.origin(url)}/{mark}{query}")
    return actions.names_a_change(url)
