"""What a source of responses lists, though no link may lead to it. Only an archive has a list."""

from collections.abc import Iterator

from mirror import urls
from mirror.crawl.stats import Stats
from mirror.events import Failure
from mirror.model import Fault, Use
from mirror.net import failures
from mirror.net.body import BodyError
from mirror.net.client import Client
from mirror.policy.scope import Scope

_LACKING = "Pages that nothing links to could not be looked for"


def batches(client: Client, scope: Scope, stats: Stats) -> Iterator[list[str]]:
    """The listed URLs that a link on the start page would bring into the copy."""
    if scope.deepest or not scope.follows_links:
        return  # What no link leads to is at no depth.
    try:
        for listed in client.listed(scope.domain):
            yield [url for url in listed if _is_wanted(scope, url)]
        return
    except BodyError as error:
        failed = error.failed
    except failures.NETWORK_ERRORS as error:
        failed = failures.from_error(error)
    stats.notice(f"{_LACKING}: {failed.reason}.")
    if failed.fault is not Fault.GONE:
        failure = Failure(
            url=f"The archive's index of {scope.domain}",
            reason=failed.reason,
            referrer="",
            status=failed.status,
            counts=True,
        )
        stats.failed(failure, failed.fault.exit_code)


def _is_wanted(scope: Scope, url: str) -> bool:
    uses, _ = scope.judge(url, Use.LINK, depth=1, referrer="")
    return bool(uses) and urls.target(url) != "/robots.txt"
