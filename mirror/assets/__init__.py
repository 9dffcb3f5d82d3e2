"""The HTML, CSS and JavaScript of the pages that we add to a copy."""

from html import escape
from pathlib import Path
from string import Template
from typing import Self


class Html(str):
    """Markup of our own making. Any other string is escaped on its way into a page."""

    @classmethod
    def of(cls, *parts: object) -> Self:
        return cls("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))

    def encoded(self) -> bytes:
        return self.encode(errors="replace")


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An element. `name` may carry classes, as in `p.note`."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    pairs = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items())
    return Html(f"<{name}{pairs}>{Html.of(*children)}</{name}>")


def read(name: str) -> Html:
    return Html(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def fill(name: str, **values: object) -> Html:
    """A template with each `$name` replaced."""
    return Html(Template(read(name)).substitute({k: Html.of(v) for k, v in values.items()}))


def style(name: str) -> Html:
    return Html.of(read("base.css"), read(name))
