"""From what a user names to start URLs, options and a client."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from mirror import urls
from mirror.archives import cdx
from mirror.archives.collection import Collection
from mirror.archives.files import FileClient
from mirror.archives.wayback import WaybackClient
from mirror.assets.words import counted
from mirror.errors import DiskError, UsageError
from mirror.net.client import Client
from mirror.options import Options
from mirror.store.archive_index import Site
from mirror.urls import archived

_MAIN_SHARE = 0.75  # A crawl of one site also records a few pages of others, such as frames.
_LISTED_SITES = 20


def resolve(starts: Sequence[str], given: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The site's own start URLs, and the options with every archive in `archive`."""
    sources, named = list(Options.build(given).archive), []
    for start in starts:
        if archived.is_file(start):
            sources.append(start)
        elif capture := archived.typed_capture(start):
            sources.append(capture.archive)
            named.append(capture.url)
        else:
            named.append(start)
    sources = checked(sources)
    if not archived.wayback(sources[0]):
        collection = _collection(sources)
        named = [_start_named(collection, each) for each in named] or [_start_found(collection)]
    return named, {**given, "archive": tuple(sources)}


def checked(sources: Sequence[str]) -> list[str]:
    """Each in the form that a copy remembers, which holds in any working folder."""
    found = list(dict.fromkeys(map(_checked, sources)))
    if len(found) > 1 and any(map(archived.wayback, found)):
        raise UsageError("A copy can come from files, or from one web archive at one date.")
    return found


def defaults(sources: Sequence[str]) -> dict[str, Any]:
    """The options that a copy begins with. The site is not asked, so its robots.txt is idle."""
    if archived.wayback(sources[0]):
        return {"robots": False, "jobs": 2, "wait": 1.0, "timeout": 60.0}
    return {"robots": False}


def client(options: Options, starts: Sequence[urls.Typed], notice: Callable[[str], None]) -> Client:
    if options.login or options.login_browser:
        raise UsageError("This copy comes from an archive, so there is no site to sign in to.")
    if archive := archived.wayback(options.archive[0]):
        return WaybackClient(options, archive)
    collection = _collection(options.archive)
    for warning in collection.warnings:
        notice(warning)
    own = {urls.domain(start.url) for start in starts}
    if others := [site for site in collection.sites if site.domain not in own]:
        notice(f"The archive also has pages of {_choices(others)}. Name one to make a copy of it.")
    return FileClient(options, starts, collection)


def _checked(source: str) -> str:
    if os.path.isfile(source) or not urls.has_scheme(source):
        return str(Path(source).expanduser().absolute())
    archive = archived.wayback(urls.parse_typed(source).url)
    if archive is None:
        raise UsageError(
            "--archive: expected a file, or an address with a date, such as "
            "https://web.archive.org/web/20150601/."
        )
    try:
        cdx.moment(archive.stamp)
    except ValueError:
        raise UsageError(f"{archive.stamp} is not a date. Write one like 20150601.") from None
    return archive.archive


def _collection(sources: Sequence[str]) -> Collection:
    try:
        states = [os.stat(source) for source in sources]
        versions = tuple((state.st_size, state.st_mtime_ns) for state in states)
        return _read(tuple(sources), versions)
    except FileNotFoundError as error:
        raise UsageError(
            f"There is no archive {error.filename}. If it has moved, name it with --archive."
        ) from None
    except OSError as error:
        raise DiskError(
            f"Cannot read {error.filename or 'the archive'}: {error.strerror}."
        ) from None


@lru_cache(maxsize=1)
def _read(sources: tuple[str, ...], versions: object) -> Collection:
    """Finding the start page and each run share one reading, until a file changes."""
    return Collection([Path(source) for source in sources])


def _start_named(collection: Collection, start: str) -> str:
    """A site's name alone stands for its first page, unless the archive has its front page."""
    url = urls.parse_typed(start).url
    first = next((s.first_page for s in collection.sites if s.domain == urls.domain(url)), "")
    if first and not urls.has_scheme(start):
        url = start = urls.origin(first) + urls.target(url)
    if collection.holds(url):
        return start
    if first and urls.target(url) == "/":
        return first
    held = f" It has pages of {_choices(collection.sites)}." if collection.sites else ""
    raise UsageError(f"The archive does not have {url.partition('?')[0]}.{held}")


def _start_found(collection: Collection) -> str:
    """A crawler records its start page first."""
    sites = collection.sites
    if not sites:
        raise UsageError(" ".join([*collection.warnings, "The archive has no web page in it."]))
    first = collection.main_pages[0] if collection.main_pages else sites[0].first_page
    own = sum(site.pages for site in sites if site.domain == urls.domain(first))
    if collection.main_pages or own >= _MAIN_SHARE * sum(site.pages for site in sites):
        return first
    raise UsageError(
        f"The archive has several sites: {_choices(sites)}. Name the one to copy after the file."
    )


def _choices(sites: Sequence[Site]) -> str:
    largest = sorted(sites, key=lambda site: -site.pages)[:_LISTED_SITES]
    names = [f"{site.domain} ({counted(site.pages, 'page')})" for site in largest]
    if len(sites) > len(largest):
        names.append(f"and {len(sites) - len(largest)} more")
    return ", ".join(names)
