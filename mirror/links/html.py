"""Where a page refers to other things. The page is searched once, and can be walked many times."""

import re
from collections.abc import Callable
from functools import partial
from html import escape, unescape

from mirror import limits, urls
from mirror.links import attributes, css
from mirror.links.code import RUNS, eventual_type, script_type
from mirror.links.context import GIVEN, Context, Mapper, with_fragment
from mirror.links.lazy import lazy
from mirror.links.markup import Element, Markup, quoted
from mirror.links.text import Edit, splice
from mirror.model import Use

__all__ = ["CHECKED_NAMES", "Adjuster", "Page", "rels", "script_type"]

Rewriter = Callable[[str, Context], str]
Adjuster = Callable[["Page"], list[Edit]]


# The parser has an index of tags. Any other selector walks the whole tree, so there is only one.
_TAGS = (
    "link",
    "meta",
    "base",
    "script",
    "scrip_",
    "style",
    "form",
    "area",
    "object",
    "svg",
    "select",
    "param",
)
CHECKED_NAMES = ("crossorigin", "integrity", "ping")
_SELECTOR = ", ".join(
    [f"[{name}]" for name in ("src", "srcset", "poster", "background", "srcdoc", "formaction")]
    + [f"[{name}]" for name in CHECKED_NAMES]
    + ["[style*='url(' i]", "[style*='image-set(' i]"]
)
_PLAIN = {
    "poster": Use.ASSET,
    "background": Use.ASSET,
    "formaction": Use.POSSIBLE_PAGE | Use.DROPPED,
}
_COMPOUND: dict[str, Rewriter]
_COMPOUND = {"srcset": attributes.srcset, "imagesrcset": attributes.srcset, "style": css.rewrite}
_SVG_PAINT = ("fill", "stroke", "filter", "clip-path")
_IN_SVG = "image, use, feImage, a, " + ", ".join(f"[{name}*='url(']" for name in _SVG_PAINT)
_ASSET_RELS = frozenset(
    {"stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"}
    | {"apple-touch-startup-image", "manifest", "preload"}
)
_UNFOLLOWED_RELS = frozenset(
    {"pingback", "edituri", "wlwmanifest", "profile", "shortlink", "webmention"}
    | {"https://api.w.org/", "preconnect", "dns-prefetch"}
)
_API_TYPE = re.compile(r"application/(activity\+|ld\+)?json|.*\+oembed", re.I)
_DATA_NAME = re.compile(r"data-[A-Za-z0-9_-]{1,40}(?=\s*=)")
# Each begins with plain text, which is far quicker to search for than a class of characters.
_HANDLER_NAME = re.compile(r"""on(?<=[\s"']on)[A-Za-z]{3,20}+(?=\s*=)""")
_OLD_HANDLER_NAME = re.compile(r"O[Nn](?<=\s..)[A-Za-z]{3,20}+(?=\s*=)")
_ADDRESS_SUFFIX = re.compile(r"-(?:get|url|href|src|include|include-html)=")
_LIBRARY_NAME = re.compile(r"\s([a-z][a-z0-9-]+)\Z")
_LEADS_SOMEWHERE = re.compile(r"""location|submit|open\(|["'`]""")
_MAY_HOLD_SECRET = re.compile(r"[?;@(]")
_PARAMETERS = frozenset({"movie", "src", "url", "filename"})
_CUSTOM_TAG = re.compile(r"<([a-z][a-z0-9]*+-[a-z0-9-]*+)\s")
_LAZY = re.compile(
    r"data-(lazy-?|original-|flickity-|ll-)?(src|srcset|original|lazy|lazyload|echo|poster|bg"
    r"|bgset|background(-image)?|(hi-?res|retina|full|large|zoom)[_-](src|image))"
)
_LAZY_USES = {"iframe": Use.FRAME, "script": Use.ASSET | Use.DATA}
_FILE_LIKE = re.compile(r"\s*(?![^/]*:[^/])[^\s{}<>]*(/[^\s{}<>]*|\.[a-zA-Z]\w{1,4}(\?\S*)?)\s*")
_XML_SHEET = re.compile(r"""<\?xml-stylesheet\s[^<>]*?href=["']([^"'<>]*)""")
_MOST_DATA_NAMES = 200
_FEW_DRAWINGS = 50
_MOST_HIDDEN = 100


