"""WACZ 1.1.1: a zip of the WARC, an index into it, a list of pages, and their digests."""

import base64
import contextlib
import hashlib
import json
import re
import string
import struct
import time
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote_plus, unquote_to_bytes, urlencode

from mirror import urls
from mirror.export.task import Task, title_of
from mirror.export.warc import SOFTWARE, Record, Warc, iso_date
from mirror.model import Capture, Use
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges, media

_WARC = "data.warc.gz"
_UNESCAPED = re.sub("[#%]", "", string.punctuation)
_PAGES_HEADER = {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}


def write(task: Task, draft: Path) -> None:
    copy, index, pages = task.copy, [], []
    with zipfile.ZipFile(draft, "w") as archive:
        package = _Package(archive)
        with package.member(f"archive/{_WARC}") as member:
            for record in Warc(task, member, _WARC).write():
                index.append(_index_line(record))
                if record.capture and _is_page(record.capture):
                    title = _title(copy, record.capture) or record.url
                    pages.append({"url": record.url, "ts": record.date, "title": title})
        package.add("indexes/index.cdx", sorted(index))
        package.add("pages/pages.jsonl", map(json.dumps, [_PAGES_HEADER, *pages]))
        package.describe(copy)


class _Member:
    """A file on its way into the zip, measured as it goes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.hash = hashlib.sha256()
        self._stream = stream
        self._size = 0

    def write(self, data: bytes) -> int:
        self.hash.update(data)
        self._size += len(data)
        return self._stream.write(data)

    def tell(self) -> int:
        return self._size

    def flush(self) -> None:
        self._stream.flush()


class _Package:
    """The zip, and the digest of each member that has been written to it."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._resources: list[dict[str, Any]] = []

    @contextlib.contextmanager
    def member(self, path: str) -> Iterator[_Member]:
        """Stored, not deflated, since a player reads it by byte ranges."""
        info = zipfile.ZipInfo(path, time.localtime()[:6])
        info.external_attr = 0o644 << 16
        # ReplayWeb.page reads a member's local header, where the zip64 field lies, only if the
        # directory gives it some extra field too. This one is the time in UTC.
        info.extra = struct.pack("<2sHBI", b"UT", 5, 1, int(time.time()))
        with self._archive.open(info, "w", force_zip64=True) as stream:
            yield (member := _Member(stream))
        name, digest = path.rpartition("/")[2], f"sha256:{member.hash.hexdigest()}"
        self._resources.append({"name": name, "path": path, "hash": digest, "bytes": member.tell()})

    def add(self, path: str, lines: Iterable[str]) -> None:
        with self.member(path) as member:
            for line in lines:
                member.write(f"{line}\n".encode())

    def describe(self, copy: Snapshot) -> None:
        about = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": urls.authority(copy.origin),
            "created": iso_date(time.time()),
            "software": SOFTWARE,
            "resources": self._resources,
        }
        homes = (copy.captures.get(copy.place(url).url) for url in copy.starts)
        if home := next(filter(None, homes), None):
            about |= {"mainPageUrl": home.address, "mainPageDate": iso_date(home.fetched_at)}
        self.add("datapackage.json", [json.dumps(about, indent=2)])
        digest = {"path": "datapackage.json", "hash": self._resources[-1]["hash"]}
        self.add("datapackage-digest.json", [json.dumps(digest)])


def sort_key(url: str) -> str:
    """The form in which players look a URL up: `http://www.a.org/B/?y&x` gives `org,a)/b?x&y`."""
    host = urls.hostname(url)
    port = urls.authority(url)[len(host) :]
    labels = re.sub(r"^www\d*\.", "", host).split(".")
    path, _, query = urls.target(url).partition("?")
    path, query = re.sub("/+", "/", _escaped_once(path)), _escaped_once(query)
    query = "&".join(sorted(query.split("&"), key=lambda part: part.split("=", 1)))
    place = f"{','.join(reversed(labels))}{port}){path.rstrip('/') or '/'}"
    return f"{place}?{query}" if query else place


def _escaped_once(text: str) -> str:
    data = text.encode()
    while (plainer := unquote_to_bytes(data)) != data:
        data = plainer
    return quote(data, _UNESCAPED).lower()


def _index_line(record: Record) -> str:
    fields = {
        "url": record.url,
        "mime": record.capture.media_type if record.capture else "unk",
        "status": str(record.status),
        "digest": record.digest,
        "length": str(record.length),
        "offset": str(record.offset),
        "filename": _WARC,
    }
    url = record.url
    if record.request and record.request.method != "GET":
        query = _body_as_query(record.request)
        fields |= {"method": record.request.method, "requestBody": query}
        url += f"{'&' if '?' in url else '?'}__wb_method={record.request.method}&{query}"
    return " ".join([sort_key(url), re.sub(r"\D", "", record.date), json.dumps(fields)])


def _body_as_query(request: exchanges.Request) -> str:
    """As Webrecorder's "CDX for non-GET requests" has it, which is how players find a POST."""
    text = request.body.decode(errors="replace")
    if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return unquote_plus(text)
    try:
        leaves = list(_leaves("", json.loads(text)))
    except (ValueError, RecursionError):
        return f"__wb_post_data={base64.b64encode(request.body).decode()}"
    counts, pairs = Counter[str](), []
    for name, value in leaves:
        counts[name] += 1
        pairs.append((f"{name}.{counts[name]}_" if counts[name] > 1 else name, value))
    return urlencode(pairs)


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _leaves(inner, item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif name:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _is_page(capture: Capture) -> bool:
    return capture.kind in media.PAGES and bool(capture.path and Use.is_link(capture.uses))


def _title(copy: Snapshot, capture: Capture) -> str:
    page = copy.page(capture)
    return title_of(page)
