"""Finding a page's sign-in form, and filling it in as a browser would."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mirror import urls

if TYPE_CHECKING:
    from bs4 import Tag

_USER = re.compile(r"user|login|e-?mail|account|ident|name|^(u|log|uid)$", re.I)
_SIGN_IN = re.compile(r"(log|sign)[-_ ]?(in|on)|session|auth", re.I)
_SIGN_UP = re.compile(r"regist|sign[-_ ]?up|create|join|subscribe|search", re.I)
_NOT_TYPED = (
    "hidden",
    "password",
    "checkbox",
    "radio",
    "submit",
    "image",
    "button",
    "reset",
    "file",
    "search",
)


class Filled(NamedTuple):
    """A sign-in form that is ready to send."""

    action: str
    posts: bool
    multipart: bool
    wants_utf8: bool  # Otherwise it is sent in the page's encoding.
    fields: list[tuple[str, str]]
    has_password: bool  # False on the first page of a sign-in that asks for the user alone.


def fill(text: str, url: str, user: str, password: str) -> Filled | None:
    """The page's sign-in form, with its hidden fields and defaults kept. None if it has none."""
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(text, "html.parser")
    forms = [(form, _controls(soup, form)) for form in soup.select("form")]
    rank, at = max(((_rank(*each), -at) for at, each in enumerate(forms)), default=(0, 0))
    if not rank:
        return None
    form, controls = forms[-at]
    secret, named = next(iter(_passwords(controls)), None), _user_field(controls)
    button = next(filter(_submits, controls), None)
    fields = []
    for control in controls:
        if control is secret or control is named:
            fields.append((_get(control, "name"), password if control is secret else user))
        elif control is button or not _submits(control):
            fields += _defaults(control)

    def setting(name: str) -> str:
        return (_get(button, f"form{name}") if button else "") or _get(form, name)

    base = soup.select_one("base[href]")
    base_url = (urls.resolve(url, _get(base, "href")) if base else None) or url
    action = urls.resolve(base_url, setting("action")) if setting("action") else url
    posts = setting("method").lower() == "post" and bool(action)
    multipart = "multipart" in setting("enctype").lower()
    wants_utf8 = "utf-8" in _get(form, "accept-charset").lower()
    return Filled(
        action=action or url,
        posts=posts,
        multipart=multipart,
        wants_utf8=wants_utf8,
        fields=fields,
        has_password=secret is not None,
    )


def _controls(soup: "Tag", form: "Tag") -> list["Tag"]:
    selector = "input, button, select, textarea"
    own = [each for each in form.select(selector) if not each.has_attr("form")]
    tied = soup.find_all(selector.split(", "), form=form["id"]) if _get(form, "id") else []
    return [each for each in (*own, *tied) if not each.has_attr("disabled") or _submits(each)]


def _rank(form: "Tag", controls: list["Tag"]) -> int:
    """0 for a form that is not for signing in."""
    label = " ".join(_get(form, name) for name in ("id", "name", "class", "action"))
    label += " ".join(each.get_text() + _get(each, "value") for each in filter(_submits, controls))
    signs_in, signs_up = bool(_SIGN_IN.search(label)), bool(_SIGN_UP.search(label))
    passwords = _passwords(controls)
    if len(passwords) == 1 and (signs_in or not signs_up):
        is_new = "new-password" in _get(passwords[0], "autocomplete")
        return 4 + signs_in - signs_up - is_new
    named = _user_field(controls)
    return int(not passwords and signs_in and not signs_up and named is not None)


def _passwords(controls: list["Tag"]) -> list["Tag"]:
    return [each for each in controls if _type(each) == "password" and _is_offered(each)]


def _user_field(controls: list["Tag"]) -> "Tag | None":
    typed = [each for each in controls if each.name == "input" and _type(each) not in _NOT_TYPED]

    def likelihood(field: "Tag") -> tuple[bool, bool]:
        is_declared = "username" in _get(field, "autocomplete")
        return is_declared, _type(field) == "email" or bool(_USER.search(_get(field, "name")))

    return max(filter(_is_offered, typed), key=likelihood, default=None)


def _is_offered(field: "Tag") -> bool:
    """A field that people cannot see is there to catch programs that fill in everything."""
    is_hidden = field.has_attr("hidden") or re.search(r"display:\s*none", _get(field, "style"))
    return bool(_get(field, "name")) and not is_hidden


def _defaults(control: "Tag") -> Iterator[tuple[str, str]]:
    name, kind = _get(control, "name"), _type(control)
    if not name or kind in ("button", "reset", "file"):
        return
    if control.name == "select":
        options = control.select("option[selected]") or control.select("option")[:1]
        yield from ((name, str(each.get("value", each.get_text().strip()))) for each in options)
    elif control.name == "textarea":
        yield name, control.get_text()
    elif kind == "image":
        yield from ((f"{name}.x", "0"), (f"{name}.y", "0"))
    elif kind not in ("checkbox", "radio"):
        yield name, _get(control, "value")
    elif control.has_attr("checked"):
        yield name, str(control.get("value", "on"))


def _submits(control: "Tag") -> bool:
    return _type(control) in ("submit", "image")


def _type(control: "Tag") -> str:
    return _get(control, "type").lower() or ("submit" if control.name == "button" else "text")


def _get(element: "Tag", name: str) -> str:
    value = element.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)
