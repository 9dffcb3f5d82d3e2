"""A ZIM file, for Kiwix. It holds the browsable files, whose runtime works under any address."""

import importlib.util
import io
import re
from collections import Counter
from pathlib import Path
from typing import BinaryIO

from mirror import limits, urls
from mirror.assets.extras import install_command
from mirror.errors import UsageError
from mirror.export.rebuilt import rebuilt
from mirror.export.task import Task, title_of
from mirror.export.zim.writer import Writer
from mirror.export.zip import PACKED, paths_in
from mirror.model import Capture, Use
from mirror.store.snapshot import Snapshot
from mirror.urls import media, naming
from mirror.urls.media import Kind

_SEARCH = f"{naming.ADDED}/search.html"
_TEXT, _PNG = "text/plain;charset=utf-8", "image/png"
_LONGEST_TITLE = 200
_QUOTED_LINK = re.compile(
    rb"""<script\b.*?(?:</script|\Z)|(&lt;[a-z][^<>"'&]{0,200}\s(?:href|src)=)(["'])""", re.I | re.S
)


def write(task: Task, draft: Path) -> None:
    if not all(map(importlib.util.find_spec, ("PIL", "langcodes"))):
        raise UsageError(f"A ZIM needs an extra. Install it with: {install_command('zim')}")
    from mirror.export.zim import metadata

    with rebuilt(task, draft, search_page=True) as copy, open(draft, "w+b") as file:
        home = _home(copy)
        types = {path: _type(copy, path, url) for path, url in paths_in(copy).items()}
        writer = Writer(file, [*types.values(), _TEXT, _PNG])
        for path, url in task.counting("Packing", paths_in(copy).items(), len(types)):
            with _body(copy.root / path, types[path]) as body:
                is_packed = types[path].startswith(PACKED)
                writer.add(f"C{path}", types[path], body, is_packed, _title(copy, path, url))
        for path, target in _redirects(copy).items():
            if path not in types:
                writer.add_redirect(f"C{path}", f"C{target}")
        counter = ";".join(f"{name}={n}" for name, n in sorted(Counter(types.values()).items()))
        for name, data in (metadata.describe(task, home) | {"Counter": counter.encode()}).items():
            media_type = _PNG if name == metadata.ICON else _TEXT
            writer.add(f"M{name}", media_type, io.BytesIO(data), is_packed=False)
        writer.finish(f"C{home.path}")


def _home(copy: Snapshot) -> Capture:
    starts = [copy.main_start, *(url for url, _, _ in copy.captures.pages())]
    for capture in filter(None, map(copy.capture_at, starts)):
        if capture.kind in media.PAGES:
            return capture
    raise UsageError("A ZIM needs a main page, and the copy has no page. Export a .zip instead.")


def _body(file: Path, media_type: str) -> BinaryIO:
    """zimcheck refuses an empty file, and takes a link in a sample of HTML for a real one."""
    kind, size = media.kind_of(media_type), file.stat().st_size
    if kind in (Kind.CSS, Kind.SCRIPT) and not size:
        return io.BytesIO(b"\n")
    if kind is Kind.HTML and size <= limits.PARSED_SIZE:
        return io.BytesIO(_QUOTED_LINK.sub(_as_entity, file.read_bytes()))
    return open(file, "rb")


def _as_entity(match: re.Match[bytes]) -> bytes:
    return match[1] + b"&#%d;" % ord(match[2]) if match[1] else match[0]


def _type(copy: Snapshot, path: str, url: str) -> str:
    capture = copy.captures.get(url) if url else None
    return capture.media_type if capture else media.expected(path)


def _title(copy: Snapshot, path: str, url: str) -> str:
    """Kiwix suggests a page when its title begins with what is typed."""
    if path == _SEARCH:
        return "Search this site"
    capture = copy.captures.get(url) if url else None
    if not (capture and capture.kind in media.PAGES and Use.is_link(capture.uses)):
        return ""
    page = copy.page(capture)
    return title_of(page)[:_LONGEST_TITLE] or path


def _redirects(copy: Snapshot) -> dict[str, str]:
    """From the path that each moved URL would have had."""
    names = naming.Layout(urls.domain(copy.origin))
    places = {url: copy.place(url).path for url in sorted(copy.redirects)}
    return {names.preferred(u, media.expected(u)): path for u, path in places.items() if path}
