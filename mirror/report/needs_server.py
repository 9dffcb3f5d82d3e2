"""What the site has that no copy can hold, as the visits of a browser and the saved files show."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mirror.model import Unreached, Use
from mirror.store.snapshot import Snapshot

_REASONS: dict[str, str] = {
    Unreached.POST: "comes by a POST that may change something, so it was not sent",
    Unreached.STREAM: "comes by a live stream, which a copy cannot hold",
    Unreached.FORBIDDEN: "was refused to the page's script, and may need a login",
    Unreached.PRESSES: "was still loading more when mirror had to stop",
    Unreached.TILES: "is a picture that can be zoomed, and only some of its tiles are saved",
}
_STYLED_XML = "turns XML into pages, which a browser does not do for files (mirror serve may work)"


class Need(NamedTuple):
    """One such thing. `reason` follows its name."""

    subject: str
    reason: str
    page: str
    is_certain: bool  # Whether a reader of the site surely gets more.


def of(copy: Snapshot) -> list[Need]:
    found: dict[str, Need] = {}
    gone = set(copy.facts.gone)
    for visit in copy.visits:
        is_current = visit.url in copy.paths and visit.url not in gone
        for kind, name in visit.unreached if is_current else ():
            subject = f'"{name}" on {visit.url}' if kind == Unreached.PRESSES else name
            need = Need(subject, _REASONS[kind], visit.url, kind != Unreached.FORBIDDEN)
            found.setdefault(subject.partition("?")[0], need)
    return [*found.values(), *_styled_xml(copy)]


def by_reason(copy: Snapshot) -> dict[str, list[Need]]:
    groups = defaultdict(list)
    for need in of(copy):
        groups[need.reason].append(need)
    return groups


def _styled_xml(copy: Snapshot) -> Iterator[Need]:
    sheets = (url for url, path in copy.paths.items() if path.endswith((".xsl", ".xslt")))
    for capture in filter(None, map(copy.captures.get, sheets)):
        if Use.is_asset(capture.uses):
            yield Need(capture.url, _STYLED_XML, "", is_certain=True)
