"""What scripts need in `_mirror/`: the runtime, the table of files, and the sidecars.

From file:// a script can load other scripts but can read no file. So a file that a script may
read or import gets a sidecar: a script that hands its content to the runtime.
"""

import base64
import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib import resources

from mirror import limits, urls
from mirror.links.document import Document
from mirror.links.guesses import FETCHED
from mirror.links.text import splice
from mirror.model import HAS_RUNTIME, UNCONVERTED, Capture, Use
from mirror.offline import guide
from mirror.offline.convert import CONVERTER_VERSION
from mirror.offline.scripts import RUNTIME, TABLE
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls import media
from mirror.urls.media import Kind
from mirror.urls.naming import ADDED

_DATA = "data"
_SIDECAR = re.compile(r"[0-9a-f]{16}\.js")
_PARTS = (
    "patch table address sidecars modules markup elements styles history pages requests"
    " worker-side workers quiet found guide start"
)
_SHOWN_NOT_READ = ("image/", "font/", "video/", "audio/", "application/pdf", "application/font")
_BOM = "\ufeff"  # It makes a script UTF-8 whatever the page's encoding.


def runtime(copy: Snapshot) -> bytes:
    folder = resources.files("mirror.offline") / "runtime"
    parts = ((folder / f"{name}.js").read_text("utf-8") for name in _PARTS.split())
    code = guide.Settings.of(copy).declaration + "".join(parts)
    return f'{_BOM}(() => {{\n"use strict";\n{code}}})();\n'.encode()


def offer(store: Store, capture: Capture, document: Document) -> None:
    """Write a sidecar now, while its script's tree is at hand."""
    if capture.kind is Kind.SCRIPT and (name := _sidecar_name(capture)):
        store.tree.add(f"{_DATA}/{name}.js", _sidecar(store, name, capture, document))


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
    present = {f"{_DATA}/{name}" for name in tree.added(_DATA) if _SIDECAR.fullmatch(name)}
    for name in (present | {RUNTIME, TABLE}.intersection(tree.added(""))) - wanted:
        tree.remove(f"{ADDED}/{name}")


def damaged(copy: Snapshot) -> Iterator[str]:
    """The paths under `_mirror/` that scripts need, and that are missing or altered."""
    for name, make in _files(copy):
        path = f"{ADDED}/{name}"
        if not copy.tree.size(path):
            yield path
        elif name == RUNTIME:  # It may be another version's, so go by what was written.
            if digest_of(copy.root / path) != copy.facts.runtime:
                yield path
        else:
            with contextlib.suppress(FileNotFoundError):
                if (copy.root / path).read_bytes() != make():
                    yield path


def _files(copy: Snapshot) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if not copy.captures.any_has_runtime():
        return
    lines = []
    for capture in copy.captures:
        if not capture.path or copy.place(capture.url).url != capture.url:
            continue
        if name := _sidecar_name(capture):
            yield f"{_DATA}/{name}.js", partial(_sidecar, copy, name, capture)
        kind = "p" * (capture.kind in media.PAGES) + HAS_RUNTIME * capture.has_runtime
        lines.append(f"{_short(copy, capture.url)}\t{capture.path}\t{kind}\t{name}")
    yield RUNTIME, partial(runtime, copy)
    yield TABLE, partial(_table, copy, lines)


def _table(copy: Snapshot, lines: list[str]) -> bytes:
    """One string, which a browser loads far faster than an object of that size.

    Each line is a URL, its file, its kind and its sidecar; or a URL, nothing, and its target.
    """
    lines.sort()  # A tab sorts first, so `/` comes before its twin `/index.html`.
    for url in sorted(copy.redirects):
        place = copy.place(url)
        if place.path and place.url != url:
            lines.append(f"{_short(copy, url)}\t\t{_short(copy, place.url)}\t{place.fragment}")
    starts = filter(None, map(copy.capture_at, copy.starts))
    own = (each.address for each in starts if _short(copy, each.url)[1:2] != "/")
    origin = urls.origin(next(own, copy.origin))
    arguments = json.dumps([origin, "\n".join(["", *lines, ""])], ensure_ascii=False)
    return f"{_BOM}__mirror.start(...{arguments});\n".encode()


def _short(copy: Snapshot, url: str) -> str:
    is_own = urls.domain(url) == urls.domain(copy.origin)
    return urls.target(url) if is_own else url[url.index("//") :]


def _sidecar_name(capture: Capture) -> str:
    """Named for its content, so that one which exists is current. Nothing if none is needed."""
    uses, kind = capture.uses, capture.kind
    if kind is Kind.SVG:
        is_read = uses & Use.DATA
    elif capture.media_type.startswith(_SHOWN_NOT_READ):
        is_read = uses & FETCHED == FETCHED
    else:  # A page with the runtime hands over its own text.
        is_read = uses & (Use.DATA | Use.MODULE) and not capture.has_runtime
    if not is_read or capture.size > limits.SCRIPT_DATA_SIZE:
        return ""
    facts = f"{CONVERTER_VERSION} {capture.digest} {capture.address} {capture.media_type}"
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def _sidecar(
    copy: Snapshot, name: str, capture: Capture, document: Document | None = None
) -> bytes:
    record = {"type": capture.media_type}
    if capture.kind is Kind.SCRIPT and capture.conversion != UNCONVERTED:
        document = document or copy.document(capture)
    else:
        document = None
    if document and (script := document.script):
        data = splice(script.text, script.edits(capture.address)).encode("utf-8", "replace")
    else:
        with copy.original(capture) as file:
            data = file.read()
        if hashlib.sha256(data).hexdigest() != capture.digest:
            raise FileNotFoundError(capture.path)  # An altered file is as good as gone.
        record["type"] += f"; charset={capture.charset}" * bool(capture.charset)
    try:
        record["text"] = data.decode()
    except UnicodeDecodeError:
        record["base64"] = base64.b64encode(data).decode()
    arguments = json.dumps([name, record], ensure_ascii=False)
    return f"{_BOM}__mirror.sidecar(...{arguments});\n".encode()
