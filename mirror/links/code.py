"""What a `<script>` element holds, and where."""

import base64
import binascii
import re
from urllib.parse import unquote_to_bytes

from mirror.links.markup import Element

RUNS = ("classic", "module")

_CLASSIC = re.compile(r"|(text|application)/(x-)?(java|ecma)script")
_PARKED = re.compile(r"script|module|lazy|delay|defer|consent|cookie|opt-?in|blocked|partytown")
_OTHER_LANGUAGE = re.compile(r"(type|coffee|vb|paper|py-?|descr?)script|descript|template|json")
_CONSENT = re.compile(r"cookie|consent|categor|optanon|cmp|_iub|javascript|usercentrics", re.I)
_DATA_URL = re.compile(r"\s*data:([^,]*),(.*)", re.I | re.S)


def script_type(element: Element) -> str:
    """ "classic", "module", "importmap", or the type of a block of data."""
    declared = (element.attr("type") or "").strip().lower()
    return "classic" if _CLASSIC.fullmatch(declared) else declared


def eventual_type(element: Element) -> str:
    """Consent tools and optimisers park a script under a type of their own, and run it later."""
    kind = script_type(element)
    if kind in RUNS:
        return kind
    if kind == "text/plain":
        words = " ".join(f"{name} {element.attr(name)}" for name in element.attrs)
        is_parked = bool(_CONSENT.search(words))
    else:
        is_parked = bool(_PARKED.search(kind)) and not _OTHER_LANGUAGE.search(kind)
    if not is_parked:
        return kind
    types = (element.attr(name) or "" for name in element.attrs if name.endswith("type"))
    return "module" if any(each.endswith("module") for each in types) else "classic"


def in_data_url(element: Element) -> tuple[str, str]:
    """The attribute that holds the code as a `data:` URL, and the code; or nothing."""
    for name in element.attrs:
        if name.endswith("src") and (match := _DATA_URL.match(element.attr(name) or "")):
            data = unquote_to_bytes(match[2].encode(errors="replace"))
            try:
                if match[1].lower().endswith("base64"):
                    data = base64.b64decode(data + b"==")
                return name, data.decode()
            except (binascii.Error, UnicodeDecodeError):
                break
    return "", ""


def data_url(code: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(code.encode()).decode()}"
