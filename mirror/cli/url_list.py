"""A list of URLs as people save it. A line that is not one URL is reported, never guessed at."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import webencodings

from mirror import limits, urls
from mirror.errors import UsageError
from mirror.options import Options

_LARGEST = 64 * limits.MB
_COMMENT = re.compile(r"(?:^[\"']?|\s)#.*|^(?:;|//\s).*")
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,6}[.)])\s+")
_MARKDOWN = re.compile(r"\[[^\]]*\]\((\S+)\)")
# A comma is legal in a URL, so it separates cells only before a space, a quote or another URL.
_SEPARATOR = re.compile(r"""\t|(?<=["\s])[,;|]|[,;|](?=["\s])|[,;|\s](?=https?://)""", re.I)
_EDGES = " \t,;|\xa0\ufeff\u200b"
_HOST = re.compile(r"\[.*\]|[\w-]+(\.[\w-]+)*\.?")
_TITLE = re.compile(r"(url|link|site|website|address|page|domain)(s|es)?:?", re.I)


class UrlList(NamedTuple):
    """`urls` are in order and each once, with any user and password as they were written."""

    urls: list[str]
    problems: list[str]


def read(source: str, options: Options | None = None) -> UrlList:
    """Read a file, a web address or `-`. Raises MirrorError if the source cannot be read."""
    name, data = _load(source, options or Options())
    if len(data) > _LARGEST:
        raise UsageError(f"{name} is too large for a list of URLs (over 64 MB).")
    text = webencodings.decode(data, "utf-8")[0]
    if "\0" in text:
        raise UsageError(f"{name} is not plain text. Save it as UTF-8, with a URL on each line.")
    return parse(text, name)


def parse(text: str, name: str) -> UrlList:
    found: dict[urls.Typed, str] = {}
    problems = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            for cell in _cells(line):
                found.setdefault(_checked(cell), cell)
        except UsageError as error:
            problems.append(f"{name}, line {number}: {error}")
    return UrlList(list(found.values()), problems)


def _load(source: str, options: Options) -> tuple[str, bytes]:
    if source == "-":
        return "standard input", sys.stdin.buffer.read(_LARGEST + 1) if sys.stdin else b""
    if re.match(r"https?://", source, re.I):
        from mirror.net.visit import download_whole

        start = urls.parse_typed(source)
        return start.url, download_whole(start, options, _LARGEST + 1)
    try:
        with Path(source).expanduser().open("rb") as file:
            return source, file.read(_LARGEST + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {source}: {error.strerror}.") from None


def _cells(line: str) -> list[str]:
    if len(line) > 4 * limits.URL_LENGTH:
        raise UsageError("it is too long for a URL.")
    line = _BULLET.sub("", _COMMENT.sub("", line.strip()).strip(_EDGES))
    if link := _MARKDOWN.fullmatch(line):
        return [link[1]]
    cells = (cell.strip(_EDGES + '"') for cell in _SEPARATOR.split(line))
    return [cell for cell in cells if cell and not _TITLE.fullmatch(cell)]


def _checked(cell: str) -> urls.Typed:
    if "\ufffd" in cell:
        raise UsageError("it is not UTF-8. Save the list as UTF-8.")
    typed = urls.parse_typed(cell)
    host, has_scheme = urls.hostname(typed.url), urls.has_scheme(cell)
    # With no scheme, any word or number would pass for a host, and any email for a login.
    is_word = typed.url == f"http://{host}/" and "." not in host and host != "localhost"
    is_number = host.replace(".", "").isdigit() and host not in cell
    is_email = typed.user and not typed.password
    if not _HOST.fullmatch(host) or (not has_scheme and (is_word or is_number or is_email)):
        raise UsageError(f"{cell.rpartition('@')[2][:80]!r} is not a URL.")
    if re.search(r"\s", cell) and not urls.extension(typed.url):
        raise UsageError("it has words after the URL. Put # before them, or write a space as %20.")
    return typed
