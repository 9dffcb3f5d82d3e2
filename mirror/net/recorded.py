"""A response that was recorded earlier, in the shape of one from the network."""

import io
import os
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO

from urllib3 import HTTPHeaderDict, HTTPResponse
from urllib3.exceptions import DecodeError

from mirror import limits

Response = HTTPResponse
_SAMPLE = limits.MB  # More than one block of any encoding.


def response(status: int, headers: Iterable[tuple[str, str]], body: Iterable[bytes]) -> Response:
    """The body is no longer chunked, and may still be compressed. The caller closes the result."""
    file = SpooledTemporaryFile(limits.MB)  # noqa: SIM115
    try:
        for piece in body:
            file.write(piece)
    except BaseException:
        file.close()
        raise
    fields = HTTPHeaderDict(list(headers))
    fields.discard("Transfer-Encoding")
    fields["Content-Length"] = str(file.seek(0, os.SEEK_END))
    if "Content-Encoding" in fields and not _can_decode(file, fields):
        del fields["Content-Encoding"]  # Some recorders decode a body, and leave the header.
    file.seek(0)
    return HTTPResponse(file, fields, status, preload_content=False)


def _can_decode(file: IO[bytes], headers: HTTPHeaderDict) -> bool:
    file.seek(0)
    start = io.BytesIO(file.read(_SAMPLE))
    encoding = {"Content-Encoding": headers["Content-Encoding"]}
    try:
        HTTPResponse(start, encoding, 200, preload_content=False).read1(1, decode_content=True)
    except DecodeError:
        return False
    return True
