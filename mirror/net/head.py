"""A response's header lines, read as browsers read them.

http.client stops at the first line that is not well formed, and refuses more than 100.
"""

import http.client
import re
from typing import BinaryIO

from mirror import limits

_FIELD = re.compile(r"([!-9;-~]+)[ \t]*:(.*)")


class HeadTooLargeError(http.client.HTTPException):
    """A response's headers went past the limit on their size."""


def read(stream: BinaryIO, must_end: bool) -> http.client.HTTPMessage:
    """Read up to the blank line. With `must_end`, the end of the stream is no stand-in for it."""
    fields: list[list[str]] = []
    left = limits.HEADERS_SIZE
    while (data := stream.readline(left + 1)) not in (b"\r\n", b"\n", b""):
        if (left := left - len(data)) < 0:
            raise HeadTooLargeError
        line = data.decode("latin-1").replace("\r", " ").rstrip(" \t\n")
        if line.startswith((" ", "\t")) and fields:  # A folded value goes on.
            fields[-1].append(line.lstrip(" \t"))
        elif field := _FIELD.match(line):
            fields.append([field[1], field[2].lstrip(" \t")])
    if must_end and not data:
        raise http.client.IncompleteRead(b"")
    message = http.client.HTTPMessage()
    for name, *parts in fields:
        message[name] = " ".join(parts).lstrip(" ")
    return message
