"""One URL's versions, and what all of the history costs."""

from collections.abc import Iterator

from mirror import limits, urls
from mirror.errors import MirrorError, UsageError
from mirror.model import Capture
from mirror.policy.changes import Extent
from mirror.results import Version
from mirror.store import history as stored
from mirror.store.history import Span
from mirror.store.snapshot import Snapshot


def find_url(copy: Snapshot, typed: str) -> str:
    """The key for a URL, a /path or a file of the copy, now or in any run that is kept."""
    by_path = (url for url, path in copy.paths.items() if path and path == typed.replace("\\", "/"))
    if url := next(by_path, ""):
        return url
    forms = [urls.resolve(copy.origin + "/", typed)]
    if not typed.startswith("/"):
        forms.append(urls.resolve(copy.origin, f"//{typed}"))
    for url in filter(None, forms):
        for key in (copy.key(url), copy.place(url).url):
            if copy.paths.get(key) or copy.history.spans(key):
                return key
    raise UsageError(f"The copy has no version of {typed}.")


def read(copy: Snapshot, typed: str, at: int | None) -> bytes:
    """The body that a link to a URL showed after a run, or shows today."""
    url = find_url(copy, typed)
    if at is None:
        capture = copy.capture_at(url)
    else:
        copy.history.check(at, url)
        capture = capture_after(copy, url, at)
    when = "now" if at is None else f"after run {at}"
    if capture is None:
        raise UsageError(f"The copy has no version of {typed} {when}.")
    if (body := copy.body(capture, checks_digest=True)) is None:
        raise MirrorError(f"The version of {typed} {when} is damaged, or is no longer kept.")
    return body


def capture_after(copy: Snapshot, url: str, run: int) -> Capture | None:
    """As `Snapshot.capture_at`, in the map of an earlier run."""
    for _ in range(limits.REDIRECTS + 1):
        capture, redirect, _links = copy.history.version(url, run)
        if redirect is None or (capture and not redirect.is_permanent):
            return capture
        url = copy.key(redirect.target)
    return None


def of(copy: Snapshot, url: str) -> Iterator[Version]:
    """Each version of a URL that is still kept, with the run that brought it."""
    history = copy.history
    runs = {run.number: run for run in history.runs()}
    today = Span(history.held_since(url), max(runs, default=1), history.today(url))
    before: Span | None = None
    for span in [*history.spans(url), today]:
        if span.first not in runs:  # Only its noise is new, so no run has it yet.
            continue
        old = before.version if before else stored.Version()
        if history.extent(old, span.version) >= Extent.MARKUP:
            file = span.version.file
            yield Version(
                run=span.first,
                at=runs[span.first].at,
                change=_change(old, span.version),
                size=file.size if file else None,
            )
        before = span


def _change(old: stored.Version, new: stored.Version) -> str:
    if new.redirect and new.redirect != old.redirect:
        return "redirected"
    if not (new.file or new.redirect):
        return "removed"
    return "changed" if old.file or old.redirect else "added"


def size(copy: Snapshot) -> int:
    return copy.history.size() + copy.old_files.size()
