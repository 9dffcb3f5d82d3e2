"""What a Crawler was asked to do, tied to a copy. Options go: defaults < remembered < given."""

import shlex
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from mirror import urls
from mirror.crawl.stats import Stats
from mirror.errors import UsageError
from mirror.net import scheme
from mirror.net.client import Client
from mirror.options import AUTO, DEFAULTS, LAYOUT, SPECS, Options, as_flags, long_flag
from mirror.policy import secrets
from mirror.store import scrubbing
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.urls import naming


class Settings:
    """The start URLs and options as they were given, before the copy has had its say."""

    def __init__(
        self, starts: Sequence[str], given: Mapping[str, Any], resumes: bool = False
    ) -> None:
        """With `resumes`, the run carries on the copy's last round even if that is complete."""
        self.resumes = resumes
        self._typed = [urls.parse_typed(each) for each in starts]
        if not self._typed:
            raise UsageError("No start URL was given.")
        self.options = Options.build(given)
        self._given = given
        self._may_be_http = not any(urls.has_scheme(each) or ":443" in each for each in starts)
        self._reached = {typed.url: secrets.without_tokens(typed.url) for typed in self._typed}
        if len(set(self.starts)) < len(self._reached):
            raise UsageError("Two start URLs differ only in a token. Give one of them.")
        self._client: Client | None = None
        self._scratch: Path | None = None

    @classmethod
    def of_copy(cls, root: Path, given: Mapping[str, Any]) -> Self:
        """For an update: the start URLs are those that the copy remembers."""
        with Snapshot.read(root) as copy:
            starts = copy.starts
        if not starts:
            raise UsageError("This copy was stopped before it began. Give its URL again.")
        return cls(starts, {**given, "directory": root, "host_directory": False})

    @property
    def starts(self) -> list[str]:
        return list(self._reached.values())

    def as_reached(self, url: str) -> str:
        """A start URL without its token, and over http if its site has no https."""
        return self._reached.get(url, url)

    def folder(self) -> Path:
        options = self.options
        if options.dry_run:
            if self._scratch is None:
                self._scratch = Path(tempfile.mkdtemp(prefix="mirror-"))
                weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
            return self._scratch
        prefix = Path(options.directory).expanduser()
        has_own = options.host_directory and not options.flat
        return prefix / naming.host_folder(self._typed[0].url) if has_own else prefix

    def close(self) -> None:
        """Remove what a dry run wrote."""
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._scratch = None

    def adopt(self, store: Store, stats: Stats) -> tuple[Options, Client]:
        """Tie a run to its copy. A session that an earlier run began goes on."""
        self._choose_scheme(store, stats)
        starts = self.starts
        domains = {urls.domain(store.origin), *map(urls.domain, store.starts)}
        if store.paths and urls.domain(starts[0]) not in domains:
            raise UsageError(
                f"{store.root} holds a copy of {store.origin}. Choose another folder (-P)."
            )
        if scrubbing.remove_tokens(store):
            stats.notice(
                "The token in the start URL was stored in this copy, and has now been removed. "
                "To update the copy, give the URL with its token each time."
            )
        given = self._given
        is_first_login = secrets.is_login(self.options, self._typed) and not store.facts.signed_in
        if is_first_login and store.options.explore is True and given.get("explore") is not True:
            # What was asked of a stranger's copy is no leave to press buttons with a login.
            store.remember(options={**store.facts.options, "explore": AUTO})
        options, inherited = merge(store, given)
        if inherited:
            stats.notice(f"The copy remembers: {shlex.join(inherited)} (--forget drops them).")
        store.remember(
            origin=store.origin if store.paths else urls.origin(starts[0]),
            starts=list(dict.fromkeys([*store.starts, *starts])),
            latest_starts=starts,
        )
        self._client = Client(options, self._typed, self._client)
        return options, self._client

    def _choose_scheme(self, store: Store, stats: Stats) -> None:
        """A site typed with no scheme may have no https. A copy made over https keeps to it."""
        may_change = self._may_be_http and not (store.paths and store.origin.startswith("https:"))
        self._may_be_http = False
        if may_change and scheme.needs_http(self._typed, self.options):
            host = urls.domain(self._typed[0].url)
            stats.notice(f"{host} does not answer on https, so http is used.")
            self._reached = {url: url.replace("https:", "http:", 1) for url in self._reached}
            self._typed = [typed._replace(url=self._reached[typed.url]) for typed in self._typed]


def merge(store: Store, given: Mapping[str, Any]) -> tuple[Options, list[str]]:
    """Returns the options for a run, and as flags those that were only remembered."""
    saved = store.options.remembered() if store.paths else {}
    kept = {n: v for n, v in saved.items() if n in LAYOUT or not given.get("forget")}
    given = dict(given)
    if given.get("explore") == AUTO and store.paths and not given.get("forget"):
        del given["explore"]  # A copy goes on as it began.
    if given.get("render") is False and given.get("explore") is not True:
        given["explore"] = False
    options = Options.build({**kept, **given})
    for name in LAYOUT if store.paths else ():
        if getattr(options, name) != saved.get(name, DEFAULTS[name]):
            raise UsageError(
                f"{store.root} was made with a different {long_flag(SPECS[name])}, which decides "
                "where its files are. Leave the option out, or choose another folder (-P)."
            )
    store.remember(options=options.remembered())
    if "search_page" in given or given.get("forget"):
        store.remember(declines_search=not given.get("search_page", True))
    return options, as_flags({name: value for name, value in kept.items() if name not in given})