class Page:
    """A page's elements that hold references, found once."""

    def __init__(self, markup: Markup, url: str, encoding: str, nesting: int = 0) -> None:
        self.markup = markup
        self.url = url
        self.encoding = encoding
        self.base = url
        self.nesting = nesting
        self.found: dict[str, list[Element]] = {}  # The elements that were looked at, by tag.
        # Other data- attributes, and libraries' own such as hx-get, which scripts may use.
        self.data: list[tuple[Element, str]] = []
        self.checked: list[Element] = []  # Those with any of `CHECKED_NAMES`.
        self.handlers: list[tuple[Element, str]] = []  # Attributes with code that may use a URL.
        self._anchors = markup.select("a")
        # One with no href leads nowhere, like an empty data: URL.
        given = (anchor.attr("href") for anchor in self._anchors)
        self._hrefs = ["data:" if href is None else href for href in given]
        self._heads = dict.fromkeys([href.partition("#")[0] for href in dict.fromkeys(self._hrefs)])
        self._resolved: dict[str, str | None] = {}
        self._plain: list[tuple[Element, str, str, int]] = []
        self._compound: list[tuple[Element, str, Rewriter]] = []
        self._search()

    def all(self, tag: str) -> list[Element]:
        return self.found.get(tag, [])

    def anchor_targets(self) -> list[str | None]:
        """The URLs that a reader can click. They are known once the page has been walked."""
        areas = ((area.attr("href") or "").partition("#")[0] for area in self.all("area"))
        return list(map(self._resolved.get, [*self._heads, *areas]))

    def picture_links(self) -> list[str]:
        """Where pictures lead that are links to their own host, as thumbnails are."""
        found = []
        for anchor in self.markup.select("a[href]:has(img[src])"):
            references = anchor.attr("href") or "", anchor.select("img[src]")[0].attr("src") or ""
            link, picture = (urls.resolve(self.base, each, self.encoding) for each in references)
            if link and picture and urls.authority(link) == urls.authority(picture):
                found.append(link)
        return found

    def meta(self, attribute: str, *names: str) -> list[Element]:
        return [m for m in self.all("meta") if (m.attr(attribute) or "").strip().lower() in names]

    @property
    def nofollow(self) -> bool:
        contents = (m.attr("content") or "" for m in self.meta("name", "robots", "mirror"))
        return any(re.search(r"\b(nofollow|none)\b(?<!:none)", text, re.I) for text in contents)

    @property
    def has_scripts(self) -> bool:
        return self._runs_code(script_type)

    @property
    def may_read_query(self) -> bool:
        return self._runs_code(eventual_type)

    def _runs_code(self, type_of: Callable[[Element], str]) -> bool:
        return bool(self.handlers) or any(type_of(each) in RUNS for each in self.all("script"))

    def custom(self) -> list[tuple[Element, str]]:
        """The attributes of custom elements."""
        scripts = self.all("script")
        if not any(script_type(s) == "module" or "customElements" in s.text for s in scripts):
            return []  # Looking costs a pass over the whole text.
        tags = sorted(set(_CUSTOM_TAG.findall(self.markup.text)))[:_MOST_DATA_NAMES]
        elements = self.markup.select(",".join(tags)) if tags else []
        return [(element, name) for element in elements for name in element.attrs]

    @lazy
    def words(self) -> str:
        """The text that a reader sees."""
        text = self.markup.words()
        for element in [*self.all("script"), *self.all("style")][:_MOST_HIDDEN]:
            text = text.replace(element.text, "", 1)
        return text

    def edits(
        self,
        mapper: Mapper,
        adjust: Adjuster | None = None,
        keep_given: bool = False,
        blocks_files: bool = False,
    ) -> list[Edit]:
        """Pass each reference to `mapper`. `adjust` adds edits to this page and those in it."""
        context = Context(self.base, self.encoding, mapper, self.base != self.url, self._resolved)
        context.keeps_given = keep_given and self._may_select
        context.blocks_files = blocks_files
        markup = self.markup
        edits = adjust(self) if adjust else []
        edits += self._anchor_edits(context)
        for element, name, value, use in self._plain:
            if (mapped := context.map(value, use)) is not None:
                edits += self._set_reference(element, name, value, mapped, context)
        inner = (element for element in self.all("iframe") if element.attr("srcdoc"))
        frames: list[tuple[Element, str, Rewriter]]
        frames = [(element, "srcdoc", partial(self._srcdoc, adjust)) for element in inner]
        for element, name, rewriter in [*self._compound, *frames]:
            value = element.attr(name) or ""
            if (rewritten := rewriter(value, context)) != value:
                edits += markup.set(element, name, rewritten)
        for element in self.all("style"):
            edits += self._style_edits(element, context)
        for match in _XML_SHEET.finditer(markup.text) if markup.xml else ():
            if (mapped := context.map(unescape(match[1]), Use.ASSET)) is not None:
                edits.append(Edit(*match.span(1), escape(mapped)))
        return edits

    def _anchor_edits(self, context: Context) -> list[Edit]:
        # Large pages have thousands of anchors to a few targets, and most need no change.
        map_head = context.map_head
        new = {head: to for head in self._heads if (to := map_head(head, Use.LINK)) is not None}
        edits: list[Edit] = []
        for anchor, href in zip(self._anchors, self._hrefs, strict=True) if new else ():
            if (head := href.partition("#")[0]) in new:
                mapped = with_fragment(new[head], href[len(head) :])
                edits += self._set_reference(anchor, "href", href, mapped, context)
        return edits

    @property
    def _may_select(self) -> bool:
        """Whether a script or a style sheet could look at a URL."""
        has_own = self.handlers or self.all("script") or self.all("style")
        return bool(has_own) or any("stylesheet" in rels(link) for link in self.all("link"))

    def _set_reference(
        self, element: Element, name: str, given: str, mapped: str, context: Context
    ) -> list[Edit]:
        edits = self.markup.set(element, name, mapped)
        if not (edits and context.keeps_given and name in ("href", "src")) or element.tag == "use":
            return edits
        if element.tag == "link" and not self.all("script"):  # No sheet styles one.
            return edits
        if _MAY_HOLD_SECRET.search(given):
            given = _without_secrets(given, context)
        start, end, text = edits[0]
        return [Edit(start, end, f"{text} {GIVEN}={quoted(given)}")]

    def _style_edits(self, element: Element, context: Context) -> list[Edit]:
        start, end = self.markup.content(element)
        text = self.markup.text[start:end]
        if self.markup.is_xml(element) and "&" in text and "<![CDATA[" not in text:
            edits = css.edits(element.text, context)
            return [Edit(start, end, escape(splice(element.text, edits), False))] if edits else []
        return [Edit(start + a, start + b, new) for a, b, new in css.edits(text, context)]

    def _srcdoc(self, adjust: Adjuster | None, value: str, context: Context) -> str:
        if self.nesting >= limits.SRCDOC_NESTING:
            return value
        page = Page(Markup(value), context.base, self.encoding, self.nesting + 1)
        return splice(
            value, page.edits(context.mapper, adjust, context.keeps_given, context.blocks_files)
        )

    def _search(self) -> None:
        markup = self.markup
        data_names = _data_names(markup.text)
        names = [*data_names, *_handler_names(markup.text)]
        others = markup.select(", ".join([_SELECTOR, *(f"[{name}]" for name in names)]))
        tagged = [element for tag in _TAGS for element in markup.select(tag)]
        for element in [*tagged, *(each for each in others if each.tag not in _TAGS)]:
            tag = markup.tag(element)
            self.found.setdefault(tag, []).append(element)
            self._examine(element, tag)
            for name in element.attrs:
                self._examine_attribute(element, tag, name, name in data_names)
        hrefs = [href for base in self.all("base") if (href := base.attr("href")) is not None]
        if hrefs:
            base = urls.resolve(self.url, hrefs[0], self.encoding)
            self.base = base if base and base.startswith("http") else self.url
        if any(map(_is_scripted, self._heads)):
            pairs = zip(self._anchors, self._hrefs, strict=True)
            self.handlers += [(anchor, "href") for anchor, href in pairs if _is_scripted(href)]
        self._search_drawings()

    def _search_drawings(self) -> None:
        drawings = self.all("svg")
        if len(drawings) > _FEW_DRAWINGS:
            parts = self.markup.select(f"svg :is({_IN_SVG})")
        else:
            parts = [part for drawing in drawings for part in drawing.select(_IN_SVG)]
        for element in parts:
            self._examine_svg(element)

    def _examine(self, element: Element, tag: str) -> None:
        if tag == "link" and attributes.is_data_sheet(element.attr("href") or ""):
            self._add_compound(element, "href", attributes.data_sheet)
        elif tag == "link":
            self._add(element, "href", _link_use(element))
        elif tag == "meta":
            if (element.attr("http-equiv") or "").strip().lower() == "refresh":
                self._add_compound(element, "content", attributes.refresh)
        elif tag == "form":
            posts = (element.attr("method") or "").lower() == "post"
            self._add(
                element, "action", Use.POSSIBLE_PAGE | Use.DROPPED if posts else Use.POSSIBLE_PAGE
            )
        elif tag == "area":
            self._add(element, "href", Use.LINK)
        elif tag == "object":
            self._add(element, "data", Use.FRAME)
        elif tag == "param" and (element.attr("name") or "").lower() in _PARAMETERS:
            self._add(element, "value", Use.ASSET)

    def _examine_attribute(self, element: Element, tag: str, name: str, is_data: bool) -> None:
        if name == "src":
            self._add(element, name, _src_use(element, tag))
        elif name in _PLAIN:
            self._add(element, name, _PLAIN[name])
        elif name in _COMPOUND:
            self._add_compound(element, name, _COMPOUND[name])
        elif is_data:
            self._examine_data(element, name)
        elif name in CHECKED_NAMES:
            self.checked.append(element)
        elif name.startswith("on") and _LEADS_SOMEWHERE.search(element.attr(name) or ""):
            self.handlers.append((element, name))

    def _examine_svg(self, element: Element) -> None:
        tag = element.tag.lower()
        if tag == "a":
            self._add(element, "xlink:href", Use.LINK)
        elif tag in ("image", "feimage", "use"):
            if tag == "use":
                self.found.setdefault(tag, []).append(element)
            for name in ("href", "xlink:href"):
                self._add(element, name, Use.SPRITE if tag == "use" else Use.ASSET)
        for name in _SVG_PAINT:
            self._add_compound(element, name, css.rewrite)

    def _examine_data(self, element: Element, name: str) -> None:
        value = element.attr(name) or ""
        is_parked = element.tag == "script" and name.endswith("src")
        if not (_LAZY.fullmatch(name) or (is_parked and eventual_type(element) in RUNS)):
            self.data.append((element, name))
        elif "url(" in value:
            self._add_compound(element, name, css.rewrite)
        elif name.endswith("set"):
            self._add_compound(element, name, attributes.srcset)
        elif len(value) < 2048 and _FILE_LIKE.fullmatch(value):
            self._add(element, name, _LAZY_USES.get(element.tag, Use.ASSET))
        else:
            self.data.append((element, name))

    def _add(self, element: Element, name: str, use: int) -> None:
        if value := element.attr(name):
            self._plain.append((element, name, value, use))

    def _add_compound(self, element: Element, name: str, rewriter: Rewriter) -> None:
        if element.attr(name):
            self._compound.append((element, name, rewriter))


