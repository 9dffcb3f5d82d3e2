"""A page's own content, without what leads around the site. Both functions change the tree."""

import contextlib
import re
from collections.abc import Sequence

from mirror.links.markup import Element, Markup
from mirror.readable import assembly, code, folds, formulas, pictures, tree
from mirror.readable.tree import MAIN, length

_UNREAD = (
    "script, style, template, svg, select, iframe, noembed, noframes, rt, rp, nav, .headerlink,"
    ".mw-editsection, [role=navigation], [role=search], [role=contentinfo]"
)
_NOT_CONTENT = ".hash-link, a.anchor:empty, .header-anchor:not(:has(*)), .comment-respond"
_FRAME = ":is(header, footer, aside, [role=banner], [role=complementary])"
_AROUND = f"{_FRAME}:not(:is({MAIN}, article, section) *)"
_MENU_NAMES = ("nav", "menu", "sidebar", "breadcrumb", "pagination", "footer", "skip")
_MENUS = ", ".join(f"[{name}*={word} i]" for name in ("class", "id") for word in _MENU_NAMES)
# Names run words together, as in `topnav` and `navbar`, but `unavailable` and `naval` are no menus.
_MENU_NAME = re.compile(r"nav(?![aeouy])|menu|sidebar|breadcrumb|pagination|footer|skip(?!p)")
_TURNS = "a:is([rel~=next], [rel~=prev], [accesskey=n], [accesskey=p])"
_LONGEST_BAR = 500
_MOST_MENUS = 200
_LINKED_SHARE = 0.3


def readable(markup: Markup, removed: Sequence[str] = (), *, has_media: bool = False) -> Element:
    """The root, holding what a reader can see or unfold. `removed` has the selectors of `--remove`.

    With `has_media`, drawings stay as images and players as links. Otherwise they are removed.
    """
    root = markup.select("html")[0]
    # To search the text is much quicker than to walk the tree, so each step has a word to wait for.
    source = markup.text.lower()
    if "shadowroot" in source:
        assembly.open_shadow_roots(root)
    if "<template" in source:
        assembly.place_streamed_parts(root)
    if "cfemail" in source or "email-protection" in source:
        assembly.decode_addresses(root)
    for selector in removed:
        with contextlib.suppress(ValueError):  # BeautifulSoup has a few selectors of its own.
            root.remove(selector)
    has_typesetter = "katex" in source or "mathjax" in source
    if has_typesetter or "math" in source:
        formulas.settle(root, has_typesetter)
    if has_media:
        pictures.drawings_as_images(root)
        pictures.players_as_links(root)
    root.remove(_UNREAD)
    if "<noscript" in source:
        folds.settle_noscript(root)
    folds.settle_hidden(root, markup.text)
    folds.settle_controls(root)
    code.settle_tables(root)
    code.settle_blocks(root)
    return root


def main_content(markup: Markup, removed: Sequence[str] = ()) -> Element:
    """The element that the page calls its main one, or else its body less banners and menus.

    The page's first heading stays, wherever it was.
    """
    root = readable(markup, removed, has_media=True)
    body = root.select_one("body") or root
    body.remove(_NOT_CONTENT)
    mains = [each for each in body.select(f":is({MAIN}):not(:is({MAIN}) *)") if length(each)]
    content = mains[0] if len(mains) == 1 else body
    heading = content.select_one("h1") or body.select_one("h1")
    whole = length(content)
    menus = filter(_is_menu, content.select(_MENUS)[:_MOST_MENUS])
    for element in [*content.select(_AROUND), *menus]:
        # Some sites give such a name to what holds everything.
        if element.select_one("h1") is None or length(element) < whole / 2:
            element.extract()
    is_in_heading = content.closest("h1") is not None  # As when a heading has no end tag.
    if heading is not None and content.select_one("h1") is None and not is_in_heading:
        content.insert(0, heading.extract())
    return content


def _is_menu(element: Element) -> bool:
    if not _MENU_NAME.search(tree.names(element)) or element.matches(tree.HEADINGS):
        return False
    linked = sum(map(length, element.select("a[href]")))
    # A bar with "previous" and "next" may be mostly the titles of those pages.
    turns_pages = length(element) < _LONGEST_BAR and element.select_one(_TURNS) is not None
    is_links = turns_pages or linked > _LINKED_SHARE * length(element)
    return is_links and element.select_one("pre") is None
