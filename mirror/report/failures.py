"""What could not be fetched, whose fault that is, and which pages lead to it."""

from collections.abc import Iterable
from typing import NamedTuple

from mirror import urls
from mirror.model import Attempt, Fault
from mirror.report import archive
from mirror.report.names import visible
from mirror.store.snapshot import Snapshot

REFERRERS = 10
_FAULTS: dict[Fault | None, str] = {
    Fault.GONE: "Not on the server",
    Fault.REFUSED: "The server would not give it",
    Fault.AUTH: "It needs a login",
    Fault.BUSY: "The server was too busy",
    Fault.SERVER: "The server had an error",
    Fault.UNREACHABLE: "The server could not be reached",
    Fault.TLS: "No secure connection could be made",
    Fault.TIMEOUT: "The server was too slow",
    Fault.BROKEN: "The download broke off",
    Fault.LIMIT: "It went past a safety limit",
    Fault.PRIVATE: "It is on a private network",
}


class Failures(NamedTuple):
    """The failed URLs, by whose fault each is."""

    missing: list[Attempt]  # The site has them, as far as we know.
    elsewhere: list[Attempt]  # Another host has them.
    dead: list[Attempt]  # Nobody has them.
    unarchived: list[Attempt]  # The archive that the copy comes from lacks them.


class Referrers:
    """How many files link to a URL, and the URLs of the first few."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[str] = []

    def add(self, url: str) -> None:
        self.count += 1
        if len(self.first) < REFERRERS:
            self.first.append(url)


def failures(copy: Snapshot) -> Failures:
    found = Failures([], [], [], [])
    starts = {copy.hops(url)[-1] for url in copy.starts if not copy.place(url).path}
    own = {urls.domain(copy.hops(url)[-1]) for url in (copy.origin, *copy.starts)}
    for attempt in copy.failures():
        if archive.is_lacking(attempt):
            found.unarchived.append(attempt)
        elif attempt.fault is Fault.GONE and attempt.url not in starts:
            found.dead.append(attempt)
        else:
            (found.missing if urls.domain(attempt.url) in own else found.elsewhere).append(attempt)
    return found


def explain(attempt: Attempt) -> str:
    if archive.is_lacking(attempt):
        return "The archive has no good capture of it."
    return f"{_FAULTS.get(attempt.fault, 'It failed')} ({visible(attempt.reason)})."


def referrers(copy: Snapshot, failed: Iterable[Attempt]) -> dict[str, Referrers]:
    """This reads every file's links, so it is done only when something has failed."""
    found = {attempt.url: Referrers() for attempt in failed}
    if not found:
        return found
    leads_to = {url: url for url in found}
    leads_to |= {url: end for url in copy.redirects if (end := copy.hops(url)[-1]) in found}
    spellings = {alias: end for url, end in leads_to.items() for alias in _aliases(copy, url)}
    # One URL for each file, and the shortest paths first: those pages matter most.
    linking = sorted(copy.captures.linking_to(spellings), reverse=True)
    files = {path: (url, links) for url, links in linking if (path := copy.paths.get(url))}
    for path in sorted(files, key=lambda path: (path.count("/"), len(path), path)):
        url, links = files[path]
        for end in {spellings[link] for link in links}:
            found[end].add(url)
    return found


def _aliases(copy: Snapshot, url: str) -> list[str]:
    if urls.origin(url) != copy.origin:
        return [url]
    place = urls.domain(url) + urls.target(url)
    return [f"{scheme}://{www}{place}" for scheme in ("http", "https") for www in ("", "www.")]
