"""Stand-ins: what a site answers with 200 in place of its content.

A maintenance notice, a parking page, a bot check and a database error are all judged by how pages
have changed, and never by their phrases, so that the rules hold in any language.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.links.document import Document
from mirror.model import Body, Capture, Use
from mirror.policy import changes
from mirror.urls import media

# Chinese, Japanese and Thai have no spaces, so each two characters stand for a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u2e80-\u9fff]{1,2}|[^\W_\u0e00-\u0eff\u2e80-\u9fff]+")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]*?\d)[\w-]{6,}")
_PROOF_OF_WORK = re.compile(r"document\.cookie\s*=|location\.reload\(")
_CHALLENGE = re.compile(r"(?:src|id|action)\s*=\s*[\"']?[^\s<>]{0,200}(?:captcha|challenge)", re.I)
_NEARLY_ALL = 0.8
_STRAY_WORDS = 6  # By how many words two servings of one stand-in may differ.
_CHALLENGE_LENGTH = 1500


class Gist(NamedTuple):
    """What a page says and where it leads, without the numbers and without its own address."""

    words: frozenset[str]
    targets: frozenset[str]  # On its own site, as written, with no queries.
    selves: frozenset[str]  # Its other references. In a menu, one is to the page itself.
    pages: int  # How many pages of its site it links to.
    length: int
    text_hash: int


class Turn(NamedTuple):
    """One URL, before and now."""

    old: Gist
    new: Gist


def gist(document: Document) -> Gist:
    url, text = document.url, " ".join(changes.lines(document))
    echoes = set(_WORD.findall(f"{url} {unquote(url)}".lower()))
    words = frozenset(word for word in _WORD.findall(text.lower()) if word.isalpha()) - echoes
    elements = document.page.markup.select("a[href], [src]") if document.page else []
    written = {(each.attr("href") or each.attr("src") or "").partition("#")[0] for each in elements}
    heads = {reference.partition("?")[0] for reference in written}
    targets = {head for head in heads if _is_elsewhere_on_site(url, urls.resolve(url, head))}
    if forward := _forwarding(document):
        targets.add(forward)
    masked = frozenset(
        _TOKEN.sub("*", target) if "." not in target else target for target in targets
    )
    return Gist(
        words, masked, frozenset(heads - targets), _page_links(document), len(text), hash(text)
    )


def redirect_gist(target: str) -> Gist:
    return Gist(frozenset(), frozenset([target.partition("?")[0]]), frozenset(), 0, 0, 0)


def has_lost_anything(turn: Turn) -> bool:
    """A page that has only gained, as by a banner, is still itself."""
    old, new = turn
    is_shorter = new.length < old.length * (1 - _NEARLY_ALL)
    return bool(old.words - new.words or old.targets - new.targets or is_shorter)


def has_lost_nearly_all(turn: Turn) -> bool:
    """Whether a page is neither what it was nor a cut-down form of that."""
    old, new = turn
    is_remnant = len(new.words & old.words) > len(new.words) / 2 and len(new.words) > _STRAY_WORDS
    kept_words = len(old.words & new.words) > len(old.words) * (1 - _NEARLY_ALL)
    kept_targets = len(old.targets & new.targets) > len(old.targets) * (1 - _NEARLY_ALL)
    is_shorter = new.length < old.length * (1 - _NEARLY_ALL)
    return not (is_remnant or kept_targets or (kept_words and not is_shorter))


def is_dead_end(turn: Turn) -> bool:
    """Whether a start page has nothing in place of what it lost, as a redesign would."""
    old, new = turn
    is_shorter = new.length < old.length * (1 - _NEARLY_ALL)
    return has_lost_nearly_all(turn) and new.pages <= 1 and (old.pages > 2 or is_shorter)


def have_merged(first: Turn, second: Turn) -> bool:
    """Whether two URLs that gave different pages now give one."""
    if not _are_alike(first.new, second.new) or first.old == second.old:
        return False
    if (first.new.words - second.new.words) & first.old.words:
        return False
    if (second.new.words - first.new.words) & second.old.words:
        return False
    # Pages that always differed in little but their numbers still may.
    is_series = _are_alike(first.old, second.old) and first.new.text_hash != second.new.text_hash
    return not is_series or first.new.length < first.old.length * (1 - _NEARLY_ALL)


def lost_file(old: Capture, body: Body) -> str:
    """How a body is plainly no successor to what was saved, if it is not."""
    if old.size and not (body.size > 64 or body.read().strip()) and old.size > body.size + 2:
        return "it now comes empty"
    if body.media_type in media.PAGE_TYPES and old.kind not in media.PAGES:
        return "it now comes as a web page"
    return ""


def is_bot_check(document: Document, body: Body) -> bool:
    """A short page that leads nowhere, with at least two of the habits of a challenge."""
    page = document.page
    if page is None or _page_links(document) or not page.all("script"):
        return False
    text = " ".join(changes.lines(document)[1:])
    robots = [meta.attr("content") or "" for meta in page.meta("name", "robots")]
    hides = "noindex" in " ".join([*robots, body.headers.get("x-robots-tag", "")]).lower()
    is_passing = "no-store" in body.headers.get("cache-control", "").lower()
    source = document.text.value
    acts = sum(bool(pattern.search(source)) for pattern in (_PROOF_OF_WORK, _CHALLENGE))
    # With no text and no such script, it is more likely the shell of a private application.
    return len(text) < _CHALLENGE_LENGTH and bool(text or acts) and hides + is_passing + acts >= 2


def _are_alike(first: Gist, second: Gist) -> bool:
    strays = len(first.words ^ second.words)
    is_close = strays <= min(_STRAY_WORDS, len(first.words & second.words))
    return is_close and first.targets - second.selves == second.targets - first.selves


def _page_links(document: Document) -> int:
    links = (url for url, use in document.links.items() if use & (Use.LINK | Use.FRAME))
    heads = {url.partition("?")[0] if "?" not in document.url else url for url in links}
    return sum(_is_elsewhere_on_site(document.url, head) for head in heads)


def _is_elsewhere_on_site(url: str, target: str | None) -> bool:
    if not target or not target.startswith("http") or urls.domain(target) != urls.domain(url):
        return False
    return urls.path(target) != urls.path(url)


def _forwarding(document: Document) -> str:
    """Where a page sends its reader at once, which tells the stubs of a moved section apart."""
    metas = document.page.meta("http-equiv", "refresh") if document.page else []
    written = "".join(meta.attr("content") or "" for meta in metas[:1]).partition("=")[2]
    head = written.strip("'\" ").partition("?")[0]
    return head if _is_elsewhere_on_site(document.url, urls.resolve(document.url, head)) else ""
