"""References in a web app manifest."""

import json
import re

from mirror.links.context import Context
from mirror.links.text import Edit
from mirror.model import Use

_MEMBER = re.compile(r'"(src|start_url|url)"\s*+:\s*+("(?:[^"\\]++|\\.)*+")')


def edits(text: str, context: Context) -> list[Edit]:
    found = []
    for match in _MEMBER.finditer(text):
        try:
            reference = json.loads(match[2])
        except ValueError:
            continue
        # The app's own pages are reached by links; start_url often only adds a tracking query.
        mapped = context.map(reference, Use.ASSET if match[1] == "src" else Use.DROPPED)
        if mapped is not None:
            found.append(Edit(*match.span(2), json.dumps(mapped)))
    return found
