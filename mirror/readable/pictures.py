"""Pictures, drawings and players, each as the one address that a reader would get."""

import base64
import re

from mirror.links.markup import Element
from mirror.readable import tree

_LAZY_SOURCE = re.compile(r"data-(?:[a-z]+-?)?(?:src|original|lazy|lazyload|echo)|data-url")
_LAZY_SET = re.compile(r"data-(?:[a-z]+-?)?srcset")
# As HTML parses a srcset, a URL may hold commas, and only white space ends one.
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?=\s|\Z)|\s*+([0-9]{1,6}(?:\.[0-9]+)?)?[^,]*+)")
_SMALLEST_DRAWING = 100  # Pixels wide. Anything narrower is an icon.


def sources(image: Element) -> list[str]:
    """The references that an `img` may show, best first. A `src` may be only a placeholder."""
    picture = image.closest("picture")
    alternatives = picture.select("source") if picture is not None else []
    found = _lazy_sources(image)
    own = [(image.attr("src") or "").strip(), *_largest_first(image.attr("srcset") or "")]
    for alternative in alternatives:
        own += _lazy_sources(alternative) + _largest_first(alternative.attr("srcset") or "")
    found += own
    return sorted(filter(None, found), key=lambda source: source.startswith("data:"))


def _lazy_sources(element: Element) -> list[str]:
    single, sets = [], []
    for name in element.attrs:
        value = (element.attr(name) or "").strip()
        if _LAZY_SET.fullmatch(name):
            sets += _largest_first(value)
        elif _LAZY_SOURCE.fullmatch(name) and ("." in value or "/" in value):
            single.append(value)
    return single + sets


def _largest_first(srcset: str) -> list[str]:
    candidates = sorted(_CANDIDATE.findall(srcset), key=lambda each: -float(each[1] or 1))
    return [reference for reference, _ in candidates]


def is_twin(image: Element, fallback: Element) -> bool:
    """Whether an `img` only stands for the one in a `noscript` beside it."""
    files = {source for source in sources(image) if not source.startswith("data:")}
    return not files or not files.isdisjoint(sources(fallback)) or "lazy" in tree.names(image)


def drawings_as_images(root: Element) -> None:
    """An inline SVG that is more than an icon becomes an `img` with a data: URL."""
    for drawing in root.select("svg:not(svg *, mjx-container *, .katex *, [class^=MathJax] *)"):
        width = re.match(r"[0-9]{1,6}(?=[.p]|$)", drawing.attr("width") or "")
        is_large = width is not None and int(width[0]) >= _SMALLEST_DRAWING
        if drawing.attr("aria-hidden") == "true" or drawing.select_one(":scope > symbol"):
            continue
        if is_large or drawing.select_one("text, foreignObject") is not None:
            title = drawing.select_one(":scope > title")
            label = drawing.attr("aria-label") or (title.text if title is not None else "")
            image = Element("img", {"alt": label})
            drawing.replace_with(image)
            data = base64.b64encode(as_svg_file(drawing)).decode()
            image.attrs["src"] = f"data:image/svg+xml;base64,{data}"


def as_svg_file(drawing: Element) -> bytes:
    """A drawing that stands alone, as it does in an `img`: with no script, link or other file."""
    drawing.remove("script, metadata, image:not([href^='data:'], [xlink\\:href^='data:'])")
    for element in [drawing, *drawing.select("*")]:
        if ":" in element.tag:  # An editor's own data.
            element.extract()
        elif element.tag == "a":
            element.tag = "g" if element.closest("text") is None else "tspan"
            element.attrs.clear()
        for name in list(element.attrs):
            if not _belongs_in_file(name, element.attr(name) or ""):
                del element.attrs[name]
    text = Element("div", None, [drawing.extract()]).inner_xml
    # The parser leaves the HTML of a `foreignObject` in no namespace.
    text = text.replace(' xmlns=""', ' xmlns="http://www.w3.org/1999/xhtml"')
    return text.encode(errors="replace")


def _belongs_in_file(name: str, value: str) -> bool:
    if name in ("href", "xlink:href", "src"):
        return value.startswith(("#", "data:image/"))
    return name == "xml:space" or not (":" in name or name.startswith(("on", "xmlns")))


def players_as_links(root: Element) -> None:
    """A video, a sound or a frame cannot be shown in a text, but a link to it can."""
    for player in root.select("video, audio, iframe:not([width='0'], [width='1'], [hidden])"):
        given = [player, *player.select("source")]
        found = [each.attr("data-src") or each.attr("src") for each in given]
        if (source := next(filter(None, found), "")) and not source.startswith(("about:", "data:")):
            kind = "Embedded page" if player.tag == "iframe" else player.tag.capitalize()
            label = player.attr("title") or player.attr("aria-label") or kind
            player.replace_with(tree.holding("a", label, {"href": source}))
