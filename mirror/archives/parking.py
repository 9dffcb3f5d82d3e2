"""Recognising the page that a lapsed domain shows in place of its site.

`policy/stand_ins.py` judges by how a page has changed. A first copy has nothing to compare with,
so this goes by the marks of the parking services, and by English phrases.
"""

import re

from mirror.links.document import Document
from mirror.policy import changes
from mirror.urls.media import Kind

LARGEST = 256 * 1024

_SERVICE = re.compile(
    rb"data-adblockkey|sedoparking\.com|parkingcrew\.net|parklogic\.com|/parking-lander/"
    rb"|/adsense/domains/caf\.js|location\.href ?= ?[\"']/lander",
    re.I,
)
_PHRASE = re.compile(
    r"\b(buy this domain|domain( name)?( \S+)? (is|may be) (for sale|parked)"
    r"|this domain( name)? has expired|page is parked)\b",
    re.I,
)
_HINT = re.compile(rb"domain|parked", re.I)
_MOST_TEXT = 1500  # With more than this, it is a page about parking.


def is_parked(url: str, content: bytes) -> bool:
    has_mark = bool(_SERVICE.search(content))
    if not (has_mark or _HINT.search(content)):
        return False
    text = " ".join(changes.lines(Document(content, url, Kind.HTML)))
    return len(text) <= _MOST_TEXT and (has_mark or bool(_PHRASE.search(text)))
