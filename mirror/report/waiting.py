"""What an unfinished copy is known to lack. The queue is not stored, so it is found again."""

from mirror.model import Use
from mirror.policy.rules import Rule
from mirror.store.snapshot import Snapshot


def urls(copy: Snapshot) -> list[str]:
    """Those that are linked and wanted, and were never asked for. The shortest come first."""
    rules = {skip.url: skip.rule for skip in copy.skips}
    found = {url for url, rule in rules.items() if rule == Rule.MAX_PAGES and url not in copy.paths}
    if copy.unfinished:
        scope = copy.scope()
        met = {*copy.paths, *copy.redirects, *rules}
        for page in copy.paths:
            links = copy.captures.links(page)
            for link in links.keys() - met:
                url = copy.hops(link)[-1]
                if url not in met and Use.is_certain(scope.judge(link, links[link], 1, page)[0]):
                    met.add(url)
                    if copy.attempts.get(url) is None:
                        found.add(url)
                if Use.is_certain(links[link]):
                    met.add(link)
        ends = {copy.hops(url)[-1] for url in (*copy.starts, *copy.redirects)} - met
        wanted = (url for url in ends if scope.judge(url, Use.LINK, 1, "")[0])
        found.update(url for url in wanted if copy.attempts.get(url) is None)
    return sorted(found, key=lambda url: (len(url), url))
