"""URLs as browsers read them. Every URL past this module is absolute, with no user or fragment."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import ada_url

from mirror import limits
from mirror.errors import UsageError

_SPACE = "".join(map(chr, range(0x21)))
_WRAPPING = _SPACE + "\"'`“”‘’«»\ufeff\u200b\xa0\u3000"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.I)
_HOST_FIRST = re.compile(r"[^/?#@:]+:(\d+([/?#]|$)|[^/?#]*@)")
# Most references are so plain that parsing would only join them to their base.
_PLAIN = re.compile(r"/?(?:[\w~-][\w.~-]*+/?)++", re.A)
_USER = re.compile(r"(?<=//)[^/?#\s]*@")
_LOCAL = re.compile(r"(.*@)?(localhost|[\d.]+|\[.*|.*:(?!443\b)\d+|[^.]+|.*\.(local|localhost))")
_SESSION_NAME = r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=[^&;]*"
_SESSION_VALUE = r"(?:sid|s_?id|sess|sessid|session|session_?id)=(?=\d*[a-z])[0-9a-z-]{24,}"
_SESSION = re.compile(f"{_SESSION_NAME}|{_SESSION_VALUE}", re.I)
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/|$)", re.I)
_LISTING_SORT = re.compile(r"C=[NMSD]([;&]O=[AD])?([;&][FVP]=[^;&]*)*|[NMSD]=[AD]")


class Typed(NamedTuple):
    """A URL that a user gave, with any login taken out of it."""

    url: str
    user: str
    password: str


def parse_typed(text: str) -> Typed:
    """Read a URL as people type and paste it."""
    # Each Retriever of a crawl calls this. The short way saves 6% of a benchmark's small download.
    site = origin(text)
    if _PLAIN.fullmatch(text, len(site)) and _is_canonical_origin(site):
        return Typed(text, "", "")
    return _parse_typed(text)


@lru_cache(maxsize=64)
def _is_canonical_origin(site: str) -> bool:
    try:
        return origin(_parse_typed(site).url) == site
    except UsageError:
        return False


def _parse_typed(text: str) -> Typed:
    cleaned = text.strip(_WRAPPING)
    if text.startswith(cleaned) and text.endswith(("'", "`")):
        cleaned = text  # With no opening quote, it is part of the URL.
    if cleaned.startswith("<") and cleaned.endswith(">"):
        cleaned = cleaned[1:-1]
    if not has_scheme(cleaned):
        cleaned = cleaned.removeprefix("//")
        authority = re.split(r"[/?#]", cleaned)[0].lower()
        cleaned = ("http://" if _LOCAL.fullmatch(authority) else "https://") + cleaned
    try:
        parsed = ada_url.URL(cleaned)
    except ValueError:
        raise UsageError(
            f"{_shown(text)} is not a URL. Try one like https://example.org/"
        ) from None
    if parsed.protocol not in ("http:", "https:") or cleaned.startswith("http:///"):
        raise UsageError(
            f"{_shown(text)} is not a web address: only http and https can be mirrored."
        )
    return Typed(_canonical(parsed.href), unquote(parsed.username), unquote(parsed.password))


def _shown(text: str) -> str:
    return repr(re.sub(r"^(\w+://)?.*@", r"\1", text.strip())[:200])


def has_scheme(text: str) -> bool:
    """`localhost:8000` and `user:secret@host` only look as though they have one."""
    text = text.strip(_WRAPPING + "<")
    if text.lower().startswith("mailto:"):
        return True
    return bool(_SCHEME.match(text)) and not _HOST_FIRST.match(text)


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The web or mailto URL that a reference names, or None when it names neither."""
    # Each link would hold a copy of a huge <base href>, and none could be fetched.
    if len(base) > limits.URL_LENGTH:
        return None
    if _PLAIN.fullmatch(reference) and base.startswith("http") and "/" in base[8:]:
        return (origin(base) if reference[0] == "/" else folder(base)) + reference
    reference = reference.partition("#")[0].strip(_SPACE)
    if reference[:5].lower() == "data:":
        return None
    if not reference.isascii():
        reference = _encode_query(reference, encoding)
    if reference.startswith(("http://", "https://")):
        base = "http://any/"
    elif reference[:1] == "/":
        base = origin(base)
    elif reference[:1] not in "?" and ":" not in reference:
        base = folder(base)  # So that pages in one folder share cache entries.
    return _join(base, reference)


@lru_cache(maxsize=8192)
def _join(base: str, reference: str) -> str | None:
    try:
        url = ada_url.join_url(base, reference)
    except ValueError:
        return None
    if url.startswith(("http://", "https://")):
        return _canonical(url)
    return url if url.startswith("mailto:") else None


def _encode_query(reference: str, encoding: str) -> str:
    """Browsers send a query in the page's encoding, and a path in UTF-8."""
    path, mark, query = reference.partition("?")
    path = re.sub("[\udc80-\udcff]", "\ufffd", path)
    query = re.sub("[\udc80-\udcff]", "\ufffd", query)
    codec = "utf-8" if encoding.startswith("utf") else encoding

    def escape(match: re.Match[str]) -> str:
        return quote(match[0].encode(codec, "xmlcharrefreplace"), safe="")

    return path + mark + re.sub(r"[^\0-\x7f]+", escape, query)


def _canonical(url: str) -> str:
    """Drop what does not tell one resource from another: user, fragment, session and sort order."""
    url = url.partition("#")[0]
    if "@" in url and "@" in origin(url):
        url = _USER.sub("", url, count=1)
    if "?" not in url and ";" not in url and "(" not in url:
        return url
    path, _, query = url.partition("?")
    site = origin(path)
    if _PATH_SESSION.search(path, len(site)):  # What is left may be empty, or a `..`.
        path = ada_url.normalize_url(site + _PATH_SESSION.sub("", path[len(site) :]))
    query = "&".join(part for part in query.split("&") if not _SESSION.fullmatch(part))
    if not query or (path.endswith("/") and _LISTING_SORT.fullmatch(query)):
        return path
    return f"{path}?{query}"


def origin(url: str) -> str:
    """`http://h:81/a` gives `http://h:81`."""
    end = url.find("/", 8)
    return url if end < 0 else url[:end]


def authority(url: str) -> str:
    """`http://h:81/a` gives `h:81`."""
    return origin(url).partition("//")[2]


def hostname(url: str) -> str:
    return re.sub(r":\d+$", "", authority(url))


def domain(url: str) -> str:
    """What pages of one site share: the host without `www.`, and any port but the default."""
    return authority(url).removeprefix("www.")


def target(url: str) -> str:
    """The path and the query."""
    return url[len(origin(url)) :]


def path(url: str) -> str:
    return target(url).partition("?")[0]


def folder(url: str) -> str:
    """The URL up to the last slash of its path."""
    bare = url.partition("?")[0]
    return bare[: bare.rfind("/") + 1]


def extension(url: str) -> str:
    """The last segment's extension, in lower case and with its dot; or nothing."""
    bare = url.partition("?")[0]
    stem, dot, suffix = bare[bare.rfind("/") + 1 :].rpartition(".")
    return dot + suffix.lower() if stem and 0 < len(suffix) <= 12 and suffix.isalnum() else ""
