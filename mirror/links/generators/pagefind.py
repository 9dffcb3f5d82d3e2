"""The search library, its table of contents for each language, and the chunks in that table."""

import json
import zlib
from collections.abc import Iterator

from mirror import limits
from mirror.links.generators import Code, CodeRule, FileRule
from mirror.links.guesses import ancestors

_SIGNATURE = b"pagefind_dcd"


def _library(code: Code) -> Iterator[str]:
    return (f"{folder}pagefind/pagefind.js" for folder in ancestors(code.url))


def _languages(data: bytes, _url: str) -> Iterator[str]:
    for language in json.loads(data)["languages"].values():
        yield f"pagefind.{language['hash']}.pf_meta"
        yield f"wasm.{language['wasm'] or 'unknown'}.pagefind"


def _chunks(data: bytes, _url: str) -> Iterator[str]:
    """The table is gzip of a signature and then CBOR."""
    import cbor2

    try:
        _, pages, chunks, filters, *_ = cbor2.loads(_unpacked(data))
    except cbor2.CBORDecodeError:
        return
    yield from (f"fragment/{page[0]}.pf_fragment" for page in pages)
    yield from (f"index/{chunk[2]}.pf_index" for chunk in chunks)
    yield from (f"filter/{each[1]}.pf_filter" for each in filters)


def _page(data: bytes, _url: str) -> Iterator[str]:
    """A result can lead to a page that no link does. Its path is from the library's own parent."""
    yield "../../" + json.loads(_unpacked(data))["url"].lstrip("/")


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(_SIGNATURE):
        data = zlib.decompressobj(wbits=31).decompress(data, limits.PARSED_SIZE)
    return data.removeprefix(_SIGNATURE)


RULES = [
    CodeRule("pagefind.js", _library),
    FileRule("/pagefind-entry.json", _languages),
    FileRule(".pf_meta", _chunks),
    FileRule(".pf_fragment", _page),
]
