"""The options as a form, made from their one declaration, and a filled form as a crawl."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mirror import urls
from mirror.batch import sites
from mirror.batch.sites import Site
from mirror.copy import Copy
from mirror.errors import UsageError
from mirror.options import (
    AUTO,
    DEFAULTS,
    LAYOUT,
    SCRIPT_MODES,
    SPECS,
    Options,
    Spec,
    long_flag,
    values,
)
from mirror.policy import secrets

_SCOPES: dict[str, dict[str, bool]] = {
    "site": {"no_parent": False, "page": False},
    "folder": {"no_parent": True, "page": False},
    "page": {"no_parent": False, "page": True},
}
# The shelf decides where copies go, and there is no terminal to be verbose in.
_DECIDED = {"directory", "host_directory", "verbose"}
_NEW = SPECS.keys() - _DECIDED - _SCOPES["site"].keys()
_UPDATE = SPECS.keys() - _DECIDED - set(LAYOUT)
_CHOICES = {"scripts": SCRIPT_MODES}
_EXAMPLES = {
    "N": "a number",
    "SIZE": "such as 500k or 20m",
    "SECONDS": "seconds",
    "LIST": "with commas between",
    "FILE": "a file's path",
    "URL": "such as /login",
    "SELECTOR": "one on each line",
    "'NAME:VALUE'": "Name: value",
}
_SECRETS = ("password", "headers")
# A new copy is explored unless the user objects, so its switch is for objecting.
_NO_EXPLORE = SPECS["explore"]._replace(
    flags=(SPECS["explore"].undo,), help="Use no browser to find what pages load."
)


class Field(NamedTuple):
    """One option's control in a form."""

    name: str
    spec: Spec
    flag: str
    control: str
    text: str  # What it holds. A switch that is on holds anything.

    @property
    def choices(self) -> tuple[str, ...]:
        return _CHOICES.get(self.name, ())

    @property
    def example(self) -> str:
        return _EXAMPLES.get(self.spec.metavar, "")


class Order(NamedTuple):
    """A crawl, and the command that would do the same."""

    site: Site
    root: Path
    command: str
    address: str


def groups_for_new(texts: Mapping[str, str]) -> dict[str, list[Field]]:
    return _groups(SPECS | {"explore": _NO_EXPLORE}, _NEW, texts)


def groups_for_update(texts: Mapping[str, str]) -> dict[str, list[Field]]:
    return _groups(SPECS, _UPDATE, texts)


def _groups(
    specs: Mapping[str, Spec], names: set[str], texts: Mapping[str, str]
) -> dict[str, list[Field]]:
    """A secret is never sent back to the browser."""
    found: dict[str, list[Field]] = {}
    for name, spec in specs.items():
        if name in names:
            text = "" if name in _SECRETS else texts.get(name, "")
            field = Field(name, spec, long_flag(spec), _control(name), text)
            found.setdefault(spec.group, []).append(field)
    return found


def as_texts(remembered: Mapping[str, Any]) -> dict[str, str]:
    return {name: _text(name, value) for name, value in remembered.items()}


def new(shelf: Path, texts: Mapping[str, str]) -> Order:
    """An address that is on the shelf already updates its copy, as the command does."""
    if not (start := texts.get("address", "").strip()):
        raise UsageError("Paste the address of a site, such as example.org.")
    if (scope := _SCOPES.get(texts.get("scope", "site"))) is None:
        raise UsageError("Choose the whole site, this folder or this page.")
    start = _as_folder(start) if scope["no_parent"] else start
    root = Path(sites.plan([start], {"directory": shelf})[0].options["directory"])
    remembered = _remembered(root)
    given = _changed(scope, remembered) | _changed(_read(_NEW, texts), {})
    if "explore" in given:
        given["explore"] = False
    (site,) = sites.plan([start], {"explore": AUTO, **given, "directory": shelf})
    place = root if given.get("flat") or remembered.get("flat") else shelf
    words = [*_flags(given), *(["-P", _short(place)] if place != Path.cwd() else [])]
    typed = urls.parse_typed(start)
    has_secret = typed.password or typed.user or secrets.tokens_in(typed.url)
    shown = secrets.without_tokens(typed.url) if has_secret else start
    return Order(
        site, root, shlex.join(["mirror", *words, shown]), secrets.without_tokens(typed.url)
    )


def update(root: Path, texts: Mapping[str, str] | None = None) -> Order:
    """With no form, it keeps to what the copy remembers."""
    status = Copy(root).status()
    starts, remembered = status.starts, status.options
    if not starts:
        raise UsageError("This copy was stopped before it began. Paste its address again.")
    given = _changed(_read(_UPDATE, texts), remembered) if texts else {}
    if given.get("forget"):  # What was left as it is would otherwise seem to have been typed.
        given = _changed(given, {})
    options = sites.plan(starts[:1], given)[0].options
    site = Site(root.name, (), {**options, "directory": str(root)})
    return Order(
        site, root, shlex.join(["mirror", "update", _short(root), *_flags(given)]), starts[0]
    )


def _control(name: str) -> str:
    if isinstance(DEFAULTS[name], bool):
        return "switch"
    if SPECS[name].read is values.one_item:
        return "lines"
    if name in _CHOICES:
        return "choice"
    return "password" if name == "password" else "text"


def _text(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return ("\n" if _control(name) == "lines" else ",").join(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _read(names: set[str], texts: Mapping[str, str]) -> dict[str, Any]:
    """A value for every name. An empty field means the default."""
    typed: dict[str, Any] = {}
    for name in names:
        text = texts.get(name, "")
        if name != "password":
            text = text.strip()
        if not text:
            continue
        match _control(name):
            case "switch":
                typed[name] = not DEFAULTS[name]
            case "lines":
                typed[name] = [line.strip() for line in text.splitlines()]
            case _:
                typed[name] = text
    options = Options.build(typed)
    return {name: getattr(options, name) for name in SPECS if name in names}


def _changed(wanted: Mapping[str, Any], remembered: Mapping[str, Any]) -> dict[str, Any]:
    before = {**DEFAULTS, **remembered, "explore": bool(remembered.get("explore"))}
    return {name: value for name, value in wanted.items() if value != before[name]}


def _remembered(root: Path) -> dict[str, Any]:
    return dict(Copy(root).status().options) if Copy.exists(root) else {}


def _flags(given: Mapping[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in given.items():
        flag = long_flag(SPECS[name])
        if name == "password":
            words.append("--ask-password")
        elif isinstance(value, bool):
            words.append(SPECS[name].undo if value == DEFAULTS[name] else flag)
        else:
            for text in _text(name, value).split("\n"):
                words += flag, re.sub(":.*", ": …", text) if name == "headers" else text
    return words


def _as_folder(start: str) -> str:
    """`example.org/docs` means /docs/, where its folder would be the whole site."""
    url = urls.parse_typed(start).url
    path = urls.path(url)
    is_bare = path != "/" and path.count("/") == 1 and not urls.extension(url)
    return start.partition("#")[0] + "/" if is_bare and urls.target(url) == path else start


def _short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
