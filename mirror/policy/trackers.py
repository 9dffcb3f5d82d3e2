"""Requests that only count or advertise to visitors. A copy is no worse without them.

This is no rule of the crawl: it only keeps a browser's visit, and the verdict, from counting them.
"""

import re

from mirror import urls
from mirror.policy import views

_HOSTS = re.compile(
    r"(^|\.)(google-analytics|googletagmanager|googlesyndication|googleadservices|doubleclick"
    r"|googletagservices|amazon-adsystem|adnxs|criteo|taboola|outbrain|scorecardresearch|quantserve"
    r"|hotjar|clarity|mixpanel|amplitude|heapanalytics|fullstory|mouseflow|crazyegg|chartbeat"
    r"|cloudflareinsights|nr-data|js-agent\.newrelic|sentry-cdn|ingest(\.\w+)?\.sentry|statcounter"
    r"|usefathom|simpleanalyticscdn|goatcounter|ethicalads|carbonads|buysellads|hs-analytics"
    r"|(cdn|api)\.segment|connect\.facebook|bat\.bing|mc\.yandex|hm\.baidu|snap\.licdn|ads-twitter"
    r"|(stats|pixel)\.wp|i\.posthog|static\.scarf)\.[a-z]+$"
    r"|^(plausible\.io|gc\.zgo\.at|cloud\.umami\.is|(analytics|telemetry|matomo|piwik)\..*\..*)$"
)
_PATHS = re.compile(
    r"/((matomo|piwik)\.(js|php)|gtag/js|gtm\.js|_vercel/(speed-)?insights/.*|cdn-cgi/rum"
    r"|collect|beacon(/\w+)?|pageview)$"
)
# A request that only records the visitor's choice about cookies.
_CONSENT = re.compile(r"consent|cookie|gdpr|privacy|\bcmp\b")
# These go into the runtime too.
PATTERNS = {
    "trackerHost": _HOSTS.pattern,
    "trackerPath": _PATHS.pattern,
    "consent": _CONSENT.pattern,
}


def records_consent(url: str) -> bool:
    return bool(_CONSENT.search(url.lower()))


def is_tracker(url: str) -> bool:
    return bool(
        _HOSTS.search(urls.hostname(url)) or _PATHS.search(urls.path(url)) or views.is_pixel(url)
    )
