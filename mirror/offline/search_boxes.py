"""A site's search boxes, and which of them need its server."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mirror import urls
from mirror.links.html import Page
from mirror.links.markup import Element
from mirror.model import Capture, Use
from mirror.store.snapshot import Snapshot
from mirror.urls import naming
from mirror.urls.conventions import SERVER_SIDE

_TEXT_TYPES = ("", "text", "search")
_FIELD = re.compile(r"q|s|query|keys|keywords?|.*search.*", re.I)
_SUBMIT = "button:not([type=button i], [type=reset i]), input:is([type=submit i], [type=image i])"
_READS_QUERY = re.compile(r"location\)?\.(search|href)|SearchParams|getQueryParameters")
_INDEX_FILE = re.compile(r"(search[-_]?(index|data)[^/]*\.js(on)?|/search\.json|pagefind\.js)$")
_MOST_KINDS = 20
_MOST_SCRIPTS = 30


class Box(NamedTuple):
    """A search form: its text field's name, and where and how it is sent."""

    field: str
    target: str  # Empty when the form leads to its own page.
    posts: bool


class Verdict(NamedTuple):
    """Which of a site's search boxes lead to our search page."""

    fields: list[str]  # The names of the boxes that need a server.
    spared: list[str]  # References to the search pages that work without one, from the top.


def boxes(page: Page) -> list[Box]:
    return sorted({box for form in page.all("form") if (box := box_of(page, form))})


def digest(page: Page | None) -> str:
    """For `Capture.search_boxes`. Pages with the same boxes get the same digest."""
    found = boxes(page) if page else []
    return naming.short_hash(repr(found)) if found else ""


def judge(copy: Snapshot) -> Verdict:
    shown_by: dict[Box, Capture] = {}
    pages = copy.captures.with_search_boxes(_MOST_KINDS)
    for capture in filter(None, map(copy.captures.get, pages)):
        if (document := copy.document(capture)) and document.page:
            shown_by = dict.fromkeys(boxes(document.page), capture) | shown_by
    fields, spared = set(), set()
    for box, capture in shown_by.items():
        target = copy.capture_at(box.target) if box.target else capture
        if not (target and works_offline(copy, box, target)):
            fields.add(box.field)
        elif box.target:
            spared.add(naming.relative("", target.path))
    return Verdict(sorted(fields), sorted(spared))


def box_of(page: Page, form: Element) -> Box | None:
    inputs = [((each.attr("type") or "").lower(), each) for each in form.select("input[name]")]
    texts = [(kind, each.attr("name") or "") for kind, each in inputs if kind in _TEXT_TYPES]
    if not texts or form.select("textarea, input:is([type=password i], [type=email i])"):
        return None
    labels = " ".join(form.attr(name) or "" for name in ("role", "id", "class", "action"))
    is_labelled = len(texts) == 1 and "search" in labels.lower()
    names = [name for kind, name in texts if kind == "search" or _FIELD.fullmatch(name)]
    action = (form.attr("action") or "").partition("#")[0].strip()
    target = (urls.resolve(page.base, action, page.encoding) or "") if action else ""
    if not (names or is_labelled) or (action and urls.domain(target) != urls.domain(page.url)):
        return None
    if not action and page.all("script") and not form.select(_SUBMIT):
        return None  # It is there for a script to read.
    posts = (form.attr("method") or "").lower() == "post"
    return Box(names[0] if names else texts[0][1], target, posts)


def works_offline(copy: Snapshot, box: Box, target: Capture) -> bool:
    """Whether the page that a box leads to has a script that reads the words from its address."""
    if box.posts or not target.path or urls.extension(target.url) in SERVER_SIDE:
        return False
    if not box.target and any(map(_INDEX_FILE.search, copy.paths.values())):
        return True
    name = re.escape(box.field)
    quoted = rf"""["'`]{name}["'`]"""
    takes = re.compile(
        rf"(?:get|[pP]aram|[qQ]uery)\w{{0,20}}(?:[(\[]\s*{quoted}|\.{name}\b)"
        rf"|==\s*{quoted}|\[\?&\]{name}="
    )
    return any(_READS_QUERY.search(code) and takes.search(code) for code in _scripts(copy, target))


def _scripts(copy: Snapshot, target: Capture) -> Iterator[str]:
    """Those that speak of searching come first, as they most likely settle the question."""
    document = copy.document(target)
    if document and document.page:
        yield from (script.text for script in document.page.all("script"))
    links = copy.captures.links(target.url)
    loaded = [url for url, use in links.items() if Use.is_code(use)]
    for url in sorted(loaded, key=lambda url: "search" not in url)[:_MOST_SCRIPTS]:
        script = copy.capture_at(url)
        if script and (data := copy.originals.get(script.digest)):
            yield data.decode("latin-1")
