"""Reading a copy's originals again, when the scanners have changed since its links were stored."""

from mirror.links.document import SCANNER_VERSION
from mirror.model import Links, Use, merged_links
from mirror.store.store import Store

_FIRST_WITH_INITIATORS = 3  # Earlier scanners' links do not say what started each request.


def if_outdated(store: Store) -> None:
    scanner = store.facts.scanner
    if scanner not in (None, SCANNER_VERSION):
        lacks_initiators = scanner < _FIRST_WITH_INITIATORS
        for capture in store.captures:
            if not (document := store.document(capture)):
                continue
            stored = store.captures.links(capture.url)
            if lacks_initiators:
                stored = _with_initiators(store, capture.url, stored, document.links)
            store.put(capture._replace(conversion=""), _renewed(stored, document.links))
        if lacks_initiators:
            _forget_pressing(store)
    store.remember(scanner=SCANNER_VERSION)


def _renewed(stored: Links, scanned: Links) -> Links:
    """A guess that the scanners no longer make is dropped. What others added stays."""
    added = {
        url: use
        for url, use in stored.items()
        if use & Use.INITIATORS or (url not in scanned and use & (Use.CERTAIN | Use.OBSERVED))
    }
    marks = Use.NOFOLLOW | Use.DROPPED | Use.NO_REFERRER  # These may come from a header.
    renewed = {url: use | stored.get(url, 0) & marks for url, use in scanned.items()}
    return merged_links(renewed, added)


def _with_initiators(store: Store, page: str, stored: Links, scanned: Links) -> Links:
    """A browser's request counts as unproven, unless no control was used on its page."""
    visit = store.visits.get(page)
    filled = store.facts.filled.get(page, {})
    links = dict(stored)
    for url, use in stored.items():
        is_in_visit = visit is not None and url in visit.links
        is_observed = is_in_visit or url in filled or use & Use.OBSERVED
        if not is_observed or not use & Use.CERTAIN or scanned.get(url, 0) & Use.CERTAIN:
            continue
        if visit and is_in_visit and not visit.used_controls and url not in filled:
            links[url] |= Use.OPENED
        else:
            links[url] |= _unknown_initiator(use)
    return links


def _unknown_initiator(use: int) -> int:
    """A page that the browser was sent to is read, whatever sent it there."""
    return Use.PRESSED if use & Use.LINK else Use.UNPROVEN


def _forget_pressing(store: Store) -> None:
    """The pages whose controls were used are explored again, which shows what they read."""
    for url in list(store.visits.urls()):
        visit = store.visits.get(url)
        if visit is None or visit.used_controls:
            store.visits.drop(url)
            store.remember(explored=0)
        else:
            opened = {link: use | Use.OPENED for link, use in visit.links.items()}
            store.visits.put(visit._replace(links=opened))
    filled = {
        page: {url: use | _unknown_initiator(use) for url, use in links.items()}
        for page, links in store.facts.filled.items()
    }
    store.remember(filled=filled)
