"""What became of one URL, and the chain of pages that led to it."""

from pathlib import Path
from urllib.parse import unquote

from mirror import urls
from mirror.model import Use
from mirror.policy import rules
from mirror.results import Story
from mirror.store.snapshot import Snapshot


def explain(copy: Snapshot, typed: str) -> Story:
    url = _meant(copy, typed)
    place = copy.place(url)
    end = place.url if place.path else copy.hops(url)[-1]
    attempt, skip = copy.attempts.get(end), copy.skips.get(end)
    is_start = url in map(copy.key, copy.starts)
    referrer = "" if is_start else _referrer(copy, url) or _any_referrer(copy, url)
    is_met = bool(is_start or referrer or attempt or skip or url in copy.paths)
    rule = skip.rule if skip else None
    if not (skip or attempt or place.path or is_start):
        rule = copy.scope().judge(end, Use.LINK, 1, referrer)[1]
    file = copy.root / place.path if place.path else None
    failure = attempt.reason if attempt and attempt.fault else ""
    left_out = rules.explain(rule) if rule else None
    return Story(
        url=url,
        route=_route(copy, url, referrer),
        is_start=is_start,
        redirect=end if end != url else "",
        file=file,
        failure=failure,
        left_out=left_out,
        is_met=is_met,
    )


def _meant(copy: Snapshot, typed: str) -> str:
    """A URL as people type it, a path on the site, or a file of the copy."""
    file = Path(unquote(typed.removeprefix("file://")) if typed.startswith("file://") else typed)
    inside = file.absolute().as_posix().removeprefix(copy.root.absolute().as_posix() + "/")
    names = {inside, file.as_posix()}
    if saved := min((url for url, path in copy.paths.items() if path in names), default=""):
        return saved
    is_path = typed.startswith("/") and not typed.startswith("//")
    url = copy.key(urls.parse_typed(copy.origin + typed if is_path else typed).url)
    plain = "http" + url[5:] if url.startswith("https") and not urls.has_scheme(typed) else url
    return plain if _referrer(copy, plain) and not _referrer(copy, url) else url


def _referrer(copy: Snapshot, url: str) -> str:
    if skip := copy.skips.get(url):
        return skip.referrer
    attempt = copy.attempts.get(url)
    return attempt.referrer if attempt else ""


def _any_referrer(copy: Snapshot, url: str) -> str:
    """A URL that a stopped run had not come to is known only from the pages that link to it."""
    return next(
        (page for page in copy.paths if url in map(copy.key, copy.captures.links(page))), ""
    )


def _route(copy: Snapshot, url: str, referrer: str) -> tuple[str, ...]:
    starts = set(map(copy.key, copy.starts))
    route = {url: None}
    while referrer and (page := copy.key(referrer)) not in route:
        route[page] = None
        referrer = "" if page in starts else _referrer(copy, page)
    return tuple(route)[:0:-1]
