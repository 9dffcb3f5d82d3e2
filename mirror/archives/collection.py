"""Some WARC and WACZ files as one archive, which finds the best record for a request."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mirror import limits, urls
from mirror.archives import warc
from mirror.archives.parts import Parts
from mirror.archives.warc import Part, Record
from mirror.assets.words import counted
from mirror.errors import UsageError
from mirror.net.download import REDIRECT_STATUSES
from mirror.store.archive_index import ArchiveIndex, Entry, Site
from mirror.urls import archived, exchanges, media

# Crawlers and browsers send these by themselves, so they do not tell one request from another.
_NOT_A_SCRIPTS = ("", "from", "keep-alive", "proxy-connection")
_BROWSERS_ACCEPT = ("text/html", "text/css", "image/")
_LONGEST_REQUEST = 16 * limits.MB


class Found(NamedTuple):
    """A response, and the record that has its body. They differ for a revisit."""

    entry: Entry
    original: Entry


class _Request(NamedTuple):
    """A request's record. `Entry` explains the fields."""

    record_id: str
    concurrent_to: str
    deed: str
    variant: str


class Collection:
    """Making one reads the files through once. Any thread may then use it."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.warnings: list[str] = []
        self._index = ArchiveIndex()
        self._files = Parts()
        for path in paths:
            self._files.add(path)
        records = sum(self._scan(number, part) for number, part in enumerate(self._files.parts))
        if not records:
            names = ", ".join(path.name for path in paths)
            raise UsageError(f"No record can be read from {names}. Is it a WARC or a WACZ?")
        self._index.finish()
        self.sites: list[Site] = self._index.sites()
        self.main_pages = [url for url in self._files.main_pages if self.holds(url)]

    def holds(self, url: str) -> bool:
        found = self.find(url, exchanges.Request())
        return bool(found and found.entry.status < 400)

    def find(self, url: str, request: exchanges.Request) -> Found | None:
        """A good response comes before an error, the very URL before an alias, new before old."""
        variant = _variant(request.headers)

        def rank(entry: Entry) -> tuple[float, ...]:
            return (
                entry.status >= 400,
                entry.variant != variant,
                len(entry.variant),
                entry.url != url,
                entry.status >= 300,
                entry.status == 206,
                -entry.date,
                -entry.part,
                -entry.offset,
            )

        entries = self._index.at(archived.place(url), _deed(request))
        for entry in sorted(entries, key=rank):
            if entry.status in REDIRECT_STATUSES:
                if _leads_on(entry, url):
                    return Found(entry, entry)
            elif not entry.refers_to:
                return Found(entry, entry)
            elif original := self._index.original_of(entry):
                return Found(entry, original)
        return None

    def urls(self, domain: str) -> Iterator[list[str]]:
        """In batches, with the pages first."""
        yield from self._index.urls(domain, are_pages=True)
        yield from self._index.urls(domain, are_pages=False)

    @contextlib.contextmanager
    def open(self, entry: Entry) -> Iterator[Record]:
        part = self._files.parts[entry.part]
        try:
            with open(part.path, "rb") as file:
                file.seek(entry.offset)
                yield Record(file)
        except (warc.DamageError, FileNotFoundError):
            raise UsageError(f"{part.name} was changed while it was being read.") from None

    def _scan(self, number: int, part: Part) -> int:
        """Returns how many records are whole."""
        damaged: list[int] = []
        count = 0
        for summary in warc.scan(part, partial(_summary, number), damaged.append):
            count += 1
            if isinstance(summary, Entry):
                self._index.add(summary)
            elif summary and (summary.deed or summary.variant):
                self._index.add_request(*summary)
        if damaged:
            more = f" and at {counted(len(damaged) - 1, 'later place')}" if damaged[1:] else ""
            self.warnings.append(
                f"{part.name} is cut or damaged at byte {damaged[0]:,}{more}. "
                f"The {counted(count, 'whole record')} in it can be used."
            )
        return count


def _summary(part: int, record: Record) -> Entry | _Request | None:
    if not record.url:
        return None
    if record.kind == "request":
        return _request(record)
    head, is_revisit = record.head, record.kind == "revisit"
    status, refers_to = head.status, ""
    if is_revisit:
        earlier = warc.web_url(record.field("WARC-Refers-To-Target-URI"))
        refers_to = archived.place(earlier or record.url)
        if status in (0, 304):
            status = 200
    elif status < 200 or status == 304 or (status < 300 and _is_partial(record)):
        return None
    content_type = head.get("content-type")
    media_type = media.declared(content_type) or media.expected(record.url)
    return Entry(
        url=record.url,
        place=archived.place(record.url),
        domain=urls.domain(record.url),
        record_id=record.field("WARC-Record-ID"),
        concurrent_to=record.field("WARC-Concurrent-To"),
        date=record.date,
        status=status,
        content_type=content_type,
        is_page=media_type in media.PAGE_TYPES,
        location=head.get("location"),
        digest="" if head.status == 304 else record.field("WARC-Payload-Digest"),
        refers_to=refers_to,
        part=part,
        offset=record.offset,
    )


def _request(record: Record) -> _Request:
    method, headers = record.head.line.partition(" ")[0], dict(record.head.fields)
    body = b"".join(record.body()) if record.size <= _LONGEST_REQUEST else b""
    return _Request(
        record_id=record.field("WARC-Record-ID"),
        concurrent_to=record.field("WARC-Concurrent-To"),
        deed=_deed(exchanges.Request(method, headers, body)),
        variant=_variant(headers),
    )


def _is_partial(record: Record) -> bool:
    """Whether the download was cut off before it was recorded."""
    if record.field("WARC-Truncated") or record.field("WARC-Segment-Number"):
        return True
    head = record.head
    length = head.get("content-length")
    is_as_sent = not (head.get("content-encoding") or head.get("transfer-encoding"))
    return is_as_sent and length.isdecimal() and len(length) < 20 and record.size < int(length)


def _deed(request: exchanges.Request) -> str:
    if request.method == "HEAD":
        return request.method
    headers = {"content-type": request.headers.get("content-type", "")}
    return exchanges.key("", request._replace(headers=headers))


def _variant(headers: Mapping[str, str]) -> str:
    chosen = {name: value for name, value in headers.items() if name not in _NOT_A_SCRIPTS}
    if chosen.get("accept", "").startswith(_BROWSERS_ACCEPT):
        del chosen["accept"]
    return exchanges.key("", exchanges.Request(headers=chosen))


def _leads_on(redirect: Entry, asked: str) -> bool:
    """A redirect between aliases answers only the alias that gave it, or it would be a loop."""
    target = urls.resolve(redirect.url, redirect.location)
    if not target or archived.place(target) != redirect.place:
        return True
    return redirect.url == asked != target and not target.startswith("http:")
