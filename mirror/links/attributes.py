"""Attribute values that hold URLs among other things."""

import base64
import binascii
import re
from urllib.parse import unquote_to_bytes

from mirror.links import css
from mirror.links.context import Context
from mirror.links.text import Edit, splice
from mirror.model import Use

_CANDIDATE = re.compile(r"[ \t\n\f\r,]*+([^ \t\n\f\r]++)")
_DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
_DATA_SHEET = re.compile(r"\s*data:(text/css[^,]*),([^#]*)", re.I)
_REFRESH = re.compile(
    r"""\s*+[\d.]++\s*+[;,]?\s*+(?:url\s*+=\s*+)?(?:'([^']*)|"([^"]*)|(\S.*))""", re.I | re.S
)


def srcset(value: str, context: Context) -> str:
    """As HTML parses it: a URL may hold commas, and only white space ends one."""
    edits = []
    position = 0
    while match := _CANDIDATE.match(value, position):
        reference = match[1].rstrip(",")
        position = match.end()
        if reference == match[1] and (descriptors := _DESCRIPTORS.match(value, position)):
            position = descriptors.end()
        if (mapped := context.map(reference, Use.ASSET)) is not None:
            edits.append(Edit(match.start(1), match.start(1) + len(reference), mapped))
    return splice(value, edits)


def refresh(value: str, context: Context) -> str:
    match = _REFRESH.match(value)
    if not match or not (group := match.lastindex):
        return value
    mapped = context.map(match[group], Use.LINK | Use.REFRESH)
    if mapped is None:
        return value
    return splice(value, [Edit(*match.span(group), mapped.replace("'", "%27"))])


def is_data_sheet(value: str) -> bool:
    return bool(_DATA_SHEET.match(value))


def data_sheet(value: str, context: Context) -> str:
    """A style sheet in a data: URL. Its references are relative to the page."""
    if not (match := _DATA_SHEET.match(value)):
        return value
    data = unquote_to_bytes(match[2].encode(errors="replace"))
    try:
        if match[1].lower().endswith("base64"):
            data = base64.b64decode(data + b"==")
        text = data.decode()
    except (binascii.Error, UnicodeDecodeError):
        return value
    if (new := css.rewrite(text, context)) == text:
        return value
    return f"data:text/css;charset=utf-8;base64,{base64.b64encode(new.encode()).decode()}"
