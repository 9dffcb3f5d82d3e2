"""Answering a browser from a copy's originals, as the site once answered us."""

import re

from mirror import limits
from mirror.browser.visits import Content
from mirror.model import Capture
from mirror.store.snapshot import Snapshot

_WORD = re.compile(r"\w{3,}")


def content(copy: Snapshot, capture: Capture | None) -> Content | None:
    if not capture or capture.size > limits.SCRIPT_DATA_SIZE:
        return None
    body = copy.body(capture)
    if body is None:
        return None
    content_type = capture.media_type
    if capture.charset:
        content_type += f"; charset={capture.charset}"
    sharing = {name: v for name, v in capture.headers.items() if name.startswith("access-control-")}
    return Content(content_type, body, capture.address, sharing)


def share_lacking(words: str, other: str) -> float:
    """How much of one text's vocabulary another lacks, from 0 to 1."""
    own = set(_WORD.findall(words.lower()))
    lacking = own.difference(_WORD.findall(lower := other.lower()))
    # Where blocks were run together, a word is still there within another.
    return sum(word not in lower for word in lacking) / max(len(own), 1)
