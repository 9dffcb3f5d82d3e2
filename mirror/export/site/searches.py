"""The addresses at which the old server answered a search, such as `/?s=word`."""

from collections import defaultdict

from mirror import urls
from mirror.model import Capture
from mirror.offline import search_boxes
from mirror.offline.search_boxes import Box
from mirror.store.snapshot import Snapshot

_MOST_KINDS = 20  # Of pages with different search boxes.


def needs_server(copy: Snapshot, box: Box, page: Capture) -> bool:
    target = copy.capture_at(box.target) if box.target else page
    return not (target and search_boxes.works_offline(copy, box, target))


def fields_by_path(copy: Snapshot) -> dict[str, set[str]]:
    """For each such path, the parameters that hold the words."""
    found: dict[str, set[str]] = defaultdict(set)
    for capture in filter(
        None, map(copy.captures.get, copy.captures.with_search_boxes(_MOST_KINDS))
    ):
        page = copy.page(capture)
        for box in search_boxes.boxes(page) if page else ():
            if needs_server(copy, box, capture):
                found[urls.path(box.target or capture.url)].add(box.field)
    if any(url.startswith(f"{copy.origin}/wp-includes/") for url in copy.paths):
        found["/"].add("s")  # WordPress answers this whether or not its theme shows a box.
    return dict(found)
