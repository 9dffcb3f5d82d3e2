"""Reading a copy's originals again, when the scanners have changed since its links were stored."""

from functools import partial

from mirror import urls
from mirror.links.document import SCANNER_VERSION
from mirror.model import Capture, Links, Use, merged_links
from mirror.store.store import Store

_FIRST_WITH_INITIATORS = 3  # Earlier scanners' links do not say what started each request.


def if_outdated(store: Store) -> None:
    """The responses stay what they were, so every run is amended and no new one is made."""
    scanner = store.facts.scanner
    if scanner is not None and scanner != SCANNER_VERSION:
        rescanned = partial(_rescanned, store, scanner < _FIRST_WITH_INITIATORS)
        store.history.stop_watching()
        for capture in store.captures:
            store.put(*rescanned(capture, store.captures.links(capture.url)))
        store.history.amend(rescanned)
        store.history.watch()
        if scanner < _FIRST_WITH_INITIATORS:
            _forget_pressing(store)
    store.remember(scanner=SCANNER_VERSION)


def _rescanned(
    store: Store, lacks_initiators: bool, capture: Capture, links: Links
) -> tuple[Capture, Links]:
    if lacks_initiators and urls.domain(capture.url) != urls.domain(store.origin):
        # Such a copy did not store who may read another host's file, and let every script do so.
        capture = capture._replace(headers={**capture.headers, "access-control-allow-origin": "*"})
    if (document := store.document(capture)) is None:
        return capture, links
    if lacks_initiators:
        links = _with_initiators(store, capture.url, links, document.links)
    return capture._replace(conversion=""), _renewed(links, document.links)


def _renewed(stored: Links, scanned: Links) -> Links:
    """A guess that the scanners no longer make is dropped. What others added stays."""
    added = {
        url: use
        for url, use in stored.items()
        if Use.has_initiator(use)
        or (url not in scanned and (Use.is_certain(use) or Use.is_observed(use)))
    }
    renewed = {url: use | Use.pages_marks(stored.get(url, 0)) for url, use in scanned.items()}
    return merged_links(renewed, added)


def _with_initiators(store: Store, page: str, stored: Links, scanned: Links) -> Links:
    """A browser's request counts as unproven, unless no control was used on its page."""
    visit = store.visits.get(page)
    filled = store.facts.filled.get(page, {})
    links = dict(stored)
    for url, use in stored.items():
        if not Use.is_certain(use) or Use.is_certain(scanned.get(url, 0)):
            continue
        if visit and url in visit.links and not visit.used_controls and url not in filled:
            links[url] |= Use.OPENED
        elif Use.is_observed(use) or Use.is_needed(
            use
        ):  # Not a link that a Retriever subclass added.
            links[url] |= _unknown_initiator(use)
    return links


def _unknown_initiator(use: int) -> int:
    """A page that the browser was sent to is read, whatever sent it there."""
    return Use.PRESSED if Use.is_link(use) else Use.UNPROVEN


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
