"""What a reader would find added, removed and reworded between two runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mirror import limits
from mirror.history import versions
from mirror.history.passages import Passage, passages
from mirror.links.text import Text
from mirror.model import Capture
from mirror.policy import changes
from mirror.policy.changes import Extent
from mirror.store.history import Version
from mirror.store.snapshot import Snapshot
from mirror.urls import media

_SHARED = 3  # Pages that a change must be on to be shown once for all.
_TEXTS = ("text/plain", "text/markdown", "text/csv")


class Entry(NamedTuple):
    """One URL that differs. A file that is not text has no passages."""

    url: str
    path: str
    title: str
    old_size: int | None
    new_size: int | None
    passages: tuple[Passage, ...] = ()


class Shared(NamedTuple):
    passage: Passage
    pages: int
    example: str


@dataclass(frozen=True, slots=True)
class Diff:
    first: int
    last: int
    added: list[Entry]
    removed: list[Entry]
    changed: list[Entry]  # Those with a change of their own.
    shared: list[Shared]
    only_shared: int  # How many more pages have changed in shared ways alone.
    uncompared: int
    reworked: int  # How many files have changed in their markup alone.

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.removed or self.changed or self.shared or self.uncompared)


def compare(copy: Snapshot, first: int, last: int, url: str = "", most: int | None = None) -> Diff:
    """Of one URL or of all. With `most`, just the pages whose size changed most are compared."""
    for number in (first, last):
        copy.history.check(number, url)
    differing = list(_differing(copy, first, last, url))
    visible = [each[:3] for each in differing if each[3] is Extent.CONTENT]
    pairs = [(old.file, new.file) for _, old, new in visible]
    both = [(old, new) for old, new in pairs if old and new and copy.signatures.extent(old, new)]
    both.sort(key=lambda pair: -abs(pair[0].size - pair[1].size))
    entries = sorted(filter(None, (_changed(copy, old, new) for old, new in both[:most])))
    for each, old, new in visible:
        if old.redirect != new.redirect and bool(old.file) == bool(new.file):
            entries.append(_redirected(each, old, new))
    counts = Counter(passage for entry in entries for passage in set(entry.passages))
    shared: dict[Passage, Shared] = {}
    changed = []
    for entry in entries:
        for passage in entry.passages:
            if counts[passage] >= _SHARED and passage not in shared:
                shared[passage] = Shared(passage, counts[passage], entry.url)
        own = tuple(passage for passage in entry.passages if passage not in shared)
        if own or not entry.passages:
            changed.append(entry._replace(passages=own))
    added = [new for old, new in pairs if new and not old]
    removed = [old for old, new in pairs if old and not new]
    return Diff(
        first=first,
        last=last,
        added=list(_whole(copy, added, True, bool(url), most)),
        removed=list(_whole(copy, removed, False, bool(url), most)),
        changed=changed,
        shared=sorted(shared.values(), key=lambda each: -each.pages),
        only_shared=len(entries) - len(changed),
        uncompared=len(both) - len(both[:most]),
        reworked=len(differing) - len(visible),
    )


def default_span(copy: Snapshot, url: str, first: int | None, last: int | None) -> tuple[int, int]:
    """Fill in what the user left out: the last change that a reader would notice."""
    runs = copy.history.runs()
    kept = [run.number for run in runs if run.is_kept] or [1]
    spans = copy.history.spans(url) if url else []
    if last is None and first is None and url:
        last = max((each.run.number for each in versions.of(copy, url)), default=kept[-1])
    elif last is None and first is None:
        last = max(
            (run.number for run in runs[1:] if run.is_kept and run.is_visible), default=kept[-1]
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


def _redirected(url: str, old: Version, new: Version) -> Entry:
    before, after = (
        f"Redirects to {v.redirect.location}" if v.redirect else "" for v in (old, new)
    )
    path = new.file.path if new.file else ""
    return Entry(
        url, path, title="", old_size=None, new_size=None, passages=(Passage(before, after),)
    )


def _changed(copy: Snapshot, old: Capture, new: Capture) -> Entry | None:
    before, after = _read(copy, old), _read(copy, new)
    found = tuple(passages(before.lines, after.lines)) if before and after else ()
    if before and after and not found and new.kind in media.PAGES:
        found = tuple(Passage(f"Link to {url}", "") for url in sorted(before.links - after.links))
        found += tuple(Passage("", f"Link to {url}") for url in sorted(after.links - before.links))
        if not found:
            return None
    return Entry(new.url, new.path, after.title if after else "", old.size, new.size, found)


def _whole(
    copy: Snapshot, captures: list[Capture], is_new: bool, with_text: bool, most: int | None
) -> Iterator[Entry]:
    for number, capture in enumerate(captures):
        reading = _read(copy, capture) if most is None or number < most else None
        lines = reading.lines if reading and with_text else []
        sizes = (None, capture.size) if is_new else (capture.size, None)
        found = passages([], lines) if is_new else passages(lines, [])
        title = reading.title if reading else ""
        yield Entry(capture.url, capture.path, title, sizes[0], sizes[1], tuple(found))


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
