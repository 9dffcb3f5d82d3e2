"""Everything that a script, the scripts of a page, or a JSON file may load."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from mirror import limits, urls
from mirror.links import chunks, generators, guesses
from mirror.links.guesses import Mention
from mirror.links.html import Page, script_type
from mirror.links.js import Script
from mirror.links.text import Text
from mirror.model import Use

Found = Iterator[tuple[str | None, int]]

_IMPORTED = Use.ASSET | Use.MODULE
_SHARED_SIZE = 200_000
_PAGE_SCRIPTS = 12
_SEARCH_INDEX = re.compile(r"(index|search)[^/]*$")
_FOLDER = re.compile(r'''":\s*"((?:https?:/)?/[^"\s\\]{1,400}/)"''')


def inline(text: str) -> Script:
    """The same inline scripts are on every page of a site, so their trees are kept for a while."""
    return _shared(text) if len(text) < _SHARED_SIZE else Script(text)


@lru_cache(maxsize=32)
def _shared(text: str) -> Script:
    return Script(text)


def of_script(script: Script, url: str, page_url: str) -> Found:
    yield from _imports(script, url, {})
    bases = guesses.ancestors(url)
    if not script.is_data:  # The likeliest guesses come first, as their number is limited.
        calls = list(guesses.calls(script.text))  # These are relative to the page.
        yield from _guessed(calls, [page_url or url, *bases], [])
        yield from _built(script, url, [url])
    yield from _guessed(guesses.mentions(script.text, not script.is_data), bases, [url])


def of_page(page: Page) -> Found:
    base = page.base
    elements = page.all("script")
    sources = (urls.resolve(base, src) for each in elements if (src := each.attr("src")))
    files = [url for url in sources if url and url.startswith("http")][:_PAGE_SCRIPTS]
    mapped = import_map(page)
    yield from ((url, _IMPORTED) for name, url in mapped.items() if not name.endswith("/"))
    texts = [(each.text, script_type(each)) for each in elements]
    texts += [(element.attr(name) or "", "classic") for element, name in page.handlers]
    for text, kind in texts:
        if text.strip() and kind not in ("importmap", "application/ld+json", "speculationrules"):
            yield from _of_inline(text, kind in ("classic", "module"), base, files, mapped)
    # Scripts often keep their files' names in data- attributes, and in those of custom elements.
    values = "".join(f'"{v}"' for v in [*page.data, *page.custom()] if "." in v) if texts else ""
    yield from _guessed(guesses.mentions(values, is_code=False), [base], files)


def of_json(source: Text, url: str) -> Found:
    text = source.value
    named = generators.from_file(source.data, url)
    yield from ((urls.resolve(url, name), Use.DATA) for name in named)
    bases = list(dict.fromkeys([url, *guesses.ancestors(url)[1:2]]))
    yield from _guessed(guesses.mentions(text, is_code=False), bases, [url])
    if _SEARCH_INDEX.search(urls.path(url)):  # Its results can lead to pages that no link does.
        yield from _guessed((Mention(m[1], Use.FORM) for m in _FOLDER.finditer(text)), [url], [])


def import_map(page: Page) -> dict[str, str]:
    """Specifiers and their URLs. A scope's entries are under keys that no specifier matches."""
    found: dict[str, str] = {}
    for element in page.all("script"):
        try:
            whole = json.loads(element.text) if script_type(element) == "importmap" else {}
            tables = {"": whole.get("imports", {}), **whole.get("scopes", {})}
            for scope, table in tables.items():
                pairs = ((name, urls.resolve(page.base, to)) for name, to in table.items() if to)
                found |= {f"{scope} {name}".strip(): url for name, url in pairs if url}
        except (ValueError, AttributeError, TypeError, RecursionError):
            continue  # The browser ignores such a map too.
    return found


def _of_inline(
    text: str, is_code: bool, base: str, files: Sequence[str], mapped: Mapping[str, str]
) -> Found:
    bases = list(dict.fromkeys([base, urls.origin(base) + "/"]))
    yield from _guessed(_mentions(text, is_code), bases, files)
    if is_code:
        script = inline(text)
        yield from _imports(script, base, mapped) if "import" in text else ()
        yield from _built(script, base, files)


def _mentions(text: str, is_code: bool) -> Iterable[Mention]:
    return [*guesses.mentions(text, is_code), *(guesses.calls(text) if is_code else ())]


def _imports(script: Script, url: str, mapped: Mapping[str, str]) -> Found:
    for specifier in script.imports():
        prefixes = [name for name in mapped if name.endswith("/") and specifier.startswith(name)]
        if prefix := max(prefixes, key=len, default=""):
            yield urls.resolve(mapped[prefix], specifier[len(prefix) :]), _IMPORTED
        elif (
            specifier.startswith(("/", "./", "../", "http:", "https:")) and specifier not in mapped
        ):
            yield urls.resolve(url, specifier), _IMPORTED


def _built(script: Script, url: str, files: Sequence[str]) -> Found:
    """Names that are put together at run time, by a bundler or a generator."""
    code = generators.Code(script.text, url, files)
    for name in islice(generators.from_code(code), limits.GUESSES_PER_FILE):
        yield urls.resolve(url, name), Use.DATA
    names = [
        Mention(name, Use.DATA) for name in islice(chunks.names(script), limits.GUESSES_PER_FILE)
    ]
    if names and (public := urls.resolve(url, chunks.public_path(script) or "about:")):
        yield from _guessed(names, [public], [])
    else:
        yield from _guessed(names, [url], files)


def _guessed(mentions: Iterable[Mention], bases: Sequence[str], files: Sequence[str]) -> Found:
    for mention in islice(dict.fromkeys(mentions), limits.GUESSES_PER_FILE):
        for url in guesses.candidates(mention, bases, files):
            yield url, mention.use
