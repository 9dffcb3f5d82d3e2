"""Where a page's menus and GET forms can lead without anything being typed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import parse_qsl, quote_plus

from mirror import limits, urls
from mirror.links.html import Page
from mirror.links.markup import Element

_UNTYPED = frozenset({"hidden", "radio", "checkbox", "submit", "button", "image", "reset"})
_TOKEN = re.compile(r"token|nonce|csrf|xsrf|sess|viewstate", re.I)
# As in `"/?cat=" + menu.options[menu.selectedIndex].value`.
_JOINED = re.compile(
    r"""["']([^"'\s]{0,300}[/=])["']\s*\+[^+;\n]{0,120}?\.(?:value\b|val\(\))\)?"""
    r"""(?:\s*\+\s*["']([^"'\s]{1,100})["'])?"""
)
_MOST_FORMS = 50
_MOST_JOINS = 10


def is_choice(form: Element) -> bool:
    """Whether it is a GET form with fields, of which none takes text."""
    if (form.attr("method") or "").lower() in ("post", "dialog"):
        return False
    fields = [each for each in form.select("input, select, textarea, button") if each.attr("name")]
    return bool(fields) and all(
        _type(field) in _UNTYPED | {"select"} and not _TOKEN.search(field.attr("name") or "")
        for field in fields
    )


def submissions(page: Page) -> Iterator[str]:
    """Each form as it stands, and with one menu changed at a time."""
    given = {name for name, _ in parse_qsl(page.url.partition("?")[2], keep_blank_values=True)}
    for form in filter(is_choice, page.all("form")[:_MOST_FORMS]):
        action = form.attr("action")
        target = urls.resolve(page.base, action, page.encoding) if action else page.url
        fields, menus = _fields(form)
        # From a form's own results, changing one more menu would lead to every combination.
        if not target or not target.startswith("http") or given & (menus or fields).keys():
            continue
        changes = ({name: [value]} for name, values in menus.items() for value in values)
        for change in islice([{}, *changes], limits.CHOICES):
            query = _query(fields | change, page.encoding)
            yield f"{target.partition('?')[0]}?{query}"


def chosen(page: Page, code: str) -> Iterator[str]:
    """The references that code makes by joining a menu's value to some text."""
    if not (page.all("select") and ".val" in code):
        return
    for match in islice(_JOINED.finditer(code), _MOST_JOINS):
        for menu in _named_in(code, page.all("select")):
            for value in filter(None, _values(menu)):
                yield match[1] + value + (match[2] or "")


def option_values(page: Page) -> Iterator[str]:
    return (value for menu in page.all("select") for value in _values(menu))


def _named_in(code: str, menus: Sequence[Element]) -> Sequence[Element]:
    def is_named(menu: Element) -> bool:
        if handler := menu.attr("onchange"):
            return handler in code
        names = filter(None, (menu.attr("id"), menu.attr("name")))
        return any(re.search(rf"""["'#.=]{re.escape(name)}["'.\]]""", code) for name in names)

    return list(filter(is_named, menus[:_MOST_FORMS])) or (menus if len(menus) == 1 else [])


def _fields(form: Element) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """What each name sends as the form stands, and the values that the reader may choose."""
    fields: dict[str, list[str]] = {}
    menus: dict[str, list[str]] = {}
    has_button = False
    for field in form.select("input, select, button"):
        name, kind, value = field.attr("name"), _type(field), field.attr("value")
        if not name or "disabled" in field.attrs or kind in ("button", "image", "reset"):
            continue
        sent = fields.setdefault(name, [])
        if kind == "select":
            menus[name] = _values(field)
            sent += map(_value, field.select("option[selected]")[-1:] or field.select("option")[:1])
        elif kind == "hidden":
            sent.append(value or "")
        elif kind == "submit":
            sent += [] if has_button else [value or ""]
            has_button = True
        else:
            menus.setdefault(name, []).append(value or "on")
            sent += [value or "on"] if "checked" in field.attrs else []
    return fields, menus


def _type(field: Element) -> str:
    default = {"input": "text", "button": "submit"}.get(field.tag)
    return (field.attr("type") or default).lower() if default else field.tag


def _values(menu: Element) -> list[str]:
    options = menu.select("option")[: limits.CHOICES]
    return [_value(option) for option in options if "disabled" not in option.attrs]


def _value(option: Element) -> str:
    value = option.attr("value")
    return " ".join(option.text.split()) if value is None else value


def _query(fields: dict[str, list[str]], encoding: str) -> str:
    codec = "utf-8" if encoding.startswith("utf") else encoding

    def escape(text: str) -> str:
        return quote_plus(text, "*", codec, "xmlcharrefreplace").replace("~", "%7E")

    return "&".join(f"{escape(name)}={escape(v)}" for name, sent in fields.items() for v in sent)
