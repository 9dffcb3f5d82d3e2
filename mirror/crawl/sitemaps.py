"""Which sitemaps a crawl reads."""

from mirror import urls
from mirror.crawl.hosts import Hosts
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.store.store import Store


def locate(options: Options, scope: Scope, store: Store, hosts: Hosts) -> list[str]:
    """Those that robots.txt names, or else the usual one, wherever the start URLs have led."""
    sitemaps: list[str] = []
    homes = filter(None, map(store.capture_at, store.facts.latest_starts))
    for origin in dict.fromkeys(urls.origin(home.address) for home in homes):
        named = hosts.sitemaps(origin)
        allowed = [url for url in named if options.external_assets or scope.is_own(url)]
        sitemaps += allowed or [f"{origin}/sitemap.xml"]
    if sitemaps:  # So that a later run without them does not take their pages for gone.
        store.remember(sitemaps=sitemaps)
    return sitemaps
