"""A list of URLs, divided into sites that share neither a folder nor a secret."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mirror import urls
from mirror.errors import UsageError
from mirror.events import Event, Failure, Fetched, Notice, Progress, Summary
from mirror.options import SPECS, Options, long_flag, values
from mirror.policy import secrets
from mirror.urls import naming

_ONE_SITES_OWN = ("user", "password", "login", "certificate", "private_key", "save_cookies")
_FIGURES = (
    "saved",
    "queued",
    "failed",
    "received",
    "active",
    "browsing",
    "seconds_left",
    "sections",
)
_FILES = ("load_cookies", "save_cookies", "ca_certificate", "certificate", "private_key")


@dataclass(frozen=True)
class Site:
    """One crawl. Dask logs a failed task's arguments, so what may hold a password has no repr."""

    name: str
    starts: tuple[str, ...] = field(repr=False)  # With none, it is an update of a copy.
    options: Mapping[str, Any] = field(repr=False)


@dataclass(frozen=True)
class Outcome:
    """How a site ended: with its crawl's summary, or with the error that prevented one."""

    site: str
    exit_code: int
    summary: Summary | None = None
    error: str = ""


@dataclass(frozen=True)
class Running:
    """A site's figures so far."""

    site: str
    saved: int = 0
    queued: int = 0
    failed: int = 0
    received: int = 0
    active: tuple[str, ...] = ()
    browsing: str = ""
    seconds_left: float | None = None
    sections: tuple[tuple[str, int], ...] = ()
    pages: int = 0
    latest_failures: tuple[Failure, ...] = ()
    latest_notice: str = ""

    def after(self, event: Event) -> "Running":
        match event:
            case Progress():
                return replace(self, **{name: getattr(event, name) for name in _FIGURES})
            case Fetched(file=Path(suffix=".html" | ".htm" | ".xhtml")):
                return replace(self, pages=self.pages + 1)
            case Failure():
                return replace(self, latest_failures=(*self.latest_failures[-4:], event))
            case Notice(message=message):
                return replace(self, latest_notice=message)
        return self


News = Running | Outcome


def plan(starts: Iterable[str], given: Mapping[str, Any]) -> list[Site]:
    """One site for each domain, in the list's order. Paths are absolute, for other processes."""
    options = Options.build(given)
    groups: dict[str, list[str]] = {}
    for start in starts:
        groups.setdefault(urls.domain(urls.parse_typed(start).url), []).append(start)
    if len(groups) > 1:
        _refuse_shared_secrets(options)
    shared = {**given, **{name: str(absolute(given[name])) for name in _FILES if given.get(name)}}
    prefix = absolute(options.directory)
    return [
        Site(name, tuple(group), {**shared, **_place(prefix, group)})
        for name, group in groups.items()
    ]


def absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _place(prefix: Path, starts: list[str]) -> dict[str, Any]:
    """The copy is named outright, so that it stays apart even with -nd.

    `www.host` and `host` name different folders, so prefer one that an earlier run made.
    """
    folders = [prefix / naming.host_folder(urls.parse_typed(start).url) for start in starts]
    made = (folder for folder in folders if os.path.isdir(folder / naming.STATE))
    return {"directory": str(next(made, folders[0])), "host_directory": False}


def _refuse_shared_secrets(options: Options) -> None:
    flags = [long_flag(SPECS[name]) for name in _ONE_SITES_OWN if getattr(options, name)]
    names = (values.header(line)[0] for line in options.headers)
    flags += [f"--header {name}" for name in names if secrets.is_login_header(name)]
    if flags:
        raise UsageError(
            f"{flags[0]} would apply to every site in the list. Give a site its own login in its "
            "line (https://user:password@host/), in ~/.netrc or with --load-cookies, or mirror "
            "it by itself."
        )
