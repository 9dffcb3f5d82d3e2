"""Which of a page's requests belong in a copy. The crawl and `verify` must agree on this."""

import re
from collections.abc import Iterable
from itertools import chain, zip_longest
from urllib.parse import unquote, unquote_plus

from mirror import limits, urls
from mirror.browser.visits import Act, Request
from mirror.model import Use
from mirror.policy import trackers
from mirror.urls import exchanges

_USES = {
    "link": Use.LINK,
    "document": Use.FRAME,
    "script": Use.ASSET | Use.DATA,
    "fetch": Use.ASSET | Use.FETCHED,
    "pixels": Use.ASSET | Use.FETCHED,
    "blocking": Use.ASSET | Use.FETCHED | Use.BLOCKING,
    "xhr": Use.ASSET | Use.FETCHED,
    "other": Use.ASSET | Use.DATA,
}
_WORD = re.compile(r"[^\W\d_A-Z]{3,16}|[A-Z][a-z]{2,15}")


def wanted(request: Request) -> tuple[str, int] | None:
    """The URL that a copy would need and its use, with its initiator. None if it needs none."""
    url = urls.resolve(request.url, request.url) if request.url.startswith("http") else None
    if not url or request.kind == "post" or trackers.is_tracker(url) or asks_server(request):
        return None
    if request.kind == "stream" or (_posts(request) and trackers.records_consent(request.url)):
        return None
    if _echoes_typing(request):
        url = url.partition("?")[0]
    use = _USES.get(request.kind, Use.ASSET) | _initiator(request)
    return exchanges.key(url, request.sent), use


def _posts(request: Request) -> bool:
    """A copy's runtime tells of a request by the URL under which it would be filed."""
    return request.sent.method != "GET" or exchanges.method_of(request.url) != "GET"


def _initiator(request: Request) -> int:
    if not request.is_read:
        return Use.UNPROVEN
    if _posts(request) and request.step.act is Act.SCROLL:  # Only opening is leave to send one.
        return Use.PRESSED
    return Use.OPENED if request.step.act.is_passive else Use.PRESSED


def asks_server(request: Request) -> bool:
    """Whether it sends something, or puts a question that no saved answer would settle."""
    if request.kind == "post" or (_posts(request) and request.step.act is Act.TYPE):
        return not trackers.is_tracker(request.url)
    is_file = urls.extension(request.url) in (".html", ".js", ".json")
    return _echoes_typing(request) and not (is_file and request.kind in ("document", "script"))


def _echoes_typing(request: Request) -> bool:
    """A part of an index may be named for a word's first letters, but not for the whole word."""
    if request.step.act is not Act.TYPE:
        return False
    word = request.step.subject.lower()
    path, _, query = unquote_plus(request.url.partition("#")[0]).lower().partition("?")
    values = {value.strip("*") for value in re.split(r"[&=:]", query)}
    return bool(values & {word, word[:-1]} - {""}) or path.rstrip("/").endswith(f"/{word}")


def search_words(text: str, addresses: Iterable[str]) -> tuple[str, ...]:
    """Words of the site's own, in an order that reaches every first letter early."""
    names = (unquote(urls.path(url)).rpartition(".")[0] or urls.path(url) for url in addresses)
    by_letter: dict[str, dict[str, None]] = {}
    for word in map(str.lower, _WORD.findall(" ".join([text[:2000], *sorted(names)]))):
        by_letter.setdefault(word[0], {})[word] = None
    words = filter(None, chain.from_iterable(zip_longest(*by_letter.values())))
    return (*words, "the", "and")[: limits.TYPED_WORDS]
