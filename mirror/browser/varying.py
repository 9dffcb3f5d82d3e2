"""Learning which parts of a script's request vary from visit to visit.

A value that stands nowhere in the page or in what it read was worked out, perhaps from the clock,
by chance or from the window. Such a page is run a second time, on another day and in another
window, and nothing that it asks for is sent. A parameter that differs between the two is then
overlooked when the copy looks for an answer (`policy/matching.py`).
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from urllib.parse import unquote

from mirror import limits
from mirror.browser import replay, requests
from mirror.browser.visits import YES, Content, Request
from mirror.policy import matching
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges

_VALUE = re.compile(r"[\w.:-]{4,}+", re.A)
_MOST_COMPARED = 100


def worked_out(copy: Snapshot, asked: Iterable[str], sources: Iterable[str]) -> list[str]:
    """Those of some URLs that hold a value with a digit which none of the sources has."""
    values = {url: found for url in asked if (found := _values(copy, url))}
    for capture in filter(None, map(copy.capture_at, sources)) if values else ():
        body = (copy.body(capture) or b"") if capture.size <= limits.PARSED_SIZE else b""
        for url in values.keys() - {capture.url}:  # An answer may echo what it was asked.
            values[url] = {value for value in values[url] if value.encode() not in body}
    return [url for url in values if values[url]]


def _values(copy: Snapshot, url: str) -> set[str]:
    """The time is known by its value, so it needs no second visit."""
    text = unquote(exchanges.url_of(url).partition("?")[2])
    sent = copy.requests.get(url) if exchanges.is_key(url) else None
    if sent:
        own = (value for name, value in sent.headers.items() if name not in ("accept", "cookie"))
        text = " ".join([text, *own, unquote(sent.body.decode(errors="replace"))])
    with_digits = (value for value in _VALUE.findall(text) if re.search(r"\d", value))
    return {value for value in with_digits if not matching.is_clock(value, time.time())}


class SecondVisit:
    """Answers a page from what its first visit was given, and notes how the requests differ."""

    def __init__(self, copy: Snapshot, first: Mapping[str, str]) -> None:
        """`first` has the digest of each answer."""
        self._copy = copy
        self._first = first
        self._unpaired = dict.fromkeys(url for url, digest in first.items() if digest)
        self._varying = defaultdict[str, set[str]](set)

    def answer(self, request: Request) -> Content | None:
        if not (asked := requests.wanted(request)):
            return None
        url = asked[0]
        capture = self._copy.capture_at(url) or self._copy.capture_at(exchanges.url_of(url))
        if not request.is_read:
            return YES if capture else None
        if url not in self._first and (twin := self._twin(url)):
            url, capture = twin, self._copy.capture_at(twin)
        self._unpaired.pop(url, None)
        return replay.content(self._copy, capture)

    def varying(self) -> dict[str, list[str]]:
        """By URL. A parameter that chose between two answers in one visit is never overlooked."""
        return {url: sorted(names - self._choosing(url)) for url, names in self._varying.items()}

    def _twin(self, url: str) -> str:
        """The first visit's request that has the same parameters, and differs in the fewest."""
        given, found = matching.parameters(url), []
        for other in self._of_same_path(url, self._unpaired):
            others = matching.parameters(other)
            if others.keys() == given.keys():
                found.append((matching.differing(given, others), other))
        if not found:
            return ""
        names, twin = min(found, key=lambda each: len(each[0]))
        self._varying[twin].update(names)
        return twin

    def _choosing(self, url: str) -> set[str]:
        names = set()
        for one, other in combinations(self._of_same_path(url, self._first), 2):
            differing = matching.differing(matching.parameters(one), matching.parameters(other))
            if len(differing) == 1 and self._first[one] != self._first[other]:
                names.update(differing)
        return names

    @staticmethod
    def _of_same_path(url: str, others: Iterable[str]) -> list[str]:
        path = url.partition("?")[0]
        return [other for other in others if other.partition("?")[0] == path][:_MOST_COMPARED]
