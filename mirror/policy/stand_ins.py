"""Stand-ins: what a site answers with 200 in place of its content.

A maintenance notice, a parking page, a bot check, an error as JSON and a placeholder image are all
judged by how responses have changed, and never by their phrases, so the rules hold in any language.
The strongest sign is that URLs which used to differ now give one thing.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.links import guesses
from mirror.links.document import Document
from mirror.model import Body, Capture, Use
from mirror.policy import changes
from mirror.urls import media

SHORT_TEXT = 2000  # Bytes. An error message is no longer than this.

# Chinese, Japanese and Thai have no spaces, so each two characters stand for a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u2e80-\u9fff]{1,2}|[^\W_\u0e00-\u0eff\u2e80-\u9fff]+")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]*?\d)[\w-]{6,}")
_PROOF_OF_WORK = re.compile(r"document\.cookie\s*=|location\.reload\(")
_CHALLENGE = re.compile(r"(?:src|id|action)\s*=\s*[\"']?[^\s<>]{0,200}(?:captcha|challenge)", re.I)
_NEARLY_ALL = 0.8
_STRAY_WORDS = 6  # By how many words two servings of one stand-in may differ.
_CHALLENGE_LENGTH = 1500
_FEW_LINKS = 3


class Outline(NamedTuple):
    """What a response says and where it leads, without its numbers and its own address."""

    words: frozenset[str] = frozenset()
    targets: frozenset[str] = frozenset()  # On its own site, as written, with no queries.
    other_references: frozenset[str] = frozenset()  # In a menu, one is to the page itself.
    linked_pages: int = 0
    length: int = 0
    text_hash: int = 0


class PageChange(NamedTuple):
    """One URL, before and now."""

    old: Outline
    new: Outline

    @property
    def loss(self) -> float:
        """The share of its words that it has lost."""
        return len(self.old.words - self.new.words) / max(len(self.old.words), 1)

    @property
    def has_shrunk(self) -> bool:
        return self.new.length < self.old.length * (1 - _NEARLY_ALL)


def outline_of_page(document: Document) -> Outline:
    url, text = document.url, " ".join(changes.lines(document))
    elements = document.page.markup.select("a[href], [src]") if document.page else []
    written = {(each.attr("href") or each.attr("src") or "").partition("#")[0] for each in elements}
    heads = {reference.partition("?")[0] for reference in written}
    own = {head for head in heads if _is_elsewhere_on_site(url, urls.resolve(url, head))}
    linked_pages = _page_links(document)
    targets = own | _forwards(document) if linked_pages <= _FEW_LINKS else own
    return Outline(
        words=_words(text, url),
        targets=frozenset(each if "." in each else _TOKEN.sub("*", each) for each in targets),
        other_references=frozenset(heads - targets),
        linked_pages=linked_pages,
        length=len(text),
        text_hash=hash(text),
    )


def outline_of_file(url: str, digest: str, size: int, text: str | None) -> Outline:
    """`text` is for a short text, which may hold a token or its own address."""
    words = frozenset([digest]) if text is None else _words(text, url)
    return Outline(words=words, length=size, text_hash=hash(digest))


def outline_of_redirect(target: str) -> Outline:
    return Outline(targets=frozenset([target.partition("?")[0]]))


def has_lost_anything(change: PageChange) -> bool:
    """A page that has only gained, as by a banner, is still itself."""
    old, new = change
    return bool(old.words - new.words or old.targets - new.targets or change.has_shrunk)


def has_lost_nearly_all(change: PageChange) -> bool:
    """Whether a page is neither what it was nor a cut-down form of that."""
    old, new = change
    is_remnant = len(new.words & old.words) > len(new.words) / 2 and len(new.words) > _STRAY_WORDS
    kept_words = len(old.words & new.words) > len(old.words) * (1 - _NEARLY_ALL)
    kept_targets = len(old.targets & new.targets) > len(old.targets) * (1 - _NEARLY_ALL)
    return not (is_remnant or kept_targets or (kept_words and not change.has_shrunk))


def is_dead_end(change: PageChange) -> bool:
    """Whether a start page has nothing in place of what it lost, as a redesign would."""
    if not has_lost_nearly_all(change) or change.new.linked_pages > 1:
        return False
    return change.old.linked_pages > 2 or change.has_shrunk


def have_merged(first: PageChange, second: PageChange) -> bool:
    """Whether two URLs that gave different things now give one."""
    if not _are_alike(first.new, second.new) or first.old == second.old:
        return False
    if (first.new.words - second.new.words) & first.old.words:
        return False
    if (second.new.words - first.new.words) & second.old.words:
        return False
    # Pages that always differed in little but their numbers still may.
    is_series = _are_alike(first.old, second.old) and first.new.text_hash != second.new.text_hash
    return not is_series or first.has_shrunk


def is_short_text(media_type: str, size: int) -> bool:
    return media.is_text(media_type) and size <= SHORT_TEXT


def plain_loss(old: Capture, body: Body) -> str:
    """How a body is plainly no successor to what was saved, if it is not."""
    is_blank = body.size <= 64 and not body.read().strip()
    if is_blank and old.size > body.size + 2:
        return "it now comes empty"
    if body.media_type in media.PAGE_TYPES:
        return "" if old.kind in media.PAGES else "it now comes as a web page"
    was_text = media.is_text(old.media_type) and old.kind not in media.PAGES
    if not was_text and is_short_text(body.media_type, body.size) and old.digest != body.digest:
        return "" if body.media_type == "image/svg+xml" else "it now comes as a short message"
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


def _words(text: str, url: str) -> frozenset[str]:
    echoes = set(_WORD.findall(f"{url} {unquote(url)}".lower()))
    words = (match[0] for match in _WORD.finditer(text.lower()))
    return frozenset(word for word in words if word.isalpha()) - echoes


def _are_alike(first: Outline, second: Outline) -> bool:
    if abs(len(first.words) - len(second.words)) > _STRAY_WORDS:
        return False
    strays = len(first.words ^ second.words)
    if strays > min(_STRAY_WORDS, len(first.words & second.words)):
        return False
    return first.targets - second.other_references == second.targets - first.other_references


def _page_links(document: Document) -> int:
    links = (url for url, use in document.links.items() if Use.is_shown_page(use))
    heads = {url.partition("?")[0] if "?" not in document.url else url for url in links}
    return sum(_is_elsewhere_on_site(document.url, head) for head in heads)


def _is_elsewhere_on_site(url: str, target: str | None) -> bool:
    if not target or not target.startswith("http") or urls.domain(target) != urls.domain(url):
        return False
    return urls.path(target) != urls.path(url)


def _forwards(document: Document) -> set[str]:
    """Where a page sends its reader at once, which tells the stubs of moved pages apart."""
    if document.page is None:
        return set()
    found = [url for url, use in document.links.items() if Use.is_refresh(use)]
    for script in document.page.all("script"):
        names = (mention.name for mention in guesses.destinations(script.text))
        found += filter(None, (urls.resolve(document.url, name) for name in names))
    return {url.partition("?")[0] for url in found} - {document.url.partition("?")[0]}
