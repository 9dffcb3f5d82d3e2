"""What scripts need in `_mirror/`: the runtime, the table of files, and the sidecars.

From file:// a script can load other scripts but can read no file. So a file that a script may
read or import gets a sidecar: a script that hands its content to the runtime.
"""

import base64
import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from importlib import resources

from mirror import limits, urls
from mirror.links.document import Document
from mirror.links.guesses import FETCHED
from mirror.links.text import splice
from mirror.model import Capture, Use
from mirror.offline.scripts import RUNTIME, TABLE
from mirror.store.store import Store
from mirror.store.tree import digest_of
from mirror.urls import media
from mirror.urls.media import Kind
from mirror.urls.naming import ADDED

HAS_RUNTIME = "+"  # Ends the stamp of a page that loads the runtime.

_DATA = "data"
_PARTS = (
    "patch table address sidecars modules markup elements styles history pages requests"
    " worker-side workers quiet start"
)
_SHOWN_NOT_READ = ("image/", "font/", "video/", "audio/", "application/pdf", "application/font")
_BOM = "\ufeff"  # It makes a script UTF-8 whatever the page's encoding.


def runtime() -> bytes:
    folder = resources.files("mirror.offline") / "runtime"
    parts = ((folder / f"{name}.js").read_text("utf-8") for name in _PARTS.split())
    return f'{_BOM}(() => {{\n"use strict";\n{"".join(parts)}}})();\n'.encode()


class Additions:
    def __init__(
        self, store: Store, version: int, document: Callable[[Capture], Document | None]
    ) -> None:
        self._store = store
        self._version = version
        self._document = document

    def offer(self, capture: Capture, document: Document) -> None:
        """Write a sidecar now, while its script's tree is at hand."""
        if document.script and (name := self._sidecar_name(capture)):
            self._store.tree.add(f"{_DATA}/{name}.js", self._sidecar(name, capture, document))

    def finish(self, thorough: bool) -> None:
        tree = self._store.tree
        wanted = set()
        for name, make in self._files():
            wanted.add(name)
            if thorough or not name.startswith(_DATA) or not tree.size(f"{ADDED}/{name}"):
                with contextlib.suppress(FileNotFoundError):  # The next run fetches it again.
                    tree.add(name, make())
        if RUNTIME in wanted:
            self._store.journal.set("runtime", digest_of(self._store.root / ADDED / RUNTIME))
        present = {f"{_DATA}/{name}" for name in tree.added(_DATA)}
        for name in (present | {RUNTIME, TABLE}.intersection(tree.added(""))) - wanted:
            tree.remove(f"{ADDED}/{name}")

    def damaged(self) -> Iterator[str]:
        for name, make in self._files():
            path = f"{ADDED}/{name}"
            if not self._store.tree.size(path):
                yield path
            elif name == RUNTIME:  # It may be another version's, so go by what was written.
                if digest_of(self._store.root / path) != self._store.journal.get("runtime"):
                    yield path
            else:
                with contextlib.suppress(FileNotFoundError):
                    if (self._store.root / path).read_bytes() != make():
                        yield path

    def _files(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        store = self._store
        if not store.journal.has_stamp_ending(HAS_RUNTIME):
            return
        lines = []
        for capture in store.journal.captures():
            if not capture.path or store.place(capture.url).url != capture.url:
                continue
            if name := self._sidecar_name(capture):
                yield f"{_DATA}/{name}.js", lambda c=capture, n=name: self._sidecar(n, c)  # type: ignore[misc]
            kind = "p" if capture.kind in media.PAGES else ""
            kind += HAS_RUNTIME * capture.stamp.endswith(HAS_RUNTIME)
            lines.append(f"{self._short(capture.url)}\t{capture.path}\t{kind}\t{name}")
        yield RUNTIME, runtime
        yield TABLE, lambda: self._table(lines)

    def _table(self, lines: list[str]) -> bytes:
        """One string, which a browser loads far faster than an object of that size.

        Each line is a URL, its file, its kind and its sidecar; or a URL, nothing, and its target.
        """
        store = self._store
        lines.sort()  # A tab sorts first, so `/` comes before its twin `/index.html`.
        for url in sorted(store.redirects):
            place = store.place(url)
            if place.path and place.url != url:
                lines.append(f"{self._short(url)}\t\t{self._short(place.url)}\t{place.fragment}")
        starts = (store.journal.capture(store.place(url).url) for url in store.starts)
        own = (each.address for each in starts if each and self._short(each.url)[1:2] != "/")
        origin = urls.origin(next(own, store.origin))
        arguments = json.dumps([origin, "\n".join(["", *lines, ""])], ensure_ascii=False)
        return f"{_BOM}__mirror.start(...{arguments});\n".encode()

    def _short(self, url: str) -> str:
        is_own = urls.domain(url) == urls.domain(self._store.origin)
        return urls.target(url) if is_own else url[url.index("//") :]

    def _sidecar_name(self, capture: Capture) -> str:
        """Named for its content, so that one which exists is current. Nothing if none is needed."""
        uses, kind = capture.uses, capture.kind
        if kind is Kind.SVG:
            is_read = uses & Use.DATA
        elif capture.media_type.startswith(_SHOWN_NOT_READ):
            is_read = uses & FETCHED == FETCHED
        else:  # A page with the runtime hands over its own text.
            is_read = uses & (Use.DATA | Use.MODULE) and not capture.stamp.endswith(HAS_RUNTIME)
        if not is_read or capture.size > limits.SCRIPT_DATA_SIZE:
            return ""
        facts = f"{self._version} {capture.digest} {capture.address} {capture.media_type}"
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    def _sidecar(self, name: str, capture: Capture, document: Document | None = None) -> bytes:
        record = {"type": capture.media_type}
        if capture.kind is Kind.SCRIPT:
            document = document or self._document(capture)
        if document and (script := document.script):
            data = splice(script.text, script.edits(capture.address)).encode("utf-8", "replace")
        else:
            with self._store.original(capture) as file:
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
