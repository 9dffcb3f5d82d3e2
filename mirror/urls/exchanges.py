"""A script's request as one URL, so that the copy can file and find it as it does any other.

The method, the body's fields and the script's own headers are added to the query, as pywb adds a
POST's body. So `POST /api` with `{"page": 2}` is filed as

    /api?__mirror.method=POST&__mirror.body.page=2

A header's value, and a long field's, is only a checksum there. The request itself is kept in
`store/requests.py`. `offline/runtime/exchanges.js` makes the same URLs in a copy.
"""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

PREFIX = "__mirror."
METHOD = f"{PREFIX}method"
HEADER = f"{PREFIX}header."
BODY = f"{PREFIX}body"
KIND = f"{PREFIX}kind"  # One of the next three, if the body is such.
QUERY, MUTATION, FORM = "query", "mutation", "form"

# These go into the runtime too, so they use only what both languages read in the same way.
PATTERNS = {
    # A browser sets these by itself, or they say only how to send the answer.
    "browsersHeader": (
        r"^(?:accept-.*|cache-control|connection|content-.*|cookie|dnt|host|if-.*|origin|pragma"
        r"|priority|range|referer|sec-.*|te|upgrade-insecure-requests|user-agent|x-mirror-.*)$"
    ),
    # These differ from page to page, or from visit to visit, and do not choose the answer.
    "passingHeader": (
        r"(?:url|uri|referr?er|location|token|trace\w*|time\w*|nonce|signature|authorization"
        r"|baggage|(?:request|correlation|trace|session)-?id)$"
    ),
    "graphQuery": r"^(?:\s|#[^\n]*\n)*(?:(?:query|fragment)\b[^{]*)?\{\s*[\w.#]",
    "graphMutation": r"(?:^|\})(?:\s|#[^\n]*\n)*(?:mutation|subscription)\b[^{]*\{",
}
_BROWSERS_HEADER, _PASSING_HEADER, _GRAPH_QUERY, _GRAPH_MUTATION = (
    re.compile(pattern, re.A) for pattern in PATTERNS.values()
)
_LONGEST_VALUE = 40
_MOST_FIELDS = 40
_DEEPEST = 32


class Request(NamedTuple):
    """What a script adds to a URL when it asks for it."""

    method: str = "GET"
    headers: Mapping[str, str] = {}  # With names in lower case.
    body: bytes = b""


def scripts_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Those of a request's headers that a script chose, and that may change the answer."""
    return {
        name: value
        for name, value in headers.items()
        if not _BROWSERS_HEADER.match(name) and (name, value) != ("accept", "*/*")
    }


def key(url: str, request: Request) -> str:
    """The URL under which the answer to a request is filed."""
    pairs = []
    if request.method not in ("GET", "HEAD"):
        pairs.append((METHOD, request.method))
        pairs += _body_pairs(request)
    for name, value in sorted(scripts_headers(request.headers).items()):
        data = value.encode(errors="replace")
        pairs.append((HEADER + name, "" if _PASSING_HEADER.search(name) else _checksum(data)))
    if not pairs:
        return url
    query = "&".join(f"{_escaped(name)}={_escaped(value)}" for name, value in pairs)
    return f"{url}{'&' if '?' in url else '?'}{query}"


def is_key(url: str) -> bool:
    """Whether a URL stands for more than a plain GET."""
    return PREFIX in url


def url_of(key: str) -> str:
    """The URL that is really asked for."""
    return re.sub(rf"[?&]{re.escape(PREFIX)}.*", "", key) if PREFIX in key else key


def added(key: str) -> dict[str, str]:
    """The parameters that a key has beyond its URL."""
    return dict(parse_qsl(key[len(url_of(key)) + 1 :], keep_blank_values=True))


def method_of(key: str) -> str:
    return added(key).get(METHOD, "GET") if PREFIX in key else "GET"


def _body_pairs(request: Request) -> list[tuple[str, str]]:
    content_type = request.headers.get("content-type", "").lower()
    if content_type.startswith("multipart/"):
        return [(KIND, FORM)]
    text = request.body.decode(errors="replace")
    fields = _fields(text, content_type)
    documents = [value for name, value in fields if name.rpartition(".")[2] in ("query", "")]
    pairs = []
    if any(_GRAPH_MUTATION.search(value) for _, value in fields):
        pairs.append((KIND, MUTATION))
    elif documents and all(map(_GRAPH_QUERY.match, documents)):
        pairs.append((KIND, QUERY))
    if len(fields) > _MOST_FIELDS or not fields:
        return [*pairs, (BODY, _checksum(request.body))] if request.body else pairs
    return pairs + [(BODY + name, _shortened(value)) for name, value in fields]


def _fields(text: str, content_type: str) -> list[tuple[str, str]]:
    """Each name begins with a dot, but for that of a body which is one value."""
    try:
        return list(_leaves(json.loads(text, parse_float=_number), "", 0))
    except (ValueError, RecursionError):
        pass
    if content_type.startswith("application/x-www-form-urlencoded"):
        return [(f".{name}", value) for name, value in parse_qsl(text, keep_blank_values=True)]
    return [("", text)] if text else []


def _number(text: str) -> float | int:
    """As JavaScript has it, where 1.0 is 1."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _leaves(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if isinstance(value, dict):
        for part in sorted(value):
            yield from _leaves(value[part], f"{name}.{part}", depth + 1)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _shortened(value: str) -> str:
    data = value.encode(errors="replace")
    return value if len(data) <= _LONGEST_VALUE else _checksum(data)


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):x}-{len(data)}"


def _escaped(text: str) -> str:
    return quote(text, safe="", errors="replace")
