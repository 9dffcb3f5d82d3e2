"""What counts as a login, which of its parts are secret, and how a site may spell one.

A password, a cookie file, a header, a client certificate and a token in a start URL each sign us
in. `net/credentials.py` sends them, and `auth/redaction.py` keeps them out of the copy.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from html.entities import html5
from urllib.parse import unquote

from mirror import urls
from mirror.options import Options, values
from mirror.urls import naming

_PLAIN_HEADER = re.compile(
    r"accept|user-agent|referer|origin|dnt|cache-|pragma|sec-|host|from$", re.I
)
_SECRET_HEADER = re.compile(r"auth|token|key|secret|cookie|sess|pass|jwt|sig|cred", re.I)
_SECRET_COOKIE = re.compile(r"sess|sid(?!e)|auth(?!or)|token|login|logged|jwt|[cx]srf", re.I)
_SECRET_PARAMETER = re.compile(
    r"token|secret|auth(?!or)|pass(w|code|phrase|$)|pwd|jwt|credential|sig(nature)?$"
    r"|(api|access|private|share|rl)[-_]?key",
    re.I,
)
# These often name a page, so only a value that looks random makes one a secret.
_MAYBE_SECRET_PARAMETER = re.compile(r"key|code|ticket|access|share|invite|session|^[kt]$", re.I)
_NAMING_PARAMETER = re.compile(r"\w*id|[pqv]|page|list|file|name|title|path|cursor|utm_\w+", re.I)
_RANDOM = re.compile(r"(?=\D*\d\D*\d)(?=.*[A-Za-z])(?!/|http|([a-z]+[-_]){2}).{16}")
_VERY_RANDOM = re.compile(r"(?=(\D*\d){3})(?=([^a-z]*[a-z]){3})(?=([^A-Z]*[A-Z]){3})[\w+/=-]{20,}")


def is_login(options: Options, starts: Iterable[urls.Typed]) -> bool:
    """Whether the user gave anything that signs us in."""
    if options.login or options.login_browser or options.load_cookies or options.certificate:
        return True
    if options.user or options.password:
        return True
    if any(is_login_header(values.header(line)[0]) for line in options.headers):
        return True
    return any(start.user or start.password or tokens_in(start.url) for start in starts)


def is_login_header(name: str) -> bool:
    return not _PLAIN_HEADER.match(name)


def in_header(name: str, value: str) -> dict[str, str]:
    """The secrets in a header that the user gave, each with a name that is not secret."""
    if name.lower() == "cookie":
        pairs = (pair.strip().partition("=") for pair in value.split(";"))
        return {text: key for key, _, text in pairs if is_secret_cookie(key, text)}
    last_word = value.rpartition(" ")[2]
    if _SECRET_HEADER.search(name) or (is_login_header(name) and _RANDOM.match(last_word)):
        return {last_word: name}
    return {}


def is_secret_cookie(name: str, value: str) -> bool:
    """By its name, or by a value that looks random. Others hold a language, a theme or the like."""
    return bool(_SECRET_COOKIE.search(name) or _RANDOM.match(value))


def tokens_in(url: str) -> dict[str, str]:
    """The secrets in a start URL's query, as the URL spells them, each with its name."""
    pairs = (part.partition("=") for part in url.partition("?")[2].split("&"))
    return {value: name for name, _, value in pairs if _is_token(name, unquote(value))}


def without_tokens(url: str) -> str:
    """A start URL as the copy knows it."""
    if not (tokens := tokens_in(url)):
        return url
    address, _, query = url.partition("?")
    kept = [part for part in query.split("&") if part.partition("=")[2] not in tokens]
    return f"{address}?{'&'.join(kept)}" if kept else address


def _is_token(name: str, value: str) -> bool:
    if _SECRET_PARAMETER.search(name):
        return bool(value)
    if _MAYBE_SECRET_PARAMETER.search(name):
        return bool(_RANDOM.match(value))
    return bool(_VERY_RANDOM.fullmatch(value)) and not _NAMING_PARAMETER.fullmatch(name)


def label(name: str) -> str:
    """What the copy has in a secret's place."""
    return f"redacted-{naming.short_hash(name)}"


def can_be_masked(secret: str) -> bool:
    """Masking a plain word or number would damage pages, and show what the secret is."""
    is_plain = secret.isalpha() or secret.isdigit()
    return len(secret) >= (16 if is_plain else 7)


def masked(text: str, secret: str, replacement: str) -> str:
    """Replace a secret however it is escaped. Both strings hold bytes, one to a character."""
    if _longest_plain_part(secret) not in text:
        return text
    return _any_spelling(secret).sub(replacement, text.replace(secret, replacement))


@lru_cache(maxsize=256)
def _longest_plain_part(secret: str) -> str:
    """No escape changes letters or digits, so a text without these need not be searched."""
    parts: list[str] = re.findall("[A-Za-z0-9]*", unquote(secret, "latin-1"))
    return max(parts, key=len)


@lru_cache(maxsize=64)
def _any_spelling(secret: str) -> re.Pattern[str]:
    data = unquote(secret, "latin-1").encode("latin-1", "replace")
    characters = data.decode("utf-8", "surrogateescape")
    return re.compile("".join(map(_spellings, characters)))


def _spellings(character: str) -> str:
    """A pattern for a character in a URL, a JavaScript or JSON string, or HTML, also nested."""
    if character.isascii() and character.isalnum():
        return character
    data, code = character.encode("utf-8", "surrogateescape"), ord(character)
    utf16 = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    entities = [re.escape(name) for name, text in html5.items() if text == character]
    escapes = [
        "".join(f"%(?:25){{0,2}}{byte:02x}" for byte in data),
        "".join(rf"\\{{1,4}}u{unit}" for unit in utf16),
        rf"\\{{1,4}}x{code:02x}",
        rf"&(?:amp;)?(?:{'|'.join([f'#0*{code};', f'#x0*{code:x};', *entities])})",
    ]
    if character == " ":
        escapes.append(r"\+")
    literal = r"\\{0,7}" + re.escape(data.decode("latin-1"))
    return f"(?:(?i:{'|'.join(escapes)})|{literal})"
