"""Which captures the site has dropped."""

from collections.abc import Iterable

from mirror.model import Fault
from mirror.store.snapshot import Snapshot


def gone(copy: Snapshot, round: int, roots: Iterable[str]) -> list[str]:
    """Those that now answer 404 or 410, or that no chain of links from a root leads to.

    The walk ignores this run's limits, so a page that it merely did not ask for is not gone.
    """
    journal = copy.journal
    doubtful = set(journal.unconfirmed(round))
    if not doubtful:
        return []
    dead = {each.url for each in journal.attempts("failed") if each.fault == Fault.GONE}
    waiting = [copy.place(url).url for url in roots]
    reached = set(waiting)
    while waiting:
        if (url := waiting.pop()) not in dead:
            targets = {copy.place(link).url for link in journal.links(url) if link not in reached}
            new = [each for each in targets if each not in reached and each in copy.paths]
            reached.update(new)
            waiting += new
    return sorted(url for url in doubtful if url in dead or url not in reached)
