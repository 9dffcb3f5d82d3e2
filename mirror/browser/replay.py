"""Answering a browser from a copy's originals, as the site once answered us."""

import re

from mirror import limits
from mirror.browser.visits import Content
from mirror.model import Capture
from mirror.net import kept_headers
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges

_MOST = 0.5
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
    headers = sharing | kept_headers.for_scripts(capture.headers)
    return Content(content_type, body, exchanges.url_of(capture.address), headers, capture.status)


def refusal(copy: Snapshot, url: str) -> Content | None:
    """The status with which the site turned a request away, unless that is 404."""
    attempt = copy.attempts.get(copy.hops(url)[-1])
    if attempt and 400 <= attempt.status < 500 and attempt.status != 404:
        return Content("text/plain", b"", status=attempt.status)
    return None


def share_lacking(words: str, other: str) -> float:
    """How much of one text's vocabulary another lacks, from 0 to 1."""
    own = set(_WORD.findall(words.lower()))
    lacking = own.difference(_WORD.findall(lower := other.lower()))
    # Where blocks were run together, a word is still there within another.
    return sum(word not in lower for word in lacking) / max(len(own), 1)


def lacks_most(words: str, other: str) -> bool:
    """Whether a copy that shows `other` has lost the page whose original shows `words`."""
    return share_lacking(words, other) > _MOST
