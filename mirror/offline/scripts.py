"""A page's scripts, adapted to run under the runtime."""

from html import escape

from mirror import urls
from mirror.links import code, forms, scripts
from mirror.links.html import Page, rels, script_type
from mirror.links.markup import Element, quoted
from mirror.links.text import Edit, splice
from mirror.offline import security
from mirror.urls import naming

RUNTIME = "runtime.js"
TABLE = "files.js"


def needs_runtime(page: Page) -> bool:
    """file:// ignores a query, so without the runtime a form's choices would show one page."""
    return page.has_scripts or any(map(forms.is_choice, page.all("form")))


def key_of(url: str, domain: str) -> str:
    """A URL as the runtime's table spells it."""
    return urls.target(url) if urls.domain(url) == domain else url[url.index("//") :]


def adapt(page: Page, path: str, domain: str) -> list[Edit]:
    markup = page.markup
    at = markup.head_start()
    edits = [Edit(at, at, _prelude(page, path, domain))]
    for element in page.all("script"):
        kind = script_type(element)
        if kind == "speculationrules":
            edits.append(markup.remove(element))
        elif kind in ("module", "importmap"):  # file:// refuses modules, so the runtime runs them.
            edits += markup.set(element, "type", f"mirror-{kind}")
        if code.eventual_type(element) in code.RUNS:
            edits += _data_url_edits(page, element)
            edits += [] if element.attr("src") else _inline_edits(page, element)
    for element, name in page.handlers:
        text = element.attr(name) or ""
        if changes := scripts.inline(text).edits(None):
            edits += markup.set(element, name, splice(text, changes))
    return edits


def _prelude(page: Page, path: str, domain: str) -> str:
    runtime, table = (naming.relative(path, f"{naming.ADDED}/{name}") for name in (RUNTIME, TABLE))
    facts = {
        "url": key_of(page.url, domain),
        "base": page.base if page.base != page.url else "",
        "sheets": " ".join(key_of(url, domain) for url in _sheets_read(page)),
    }
    given = "".join(f" data-{name}={quoted(value)}" for name, value in facts.items() if value)
    policy = security.policy_tag(restricts_forms=True)
    return f'{policy}<script src="{runtime}"{given}></script><script src="{table}"></script>'


def _sheets_read(page: Page) -> list[str]:
    """Reading a sheet's rules cannot wait, so the runtime loads their text first."""
    if not any("cssRules" in script.text for script in page.all("script")):
        return []
    sheets = (link.attr("href") or "" for link in page.all("link") if "stylesheet" in rels(link))
    found = (urls.resolve(page.base, href, page.encoding) or "" for href in sheets)
    return [url for url in found if url.startswith("http")]


def _data_url_edits(page: Page, element: Element) -> list[Edit]:
    name, text = code.in_data_url(element)
    changes = scripts.inline(text).edits(None) if name else []
    return page.markup.set(element, name, code.data_url(splice(text, changes))) if changes else []


def _inline_edits(page: Page, element: Element) -> list[Edit]:
    start, end = page.markup.content(element)
    text = page.markup.text[start:end]
    if page.markup.is_xml(element) and text != element.text:  # It has entities or CDATA.
        changes = scripts.inline(element.text).edits(None)
        return [Edit(start, end, escape(splice(element.text, changes), False))] if changes else []
    return [Edit(start + a, start + b, new) for a, b, new in scripts.inline(text).edits(None)]
