"""Editing a page so that it needs no other file, runs nothing and asks for nothing."""

import re
from html import escape

from mirror import limits, urls
from mirror.export.html import pictures
from mirror.export.html.files import NOTHING, Files, encoded
from mirror.export.html.styles import Styles
from mirror.links.document import Document
from mirror.links.html import Page, rels
from mirror.links.markup import Element, Markup, quoted
from mirror.links.text import Edit, splice
from mirror.offline import sprites

# The edits leave nothing to ask for. This makes sure of it, for markup that we misread.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:; "
    "media-src data:; frame-src data:; object-src data:; form-action 'none'; base-uri 'none'"
)
_HEAD = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
_DROPPED_ATTRIBUTES = frozenset({"ping", "integrity", "nonce", "manifest", "attributionsrc"})
_DRAWN_ATTRIBUTES = ("style", "fill", "stroke", "filter", "clip-path", "mask")
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(rf"<(?!(?:{_VOID})\b)([\w:-]++)(\s[^<>]*?)?/>")
_STYLE_END = re.compile(r"</(style)", re.I)
_HARMLESS_LINK = re.compile(r"https?:|mailto:|tel:|sms:|s?ftps?:|geo:|data:image/(?!svg)", re.I)


def as_html(document: Document) -> str:
    """An HTML parser would not know that XHTML's `<div/>` has ended."""
    text = document.text.value
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text) if document.xml else text


def standalone(text: str, url: str, files: Files, encoding: str, nesting: int = 0) -> str:
    page = Page(Markup(text), url, encoding)
    if parts := sprites.inline(page, files.document):
        page = Page(Markup(splice(text, parts)), url, encoding)
    return _Editor(page, files, nesting).edited()


