"""Gives every formula one form: a `math` element, with its TeX in the attribute `alttext`.

The element holds MathML if the page had that, and is otherwise empty.
"""

import re

from mirror.links.markup import Element, Node, TextNode
from mirror.readable import mathml, tree

# What KaTeX, MathJax and MediaWiki put around a formula and the drawing of it.
_TYPESET = ".katex-display, .katex, mjx-container, .mwe-math-element, [class^=MathJax]"
_DISPLAYED = ".katex-display, [display=true], [class*=_Display]"
_DELIMITED = re.compile(
    r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<block>.{1,4000}?)\\\]|\$\$(?P<dollars>[^$]{1,4000})\$\$"
    r"|(?<![\w$\\])\$(?P<dollar>[^\s$](?:[^$\n]{0,500}[^\s$\\])?)\$(?![\w$])",
    re.S,
)
_VERBATIM = "pre, code, script, style, textarea, math, title"


def settle(root: Element, has_typesetter: bool) -> None:
    """`has_typesetter` says whether a script would look for TeX in the page's text."""
    for formula in root.select("math:not(math *)"):
        formula.attrs["alttext"] = mathml.as_tex(formula)
    for script in root.select("script[type^='math/tex' i]"):
        while (drawn := tree.before(script)) is not None and drawn.matches("[class^=MathJax]"):
            drawn.extract()
        is_block = "display" in (script.attr("type") or "")
        source = re.sub(r"(?:%\s*)?(?:<!\[CDATA\[|\]\]>)", "", script.text)
        script.replace_with(_formula(source, is_block))
    for typeset in root.select(f":is({_TYPESET}):not(:is({_TYPESET}) *)"):
        if (inner := typeset.select_one("math")) is not None:
            if typeset.matches(_DISPLAYED):
                inner.attrs["display"] = "block"
            typeset.replace_with(inner.extract())
    for holder in [root] if has_typesetter else root.select(".math, .arithmatex"):
        for text in [node for node in holder.descendants if isinstance(node, TextNode)]:
            _find_in_text(text)


def _formula(tex: str, is_block: bool) -> Element:
    return Element("math", {"alttext": tex.strip(), "display": "block" if is_block else "inline"})


def _find_in_text(text: TextNode) -> None:
    data, parent = text.data, text.parent
    if "\\" not in data and "$" not in data:
        return
    if not isinstance(parent, Element) or parent.closest(_VERBATIM) is not None:
        return
    parts: list[Node] = []
    position = 0
    for match in _DELIMITED.finditer(data):
        kind = match.lastgroup or ""
        parts.append(TextNode(data[position : match.start()]))
        parts.append(_formula(match[kind], is_block=kind in ("block", "dollars")))
        position = match.end()
    for part in parts:
        text.insert_before(part)
    text.data = data[position:]


def tex_of(formula: Element) -> str:
    """On one line, and so without comments."""
    return " ".join(re.sub(r"(?<!\\)%.*", "", formula.attr("alttext") or "").split())
