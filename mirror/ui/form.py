"""The options as a form, and a filled form as a crawl. `labels.py` has its words."""

import json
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
from mirror.crawler import with_archives
from mirror.errors import UsageError
from mirror.options import AUTO, DEFAULTS, LAYOUT, SCRIPT_MODES, SPECS, Options, long_flag, values
from mirror.policy import secrets
from mirror.results.status import Remembered
from mirror.ui.labels import GROUPS, LABELS, Label
from mirror.urls import archived

_SCOPES: dict[str, dict[str, bool]] = {
    "site": {"no_parent": False, "page": False},
    "folder": {"no_parent": True, "page": False},
    "page": {"page": True},
}
_UPDATE = LABELS.keys() - set(LAYOUT)
_CHOICES = {"scripts": SCRIPT_MODES}
_EXAMPLES = {
    "N": "a number",
    "SIZE": "such as 20 MB",
    "SECONDS": "seconds",
    "LIST": "with commas between",
    "FILE": "a file's path",
    "URL": "such as /login",
    "'NAME:VALUE'": "Name: value",
}
_SECRETS = ("password", "headers")
# What a switch means when it is not ticked. A new copy is explored unless the user objects.
_UNTICKED = DEFAULTS | {"explore": AUTO}


class Field(NamedTuple):
    """One option's control in a form."""

    name: str
    label: Label
    control: str
    text: str  # What it holds. A switch that is on holds anything.

    @property
    def choices(self) -> tuple[str, ...]:
        return _CHOICES.get(self.name, ())

    @property
    def example(self) -> str:
        return _EXAMPLES.get(SPECS[self.name].metavar, "")


class Order(NamedTuple):
    """A crawl, the command that would do the same, and the form that asked for it."""

    site: Site
    root: Path
    command: str
    address: str
    texts: Mapping[str, str]  # With no secret.


def groups(texts: Mapping[str, str], is_update: bool) -> dict[str, list[Field]]:
    """A secret is never sent back to the browser."""
    texts = without_secrets(texts)
    return {
        title: [
            Field(name, label, _control(name), texts.get(name, ""))
            for name, label in labels.items()
            if name in _UPDATE or not is_update
        ]
        for title, labels in GROUPS.items()
    }


def without_secrets(texts: Mapping[str, str]) -> dict[str, str]:
    safe = {name: text for name, text in texts.items() if name not in _SECRETS}
    if "address" in safe:
        safe["address"] = re.sub("[^/]*:[^/]*@", "", safe["address"])
    return safe


def as_texts(settings: Remembered) -> dict[str, str]:
    """A copy's settings as its form shows them. `shown` lets `update` tell what was changed."""
    options = dict(settings.options)
    if options.pop("explore", False) is False:
        options["explore"] = True
    if level := max((start.level for start in settings.starts), default=0):
        options["level"] = level
    texts = {name: _text(name, value) for name, value in options.items()}
    return texts | {"shown": json.dumps(texts)}


def new(shelf: Path, texts: Mapping[str, str]) -> Order:
    """An address on a site that is on the shelf already adds to its copy, as the command does."""
    if not (start := texts.get("address", "").strip()):
        raise UsageError("Paste the address of a site, such as example.org.")
    if (scope := _SCOPES.get(texts.get("scope", "site"))) is None:
        raise UsageError("Choose the whole site, this folder or this page.")
    if archived.is_file(path := start.strip("\"'")):  # A file manager copies it in quotes.
        start = path
    changed = _changed(_read(texts), _read({}))
    (start,), chosen = with_archives([start], changed)
    start = _as_folder(start) if scope.get("no_parent") else start
    root = Path(sites.plan([start], {"directory": shelf})[0].options["directory"])
    typed = urls.parse_typed(start)
    settings = Copy(root).settings() if Copy.exists(root) else None
    given: dict[str, Any] = {name: True for name, is_on in scope.items() if is_on}
    was_folder = settings and any(
        s.url == typed.url and s.reach == "folder" for s in settings.starts
    )
    if was_folder and not given:
        given["no_parent"] = False
    given |= chosen
    (site,) = sites.plan([start], {"explore": AUTO, **given, "directory": shelf})

    is_flat = given.get("flat") or (settings and settings.options.get("flat"))
    place = root if is_flat else shelf
    words = [*_flags(given), *(["-P", _short(place)] if place != Path.cwd() else [])]
    address = secrets.without_tokens(typed.url)
    has_secret = typed.password or typed.user or address != typed.url
    command = shlex.join(["mirror", *words, address if has_secret else start])
    return Order(site, root, command, address, without_secrets(texts))


def update(root: Path, texts: Mapping[str, str]) -> Order:
    """Only what differs from the form as it was shown is given, so nothing else changes."""
    try:
        shown = {
            str(name): str(text) for name, text in json.loads(texts.get("shown", "{}")).items()
        }
    except (ValueError, AttributeError):
        raise UsageError("This form is out of date. Load the page again.") from None
    given = _changed(_read(texts), _read(shown))
    given = {name: value for name, value in given.items() if name in _UPDATE}
    return update_with(root, given)._replace(texts=without_secrets(texts))


def update_with(root: Path, given: Mapping[str, Any]) -> Order:
    starts = [start.url for start in Copy(root).settings().starts]
    if not starts:
        raise UsageError("This copy was stopped before it began. Paste its address again.")
    options = sites.plan(starts[:1], given)[0].options
    site = Site(root.name, (), {**options, "directory": str(root)})
    command = shlex.join(["mirror", "update", _short(root), *_flags(given)])
    return Order(site, root, command, starts[0], {})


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
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _read(texts: Mapping[str, str]) -> dict[str, Any]:
    """A value for every control. An empty one means the default."""
    typed: dict[str, Any] = {"explore": AUTO}
    for name in LABELS:
        text = texts.get(name, "")
        if name != "password":
            text = text.strip()
        if not text:
            continue
        match _control(name):
            case "switch":
                typed[name] = not _UNTICKED[name]
            case "lines":
                typed[name] = [line.strip() for line in text.splitlines()]
            case _:
                typed[name] = text
    options = Options.build(typed)
    return {name: getattr(options, name) for name in SPECS if name in LABELS}


def _changed(wanted: Mapping[str, Any], before: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in wanted.items() if value != before[name]}


def _flags(given: Mapping[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in given.items():
        flag = long_flag(SPECS[name])
        if name == "password":
            words.append("--ask-password")
        elif name == "explore" and value == AUTO:
            words.append(flag)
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
