"""Which of a response's headers are stored. A token can come back in a header of any name."""

import re

from urllib3 import HTTPResponse

from mirror.model import STATUS, Headers
from mirror.policy import robots
from mirror.urls import exchanges

_ALWAYS = (
    "access-control-allow-credentials",
    "access-control-allow-origin",
    "cache-control",
    "content-type",
    "content-language",
    "content-disposition",
    "etag",
    "last-modified",
    "referrer-policy",
    "refresh",
    "x-robots-tag",
)
# These are for browsers and caches, differ with every answer, or may hold a secret.
_NOT_FOR_SCRIPTS = re.compile(
    r"(accept|access-control|alt|cdn|cf|content|cross-origin|expect|feature|keep|origin|permissions"
    r"|proxy|report(ing)?|server|set|source|strict|surrogate|timing|transfer|www)(-.*)?"
    r"|age|allow|connection|date|expires|nel|p3p|pragma|upgrade|via"
    r"|x-(akamai|amzn?|aspnet\w*|azure|content|dns|download|envoy|fastly|frame|github|goog|guploader"
    r"|ms|nf|origin|permitted|powered|proxy|served|ua|varnish|vercel|xss)(-.*)?"
    r"|.*(cache|trace|tim(e|er|ing)|request-?id|correlation|rate-?limit|server"
    r"|auth|[cx]srf|key|secret|cookie|sess|pass|jwt|sig|cred|nonce).*|(?!.*(next|page)).*token.*"
)
_PLAIN_VALUE = re.compile(r"\d{1,9}|true|false")
_LONGEST = 2048
_MOST = 20


def of(raw: HTTPResponse, is_read: bool, is_signed_in: bool) -> Headers:
    """A script may look at other headers of what it reads, such as a count of pages."""
    present = {name.lower() for name in raw.headers}
    headers = {name: _one_line(raw.headers[name]) for name in _ALWAYS if name in present}
    if "x-robots-tag" in headers:  # Once its lines are joined, whose they are cannot be told.
        headers["x-robots-tag"] = _one_line(robots.own_tags(raw.headers.getlist("X-Robots-Tag")))
    if raw.status not in (200, 203, 206):
        headers[STATUS] = str(raw.status)
    if "vary" in present and (names := _varied_by(raw)):
        headers["vary"] = names
    if is_read:
        headers |= _for_scripts(raw, is_signed_in)
    return headers


def for_scripts(headers: Headers) -> Headers:
    """Those of the stored headers that were kept only for a script to read."""
    return {
        name: value for name, value in headers.items() if name not in (*_ALWAYS, STATUS, "vary")
    }


def _varied_by(raw: HTTPResponse) -> str:
    """Only the names that a script could set."""
    names = [name.strip() for name in raw.headers.get("Vary", "").lower().split(",")]
    named = {name: "" for name in names if re.fullmatch(r"[a-z0-9-]{1,60}", name)}
    return ", ".join(exchanges.scripts_headers(named))


def _for_scripts(raw: HTTPResponse, is_signed_in: bool) -> Headers:
    found = {}
    for name in sorted({name.lower() for name in raw.headers} - {*_ALWAYS, "vary"}):
        value = _one_line(raw.headers[name])
        is_safe = not is_signed_in or name == "link" or _PLAIN_VALUE.fullmatch(value)
        if is_safe and not _NOT_FOR_SCRIPTS.fullmatch(name) and len(value) <= _LONGEST:
            found[name] = value
    return dict(list(found.items())[:_MOST])


def _one_line(value: str) -> str:
    return re.sub(r"[\0-\x1f\x7f]+", " ", value).strip()
