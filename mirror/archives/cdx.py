"""A web archive's index of captures, as the Wayback Machine's CDX server and pywb give it."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote_plus, urlencode

from mirror import urls
from mirror.archives.warc import web_url

_EARLIEST = "00000101000000"


class Row(NamedTuple):
    """One capture."""

    url: str
    stamp: str
    status: str  # A revisit has none, or a dash.
    media_type: str


class Page(NamedTuple):
    """One answer of the index."""

    rows: list[Row]
    resume_key: str  # Empty on the last page.


def moment(stamp: str) -> datetime:
    """The start of the time that a timestamp names. Raises ValueError if it is no date."""
    whole = stamp + _EARLIEST[len(stamp) :]
    return datetime.strptime(whole, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


def stamp_of(when: datetime) -> str:
    return when.strftime("%Y%m%d%H%M%S")


def endpoints(base: str) -> list[str]:
    """Where an archive's index may be, the likelier first."""
    found = [f"{base}/cdx", f"{urls.origin(base)}/cdx/search/cdx"]
    return found[::-1] if base.endswith("/web") else found


def query(endpoint: str, parameters: Mapping[str, str]) -> str:
    return f"{endpoint}?{urlencode({**parameters, 'output': 'json'})}"


def parse(data: bytes) -> Page | None:
    """None if it is not an index's answer."""
    try:
        if not data.lstrip().startswith(b"["):  # pywb gives an object on each line.
            objects = [json.loads(line) for line in data.splitlines() if line.strip()]
            return Page(list(_rows(objects)), "")
        names, *rows = json.loads(data) or [[]]
        # After an empty row comes the key, which is percent-encoded already.
        resume_key = unquote_plus(rows.pop()[0]) if rows[-2:-1] == [[]] else ""
        objects = [dict(zip(names, row, strict=True)) for row in rows if row]
        return Page(list(_rows(objects)), resume_key)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None


def _rows(objects: list[dict[str, str]]) -> Iterator[Row]:
    for fields in objects:
        url, stamp = web_url(fields.get("original") or fields["url"]), str(fields["timestamp"])
        if url and _is_stamp(stamp):
            status = fields.get("statuscode") or fields.get("status", "")
            media_type = fields.get("mimetype") or fields.get("mime", "")
            yield Row(url, stamp, str(status), str(media_type))


def _is_stamp(text: str) -> bool:
    try:
        moment(text)
    except ValueError:
        return False
    return text.isdecimal()
