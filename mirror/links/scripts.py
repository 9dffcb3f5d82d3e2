"""Everything that a script, the scripts of a page, or a JSON file may load."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from urllib.parse import parse_qsl

from mirror import limits, urls
from mirror.links import chunks, flash, forms, generators, guesses
from mirror.links.calls import calls
from mirror.links.code import RUNS, eventual_type, in_data_url, script_type
from mirror.links.guesses import Mention
from mirror.links.html import Page
from mirror.links.js import Script
from mirror.links.markup import Element
from mirror.links.text import Text
from mirror.model import Use

Found = Iterator[tuple[str | None, int]]

_MODULE = Use.ASSET | Use.MODULE
_SHARED_SIZE = 200_000
_PAGE_SCRIPTS = 12
_SEARCH_INDEX = re.compile(r"(index|search)[^/]*$")
_STRING = re.compile(r"""["']([^"'\s]{2,400})["'](?!\s*\+)""")
_ADDRESS_NAME = re.compile(r"(href|ur[li]|link|src|get|next|more|load|remote|route|include.*)$")
# An element with such an attribute changes something on the site.
_ACTS = re.compile(r"method|confirm|action|post$|delete|remove|token|nonce")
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
    if script.is_data:
        yield from guessed(guesses.mentions(script.text, is_code=False), bases, [url])
        return
    # The likeliest guesses come first, as their number is limited. Calls are relative to the page.
    requests = list(calls(script))
    called = [*guesses.loaded(requests), *guesses.destinations(script.text)]
    yield from guessed(called, [page_url or url, *bases], [])
    yield from _built(script, url, [url])
    yield from guessed(
        guesses.without_actions(guesses.mentions(script.text), requests), bases, [url]
    )


def of_page(page: Page) -> Found:
    base = page.base
    elements = page.all("script")
    sources = (urls.resolve(base, src) for each in elements if (src := each.attr("src")))
    files = [url for url in sources if url and url.startswith("http")][:_PAGE_SCRIPTS]
    mapped = import_map(page)
    yield from ((url, _MODULE) for name, url in mapped.items() if not name.endswith("/"))
    texts = [(code_of(each), eventual_type(each)) for each in elements]
    handlers = ";\n".join(dict.fromkeys(each.attr(name) or "" for each, name in page.handlers))
    for text, kind in [*texts, (handlers, "classic")]:
        if text.strip() and kind not in ("importmap", "application/ld+json", "speculationrules"):
            yield from _of_inline(text, kind in RUNS, base, files, mapped)
            yield from guessed(
                (Mention(n, Use.POSSIBLE_PAGE) for n in forms.chosen(page, text)), [base], []
            )
    if elements or handlers:
        yield from guessed(_in_attributes(page), [base], files)
        yield from guessed(_addresses(page), [base], [])
    if page.all("embed") or page.all("object"):
        yield from guessed(flash.in_variables(page), [base], [])
    yield from ((url, Use.POSSIBLE_PAGE) for url in forms.submissions(page))


def code_of(script: Element) -> str:
    return script.text or in_data_url(script)[1]


def _in_attributes(page: Page) -> Iterator[Mention]:
    """Scripts often keep their files' names in data- attributes and in those of custom elements."""
    values = (element.attr(name) or "" for element, name in [*page.data, *page.custom()])
    yield from guesses.mentions("".join(f'"{v}"' for v in values if "." in v), is_code=False)
    for element, name in page.data:
        value = element.attr(name) or ""
        if value.endswith(".md") and " " not in value:  # In code, such names are mostly sources.
            yield Mention(value, Use.DATA)
        elif "{width}" in value:
            widths = re.findall(r"\d+", element.attr("data-widths") or "")
            yield from (Mention(value.replace("{width}", w), Use.DATA) for w in widths[-1:])


