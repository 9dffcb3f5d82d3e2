"""Attribute values that hold URLs among other things."""

import re

from mirror.links.context import Context
from mirror.links.text import Edit, splice
from mirror.model import Use

_CANDIDATE = re.compile(r"[ \t\n\f\r,]*+([^ \t\n\f\r]++)")
_DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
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
