"""One URL's versions, and what all of the history costs."""

from collections.abc import Iterator
from typing import NamedTuple

from mirror import urls
from mirror.errors import UsageError
from mirror.model import Capture
from mirror.store.history import Run
from mirror.store.snapshot import Snapshot


class Version(NamedTuple):
    run: Run
    change: str  # "saved" for the oldest that is kept; else "added", "changed" or "removed".
    capture: Capture | None


def find_url(copy: Snapshot, typed: str) -> str:
    """The key for a URL, a /path or a file of the copy, now or in any run that is kept."""
    by_path = (url for url, path in copy.paths.items() if path and path == typed.replace("\\", "/"))
    if url := next(by_path, ""):
        return url
    touched = copy.history.touched(0)
    forms = [urls.resolve(copy.origin + "/", typed)]
    if not typed.startswith("/"):
        forms.append(urls.resolve(copy.origin, f"//{typed}"))
    for url in filter(None, forms):
        for key in (copy.key(url), copy.place(url).url):
            if copy.paths.get(key) or key in touched:
                return key
    raise UsageError(f"The copy has no version of {typed}.")


def of(copy: Snapshot, url: str) -> Iterator[Version]:
    changes, before = set(copy.history.changes_to(url)), None
    for at, run in enumerate(run for run in copy.history.runs() if run.is_kept):
        if at and run.number not in changes:
            continue
        capture = copy.history.version(url, run.number).capture
        if (capture and capture.digest) != (before and before.digest):
            change = "removed" if not capture else "changed" if before else "added"
            yield Version(run, "saved" if run.number > 1 and not at else change, capture)
        before = capture


def size(copy: Snapshot) -> int:
    return copy.history.size() + copy.old_files.size()
