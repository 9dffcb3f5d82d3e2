"""A page's own content, without what leads around the site. Both functions change the tree."""

import contextlib
from collections.abc import Sequence

from mirror.links.markup import Element, Markup

_UNREAD = (
    "script, style, template, svg, select, iframe, noembed, noframes, rt, rp, nav, .headerlink,"
    ".mw-editsection, [role=navigation], [role=search], [role=contentinfo]"
)
_MAIN = "main:not([hidden]), [role=main]"
_FRAME = ":is(header, footer, aside, [role=banner], [role=complementary])"
_AROUND = f"{_FRAME}:not(:is({_MAIN}, article, section) *)"
_MENU_NAMES = ("nav", "menu", "sidebar", "breadcrumb", "pagination", "footer", "skip")
_MENUS = ", ".join(f"[{name}*={word} i]" for name in ("class", "id") for word in _MENU_NAMES)
_TURNS = "a:is([rel~=next], [rel~=prev], [accesskey=n], [accesskey=p])"
_LONGEST_BAR = 500
_MOST_MENUS = 200
_LINKED_SHARE = 0.3


def readable(markup: Markup, removed: Sequence[str] = ()) -> Element:
    """The root, less all that is certainly not read. `removed` has the selectors of `--remove`."""
    root = markup.select("html")[0]
    for selector in (*removed, _UNREAD):
        with contextlib.suppress(ValueError):  # BeautifulSoup has a few selectors of its own.
            root.remove(selector)
    return root


def main_content(markup: Markup, removed: Sequence[str] = ()) -> Element:
    """The element that the page calls its main one, or else its body less banners and menus.

    The page's first heading stays, wherever it was.
    """
    root = readable(markup, removed)
    body = root.select_one("body") or root
    mains = [each for each in body.select(f":is({_MAIN}):not(:is({_MAIN}) *)") if _length(each)]
    content = mains[0] if len(mains) == 1 else body
    heading = content.select_one("h1") or body.select_one("h1")
    whole = _length(content)
    menus = filter(_is_mostly_links, content.select(_MENUS)[:_MOST_MENUS])
    for element in [*content.select(_AROUND), *menus]:
        # Some sites give such a name to what holds everything.
        if element.select_one("h1") is None or _length(element) < whole / 2:
            element.extract()
    if heading is not None and content.select_one("h1") is None:
        content.insert(0, heading.extract())
    return content


def _length(element: Element) -> int:
    return len("".join(element.text.split()))


def _is_mostly_links(element: Element) -> bool:
    linked = sum(map(_length, element.select("a[href]")))
    # A bar with "previous" and "next" may be mostly the titles of those pages.
    turns_pages = _length(element) < _LONGEST_BAR and element.select_one(_TURNS) is not None
    is_links = turns_pages or linked > _LINKED_SHARE * _length(element)
    return is_links and element.select_one("pre") is None
