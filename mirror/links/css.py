"""References in CSS: `url()`, `@import` and `image-set()`. Linear in the size of the text."""

import re
from collections.abc import Iterator

from mirror.links.context import GIVEN, Context
from mirror.links.text import Edit, splice
from mirror.model import Use

_ESCAPED = r"\\(?:[0-9a-f]{1,6}(?:\r\n|[ \t\r\n\f])?|\r\n|.)"
_STRING = rf"""(?:"(?:[^"\\\r\n\f]++|{_ESCAPED})*+"?|'(?:[^'\\\r\n\f]++|{_ESCAPED})*+'?)"""
_SPACE = r"[ \t\r\n\f]*+"
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|\Z)
    | (?P<string>{_STRING})
    | (?<![\w\#@-])(?<![^\0-\x7f])
      (?:u|\\0*[57]5\ ?|\\u)(?:r|\\0*[57]2\ ?|\\r)(?:l|\\0*[46]c\ ?|\\l)\({_SPACE}
      (?: (?P<quoted>{_STRING})(?:{_SPACE}\))?
        | (?P<bare>(?:[^ \t\r\n\f()"'\\]++|{_ESCAPED})*+){_SPACE}(?:\)|\Z)
        | (?:[^)\\]++|\\.)*+\)? )  # A malformed one. No quote or comment starts inside it.
    | (?P<at>@import|@namespace|@(?:-moz-)?document)
    | (?P<open>(?:image-set)?\() | (?P<close>\)) | (?P<end>[;{{}}]) | \\.""",
    re.I | re.S | re.X,
)
# What begins a string, an escape, a comment or the inside of `url()`.
_NOTABLE = re.compile(r""""|'|\\|/\*|\((?<=[Ll]\()""")
_UNESCAPE = re.compile(_ESCAPED, re.I | re.S)
_UNSAFE = re.compile(r"""[^!-~]|["'()\\<>]""")
# Browsers fetch these with CORS, which file:// fails. A URL in a custom property is resolved
# against whichever sheet uses it, so no relative one is right everywhere.
_INLINED = re.compile(r"\s*(--[\w-]+|(-webkit-)?mask[\w-]*|shape-outside)\s*:", re.I)
_URL_SELECTOR = re.compile(
    r"""\[(?<!["']\[)\s*+(href|src)\s*+([~|^$*]?=\s*+(?!["']?(?:#|mailto|tel:|javascript))"""
    r"""(?:"[^"\n]{0,999}+"|'[^'\n]{0,999}+'|[a-z_][\w-]{0,999}+)[\sis]{0,9})\](?!:where)""",
    re.I,
)
_CHARSET = re.compile(rb'@charset "([\w.:-]{1,40})";')


def declared_charset(data: bytes) -> str:
    match = _CHARSET.match(data)
    label = match[1].decode() if match else ""
    return "utf-8" if label.lower().startswith("utf-16") else label


def edits(text: str, context: Context) -> list[Edit]:
    found = []
    for start, end, reference, use in _references(text):
        if (mapped := context.map(reference, use)) is not None:
            found.append(Edit(start, end, _UNSAFE.sub(lambda m: f"\\{ord(m[0]):x} ", mapped)))
    return found + (
        list(map(_on_given, _URL_SELECTOR.finditer(text))) if context.keeps_given else []
    )


def _on_given(selector: re.Match[str]) -> Edit:
    """Test the URL that the site wrote, with the same specificity. selectors.js does the same."""
    name, test = selector.groups()
    new = f":is([{GIVEN}{test}]:where([{name}]),{selector[0]}:where(:not([{GIVEN}])))"
    return Edit(*selector.span(), new)


def rewrite(text: str, context: Context) -> str:
    return splice(text, edits(text, context))


def _references(text: str) -> Iterator[tuple[int, int, str, int]]:
    at_rule = ""
    use, statement = 0, 0
    depth, set_depth = 0, None
    for token in _tokens(text):
        kind = token.lastgroup
        if kind == "end":
            at_rule, use, statement, depth, set_depth = "", 0, token.end(), 0, None
        elif kind == "at":
            at_rule = token[0].lower()
        elif kind == "open":
            depth += 1
            set_depth = depth if len(token[0]) > 1 else set_depth
        elif kind == "close":
            set_depth = None if depth == set_depth else set_depth
            depth -= 1
        elif kind is None:
            if text[statement : statement + 80].lstrip().startswith("/*"):
                statement = token.end()
        elif at_rule == "@import" or (not at_rule and (kind != "string" or depth == set_depth)):
            if not use:
                use = Use.ASSET | Use.INLINE if _INLINED.match(text, statement) else Use.ASSET
            start, end = token.span(kind)
            if kind != "bare":
                start, end = start + 1, end - (end - start > 1 and text[end - 1] == text[start])
            yield start, end, _UNESCAPE.sub(_unescape, text[start:end]), use
            at_rule = at_rule and "@"  # Only an import's first string is a URL.


def _tokens(text: str) -> Iterator[re.Match[str]]:
    """All but those of statements that can hold no reference. A theme is read six times as fast."""
    at = 0
    while notable := _NOTABLE.search(text, at):
        last_end = max(text.rfind(mark, at, notable.start()) for mark in ";{}")
        for token in _TOKEN.finditer(text, max(at, last_end)):
            yield token
            at = token.end()
            if token.lastgroup == "end" and at > notable.start():
                break
        else:
            return


def _unescape(match: re.Match[str]) -> str:
    escaped = match[0][1:]
    if escaped[0] not in "0123456789abcdefABCDEF":
        return "" if escaped[0] in "\r\n\f" else escaped
    code = int(escaped, 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
