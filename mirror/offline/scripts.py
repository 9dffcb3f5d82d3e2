"""A page's scripts, adapted to run under the runtime."""

from html import escape

from mirror.links import scripts
from mirror.links.html import Page, script_type
from mirror.links.markup import Element, quoted
from mirror.links.text import Edit, splice
from mirror.urls import naming

RUNTIME = "runtime.js"
TABLE = "files.js"
# The last line of defence: whatever the runtime does not catch, the browser refuses to fetch.
_POLICY = "default-src 'self' file: data: blob: about: 'unsafe-inline' 'unsafe-eval'"


def has_scripts(page: Page) -> bool:
    kinds = map(script_type, page.all("script"))
    return bool(page.handlers) or any(kind in ("classic", "module") for kind in kinds)


def adapt(page: Page, path: str) -> list[Edit]:
    markup = page.markup
    at = markup.head_start()
    edits = [Edit(at, at, _prelude(page, path))]
    for element in page.all("script"):
        kind = script_type(element)
        if kind == "speculationrules":
            edits.append(markup.remove(element))
        elif kind == "module":  # file:// would refuse it, so the runtime runs it instead.
            edits += markup.set(element, "type", "mirror-module")
        if kind in ("classic", "module") and not element.attr("src"):
            edits += _inline_edits(page, element)
    for element, name in page.handlers:
        code = element.attr(name) or ""
        if changes := scripts.inline(code).edits(None):
            edits += markup.set(element, name, splice(code, changes))
    return edits


def _prelude(page: Page, path: str) -> str:
    runtime, table = (naming.relative(path, f"{naming.ADDED}/{name}") for name in (RUNTIME, TABLE))
    base = f" data-base={quoted(page.base)}" if page.base != page.url else ""
    return (
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"/>'
        f'<script src="{runtime}"{base}></script><script src="{table}"></script>'
    )


def _inline_edits(page: Page, element: Element) -> list[Edit]:
    start, end = page.markup.content(element)
    code = page.markup.text[start:end]
    if page.markup.is_xml(element) and code != element.text:  # It has entities or CDATA.
        changes = scripts.inline(element.text).edits(None)
        return [Edit(start, end, escape(splice(element.text, changes), False))] if changes else []
    return [Edit(start + a, start + b, text) for a, b, text in scripts.inline(code).edits(None)]