def _addresses(page: Page) -> Iterator[Mention]:
    """Where scripts may go, or what they may load, on finding its address in the page.

    What a button does with an address cannot be told from here, so a browser must find that out.
    """
    plain = (each.attr(name) or "" for each, name in page.handlers if not _is_button(each))
    handlers = ";\n".join(dict.fromkeys(plain))
    in_handlers = guesses.addresses(_STRING.findall(handlers))
    yield from guesses.without_actions(in_handlers, list(calls(inline(handlers))))
    yield from guesses.addresses(forms.option_values(page))
    yield from guesses.addresses(
        element.attr(name) or "" for element, name in page.data if _leads_to_content(element, name)
    )
    if "?" in page.url:  # A viewer is told which file to show.
        given = guesses.addresses(value for _, value in parse_qsl(page.url.partition("?")[2]))
        yield from (Mention(each.name, Use.FETCHED) for each in given if each.use == Use.DATA)


def _is_button(element: Element) -> bool:
    return element.tag in ("button", "input") or element.attr("role") in ("button", "switch")


def _leads_to_content(element: Element, name: str) -> bool:
    if not _holds_address(name) or any(map(_ACTS.search, element.attrs)):
        return False
    return not (_is_button(element) and name.endswith(("url", "uri", "link", "href")))


@lru_cache(maxsize=1024)
def _holds_address(name: str) -> bool:
    return bool(_ADDRESS_NAME.search(name))


def of_json(source: Text, url: str) -> Found:
    text = source.value
    named = generators.from_file(source.data, url)
    yield from ((urls.resolve(url, name), Use.DATA) for name in named)
    bases = list(dict.fromkeys([url, *guesses.ancestors(url)[1:2]]))
    yield from guessed(guesses.mentions(text, is_code=False), bases, [url])
    if _SEARCH_INDEX.search(urls.path(url)):  # Its results can lead to pages that no link does.
        yield from guessed(
            (Mention(m[1], Use.POSSIBLE_PAGE) for m in _FOLDER.finditer(text)), [url], []
        )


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
    find = _shared_mentions if len(text) < _SHARED_SIZE else _mentions
    yield from guessed(find(text, is_code), bases, files)
    if is_code:
        script = inline(text)
        yield from _imports(script, base, mapped) if "import" in text else ()
        yield from _built(script, base, files)


def _mentions(text: str, is_code: bool) -> Sequence[Mention]:
    if not is_code:
        return list(guesses.mentions(text, is_code=False))
    requests = list(calls(inline(text)))
    named = guesses.without_actions(guesses.mentions(text), requests)
    return [*named, *guesses.loaded(requests), *guesses.destinations(text)]


_shared_mentions = lru_cache(maxsize=32)(_mentions)


def _imports(script: Script, url: str, mapped: Mapping[str, str]) -> Found:
    static = script.static_imports()
    for specifier in script.imports():
        use = _MODULE | Use.IMPORTED if specifier in static else _MODULE
        prefixes = [name for name in mapped if name.endswith("/") and specifier.startswith(name)]
        if prefix := max(prefixes, key=len, default=""):
            yield urls.resolve(mapped[prefix], specifier[len(prefix) :]), use
        elif (
            specifier.startswith(("/", "./", "../", "http:", "https:")) and specifier not in mapped
        ):
            yield urls.resolve(url, specifier), use


def _built(script: Script, url: str, files: Sequence[str]) -> Found:
    """Names that are put together at run time, by a bundler or a generator."""
    code = generators.Code(script.text, url, files)
    for name in islice(generators.from_code(code), limits.GUESSES_PER_FILE):
        yield urls.resolve(url, name), Use.POSSIBLE_PAGE if name.endswith(".html") else Use.DATA
    names = [
        Mention(name, Use.DATA) for name in islice(chunks.names(script), limits.GUESSES_PER_FILE)
    ]
    if names and (public := urls.resolve(url, chunks.public_path(script) or "about:")):
        yield from guessed(names, [public], [])
    else:
        yield from guessed(names, guesses.ancestors(url), files)


def guessed(mentions: Iterable[Mention], bases: Sequence[str], files: Sequence[str]) -> Found:
    for mention in islice(dict.fromkeys(mentions), limits.GUESSES_PER_FILE):
        for url in guesses.candidates(mention, bases, files):
            yield url, mention.use
