"""What a page runs and what it is made of. Pages that run the same code are of one kind."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from mirror import urls
from mirror.links.document import Document
from mirror.links.html import Page, rels, script_type
from mirror.urls import media

_SHELL_WORDS = 30
_LOOKED_AT = 20_000  # Characters of an inline script. Beyond that it is data.
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_MEMBER = re.compile(r"\.[A-Za-z_]++|(?<![\w$])[A-Za-z_]++(?=\()")
_CUSTOM_TAG = re.compile(r"<([a-z][a-z0-9]*+-[a-z0-9-]*+)")
# Each begins with plain text. Three such searches take less time than one for all of them.
_MARKS = (
    re.compile(r"""class=(?:"[^"<>]{1,300}|'[^'<>]{1,300}|[\w-]{1,60})"""),
    re.compile(r"data-[a-z-]{1,40}+(?==)"),
    re.compile(r"<(?:button|canvas|details|form|iframe|input|math|select|video)\b"),
)
_SEPARATOR = re.compile(r"""class=|["'\s]""")
_NUMBER = re.compile(r"\d+")


class Traits(NamedTuple):
    """What the choice of pages for the browser goes by."""

    code: frozenset[str] = frozenset()  # Scripts, sheets and custom elements.
    markup: frozenset[str] = frozenset()  # Classes and the like, by which scripts find their work.
    is_shell: bool = False
    size: int = 0


def of(document: Document | None) -> Traits | None:
    """None unless it is a page with scripts."""
    page = _scripted(document)
    if page is None:
        return None
    text = page.markup.text
    found = set[str]().union(*(mark.findall(text) for mark in _MARKS))
    marks = _NUMBER.sub("", " ".join(found))
    code = {*_files(page), *_inline_code(page), *_CUSTOM_TAG.findall(text)}
    return Traits(
        frozenset(code), frozenset(_SEPARATOR.split(marks)), is_empty_shell(document), len(text)
    )


def is_empty_shell(document: Document | None) -> bool:
    """Whether a page shows nothing, and leads nowhere, until its scripts run."""
    page = _scripted(document)
    if not page or page.markup.select("a[href], frame"):
        return False
    return len(page.words.split()) < _SHELL_WORDS


def files(traits: Traits) -> frozenset[str]:
    return frozenset(each for each in traits.code if each.startswith("http"))


def _scripted(document: Document | None) -> Page | None:
    page = document.page if document and document.kind in media.PAGES else None
    return page if page and page.has_scripts else None


def _files(page: Page) -> list[str]:
    sheets = (link.attr("href") for link in page.all("link") if "stylesheet" in rels(link))
    references = [*(script.attr("src") for script in page.all("script")), *sheets]
    found = filter(None, (urls.resolve(page.base, each) for each in references if each))
    return [
        url.partition("?")[0] if urls.extension(url) in (".js", ".css") else url for url in found
    ]


def _inline_code(page: Page) -> list[str]:
    scripts = (each for each in page.all("script") if script_type(each) in ("classic", "module"))
    texts = [each.text for each in scripts] + [e.attr(name) or "" for e, name in page.handlers]
    return [_shape(text[:_LOOKED_AT]) for text in set(texts) if text.strip()]


@lru_cache(maxsize=64)
def _shape(code: str) -> str:
    """The same for scripts that differ only in their data."""
    names = sorted(set(_MEMBER.findall(_STRING.sub("", code))))
    return f"{zlib.crc32(' '.join(names).encode()):x}"
