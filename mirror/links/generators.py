"""The few rules that are about one site generator: files whose names exist only at run time."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from mirror import limits, urls
from mirror.links.guesses import ancestors

_VITEPRESS_PAGE = re.compile(r'\\?"([^"\\]{1,300}\.md)\\?":\\?"([\w-]{6,16})\\?"')
_NUXT_BUILD = re.compile(r"""buildId"?:\s*"([\w-]+)",\s*"?buildAssetsDir"?:\s*"([^"]+)\"""")
_GATSBY_PAGE = re.compile(r'window\.pagePath="([^"]*)"')
_PAGEFIND_SIGNATURE = b"pagefind_dcd"


def from_code(text: str, url: str, scripts: Sequence[str]) -> Iterator[str]:
    """References to resolve against `url`. `scripts` is the page's script files, or this one."""
    if re.match(r"\s*window\.__VP_HASH_MAP__\s*=", text) and scripts:
        yield from _vitepress(text, next((s for s in scripts if "/app." in s), scripts[0]))
    if "buildAssetsDir" in text and (build := _NUXT_BUILD.search(text)):
        folder = next((s[: s.index(build[2])] for s in scripts if build[2] in s), "")
        yield f"{folder}{build[2]}builds/meta/{build[1]}.json"
        yield f"{folder}{build[2]}builds/latest.json"
    if "window.pagePath=" in text and (page := _GATSBY_PAGE.search(text)):
        prefix = urls.path(url).removesuffix("index.html").rstrip("/")
        prefix = prefix.removesuffix(page[1].rstrip("/"))
        yield f"{prefix}/page-data/{page[1].strip('/') or 'index'}/page-data.json"
        yield f"{prefix}/page-data/app-data.json"
    if "pagefind.js" in text:
        yield from (folder + "pagefind/pagefind.js" for folder in ancestors(url))


def _vitepress(text: str, script: str) -> Iterator[str]:
    """Each page's full chunk. Its lean one is named by the page's own preload link."""
    folder = urls.folder(script).removesuffix("chunks/")
    table = text.partition("__VP_SITE_DATA__")[0]
    for name, digest in _VITEPRESS_PAGE.findall(table):
        yield f"{folder}{name}.{digest}.js"


def from_json(text: str, url: str) -> Iterator[str]:
    name = urls.path(url).rpartition("/")[2]
    if name not in ("pagefind-entry.json", "search_index.json", "page-data.json"):
        return
    try:
        data = json.loads(text)
        if name == "pagefind-entry.json":
            for language in data["languages"].values():
                yield f"pagefind.{language['hash']}.pf_meta"
                yield f"wasm.{language['wasm'] or 'unknown'}.pagefind"
        elif name == "page-data.json":  # Gatsby
            folder = url[: url.index("/page-data/")]
            yield from (
                f"{folder}/page-data/sq/d/{each}.json" for each in data["staticQueryHashes"]
            )
        else:
            yield from _lunr_languages(data["config"]["lang"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return  # Somebody else's file of the same name.


def _lunr_languages(languages: Sequence[str]) -> Iterator[str]:
    """MkDocs' search worker loads a stemmer for each language but English."""
    others = [name for name in languages if name != "en"]
    for name in [*others, "stemmer.support", "multi"] if others else ():
        yield f"../assets/javascripts/lunr/min/lunr.{name}.min.js"
        yield f"lunr.{name}.js"
    for name, splitter in (("ja", "tinyseg"), ("hi", "wordcut"), ("th", "wordcut")):
        if name in others:
            yield f"../assets/javascripts/lunr/{splitter}.js"


def reads_binary(url: str) -> bool:
    return urls.path(url).endswith(".pf_meta")


def from_binary(data: bytes) -> list[str]:
    """Pagefind's table of contents: gzip, a signature, then CBOR arrays of pages and chunks."""
    try:
        if not data.startswith(_PAGEFIND_SIGNATURE):
            data = zlib.decompressobj(wbits=31).decompress(data, limits.PARSED_SIZE)
        (_, pages, chunks, filters, *_), _ = _cbor(data, len(_PAGEFIND_SIGNATURE))
        return [
            *(f"fragment/{page[0]}.pf_fragment" for page in pages),
            *(f"index/{chunk[2]}.pf_index" for chunk in chunks),
            *(f"filter/{each[1]}.pf_filter" for each in filters),
        ]
    except (zlib.error, ValueError, LookupError, TypeError, RecursionError):
        return []


def _cbor(data: bytes, at: int) -> tuple[Any, int]:
    """Just the numbers, strings and arrays of RFC 8949."""
    major, value = divmod(data[at], 32)
    at += 1
    if value >= 24:
        size = 1 << (value - 24)
        value, at = int.from_bytes(data[at : at + size]), at + size
    if major in (2, 3):
        return data[at : at + value].decode(), at + value
    if major != 4:
        return value, at
    items = []
    for _ in range(value):
        item, at = _cbor(data, at)
        items.append(item)
    return items, at
