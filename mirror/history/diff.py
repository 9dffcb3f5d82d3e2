"""What a reader would find added, removed and reworded between two runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mirror import limits
from mirror.history import versions
from mirror.links.text import Text
from mirror.model import Capture
from mirror.policy import changes
from mirror.policy.changes import Extent
from mirror.results import Diff, Difference, SharedPassage
from mirror.results.passages import Passage, passages
from mirror.store.history import Version
from mirror.store.snapshot import Snapshot
from mirror.urls import media

_SHARED = 3  # Pages that a change must be on to be shown once for all.
_TEXTS = ("text/plain", "text/markdown", "text/csv")


def compare(copy: Snapshot, first: int, last: int, url: str = "", most: int | None = None) -> Diff:
    """Of one URL or of all. With `most`, just the pages whose size changed most are compared."""
    for number in (first, last):
        copy.history.check(number, url)
    added, removed, replaced, entries, reworked = [], [], [], [], 0
    for each, old, new, extent in _differing(copy, first, last, url):
        if extent is not Extent.CONTENT:
            reworked += 1
        elif new.file and not old.file:
            added.append(new.file)
        elif old.file and not new.file:
            removed.append(old.file)
        else:
            if old.file and new.file and copy.signatures.extent(old.file, new.file):
                replaced.append((old.file, new.file))
            if old.redirect != new.redirect:
                entries.append(_redirected(each, old, new))

    replaced.sort(key=lambda pair: -abs(pair[0].size - pair[1].size))
    entries += filter(None, (_changed(copy, old, new) for old, new in replaced[:most]))
    changed, shared = _apart_from_shared(sorted(entries, key=lambda entry: entry.url))
    return Diff(
        from_=first,
        to=last,
        added=tuple(_whole(copy, added, is_new=True, with_text=bool(url), most=most)),
        removed=tuple(_whole(copy, removed, is_new=False, with_text=bool(url), most=most)),
        changed=tuple(changed),
        shared=tuple(sorted(shared, key=lambda each: -each.pages)),
        only_shared=len(entries) - len(changed),
        uncompared=len(replaced) - len(replaced[:most]),
        reworked=reworked,
        gone=() if url else _gone(copy, last),
    )


def _gone(copy: Snapshot, run: int) -> tuple[str, ...]:
    is_latest = run >= copy.history.sealed
    gone = copy.facts.gone if is_latest else copy.history.facts(run).get("gone", ())
    return tuple(url for url in gone if copy.history.version(url, run).file)


def _apart_from_shared(entries: list[Difference]) -> tuple[list[Difference], list[SharedPassage]]:
    """A change that many pages have is shown once, and not with each of them."""
    counts = Counter(passage for entry in entries for passage in set(entry.passages))
    shared: dict[Passage, SharedPassage] = {}
    changed = []
    for entry in entries:
        for passage in entry.passages:
            if counts[passage] >= _SHARED and passage not in shared:
                pages = counts[passage]
                shared[passage] = SharedPassage(passage.old, passage.new, pages, entry.url)
        own = tuple(passage for passage in entry.passages if passage not in shared)
        if own or not entry.passages:
            changed.append(replace(entry, passages=own))
    return changed, list(shared.values())


def default_span(copy: Snapshot, url: str, first: int | None, last: int | None) -> tuple[int, int]:
    """Fill in what the user left out: the last change that a reader would notice."""
    runs = copy.history.runs()
    kept = [run.number for run in runs if run.kept] or [1]
    spans = copy.history.spans(url) if url else []
    if last is None and first is None and url:
        last = max((each.run for each in versions.of(copy, url)), default=kept[-1])
    elif last is None and first is None:
        last = max(
            (run.number for run in runs[1:] if run.kept and run.is_visible), default=kept[-1]
        )
    elif last is None:
        last = kept[-1]
    if first is None:
        readable = [*kept, *(span.last for span in spans)]
        first = max((number for number in readable if number < last), default=last)
    return first, last


def _differing(
    copy: Snapshot, first: int, last: int, only: str
) -> Iterator[tuple[str, Version, Version, Extent]]:
    """Compare two runs' maps."""
    history = copy.history
    for url in [only] if only else history.changed_after(min(first, last)):
        old, new = history.version(url, first), history.version(url, last)
        if (extent := history.extent(old, new)) >= Extent.MARKUP:
            yield url, old, new, extent


def _redirected(url: str, old: Version, new: Version) -> Difference:
    before, after = (
        f"Redirects to {v.redirect.location}" if v.redirect else "" for v in (old, new)
    )
    path = new.file.path if new.file else ""
    return Difference(url=url, path=path, passages=(Passage(before, after),))


def _changed(copy: Snapshot, old: Capture, new: Capture) -> Difference | None:
    before, after = _read(copy, old), _read(copy, new)
    found = tuple(passages(before.lines, after.lines)) if before and after else ()
    if before and after and not found and new.kind in media.PAGES:
        found = tuple(Passage(f"Link to {url}", "") for url in sorted(before.links - after.links))
        found += tuple(Passage("", f"Link to {url}") for url in sorted(after.links - before.links))
        if not found:
            return None
    return Difference(
        url=new.url,
        path=new.path,
        title=after.title if after else "",
        old_size=old.size,
        new_size=new.size,
        passages=found,
    )


def _whole(
    copy: Snapshot, captures: list[Capture], is_new: bool, with_text: bool, most: int | None
) -> Iterator[Difference]:
    for number, capture in enumerate(captures):
        reading = _read(copy, capture) if most is None or number < most else None
        lines = reading.lines if reading and with_text else []
        found = passages([], lines) if is_new else passages(lines, [])
        title = reading.title if reading else ""
        old_size, new_size = (None, capture.size) if is_new else (capture.size, None)
        yield Difference(
            url=capture.url,
            path=capture.path,
            title=title,
            old_size=old_size,
            new_size=new_size,
            passages=tuple(found),
        )


class _Reading(NamedTuple):
    title: str
    lines: list[str]
    links: set[str]


def _read(copy: Snapshot, capture: Capture) -> _Reading | None:
    if capture.kind in media.PAGES and (document := copy.document(capture)):
        lines = changes.lines(document)
        return _Reading("".join(lines[:1])[:100], lines, changes.links(document))
    is_text = capture.media_type in _TEXTS and capture.size <= limits.PARSED_SIZE
    if is_text and (body := copy.body(capture)) is not None:
        lines = Text(body, capture.charset).value.splitlines()
        return _Reading("", [line.strip() for line in lines if line.strip()], set())
    return None
