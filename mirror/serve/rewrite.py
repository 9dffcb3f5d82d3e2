"""An original, with the fewest changes that keep it on the local server.

Relative references already lead there. They stay as they are, since scripts may match on them.
"""

import json
from html import escape

from mirror import urls
from mirror.links.document import Document
from mirror.links.html import Page, rels, script_type
from mirror.links.text import Edit
from mirror.model import Capture, Use
from mirror.serve.routes import Routes
from mirror.urls.media import Kind
from mirror.urls.naming import ADDED

RUNTIME = f"/{ADDED}/serve.js"
MARKER = f"/{ADDED}/found.js"
KINDS = (Kind.HTML, Kind.XHTML, Kind.SVG, Kind.CSS, Kind.MANIFEST)
_HERE = "served.invalid"  # What a relative reference resolves to, which tells it apart.


def localised(routes: Routes, capture: Capture, data: bytes, marks: bool) -> tuple[bytes, str]:
    """The body to send, and its encoding if a change may have hidden the page's declaration.

    With `marks`, a search led here, and the page is to mark the words.
    """
    url = capture.address
    if urls.domain(url) == routes.domain:
        url = f"{url.partition(':')[0]}://{_HERE}{urls.target(url)}"
    document = Document(data, url, capture.kind, capture.charset)
    rewriter = _Rewriter(routes, document)
    edits = document.edits(rewriter.map, rewriter.adjust)
    if marks and document.page:
        at = document.page.markup.head_start()
        edits.insert(0, Edit(at, at, f'<script src="{MARKER}"></script>'))
    return document.text.edited(edits), document.text.label if edits and document.page else ""


class _Rewriter:
    """The edits to one response."""

    def __init__(self, routes: Routes, document: Document) -> None:
        self._routes = routes
        self._document = document
        self._base = document.page.base if document.page else document.url

    def map(self, url: str, use: int) -> str | None:
        if not url.startswith("http") or urls.authority(url) == _HERE:
            return None
        if self._routes.is_local(url, use):
            return self._routes.local(url)
        # Relative to another host, it would now lead here.
        return url if urls.origin(url) == urls.origin(self._base) else None

    def adjust(self, page: Page) -> list[Edit]:
        markup = page.markup
        # A policy names hosts that we stand in for, and a hash is of a sheet before our changes.
        edits = list(map(markup.remove, page.meta("http-equiv", "content-security-policy")))
        for link in page.all("link"):
            if rels(link) & {"preconnect", "dns-prefetch"}:  # No policy stops these.
                edits.append(markup.remove(link))
                continue
            edits += markup.set(link, "integrity", None)
        for anchor in markup.select("[ping]"):
            edits += markup.set(anchor, "ping", None)
        if page.base != page.url and urls.authority(page.base) != _HERE:
            for base in page.all("base"):
                edits += markup.set(base, "href", self._routes.local(page.base))
        if page.all("script") and not self._document.xml:
            edits += self._prelude(page)
        return edits

    def _prelude(self, page: Page) -> list[Edit]:
        """The runtime catches the URLs that scripts build, and an import map those of modules."""
        routes, markup = self._routes, page.markup
        imports = {f"{origin}/": routes.local(f"{origin}/") for origin in routes.script_origins}
        foreign = "keep" if routes.keeps_foreign_assets else "local"
        tags = (
            f'<script src="{RUNTIME}" data-mirror="{escape(routes.domain)}" '
            f'data-foreign="{foreign}"></script>'
        )
        edits = []
        # Some browsers take only one import map, so the page's own is added to.
        if own := [each for each in page.all("script") if script_type(each) == "importmap"]:
            if merged := self._merged(own[0].text, imports):
                edits.append(Edit(*markup.content(own[0]), merged))
        elif imports:
            tags = (
                f'<script type="importmap" data-mirror>{_json({"imports": imports})}</script>{tags}'
            )
        at = markup.head_start()
        return [Edit(at, at, tags), *edits]

    def _merged(self, text: str, imports: dict[str, str]) -> str:
        try:
            found = json.loads(text)
            for table in [found.setdefault("imports", {}), *found.get("scopes", {}).values()]:
                table |= {name: self._address(value) for name, value in table.items()}
            found["imports"] = imports | found["imports"]
        except (ValueError, AttributeError, TypeError, RecursionError):
            return ""  # The browser will refuse it too.
        return _json(found)

    def _address(self, value: object) -> object:
        url = urls.resolve(self._base, value) if isinstance(value, str) else None
        return (url and self.map(url, Use.ASSET)) or value


def _json(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")