def rels(element: Element) -> set[str]:
    return set((element.attr("rel") or "").lower().split())


def _data_names(text: str) -> set[str]:
    names = {name.lower() for name in set(_DATA_NAME.findall(text))}
    for match in _ADDRESS_SUFFIX.finditer(text):
        if name := _LIBRARY_NAME.search(text, max(0, match.start() - 20), match.end() - 1):
            names.add(name[1])
    return set(sorted(names, key=lambda name: (not _LAZY.fullmatch(name), name))[:_MOST_DATA_NAMES])


def _without_secrets(given: str, context: Context) -> str:
    """A password or a session's id is left out of a resolved URL, and so of the copy."""
    head, mark, fragment = given.partition("#")
    url = urls.resolve(context.base, head, context.encoding) or ""
    return given if url.endswith(head.lstrip("./")) else url + mark + fragment


def _handler_names(text: str) -> list[str]:
    names = {*_HANDLER_NAME.findall(text), *_OLD_HANDLER_NAME.findall(text)}
    return sorted({name.lower() for name in names})[:_MOST_DATA_NAMES]


def _is_scripted(href: str) -> bool:
    return href[:11].lower() == "javascript:" and bool(_LEADS_SOMEWHERE.search(href))


def _link_use(element: Element) -> int:
    kinds = rels(element)
    if "modulepreload" in kinds:
        return Use.ASSET | Use.MODULE
    if "preload" in kinds and element.attr("as") == "fetch":
        return Use.ASSET | Use.DATA
    if kinds & _ASSET_RELS:
        return Use.ASSET
    if "prefetch" in kinds:
        return Use.DATA
    # The same page for programs. A feed in JSON has a type of its own.
    is_api = "alternate" in kinds and _API_TYPE.fullmatch(element.attr("type") or "")
    return Use.DROPPED if is_api or kinds & _UNFOLLOWED_RELS else Use.LINK


def _src_use(element: Element, tag: str) -> int:
    if tag in ("iframe", "frame", "embed"):
        return Use.FRAME
    if tag == "script":
        kind = script_type(element)
        parked = Use.DATA | Use.SCRIPT if eventual_type(element) == "classic" else Use.DATA
        return Use.ASSET | {"classic": Use.SCRIPT, "module": Use.MODULE}.get(kind, parked)
    if "-" in tag:  # The element's own script will read it.
        return Use.ASSET | Use.DATA
    if tag == "track":
        return Use.ASSET | Use.INLINE
    sizes = {element.attr("width"), element.attr("height")}
    if tag == "img" and sizes <= {"0", "1", "2"} and "?" in (element.attr("src") or ""):
        return Use.BEACON
    return Use.ASSET
