"""Puts in place the parts of a page that arrive somewhere else, or in disguise."""

import re

from mirror.links.markup import Comment, Element, Node, TextNode

_SEGMENT = re.compile(r"(.*)S:([0-9a-f]+)")
_PROTECTED = "/cdn-cgi/l/email-protection#"


def open_shadow_roots(root: Element) -> None:
    """Give each host the content of its declared shadow root, with its children in the slots."""
    for template in reversed(root.select("template[shadowrootmode], template[shadowroot]")):
        host = template.parent
        if not isinstance(host, Element):
            continue
        template.extract()
        assigned: dict[str, list[Node]] = {}
        for child in host.children:
            name = child.attr("slot") if isinstance(child, Element) else ""
            assigned.setdefault(name or "", []).append(child.extract())
        slots = template.select("slot")
        for fragment in template.children:
            host.extend([child.extract() for child in fragment.children])
        for slot in slots:
            given = assigned.pop(slot.attr("name") or "", [])
            if any(isinstance(node, Element) or node.text.strip() for node in given):
                slot.clear()
                slot.extend(given)
            slot.tag = "span"  # It may itself be assigned to a slot, but it no longer offers one.


def place_streamed_parts(root: Element) -> None:
    """React sends a slow part last, as `S:1`, to replace the template `B:1` or `P:1`."""
    templates = {template.attr("id"): template for template in root.select("template[id]")}
    for segment in root.select("[id*='S:']"):
        if not (found := _SEGMENT.fullmatch(segment.attr("id") or "")):
            continue
        prefix, number = found.groups()
        if (place := templates.pop(f"{prefix}B:{number}", None)) is not None:
            _remove_fallback(place)
        elif (place := templates.pop(f"{prefix}P:{number}", None)) is None:
            continue
        if place.parent is not None and segment not in place.ancestors:
            for child in segment.children:
                place.insert_before(child.extract())


def _remove_fallback(template: Element) -> None:
    """It runs up to the comment `/$`, and may hold other pairs of such comments."""
    depth = 0
    fallback: list[Node] = []
    for node in template.next_siblings:
        if isinstance(node, Comment) and node.data.startswith("$"):
            depth += 1
        elif isinstance(node, Comment) and node.data == "/$":
            depth -= 1
        if depth < 0:
            for each in fallback:
                each.extract()
            return
        fallback.append(node)


def decode_addresses(root: Element) -> None:
    """Cloudflare encodes whatever looks like an e-mail address, even `package@2` in code."""
    for element in root.select("[data-cfemail]"):
        if text := _decoded(element.attr("data-cfemail") or ""):
            element.replace_with(TextNode(text))
    for link in root.select(f"a[href*='{_PROTECTED}']"):
        if address := _decoded((link.attr("href") or "").partition("#")[2]):
            link.attrs["href"] = f"mailto:{address}"


def _decoded(digits: str) -> str:
    """The first byte is the key, with which each of the others was XORed."""
    try:
        key, *data = bytes.fromhex(digits)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in data).decode(errors="replace")
