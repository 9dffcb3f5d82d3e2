"""A list of URLs as people save it. A line that is not one URL is reported, never guessed at."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import webencodings

from mirror import limits, urls
from mirror.errors import UsageError
from mirror.library import url_table
from mirror.library.url_table import Entry
from mirror.options import Options

_LARGEST = 64 * limits.MB
_LONGEST = 4 * limits.URL_LENGTH
_COMMENT = re.compile(r"(?:^[\"']?|\s)#.*|^(?:;|```|//\s).*")
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,6}[.)])\s+")
_MARKDOWN = re.compile(r"\[[^\]]*\]\((\S+)\)")
# A comma is legal in a URL, so it separates cells only before a space, a quote or another URL.
_SEPARATOR = re.compile(r"""\t|(?<=["\s])[,;|]|[,;|](?=["\s])|[,;|\s](?=https?://)""", re.I)
_EDGES = " \t,;|\xa0\ufeff\u200b"
_HOST = re.compile(r"\[.*\]|[\w-]+(\.[\w-]+)*\.?")
_DOTTED = re.compile(r"https?://|localhost\b|[^\s/]+\.\w", re.I)
_TITLE = re.compile(r"(url|link|site|website|address|page|domain)(s|es)?:?", re.I)
_BOOKMARKS = re.compile(r"\s*<!doctype\s+netscape-bookmark", re.I)
_OTHER_FORMAT = re.compile(r'\s*(<!doctype|<html|<\?xml|\{\s*")', re.I)
_BROWSERS_OWN = re.compile(r"(javascript|place|about|data|chrome[\w-]*|edge|brave|opera):|$", re.I)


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
    for line, url, problem in _entries(text, name):
        try:
            if url:
                found.setdefault(_checked(url), url)
        except UsageError as error:
            problem = str(error)
        if problem:
            problems.append(f"{name}, line {line}: {problem}")
    return UrlList(list(found.values()), problems)


def _entries(text: str, name: str) -> Iterable[Entry]:
    if _BOOKMARKS.match(text):
        return _bookmarks(text)
    if _OTHER_FORMAT.match(text):
        raise UsageError(
            f"{name} is not a list of URLs, a CSV file, or bookmarks exported as HTML. "
            "To follow a page or a sitemap, give its URL as a start URL."
        )
    try:
        table = url_table.entries(text, _is_url)
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
    return _lines(text) if table is None else table


def _lines(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > _LONGEST:
            yield Entry(number, "", "it is too long for a URL.")
        else:
            yield from (Entry(number, cell) for cell in _cells(line))


def _bookmarks(text: str) -> Iterator[Entry]:
    from mirror.links.markup import Markup

    for anchor in Markup(text.replace("\r\n", "\n")).select("a[href]"):
        url, location = (anchor.attr("href") or "").strip(), anchor.source_location
        if location and not _BROWSERS_OWN.match(url):
            yield Entry(location.start_tag.start_line, url)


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
    line = _BULLET.sub("", _COMMENT.sub("", line.strip()).strip(_EDGES))
    if link := _MARKDOWN.fullmatch(line):
        return [link[1]]
    cells = (cell.strip(_EDGES + '"') for cell in _SEPARATOR.split(line))
    return [cell for cell in cells if cell and not _TITLE.fullmatch(cell)]


def _is_url(cell: str) -> bool:
    """Stricter than for a line of a list, as a table's other cells hold `N/A` and the like."""
    if len(cell) > _LONGEST or not _DOTTED.match(cell):
        return False
    try:
        return bool(_checked(cell))
    except UsageError:
        return False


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
