"""`_mirror/unsaved.html`, where a link to a page that the copy lacks leads. It says why."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mirror import assets, limits, urls
from mirror.model import Fault, State, Use
from mirror.offline.resolver import Resolver
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.report import failures
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.naming import href_from_own_page

_MOST_SAVED = 2000
_NOT_REACHED = "The run that made the copy stopped before it came to this page."
_NOT_MET = "The last run met no link to it. A script may have made the link."


class Reason(NamedTuple):
    """Why a page is not in the copy, and what would fetch it."""

    text: str
    # What follows `mirror update DIR` to fetch every page that is absent for this reason.
    flags: str | None = None
    can_add: bool = True  # Whether it makes sense to ask for this page by name.


def reason(copy: Snapshot, url: str) -> Reason:
    end = copy.hops(url)[-1]
    if urls.domain(end) != urls.domain(url):
        return Reason(f"It leads on to another site, {urls.authority(end)}.", can_add=False)
    if skip := copy.skips.get(end):
        return _left_out(skip.rule)
    if (attempt := copy.attempts.get(end)) and attempt.fault is Fault.GONE:
        return Reason(f"It was already broken on the site ({attempt.reason}).", can_add=False)
    if attempt and attempt.fault:
        return Reason(f"It could not be fetched. {failures.explain(attempt)}", "", can_add=False)
    return _unknown(copy)


def render(copy: Snapshot, has_search: bool) -> bytes:
    targets = defaultdict(list)
    for url, why in islice(_known(copy), limits.EXPLAINED_URLS):
        targets[why].append(urls.target(url))
    return assets.encoded(
        "report/templates/unsaved.html",
        site=urls.authority(copy.origin),
        home=href_from_own_page(copy.home),
        has_search=has_search,
        facts={
            "domain": urls.domain(copy.origin),
            "signedIn": copy.facts.signed_in,
            "known": list(targets.items()),
            "unknown": _unknown(copy),
            "saved": sorted([*_lately_saved(copy), *_variants(copy)]),
        },
    )


def _lately_saved(copy: Snapshot) -> Iterator[tuple[str, str]]:
    """Targets and their files. A reader who adds a page as advised, and reloads, is taken to it."""
    own = copy.origin + "/"
    linked = (
        (capture.fetched_at, capture.url)
        for capture in copy.captures
        if capture.url.startswith(own)
        and (capture.kind in media.PAGES or Use.is_link(capture.uses))
    )
    latest = {url for _, url in heapq.nlargest(_MOST_SAVED, linked)}
    for url in latest.union(copy.redirects):
        place = copy.place(url)
        if url.startswith(own) and place.path and place.url in latest:
            fragment = f"#{place.fragment}" if place.fragment else ""
            yield urls.target(url), href_from_own_page(place.path) + fragment


def _variants(copy: Snapshot) -> Iterator[tuple[str, str]]:
    """A permalink that was left out as a variant leads to the page that it would show."""
    for url, page in islice(Resolver(copy).variants.items(), limits.EXPLAINED_URLS):
        yield urls.target(url), href_from_own_page(copy.place(page).path)


def _known(copy: Snapshot) -> Iterator[tuple[str, Reason]]:
    own = copy.origin + "/"
    failed = (attempt.url for attempt in copy.attempts.having(State.FAILED))
    for url in (*failed, *copy.redirects):
        if url.startswith(own) and not copy.place(url).path:
            yield url, reason(copy, url)
    by_rule = {rule: _left_out(rule) for rule, _, _ in copy.skips.counts()}
    yield from ((url, by_rule[rule]) for url, rule, _ in copy.skips if url.startswith(own))


def _left_out(rule: str) -> Reason:
    if rule == Rule.MAX_PAGES:
        return Reason("The copy reached its limit on pages before it came to this one.", "")
    left = rules.explain(rule)
    # No limit on sizes is remembered, so an update has none.
    flags = "" if rule == Rule.MAX_SIZE else left.flag or None
    text = f"It was left out on purpose, as it is {left.reason}."
    return Reason(text, flags, can_add=rule not in rules.UNSAFE)


def _unknown(copy: Snapshot) -> Reason:
    return Reason(_NOT_REACHED, "") if copy.unfinished else Reason(_NOT_MET)
