"""Tells what a reader can unfold, such as an answer or a tab, from what always stays hidden.

When in doubt the text is kept, since a stray line does less harm than a lost one.
"""

import re
from functools import partial

from mirror.links.markup import Element, TextNode
from mirror.readable import pictures, tree
from mirror.readable.tree import HEADINGS, MAIN

_HIDDEN = (
    "[hidden], [aria-hidden=true], [style*='display:none' i], [style*='display: none' i],"
    "dialog:not([open])"
)
_DIALOG = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=alert], [role=status]"
_PANEL = (
    "[role=tabpanel], [role=region], [hidden=until-found], [aria-labelledby], [x-show], [v-show],"
    "[data-state], details > *, dd, tr, li"
)
_OPENER = (
    "[aria-controls], [aria-expanded], [role=tab], [data-toggle], [data-bs-toggle], summary, dt"
)
_FOLDING_NAME = re.compile(
    r"accordion|collaps|spoiler|expand|disclos|(?<![a-z])(?:tabs?|faq|answer|question|panel|pane"
    r"|fold|more|slide|solution)(?![a-z])"
)
_INLINE = ("span", "i", "a", "b", "em", "small", "sup", "img")
_PROSE = 150  # Characters. More than a notice, such as "Thank you" or "Turn on JavaScript", has.
_LONGEST_COMMAND = 3  # Words, as in "Copy to clipboard".
_MOST_LOOKUPS = 200  # Each reads the whole page.


def settle_hidden(root: Element, source: str) -> None:
    """Show what can be unfolded, and remove the rest. `source` is the page's HTML."""
    hidden = [each for each in root.select(_HIDDEN) if each.tag not in ("body", "head")]
    main = root.select_one(MAIN) if hidden else None
    for number, element in enumerate(hidden):
        is_named = partial(_is_named, element, source if number < _MOST_LOOKUPS else None)
        if element.matches(_DIALOG) or not (_looks_folded(element) or is_named()):
            element.extract()
            continue
        if "hidden" in element.attrs:
            del element.attrs["hidden"]
        if (opener := tree.before(element)) is not None and opener.tag == "button":
            opener.attrs["aria-expanded"] = "true"
        if main is not None and _waits_to_be_moved(element) and is_named():
            main.append(element.extract())


def _is_named(element: Element, source: str | None) -> bool:
    """Whether a link, a control or a script mentions its id. With no source, any id will do."""
    name = element.attr("id")
    return bool(name and (source is None or source.count(name) > 1))


def _looks_folded(element: Element) -> bool:
    has_picture = element.tag == "img" or element.select_one("img") is not None
    if has_picture and element.attr("aria-hidden") == "true":  # Only screen readers pass it over.
        return True
    if element.matches(f"{_PANEL}, main, pre, math"):
        return True
    if element.tag in _INLINE:
        return "spoiler" in tree.names(element) or tree.length(element) >= _PROSE
    if element.select_one("pre, h1, main, math") is not None or tree.length(element) >= _PROSE:
        return True
    parent = element.parent
    around = tree.names(parent) if isinstance(parent, Element) else ""
    return bool(_FOLDING_NAME.search(f"{tree.names(element)} {around}")) or _follows_opener(element)


def _follows_opener(element: Element) -> bool:
    if (before := tree.before(element)) is None:
        return False
    openers = f"{_OPENER}, button, [role=button], [onclick], label"
    return before.matches(openers) or before.select_one(openers) is not None


def _waits_to_be_moved(element: Element) -> bool:
    """Whether it is text that was sent after the page, for a script to move into it."""
    if not (isinstance(element.parent, Element) and element.parent.tag == "body"):
        return False
    if element.matches("main, [role=main]") or element.select_one(f"{MAIN}, button, input"):
        return False
    return element.select_one("p, pre") is not None


def settle_controls(root: Element) -> None:
    """Keep the controls that say something, as plain elements, and remove those that only act."""
    for control in root.select("button, textarea, input"):
        if control.tag == "textarea" and control.text.strip():
            control.tag = "pre"
        elif control.tag == "input" and (text := _shown_by(control)):
            control.replace_with(tree.holding("code" if text.strip() == text else "span", text))
        elif control.tag == "button" and _is_in_sentence(control):
            control.tag = "span"
        elif control.tag == "button" and _is_caption(control):
            control.tag = "div"
        else:
            control.extract()


def _shown_by(field: Element) -> str:
    """A value that is there to be copied, or the box of an item in a list of tasks."""
    kind = (field.attr("type") or "text").lower()
    if kind == "checkbox" and field.matches("li [disabled]"):
        return "☑ " if "checked" in field.attrs else "☐ "
    if kind in ("text", "url") and "readonly" in field.attrs:
        return (field.attr("value") or "").strip()
    return ""


def _is_in_sentence(button: Element) -> bool:
    if button.closest("pre") is not None:
        return False
    if button.closest(f"{HEADINGS}, summary, dt, th") is not None:
        return True
    sides = (button.previous_sibling, button.next_sibling)
    return all(isinstance(side, TextNode) and side.data.strip() for side in sides)


def _is_caption(button: Element) -> bool:
    """Whether it names what it unfolds, or holds a picture that it enlarges."""
    if button.closest("pre") is not None:
        return False
    if button.matches(_OPENER) or button.select_one(f"img, {HEADINGS}") is not None:
        return True
    words = button.text.split()
    is_sentence = len(words) > _LONGEST_COMMAND or button.text.rstrip().endswith("?")
    return is_sentence or bool(_FOLDING_NAME.search(tree.names(button)))


def settle_noscript(root: Element) -> None:
    """It counts if it holds an article, or the picture that a script would have loaded."""
    for fallback in root.select("noscript"):
        has_picture = fallback.select_one("img:not([width='1'], [height='1'])") is not None
        if not has_picture and tree.length(fallback) < _PROSE:
            fallback.extract()
            continue
        if has_picture:
            _remove_lazy_twin(fallback)
        fallback.tag = "span" if tree.length(fallback) == 0 else "div"


def _remove_lazy_twin(fallback: Element) -> None:
    for twin in (tree.before(fallback), tree.after(fallback)):
        if twin is None or twin.tag not in ("img", "picture"):
            continue
        image = twin if twin.tag == "img" else twin.select_one("img")
        if image is not None and pictures.is_twin(image, fallback.select("img")[0]):
            twin.extract()
            return
