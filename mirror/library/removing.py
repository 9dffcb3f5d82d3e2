"""Taking a part of the site out of a copy, with the files that only that part uses.

A removal is a run, so a restore undoes it. A purge also takes the part out of every earlier run.
Either way the copy remembers the part, and updates leave it out.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mirror import limits, urls
from mirror.errors import UsageError
from mirror.model import Capture, Use
from mirror.policy import changes
from mirror.policy.reach import is_within
from mirror.policy.rules import Rule
from mirror.report.rebuild import rebuild
from mirror.results import Removed
from mirror.store import purging
from mirror.store.facts import Trial
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.urls import media

_QUOTE = 60  # Characters of a page by which to recognise it in another file.
_QUOTED_PAGES = 100


class _Plan(NamedTuple):
    """What a removal names, and the pages that go with it."""

    parts: list[str]
    pages: list[str]
    files: list[str]
    mentioned: set[str]  # Of those, the ones that a page which stays links to.

    def result(self) -> Removed:
        return Removed(pages=tuple(self.pages), files=tuple(self.files), run=None, notices=())


def preview(copy: Snapshot, typed: Sequence[str], purges: bool) -> Removed:
    return _plan(copy, typed, purges).result()


def remove(store: Store, typed: Sequence[str], purges: bool) -> Removed:
    plan = _plan(store, typed, purges)
    leaving, quotes = {*plan.pages, *plan.files}, _quotes(store, plan.pages)
    store.seal_open_run()  # So that the removal can be undone.
    starts = [url for url in store.starts if store.place(url).url not in leaving]
    facts = store.facts
    store.remember(
        starts=starts,
        latest_starts=starts,
        unfinished=[url for url in store.unfinished if url in starts],
        gone=[url for url in facts.gone if url not in leaving],
        filled={page: links for page, links in facts.filled.items() if page not in leaving},
        trial=Trial(explored=facts.trial.explored),
    )
    _forget_requests(store, plan)
    if purges:
        store.remember(purged=sorted({*facts.purged, *plan.parts}))
        purging.purge(store, leaving, plan.parts)
    else:
        store.remember(removed=sorted({*facts.removed, *plan.parts}))
        for capture in filter(None, map(store.captures.get, sorted(leaving))):
            store.drop(capture)
            store.visits.drop(capture.url)
        for url in [url for url in store.redirects if is_within(url, plan.parts)]:
            store.drop_redirect(url)
    store.end_run()
    converted = rebuild(store, store.options)
    return Removed(
        pages=tuple(plan.pages),
        files=tuple(plan.files),
        run=None if purges else store.history.last(),
        notices=(*converted.notices, *converted.failures, *_still_quoted(store, quotes)),
    )


def _plan(copy: Snapshot, typed: Sequence[str], purges: bool) -> _Plan:
    known = {*copy.paths, *(copy.history.urls() if purges else ())}
    parts = sorted({part for each in typed for part in _parts(copy, each, known, purges)})
    inside = {url for url in known if is_within(url, parts)}
    # Another URL for the same file is the same page.
    shared = {copy.paths.get(url) for url in inside} - {"", None}
    twins = {url for url, path in copy.paths.items() if path in shared} - inside
    parts += sorted(url for url in twins if urls.target(url) != "/")
    inside |= twins
    if copy.place(copy.main_start).url in inside:
        raise UsageError(
            f"That includes {copy.main_start}, where the copy starts. To be rid of the whole copy, "
            "delete its folder."
        )

    def versions(url: str) -> Iterator[tuple[Capture, list[str]]]:
        earlier = [span.version for span in copy.history.spans(url)] if purges else []
        for capture, _, links in (copy.history.today(url), *earlier):
            if capture:
                yield capture, [copy.place(link).url for link in links]

    def links_of(url: str) -> set[str]:
        return {link for _, links in versions(url) for link in links if link in known}

    def is_page(url: str) -> bool:
        return any(each.is_page and Use.is_link(each.uses) for each, _ in versions(url))

    starts = {copy.place(url).url for url in copy.starts}
    used = _reached(inside, links_of, lambda url: url not in starts and not is_page(url)) - inside
    mentioned = {link for url in known - inside - used for link in links_of(url)}
    staying = _reached(mentioned & used, links_of, used.__contains__)
    leaving = sorted(inside | (used - staying))
    pages = [url for url in leaving if is_page(url)]
    files = sorted(set(leaving) - set(pages))
    return _Plan(parts, pages, files, mentioned & inside)


def _parts(copy: Snapshot, typed: str, known: set[str], purges: bool) -> list[str]:
    """A URL, a /path, or a file or a folder of the copy."""
    path = typed.replace("\\", "/").removeprefix(f"{copy.root.as_posix()}/")
    if by_file := [url for url, saved in copy.paths.items() if saved and saved == path]:
        return by_file
    forms = [urls.resolve(copy.origin + "/", path), urls.resolve(copy.origin, f"//{path}")]
    for part in map(copy.key, filter(None, forms)):
        is_again = purges and part in copy.facts.purged  # A purge that was cut off.
        if is_again or any(is_within(url, [part]) for url in known):
            return [part]
        if (end := copy.place(part)).path:
            return [part, end.url]
    raise UsageError(f"The copy has nothing at {typed}. 'mirror why' tells what became of a URL.")


def _reached(
    first: set[str], links_of: Callable[[str], set[str]], may_enter: Callable[[str], bool]
) -> set[str]:
    reached, waiting = set(first), list(first)
    while waiting:
        new = set(filter(may_enter, links_of(waiting.pop()) - reached))
        reached |= new
        waiting += new
    return reached


def _forget_requests(store: Store, plan: _Plan) -> None:
    """What failed in the part, or was left out of it, is no longer missing from the copy."""
    for attempt in store.failures():
        if is_within(attempt.url, plan.parts) or is_within(attempt.referrer, plan.parts):
            store.attempts.drop(attempt.url)
    for skip in list(store.skips):
        if is_within(skip.url, plan.parts) or is_within(skip.referrer, plan.parts):
            store.skips.drop(skip.url)
    for url in (*plan.pages, *plan.files):
        store.attempts.drop(url)
    for url in plan.mentioned:
        store.skips.put(url, Rule.REMOVED, "")


def _quotes(copy: Snapshot, pages: Sequence[str]) -> set[bytes]:
    """The start of each page's longest paragraph, unless other pages have it too."""
    found: Counter[str] = Counter()
    longest = []
    for capture in filter(None, map(copy.captures.get, pages[:_QUOTED_PAGES])):
        if document := copy.document(capture):
            lines = changes.lines(document)
            found.update(set(lines))
            longest.append(max(lines, key=len, default=""))
    return {line[:_QUOTE].encode() for line in longest if len(line) >= _QUOTE and found[line] == 1}


def _still_quoted(copy: Snapshot, quotes: set[bytes]) -> Iterator[str]:
    """A feed, or the site's own search index, may repeat the text of other pages."""
    for capture in copy.captures if quotes else ():
        is_text = media.is_text(capture.media_type) and capture.size <= limits.PARSED_SIZE
        if capture.path and is_text and not capture.is_page:
            body = copy.body(capture) or b""
            if any(quote in body for quote in quotes):
                yield f"{capture.url} also has text from those pages. You can remove it too."
