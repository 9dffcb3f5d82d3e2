"""Asking for one page outside the crawl, and following its redirects as a browser would."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode

from urllib3 import encode_multipart_formdata

from mirror import limits, urls
from mirror.errors import MirrorError
from mirror.model import Failed, Fault
from mirror.net import body, download, failures
from mirror.net.client import Client, Outgoing
from mirror.options import Options
from mirror.urls import media

_KEEPS_FORM = (307, 308)


class Visit(NamedTuple):
    """The page at the end of the redirects."""

    url: str
    status: int
    content: bytes
    charset: str


class Post(NamedTuple):
    """A form's body, and the page that it is sent from."""

    content: bytes
    content_type: str
    referrer: str

    @classmethod
    def of(
        cls, form: Iterable[tuple[str, str]], codec: str, multipart: bool, referrer: str
    ) -> "Post":
        fields = [(name, value.encode(codec, "xmlcharrefreplace")) for name, value in form]
        if multipart:
            return cls(*encode_multipart_formdata(fields), referrer)
        content = urlencode(fields, encoding=codec, errors="xmlcharrefreplace").encode()
        return cls(content, "application/x-www-form-urlencoded", referrer)


class VisitError(MirrorError):
    """The page could not be fetched."""

    def __init__(self, url: str, failed: Failed) -> None:
        super().__init__(f"{url.partition('?')[0]}: {failed.reason}")
        self.failed = failed
        self.exit_code = failed.fault.exit_code


def visit(
    client: Client,
    url: str,
    post: Post | None = None,
    most: int = limits.PARSED_SIZE,
    follows: bool = True,
) -> Visit:
    """The last answer, whatever its status, cut at `most` bytes. A form stays in its origin."""
    for _ in range(limits.REDIRECTS + 1):
        try:
            with client.open(Outgoing(url, _headers(post), post.content if post else None)) as raw:
                if raw.status not in download.REDIRECT_STATUSES or not follows:
                    content = bytearray()
                    for chunk in body.chunks(client, raw, url):
                        content += chunk
                        if len(content) >= most:
                            break
                    charset = media.charset(raw.headers.get("Content-Type", ""))
                    return Visit(url, raw.status, bytes(content[:most]), charset)
                hop = download.redirect(url, raw)
        except body.BodyError as error:
            raise VisitError(url, error.failed) from None
        except failures.NETWORK_ERRORS as error:
            raise VisitError(url, failures.from_error(error)) from None
        if isinstance(hop, Failed):
            raise VisitError(url, hop)
        if hop.status not in _KEEPS_FORM or urls.origin(hop.target) != urls.origin(url):
            post = None
        url = hop.target
    raise VisitError(url, Failed(Fault.REFUSED, "too many redirects"))


def download_whole(start: urls.Typed, options: Options, most: int) -> bytes:
    with contextlib.closing(Client(options, [start])) as client:
        answer = visit(client, start.url, most=most)
    if answer.status != 200:
        raise VisitError(answer.url, failures.from_status(answer.status, {}))
    return answer.content


def _headers(post: Post | None) -> dict[str, str]:
    headers = {"Accept": download.ACCEPT_PAGES}
    if post:  # Frameworks compare these with their own address, against forged requests.
        headers |= {"Origin": urls.origin(post.referrer), "Referer": post.referrer}
        headers["Content-Type"] = post.content_type
    return headers
