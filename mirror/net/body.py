"""A response's body as decoded chunks, within the limits on time, size and compression."""

import time
import zlib
from collections.abc import Iterator

from urllib3 import HTTPResponse

from mirror import limits, urls
from mirror.model import Failed, Fault
from mirror.net import transport
from mirror.net.client import Client
from mirror.urls import media

_CHUNK = 1 << 20
_GZIP = b"\x1f\x8b"
_ENDLESS = ("text/event-stream", "multipart/x-mixed-replace")
_CUT_SHORT = Failed(Fault.BROKEN, "the compressed body is cut short")


class BodyError(Exception):
    """A body broke off, or went past a limit."""

    def __init__(self, failed: Failed) -> None:
        self.failed = failed


def encoding(raw: HTTPResponse) -> str:
    return raw.headers.get("Content-Encoding", "").strip().lower().replace("identity", "")


def chunks(client: Client, raw: HTTPResponse, url: str) -> Iterator[bytes]:
    media_type = media.declared(raw.headers.get("Content-Type", ""))
    if raw.length_remaining is None and (media_type in _ENDLESS or "icy-name" in raw.headers):
        raise BodyError(Failed(Fault.LIMIT, "a live stream"))
    if encoding(raw) in ("gzip", "x-gzip") and _is_archive(url, media_type):
        pieces = _unwrap_once(_read(client, raw, media_type, decode=False))
    else:
        pieces = _read(client, raw, media_type, decode=True)
    size = 0
    for piece in pieces:
        size += len(piece)
        bomb = size > limits.COMPRESSION_FREE and encoding(raw)
        if bomb and size > limits.COMPRESSION_RATIO * raw.tell():
            ratio = limits.COMPRESSION_RATIO
            raise BodyError(Failed(Fault.LIMIT, f"it expands more than {ratio} times"))
        yield piece


def _is_archive(url: str, media_type: str) -> bool:
    is_named_so = urls.extension(url) in (".gz", ".tgz") and media_type != media.HTML
    return is_named_so or media_type == "application/gzip"


def _read(client: Client, raw: HTTPResponse, media_type: str, decode: bool) -> Iterator[bytes]:
    options = client.options
    length = raw.length_remaining
    amount = min(_CHUNK, max(512, options.limit_rate // 10)) if options.limit_rate else _CHUNK
    busy, counted = 0.0, 0  # Time spent held back by our own rate limit is not the server's.
    while True:
        started = time.monotonic()
        if length is None and options.timeout:  # A stream can go on and on, and decode to nothing.
            transport.current.exchange.deadline = started + limits.GRACE_TIMEOUTS * options.timeout
        piece = raw.read1(amount, decode_content=decode)
        busy += time.monotonic() - started
        if not piece:
            break
        client.count(raw.tell() - counted)
        counted = raw.tell()
        timeouts = busy / options.timeout if options.timeout else 0.0
        if length is None:
            _check_unsized(media_type, counted, busy, timeouts, options.max_file_size)
        elif timeouts > limits.GRACE_TIMEOUTS and length * busy > counted * limits.LONGEST_DOWNLOAD:
            raise BodyError(Failed(Fault.LIMIT, "too slow: it would take more than a week"))
        yield piece
    if raw.length_remaining:
        raise BodyError(Failed(Fault.BROKEN, "the connection closed before the answer was whole"))
    # Only the decoder knows whether its stream ended, and urllib3 does not expose it.
    if decode and raw.tell() and not _is_finished(raw._decoder):  # noqa: SLF001
        raise BodyError(_CUT_SHORT)


def _check_unsized(media_type: str, size: int, busy: float, timeouts: float, allowed: int) -> None:
    """With no length given, only its type and its pace tell a download from a stream."""
    is_media = media_type.startswith(("audio/", "video/"))
    too_long = timeouts > limits.UNSIZED_TIMEOUTS or (
        timeouts > limits.GRACE_TIMEOUTS and (is_media or size < limits.UNSIZED_RATE * busy)
    )
    if too_long or size > max(allowed, limits.UNSIZED_MEDIA if is_media else limits.UNSIZED_BODY):
        raise BodyError(Failed(Fault.LIMIT, "a stream with no end was cut off"))


def _is_finished(decoder: object) -> bool:
    """urllib3 returns a cut gzip or brotli stream as though it were whole."""
    if layers := getattr(decoder, "_decoders", None):
        return all(map(_is_finished, layers))
    inner = getattr(decoder, "_obj", None)
    if hasattr(inner, "is_finished"):
        return bool(inner.is_finished())  # type: ignore[union-attr]
    # Past the first gzip member, what follows may be padding.
    return bool(getattr(inner, "eof", True) or getattr(decoder, "_state", 0))


def _unwrap_once(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Servers call a .tar.gz "encoded" both when they compress it again and when they do not."""
    head = b""
    for piece in pieces:
        head += piece
        if len(head) >= 4096:
            break
    outer = zlib.decompressobj(wbits=31)
    try:
        if outer.copy().decompress(head, 2) != _GZIP:
            raise zlib.error
    except zlib.error:
        yield head
        yield from pieces
        return
    try:
        while head and not outer.eof:
            yield outer.decompress(head, _CHUNK)
            head = outer.unconsumed_tail or next(pieces, b"")
        yield outer.flush()
    except zlib.error:
        raise BodyError(_CUT_SHORT) from None
    if not outer.eof:
        raise BodyError(_CUT_SHORT)
