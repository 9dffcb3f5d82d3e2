"""Narrowing a copy to a part of the site, or to one page, with the files that it uses."""

from mirror import urls
from mirror.errors import UsageError
from mirror.history.versions import find_url
from mirror.model import Capture, Use
from mirror.policy.reach import is_within
from mirror.store.snapshot import Snapshot


def of_part(copy: Snapshot, typed: str) -> Snapshot:
    """What is at or under a URL, a /path, or a file or a folder of the copy."""
    pages = [url for url, _, _ in copy.captures.pages()]
    for part in _readings(copy, typed):
        if inside := [url for url in pages if is_within(url, [part])]:
            firsts = [copy.place(url).url for url in (*copy.starts, part)]
            start = next((url for url in firsts if url in inside), min(inside, key=len))
            held = {url for url in copy.paths if is_within(url, [part])}
            return copy.only(_with_files(copy, held), start)
    raise UsageError(f"The copy has no page at or under {typed}.")


def of_page(copy: Snapshot, typed: str) -> Snapshot:
    url = find_page(copy, typed).url
    return copy.only(_with_files(copy, {url}), url)


def find_page(copy: Snapshot, typed: str) -> Capture:
    """The page at a URL, a /path or a file of the copy. With none typed, the start page."""
    capture = copy.capture_at(find_url(copy, typed) if typed else copy.main_start)
    if not (capture and capture.path and capture.is_page):
        raise UsageError(f"The copy has no page at {typed or copy.main_start}.")
    return capture


def _readings(copy: Snapshot, typed: str) -> list[str]:
    """The URLs that a user may mean, the likeliest first."""
    path = typed.replace("\\", "/").removeprefix(f"{copy.root.as_posix()}/")
    by_file = [url for url, saved in copy.paths.items() if saved == path]
    forms = [urls.resolve(copy.origin + "/", path), urls.resolve(copy.origin, f"//{path}")]
    named = [copy.key(url) for url in forms if url]
    return [*by_file, *named, *(copy.place(url).url for url in named)]


def _with_files(copy: Snapshot, held: set[str]) -> set[str]:
    """Add all that some URLs refer to, directly or not, but for pages that are not in frames."""
    kept, waiting = set(held), list(held)
    pages = {url for url, _, _ in copy.captures.pages()}
    while waiting:
        for link, use in copy.captures.links(waiting.pop()).items():
            url = copy.place(link).url
            if url in kept or url not in copy.paths:
                continue
            if url not in pages or Use.is_needed(use):
                kept.add(url)
                waiting.append(url)
    return kept
