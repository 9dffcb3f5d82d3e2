"""`<use href="icons.svg#a">` is blocked on file://, so the page gets its own copy of the part."""

import re
from collections.abc import Callable

from mirror import urls
from mirror.links.document import Document
from mirror.links.html import Page
from mirror.links.markup import Markup
from mirror.links.text import Edit
from mirror.urls import naming

_REFERENCE = re.compile(r"""(?:url\(\s*["']?|href\s*=\s*["'])#([^\s"')]+)""")
_HOLDER = '<svg xmlns="http://www.w3.org/2000/svg" aria-hidden="true" width="0" height="0"'
_SCRIPTED = re.compile(r"<(script|foreignObject|iframe)\b|\son\w+\s*=", re.I)


def inline(page: Page, load: Callable[[str], Document | None]) -> list[Edit]:
    markup = page.markup
    sprites: dict[str, _Sprite | None] = {}
    edits: list[Edit] = []
    for element in page.all("use"):
        name = "href" if element.attr("href") else "xlink:href"
        reference, _, identifier = (element.attr(name) or "").partition("#")
        url = urls.resolve(page.base, reference, page.encoding) if reference else None
        if url and url not in sprites:
            document = load(url)
            sprites[url] = (
                _Sprite(document.page.markup, url) if document and document.page else None
            )
        sprite = sprites[url] if url else None
        if sprite and (local := sprite.take(identifier)):
            edits += markup.set(element, name, f"#{local}")
    if parts := "".join(sprite.text() for sprite in sprites.values() if sprite):
        # Not display:none, which would switch off its gradients.
        holder = f'{_HOLDER} style="position:absolute"><defs>{parts}</defs></svg>'
        at = markup.body_end()
        edits.append(Edit(at, at, holder))
    return edits


class _Sprite:
    """Its ids get a prefix, so that they clash neither with the page's nor with another's."""

    def __init__(self, markup: Markup, url: str) -> None:
        self._markup = markup
        self._prefix = f"m{naming.short_hash(urls.target(url))}-"
        self._elements = {each.attr("id") or "": each for each in reversed(markup.select("[id]"))}
        self._parts: dict[str, str] = {}

    def take(self, identifier: str) -> str | None:
        waiting = [identifier]
        while waiting:
            if (name := waiting.pop()) in self._elements and name not in self._parts:
                start, end = self._markup.extent(self._elements[name])
                text = self._markup.text[start:end]
                # Through <use> a sprite's scripts never ran, and they must not start to.
                self._parts[name] = "" if _SCRIPTED.search(text) else text
                waiting += _REFERENCE.findall(text)
        return self._prefix + identifier if identifier in self._parts else None

    def text(self) -> str:
        text = "".join(self._parts.values())
        return re.sub(
            r"""(url\(\s*["']?#|href\s*=\s*["']#|\sid\s*=\s*["'])""", rf"\1{self._prefix}", text
        )
