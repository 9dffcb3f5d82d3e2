"""At the end of a round: saved pages that the site no longer serves at their URLs.

One page that answers 404 is gone, and one that redirects has moved. But when nearly every page does
so in one night, while the site still links to them, that is an outage. It shows only once all have
been asked for, so it is judged here, and what the open run recorded of it is taken back.
"""

from collections import Counter

from mirror.assets.words import counted
from mirror.crawl.stats import Stats
from mirror.errors import Exit
from mirror.events import Failure
from mirror.model import Attempt, Fault, State, Use
from mirror.store.store import Store

_FEWEST = 3
_VANISHED_FOR_EACH_SERVED = 4
_OUTAGE = (
    "nearly every page has vanished though the site still links to them, so the saved ones are "
    "kept (--accept-changes takes the site as it now is)"
)


def undo_outage(store: Store, stats: Stats) -> None:
    vanished, notices = _vanished(store)
    if len(vanished) < _FEWEST:
        return
    pages = [url for url, _, _ in store.captures.pages()]
    served = {url for url in pages if store.attempts.was_saved(url, store.facts.round)}
    inner = served - notices - {store.place(url).url for url in store.starts}
    if len(inner) * _VANISHED_FOR_EACH_SERVED > len(vanished):
        return
    linked = {store.key(link) for url in served for link in store.captures.links(url)}
    if len(linked & vanished.keys()) < max(_FEWEST, len(inner) * _VANISHED_FOR_EACH_SERVED):
        return
    sealed = store.history.sealed
    new_notices = [url for url in notices if not store.history.version(url, sealed).capture]
    redirected = [url for url in vanished if url in store.redirects]
    for url in redirected:
        store.drop_redirect(url)
    for capture in filter(None, map(store.captures.get, new_notices)):
        store.drop(capture)
    for attempt in vanished.values():
        failed = attempt._replace(state=State.FAILED, fault=Fault.REFUSED, reason=_OUTAGE)
        store.attempts.put(failed)
    first = vanished[min(vanished)]
    failure = Failure(url=first.url, reason=_OUTAGE, referrer="", status=0, counts=True)
    stats.failed(failure, Exit.SERVER)


def settle_passing_redirects(store: Store, stats: Stats, accepts_changes: bool) -> None:
    """A 302 may be for a night's maintenance, so it hides no saved page unless the user agrees."""
    moved = [
        url
        for url, redirect in sorted(store.redirects.items())
        if not redirect.is_permanent and store.paths.get(url) and store.place(redirect.target).path
    ]
    if accepts_changes:
        for capture in filter(None, map(store.captures.get, moved)):
            store.drop(capture)
    elif moved:
        others = f", and {counted(len(moved) - 1, 'other URL')} likewise" if moved[1:] else ""
        stats.notice(
            f"{moved[0]} now redirects to {store.redirects[moved[0]].target}{others}. The site "
            "calls that temporary, so links still open what was saved. --accept-changes follows it."
        )


def _vanished(store: Store) -> tuple[dict[str, Attempt], set[str]]:
    """The saved pages that are newly dead or lead to one page with others, and where they lead."""
    round, sealed = store.facts.round, store.history.sealed
    known_gone = set(store.facts.gone)
    dead = [each for each in store.attempts.having(State.FAILED) if each.fault is Fault.GONE]
    moved = [
        each
        for each in store.attempts.having(State.REDIRECTED)
        if each.url in store.redirects and store.paths.get(each.url)
        if not store.history.version(each.url, sealed).redirect
    ]
    ways = Counter(store.redirects[each.url].location.partition("?")[0] for each in moved)
    merged = [
        each
        for each in moved
        if ways[store.redirects[each.url].location.partition("?")[0]] >= _FEWEST
    ]
    vanished = {}
    for attempt in (*dead, *merged):
        is_news = attempt.round == round and attempt.url not in known_gone
        capture = store.captures.get(attempt.url) if is_news else None
        if capture and capture.path and capture.is_page and Use.is_link(capture.uses):
            vanished[attempt.url] = attempt
    return vanished, {store.hops(each.url)[-1] for each in merged}
