"""Follows every reference in the converted files as a browser would from file://."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import ada_url

from mirror import urls
from mirror.assets.words import counted
from mirror.links.context import UNAVAILABLE
from mirror.model import Capture, State
from mirror.offline import notice
from mirror.results.verification import Finding, Group, Problem
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.media import Kind
from mirror.urls.naming import ADDED
from mirror.verify import references

# No reference that climbs out of the copy finds its way back into this.
_ROOT = "file:///5f0c1e9a/"
_SPACE = "".join(map(chr, range(0x21)))


class _Target(NamedTuple):
    """One of: a path in the copy, a URL on the web, or neither when it leads out of the copy."""

    path: str = ""
    url: str = ""


class LinkCheck:
    """Reads each converted file, and gathers the references that lead nowhere."""

    def __init__(self, copy: Snapshot, damaged: Container[str]) -> None:
        self.count = 0
        self._copy = copy
        self._damaged = damaged
        self._urls = {path: url for url, path in copy.paths.items() if path}
        self._anchors: dict[str, frozenset[str]] = {}
        self._wanted: dict[str, dict[str, str]] = {}  # By page: each fragment, and who wants it.
        self._online: set[str] = set()
        self._found: dict[tuple[Problem, str], Finding] = {}

    def read(self, capture: Capture, data: bytes) -> None:
        if not _is_converted(capture):
            return
        reading = references.read(data, capture.kind)
        if capture.kind in media.PAGES:
            self._anchors[capture.path] = frozenset(reading.anchors)
        for found, is_load in ((reading.links, False), (reading.loads, True)):
            self.count += len(found)
            for reference in found:
                self._follow(capture.path, reference.strip(_SPACE), is_load)

    def findings(self) -> Iterator[Finding]:
        yield from self._found.values()
        for path, wanted in self._wanted.items():
            if (anchors := self._anchors.get(path)) is not None:
                lacking = {name: by for name, by in wanted.items() if not _has(anchors, name)}
                yield from self._judge_anchors(path, lacking) if lacking else ()
        for host, count in Counter(map(urls.authority, self._online)).items():
            detail = counted(count, "linked page")
            yield Finding(Group.NETWORK, Problem.HOST, host, detail)

    def _note(self, group: Group, kind: Problem, subject: str, detail: str, source: str) -> None:
        self._found.setdefault((kind, subject), Finding(group, kind, subject, detail, source))

    def _follow(self, source: str, reference: str, is_load: bool) -> None:
        if reference.startswith((UNAVAILABLE, notice.PREFIX)):
            # The fragment is the URL, and the journal says why that is not here.
            self._is_stale(source, reference.partition("#")[2].partition("#")[0])
            return
        head, _, fragment = reference.partition("#")
        if head[:5].lower() == "data:":
            return
        is_here = not head or head.startswith("?")
        target = _Target(source) if is_here else _resolve(source[: source.rfind("/") + 1], head)
        if target is None:
            return
        if target.url:
            self._follow_online(source, target.url, is_load)
        elif not target.path:
            self._note(Group.LOST, Problem.LINK, head, "leads out of the copy", source)
        elif target.path in self._urls:
            if fragment and not is_load:
                self._wanted.setdefault(target.path, {}).setdefault(fragment, source)
        elif target.path not in self._damaged and not self._copy.tree.find(target.path):
            is_ours = target.path.startswith(f"{ADDED}/")
            kind, detail = (
                (Problem.MISSING, "missing") if is_ours else (Problem.LINK, "no such file")
            )
            self._note(Group.LOST, kind, target.path, detail, source)

    def _follow_online(self, source: str, url: str, is_load: bool) -> None:
        if self._is_stale(source, url):
            return
        if is_load:
            self._note(Group.NETWORK, Problem.ASSET, url, "loaded from the network", source)
            return
        attempt = self._copy.attempts.get(self._copy.place(url).url)
        if not attempt or attempt.state is not State.FAILED:  # Or it is listed already.
            self._online.add(url)

    def _is_stale(self, source: str, url: str) -> bool:
        if path := self._copy.place(url).path:
            self._note(Group.LOST, Problem.LINK, url, f"does not lead to its file, {path}", source)
        return bool(path)

    def _judge_anchors(self, path: str, lacking: dict[str, str]) -> Iterator[Finding]:
        capture = self._copy.captures.get(self._urls[path])
        if not capture or (body := self._copy.body(capture)) is None:
            return
        before = references.read(body, capture.kind, capture.charset).anchors
        options = self._copy.options
        for name, source in lacking.items():
            if not _has(before, name):
                group, detail = Group.SITE, "no such anchor"
            elif options.remove or options.scripts == "drop":
                group, detail = Group.LEFT_OUT, "an anchor in something that was removed"
            else:
                group, detail = Group.LOST, "the original has this anchor, and the file does not"
            yield Finding(group, Problem.ANCHOR, f"{path}#{name}", detail, source)


def _is_converted(capture: Capture) -> bool:
    if not capture.is_parsed or capture.is_exact:
        return False
    return capture.kind in media.PAGES or capture.kind in (Kind.SVG, Kind.CSS)


@lru_cache(maxsize=16384)
def _resolve(folder: str, reference: str) -> _Target | None:
    """None for what is no place, such as `mailto:` or nonsense."""
    try:
        url = ada_url.join_url(_ROOT + quote(folder), reference)
    except ValueError:
        return None
    if url.startswith(("http:", "https:")):
        return _Target(url=urls.resolve(url, url) or url)
    # What is no URL on the web, or a file: link of the site's own, was left as it was.
    if not url.startswith("file:") or reference.lower().startswith("file:"):
        return None
    if not url.startswith(_ROOT):
        return _Target() if urls.resolve("http://site.invalid/", reference) else None
    return _Target(unquote(url[len(_ROOT) :].partition("?")[0]) or ".")


def _has(anchors: Container[str], fragment: str) -> bool:
    name = fragment.partition(":~:")[0]
    # `#/a`, `#!a` and `#a=1` are for scripts.
    is_free = name.lower() in ("", "top") or name[0] in "/!" or "=" in name
    return is_free or name in anchors or unquote(name) in anchors
