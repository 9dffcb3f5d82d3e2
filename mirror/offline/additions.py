"""What scripts need in `_mirror/`: the runtime, the table of files, and the sidecars."""

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib import resources

from mirror import assets
from mirror.links.document import Document
from mirror.model import Capture
from mirror.offline import guide, sidecars
from mirror.offline.scripts import RUNTIME, TABLE
from mirror.offline.table import SHARDS, Table
from mirror.policy import matching, trackers
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls import exchanges, media
from mirror.urls.naming import ADDED

_DATA = "data"
_OURS = re.compile(rf"{_DATA}/[0-9a-f]{{16}}\.js|{SHARDS}/\d+\.js")
_NAMED_SIDECAR = re.compile(rb'\\t([0-9a-f]{16})(?:\\[nt]|")')
_PARTS = (
    "patch table lookup shards address sidecars modules markup selectors elements postponed styles"
    " sheets frames messages drawings strings history routes forms storage pages exchanges answers"
    " requests worker-side workers trackers quiet found guide start"
)
_BOM = "\ufeff"  # It makes a script UTF-8 whatever the page's encoding.
_FEW_PAGES = 200

_File = tuple[str, Callable[[], bytes]]


def runtime(copy: Snapshot) -> bytes:
    folder = resources.files("mirror.offline") / "runtime"
    parts = ((folder / f"{name}.js").read_text("utf-8") for name in _PARTS.split())
    patterns = matching.PATTERNS | exchanges.PATTERNS | trackers.PATTERNS
    declarations = (
        f"{guide.Settings.of(copy).declaration}const patterns = {json.dumps(patterns)};\n"
    )
    return f"{_BOM}{assets.own_scope(declarations + ''.join(parts))}".encode()


def offer(store: Store, capture: Capture, document: Document) -> None:
    """Write a sidecar now, while its script's tree is at hand."""
    is_read = capture.kind is media.Kind.SCRIPT and sidecars.is_needed(capture)
    if is_read and (name := sidecars.name_of(capture)):
        store.tree.add(f"{_DATA}/{name}.js", sidecars.make(store, name, capture, document))


def write(store: Store, thorough: bool) -> None:
    tree = store.tree
    wanted = set()
    for name, make in _files(store):
        wanted.add(name)
        if thorough or not name.startswith(_DATA) or not tree.size(f"{ADDED}/{name}"):
            with contextlib.suppress(FileNotFoundError):  # The next run fetches it again.
                tree.add(name, make())
    if RUNTIME in wanted:
        store.remember(runtime=digest_of(store.root / ADDED / RUNTIME))
    present = {name for folder in (_DATA, SHARDS) for name in _present(store, folder)}
    for name in (present | {RUNTIME, TABLE}.intersection(tree.added(""))) - wanted:
        tree.remove(f"{ADDED}/{name}")


def damaged(copy: Snapshot) -> Iterator[str]:
    """The paths under `_mirror/` that scripts need, and that are missing or altered."""
    if not copy.captures.any_has_runtime():
        return
    if digest_of(copy.root / ADDED / RUNTIME) != copy.facts.runtime:
        yield f"{ADDED}/{RUNTIME}"
    if hashlib.sha256(runtime(copy)).hexdigest() != copy.facts.runtime:
        yield from _damaged_in_other_version(copy)
        return
    for name, make in _files(copy):
        path = f"{ADDED}/{name}"
        with contextlib.suppress(FileNotFoundError):
            if name != RUNTIME and not (copy.tree.size(path) and _read(copy, name) == make()):
                yield path


def _damaged_in_other_version(copy: Snapshot) -> Iterator[str]:
    """We cannot make what it made, so see that the table and all that it names are whole."""
    waiting = [TABLE, *_present(copy, SHARDS)]
    while waiting:
        data = _read(copy, name := waiting.pop())
        if not (data.startswith(f"{_BOM}__mirror.".encode()) and data.endswith(b"]);\n")):
            yield f"{ADDED}/{name}"
        elif not name.startswith(_DATA):
            waiting += {f"{_DATA}/{each.decode()}.js" for each in _NAMED_SIDECAR.findall(data)}


def _read(copy: Snapshot, name: str) -> bytes:
    return (copy.root / ADDED / name).read_bytes() if copy.tree.size(f"{ADDED}/{name}") else b""


def _present(copy: Snapshot, folder: str) -> list[str]:
    return list(filter(_OURS.fullmatch, (f"{folder}/{name}" for name in copy.tree.added(folder))))


def _files(copy: Snapshot) -> Iterator[_File]:
    if not copy.captures.any_has_runtime():
        return
    table = Table(copy)
    for capture, is_read in _saved(copy):
        name = sidecars.name_of(capture) if is_read else ""
        table.add(capture, name)
        if name:
            yield f"{_DATA}/{name}.js", partial(sidecars.make, copy, name, capture)
    yield RUNTIME, partial(runtime, copy)
    yield from ((name, partial(bytes, content)) for name, content in table.files())


def _saved(copy: Snapshot) -> Iterator[tuple[Capture, bool]]:
    """Each file, and whether a script may read it."""
    scripted, plain = 0, []
    for capture in copy.captures:
        if capture.path and copy.place(capture.url).url == capture.url:
            is_read = sidecars.is_needed(capture)
            scripted += capture.has_runtime
            if capture.kind in media.PAGES and not (capture.has_runtime or is_read):
                plain.append(capture.url)
            else:
                yield capture, is_read
    # Where scripts are the rule, a page with none is often a part for one of them to show.
    are_parts = len(plain) <= max(scripted, _FEW_PAGES)
    yield from ((capture, are_parts) for capture in filter(None, map(copy.captures.get, plain)))
