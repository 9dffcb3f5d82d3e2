"""Small things that the other modules ask of a tree."""

import re
from collections.abc import Iterator

from mirror.links.markup import Element, Node, TextNode

HEADINGS = "h1, h2, h3, h4, h5, h6"
MAIN = "main:not([hidden]), [role=main]"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def holding(tag: str, text: str, attributes: dict[str, str] | None = None) -> Element:
    element = Element(tag, dict(attributes or {}))
    element.set_text(text)
    return element


def length(element: Element) -> int:
    """Of its text, without white space."""
    return len("".join(element.text.split()))


def names(element: Element) -> str:
    """Its classes and id in lower case, with `camelCase` written as `camel-case`."""
    return _HUMP.sub("-", f"{element.attr('class') or ''} {element.attr('id') or ''}").lower()


def before(element: Element) -> Element | None:
    """The element just before, unless there is text between them."""
    return _first_element(element.previous_siblings)


def after(element: Element) -> Element | None:
    """The element just after, unless there is text between them."""
    return _first_element(element.next_siblings)


def _first_element(nodes: Iterator[Node]) -> Element | None:
    for node in nodes:
        if isinstance(node, Element):
            return node
        if isinstance(node, TextNode) and node.data.strip():
            break
    return None
