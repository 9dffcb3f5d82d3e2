"""A style sheet that declares no encoding takes that of the page or sheet that loads it."""

import re
from dataclasses import replace

from mirror import limits
from mirror.model import Body
from mirror.urls import media

_DECLARES = re.compile(rb'@charset "|\xef\xbb\xbf|\xff\xfe|\xfe\xff')


def with_charset(body: Body, charset: str) -> Body:
    """The encoding is put in the stored type, so the sheet is read the same way at any time."""
    content_type = body.headers.get("content-type", "text/css")
    is_sheet = body.media_type == "text/css" and body.size <= limits.PARSED_SIZE
    if not is_sheet or media.charset(content_type) or _DECLARES.match(data := body.read()):
        return body
    try:
        data.decode()  # Then our own default reads its URLs, and on disk it still takes the page's.
    except UnicodeDecodeError:
        headers = body.headers | {"content-type": f"{content_type}; charset={charset}"}
        return replace(body, headers=headers)
    return body
