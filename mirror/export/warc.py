"""The stored responses as WARC 1.1. A request is written only if a script sent more than a URL."""

import io
import string
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from http.client import responses
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from mirror import urls
from mirror.export.task import Task
from mirror.model import STATUS, Capture, Headers, Redirect
from mirror.urls import exchanges
from mirror.version import VERSION

SOFTWARE = f"mirror {VERSION}"
_SPECIFICATION = "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/"


class Output(Protocol):
    """What a WARC can be written to."""

    def write(self, data: bytes, /) -> int: ...
    def tell(self) -> int: ...
    def flush(self) -> None: ...


class Record(NamedTuple):
    """A response that was written, and where. A redirect has no capture."""

    url: str
    date: str
    status: int
    digest: str
    offset: int
    length: int
    id: str
    capture: Capture | None = None
    request: exchanges.Request | None = None


def write(task: Task, draft: Path) -> None:
    with open(draft, "wb") as stream:
        for _ in Warc(task, stream, task.name).write():
            pass


def iso_date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Warc:
    """Writes one record for each response and each redirect."""

    def __init__(self, task: Task, output: Output, name: str) -> None:
        from warcio.warcwriter import WARCWriter

        self._task = task
        self._copy = copy = task.copy
        self._output = output
        self._writer = WARCWriter(output, gzip=True, warc_version="1.1")
        about = {
            "software": SOFTWARE,
            "format": "WARC File Format 1.1",
            "conformsTo": _SPECIFICATION,
            "description": f"A copy of {copy.origin}. Bodies are decoded and headers are a subset.",
        }
        printable = "".join(filter(str.isprintable, name))
        self._info = self._writer.create_warcinfo_record(printable, about)

    def write(self) -> Iterator[Record]:
        self._writer.write_record(self._info)
        yield from self._captures()
        yield from self._redirects()

    def _captures(self) -> Iterator[Record]:
        for capture in self._task.captures("Writing"):
            if body := self._task.open(capture):
                with body:
                    headers = {**capture.headers, "content-length": str(capture.size)}
                    headers.pop(STATUS, None)
                    url, when = exchanges.url_of(capture.address), capture.fetched_at
                    record = self._response(url, when, capture.status, headers, body)
                if request := self._request_of(capture):
                    self._write_request(record, request)
                yield record._replace(capture=capture, request=request)

    def _request_of(self, capture: Capture) -> exchanges.Request | None:
        return self._copy.requests.get(capture.url) if exchanges.is_key(capture.url) else None

    def _write_request(self, response: Record, request: exchanges.Request) -> None:
        from warcio.statusandheaders import StatusAndHeaders

        headers = {"host": urls.authority(response.url), **request.headers}
        headers.pop("cookie", None)
        if request.body:
            headers["content-length"] = str(len(request.body))
        named = [(string.capwords(name, "-"), value) for name, value in headers.items()]
        line = f"{request.method} {urls.target(response.url)} HTTP/1.1"
        record = self._writer.create_warc_record(
            response.url,
            "request",
            payload=io.BytesIO(request.body),
            length=len(request.body),
            http_headers=StatusAndHeaders(line, named, is_http_request=True),
            warc_headers_dict={"WARC-Date": response.date, "WARC-Concurrent-To": response.id},
        )
        self._writer.write_record(record)

    def _redirects(self) -> Iterator[Record]:
        copy = self._copy
        # The journal has no time for a redirect but that of the run.
        when = copy.facts.last_run.at or time.time()
        for url in self._spellings():
            if redirect := self._redirect(url):
                headers = {"location": redirect.location, "content-length": "0"}
                yield self._response(url, when, redirect.status, headers, io.BytesIO())

    def _spellings(self) -> list[str]:
        """Each URL that a player may ask for, and that may have no response of its own.

        The copy files a page once, with or without `www.`, but players look for the exact URL.
        """
        copy = self._copy
        found = {*copy.redirects, *copy.starts, *(each.target for each in copy.redirects.values())}
        for capture in copy.captures:
            if capture.address != capture.url:
                found.add(capture.url)
            found.update(url for url in copy.captures.links(capture.url) if copy.key(url) != url)
        return sorted(url for url in found if not exchanges.is_key(url))

    def _redirect(self, url: str) -> Redirect | None:
        copy = self._copy
        key, place = copy.key(url), copy.place(url)
        # A passing redirect must not hide a saved page.
        if key in copy.redirects and not (place.url == key and place.path):
            return copy.redirects[key]
        capture = copy.captures.get(key)
        return Redirect(302, capture.address) if capture and capture.address != url else None

    def _response(
        self, url: str, when: float, status: int, headers: Headers, body: BinaryIO
    ) -> Record:
        info = self._info.rec_headers.get_header("WARC-Record-ID")
        record = self._writer.create_warc_record(
            url,
            "response",
            payload=body,
            length=int(headers["content-length"]),
            http_headers=_head(status, headers),
            warc_headers_dict={"WARC-Date": iso_date(when), "WARC-Warcinfo-ID": info},
        )
        offset = self._output.tell()
        self._writer.write_record(record)
        digest = record.rec_headers.get_header("WARC-Payload-Digest")
        length = self._output.tell() - offset
        id = record.rec_headers.get_header("WARC-Record-ID")
        return Record(url, iso_date(when), status, digest, offset=offset, length=length, id=id)


def _head(status: int, headers: Headers) -> Any:
    from warcio.statusandheaders import StatusAndHeaders

    named = [(string.capwords(name, "-"), value) for name, value in headers.items()]
    head = StatusAndHeaders(f"{status} {responses[status]}", named, protocol="HTTP/1.1")
    # Headers are stored as Latin-1 text. warcio would percent-encode that, and not the bytes sent.
    head.to_ascii_bytes = lambda _=None: head.to_str().encode("latin-1", "replace") + b"\r\n"
    return head
