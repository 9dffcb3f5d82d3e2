"""MathML as TeX."""

import re

from mirror.links.markup import Element

# The elements that take a fixed number of children, and how TeX writes each.
LAYOUTS = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msub": (2, "{base}_{{{1}}}"),
    "msup": (2, "{base}^{{{1}}}"),
    "msubsup": (3, "{base}_{{{1}}}^{{{2}}}"),
    "munder": (2, r"\underset{{{1}}}{{{0}}}"),
    "mover": (2, r"\overset{{{1}}}{{{0}}}"),
    "munderover": (3, "{base}_{{{1}}}^{{{2}}}"),
}
TOKENS = ("mi", "mn", "mo", "mtext", "ms")
DEEPEST = 50  # Below this, only the text is kept.
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "{}%$#&_"}
    | {"\\": r"\backslash ", "^": r"\hat{}"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # Operators that are not drawn.
)


def as_tex(formula: Element) -> str:
    """The author's own TeX, if the formula has that."""
    source = formula.select_one("annotation[encoding*='tex' i]:not([encoding^='text/' i])")
    if source is not None:
        return source.text.strip()
    described = formula.attr("alttext") or ""  # TeX on some sites, and spoken words on others.
    return described if "\\" in described else _tex(formula, 0)


def children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def _tex(element: Element, depth: int) -> str:
    tag, inner = element.tag, children(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag in TOKENS or not inner or depth > DEEPEST:
        return _token(element)
    parts = [_tex(child, depth + 1) for child in inner]
    if tag == "mfrac" and re.fullmatch(r"0+[a-z]*", element.attr("linethickness") or ""):
        return "{" + r" \atop ".join(parts) + "}"
    if tag in LAYOUTS and len(parts) == LAYOUTS[tag][0]:
        base = parts[0] if len(parts[0]) == 1 else f"{{{parts[0]}}}"
        return LAYOUTS[tag][1].format(*parts, base=base)
    if tag == "msqrt":
        return rf"\sqrt{{{_in_a_row(parts)}}}"
    if tag == "mfenced":
        opening = (element.attr("open") or "(").translate(_ESCAPES)
        closing = (element.attr("close") or ")").translate(_ESCAPES)
        return opening + ", ".join(parts) + closing
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    if tag == "mmultiscripts":
        return _with_scripts(inner, parts)
    return _in_a_row(parts)


def _token(element: Element) -> str:
    text = re.sub(r"\s+", " ", element.text).translate(_ESCAPES)
    if element.tag in ("mtext", "ms") and text.strip():
        return rf"\text{{{text}}}"
    text = text.strip()
    return rf"\operatorname{{{text}}}" if len(text) > 1 and text.isalpha() else text


def _in_a_row(parts: list[str]) -> str:
    """Two numbers side by side must not read as one."""
    row: list[str] = []
    for part in filter(None, parts):
        if row and row[-1][-1].isdigit() and part[0].isdigit():
            row.append(r"\,")
        row.append(part)
    return "".join(row)


def _with_scripts(inner: list[Element], parts: list[str]) -> str:
    """A base, its pairs of subscript and superscript, and then the pairs that go before it."""
    tags = [child.tag for child in inner]
    divide = tags.index("mprescripts") if "mprescripts" in tags else len(tags)

    def pairs(scripts: list[str]) -> str:
        found = zip(scripts[::2], scripts[1::2], strict=False)
        return "".join(f"{{}}_{{{below}}}^{{{above}}}" for below, above in found)

    return pairs(parts[divide + 1 :]) + parts[0] + pairs(parts[1:divide])