class _Editor:
    """Collects the edits to one document."""

    def __init__(self, page: Page, files: Files, nesting: int) -> None:
        self._page = page
        self._markup = page.markup
        self._files = files
        self._styles = Styles(files, page.encoding)
        self._nesting = nesting
        self._edits: list[Edit] = []
        self._has_icon = nesting > 0  # A frame needs none.

    def edited(self) -> str:
        head = _HEAD
        if not self._nesting:
            head += f'<meta name="saved-from" content={quoted(self._page.url)}>'
        start = self._markup.head_start()
        self._edits.append(Edit(start, start, head))
        for selector in self._files.removed_selectors:
            self._edits += map(self._markup.remove, self._markup.select(selector))
        for element in self._markup.select("*"):
            self._edit_attributes(element)
            self._edit_element(element)
        return splice(self._markup.text, self._edits)

    def _edit_attributes(self, element: Element) -> None:
        for name in element.attrs:
            value = element.attr(name) or ""
            if name.startswith("on") or name in _DROPPED_ATTRIBUTES:
                self._set(element, name, None)
            elif name in _DRAWN_ATTRIBUTES and "(" in value:
                self._set(element, name, self._styles.embedded(value, self._page.base))
            elif name in ("poster", "background"):
                self._embed(element, name)

    def _edit_element(self, element: Element) -> None:
        match element.tag.lower():
            case "script" | "base" | "applet":
                self._remove(element)
            case "template" if element.attr("shadowrootmode") is None:
                self._remove(element)
            case "meta" if element.attr("http-equiv") or element.attr("charset"):
                self._remove(element)
            case "noscript":
                self._edit_noscript(element)
            case "link":
                self._edit_link(element)
            case "style":
                self._edit_style(element)
            case "a" | "area":
                self._edit_anchor(element)
            case "img":
                self._edit_image(element)
            case "iframe" | "frame":
                self._edit_frame(element)
            case "input":
                self._edit_input(element)
            case "video" | "audio":
                self._edit_player(element)
            case "track" | "embed":
                self._embed(element, "src")
            case "object":
                self._set(element, "srcdoc", None)
                self._embed(element, "data")
            case "image" | "feimage" | "use":
                self._embed(element, "href")
                self._embed(element, "xlink:href")

    def _edit_noscript(self, element: Element) -> None:
        """It is for a reader without scripts, but may only repeat the picture before it."""
        before = (each for each in element.previous_siblings if isinstance(each, Element))
        previous = next(before, None)
        if previous is not None and pictures.is_lazy(previous) and element.select("img"):
            self._remove(element)
        else:
            self._edits += self._markup.unwrap(element)

    def _edit_link(self, element: Element) -> None:
        kinds, reference = rels(element), element.attr("href") or ""
        url = self._url(reference)
        is_off = "alternate" in kinds or element.attr("disabled") is not None
        if "stylesheet" in kinds and reference.startswith("data:"):
            return
        if "stylesheet" in kinds and url and not is_off:
            media = element.attr("media")
            # A sheet that a script would switch on once it has loaded.
            condition = f" media={quoted(media)}" if media and not self._is_late(element) else ""
            style = f"<style{condition}>{_as_raw_text(self._styles.sheet(url))}</style>"
            self._edits.append(Edit(*self._markup.extent(element), style))
        elif "icon" in kinds and not self._has_icon and self._is_saved(reference):
            self._has_icon = True
            self._embed(element, "href")
        else:
            self._remove(element)

    def _is_late(self, link: Element) -> bool:
        return not self._files.was_run and "media" in (link.attr("onload") or "")

    def _edit_style(self, element: Element) -> None:
        base = self._url(element.attr("href") or "") or self._page.base
        text = self._styles.embedded(element.text, base)
        text = escape(text, quote=False) if self._markup.is_xml(element) else _as_raw_text(text)
        self._edits.append(Edit(*self._markup.content(element), text))

    def _edit_anchor(self, element: Element) -> None:
        for name in ("href", "xlink:href"):
            if (reference := element.attr(name)) is None or reference.startswith("#"):
                continue
            head, mark, fragment = reference.partition("#")
            target = self._url(head) or head.strip()
            if mark and target == self._page.url:
                self._set(element, name, mark + fragment)
            elif _HARMLESS_LINK.match(target):
                self._set(element, name, target + mark + fragment)
            else:
                self._set(element, name, "#")

    def _edit_image(self, image: Element) -> None:
        chosen = self._edit_sources(image) or self._choose(image)
        if chosen and chosen.descriptor not in ("", "1x"):  # The picture's size depends on it.
            self._set(image, "srcset", f"{self._data_url(chosen.reference)} {chosen.descriptor}")
            self._set(image, "src", None)
            return
        self._set(image, "srcset", None)
        if chosen:
            self._set(image, "src", self._data_url(chosen.reference))
        else:
            self._embed(image, "src")

    def _edit_sources(self, image: Element) -> pictures.Candidate | None:
        """Returns the file of a <source> that is for every window, to replace the image's own."""
        picture = image.parent
        if not (isinstance(picture, Element) and picture.tag == "picture"):
            return None
        chosen = None
        for source in picture.select("source"):
            offer = None
            if chosen is None and pictures.is_usable(source):
                offer = self._choose(source)
            if offer and source.attr("media"):
                self._set(source, "srcset", f"{self._data_url(offer.reference)} {offer.descriptor}")
                continue
            if offer:
                chosen = offer
                self._set(image, "sizes", source.attr("sizes"))
            self._remove(source)
        return chosen

    def _choose(self, element: Element) -> pictures.Candidate | None:
        return pictures.choose(element, self._is_saved, self._files.was_run)

    def _edit_player(self, player: Element) -> None:
        is_found = False
        for element in (player, *player.select("source")):
            if not is_found and self._is_saved(element.attr("src") or ""):
                is_found = True
                self._embed(element, "src")
            else:
                self._set(element, "src", None)

    def _edit_input(self, element: Element) -> None:
        kind = (element.attr("type") or "").lower()
        if kind in ("hidden", "password"):  # These may hold a session's secrets.
            self._set(element, "value", None)
        self._embed(element, "src")

    def _edit_frame(self, element: Element) -> None:
        html = self._frame_html(element) if self._nesting < limits.SRCDOC_NESTING else ""
        if element.tag == "iframe":
            self._set(element, "srcdoc", html)
            self._set(element, "src", None)
        else:
            self._set(element, "srcdoc", None)
            self._set(element, "src", encoded("text/html", html.encode(errors="replace")))

    def _frame_html(self, element: Element) -> str:
        """A frame that was not saved becomes a link to what it showed."""
        url, nesting = self._url(element.attr("src") or ""), self._nesting + 1
        capture = self._files.find(url) if url else None
        if url and not (capture and capture.is_page):
            if capture and capture.media_type.startswith("image/"):
                return f'<body style="margin:0"><img src="{self._files.data_url(url)}" alt="">'
            return f'<a href={quoted(url)} target="_blank">{escape(url)}</a>'
        if (text := element.attr("srcdoc")) is not None:
            base = url or self._page.base
            return standalone(text, base, self._files, self._page.encoding, nesting)
        document = self._files.document(url) if url else None
        if document is None:
            return ""
        text, encoding = as_html(document), document.text.codec
        return standalone(text, document.url, self._files, encoding, nesting)

    def _url(self, reference: str) -> str | None:
        """The web address that a reference names, if it names one."""
        head = reference.partition("#")[0].strip()
        url = urls.resolve(self._page.base, head, self._page.encoding) if head else None
        return url if url and url.startswith("http") else None

    def _is_saved(self, reference: str) -> bool:
        url = self._url(reference)
        return bool(self._files.find(url)) if url else reference.startswith("data:")

    def _data_url(self, reference: str) -> str:
        if reference.strip().startswith(("data:", "#")):
            return reference
        url = self._url(reference)
        _, mark, fragment = reference.partition("#")
        return self._files.data_url(url) + mark + fragment if url else NOTHING

    def _embed(self, element: Element, name: str) -> None:
        if reference := element.attr(name):
            self._set(element, name, self._data_url(reference))

    def _set(self, element: Element, name: str, value: str | None) -> None:
        self._edits += self._markup.set(element, name, value)

    def _remove(self, element: Element) -> None:
        self._edits.append(self._markup.remove(element))


def _as_raw_text(css: str) -> str:
    return _STYLE_END.sub(r"<\\/\1", css)
