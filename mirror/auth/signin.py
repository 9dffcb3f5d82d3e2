"""What a page or a URL tells of whether its visitor is signed in."""

import re
from typing import TYPE_CHECKING

from mirror import urls
from mirror.model import Links, Use
from mirror.policy import actions
from mirror.urls.conventions import SERVER_ENDING

if TYPE_CHECKING:
    from mirror.links.html import Page

_NAME = r"(?:log|sign)[-_]?(?:in|on)|anmeld(?:en|ung)|connexion|sso|saml2?|authenticate"
_SIGN_IN_URL = re.compile(
    rf"[/:](?:wp-|user[-_]?|service)?(?:{_NAME}|auth|authorize|sessions?/new)"
    rf"(?:{SERVER_ENDING}|\.html?)?/?(?:[?;&]|$)"
    rf"|[?&;](?:(?:do|action|mode|op|page|view|act)=(?:{_NAME})(?:[&;]|$)|SAMLRequest=)"
    r"|/(?:sso|saml2?|oauth2?|cdn-cgi/access)/(?:login|start|authorize)\b",
    re.I,
)
_SIGN_IN_HOST = re.compile(r"(login|signin|sso|auth|idp|accounts)\.")
_ASKS = re.compile(
    r"\b(?:(?:log|sign)(?:ged|ed)?[- ]?(?:in|on)|authenticat\w+|denied|unauthori[sz]ed|expired"
    r"|members only|restricted"
    r"|anmeld\w+|connexion|iniciar sesión|accedi|inloggen|вход)\b|登录|ログイン",
    re.I,
)
_FEW_LETTERS = 200
_FEW_LINKS = 3


def is_sign_in_url(url: str) -> bool:
    return bool(_SIGN_IN_URL.search(urls.target(url)))


def leads_to_sign_in(source: str, target: str) -> bool:
    """Whether a redirect sends the visitor from something else to a place for signing in."""
    if is_sign_in_url(source) or target.rstrip("/") == source.rstrip("/"):
        return False
    is_away = urls.domain(source) != urls.domain(target)
    return is_sign_in_url(target) or (is_away and bool(_SIGN_IN_HOST.match(urls.domain(target))))


def offers_sign_out(links: Links) -> bool:
    """By a link or a button. A script names the same URL for every visitor."""
    shown = (url for url, use in links.items() if Use.is_navigation(use))
    return any(actions.signs_out(url) for url in shown if url.startswith("http"))


def has_form(page: "Page") -> bool:
    """Whether it asks for an existing password, not just for a new one to be typed twice."""
    if not (fields := page.markup.select("input[type=password i]")):
        return False
    counts = [len(form.select("input[type=password i]")) for form in page.all("form")]
    return 1 in counts or len(fields) - sum(counts) == 1


def is_gate(page: "Page") -> bool:
    """Whether the sign-in form is what the page is for, and not a box beside its content."""
    if not has_form(page):
        return False
    markup = page.markup
    if any(_ASKS.search(each.text) for each in markup.select("title, h1")):
        return True
    links = markup.select("a[href]")
    if len(links) > _FEW_LINKS:
        return False
    rest = page.words
    for element in (*page.all("form")[:_FEW_LINKS], *links, *markup.select("title")[:1]):
        rest = rest.replace(element.text, "", 1)
    rest = " ".join(rest.split())
    return len(rest) < _FEW_LETTERS and bool(_ASKS.search(rest) or not (rest or links))
