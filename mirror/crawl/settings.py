"""What a run was asked to do, tied to a copy.

A copy has *rules*, which are the options that it remembers, and start URLs, each with its own
reach. For a run, the options that were given go over those. The copy takes them up only once the
run has had a good response, so a mistake costs nothing.
"""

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
from mirror.options import AUTO, DEFAULTS, LAYOUT, REACH, SPECS, Options, as_flags, long_flag
from mirror.policy import secrets
from mirror.policy.reach import Reach
from mirror.store import scrubbing
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.urls import archived, naming

_STILL_WIDER = (
    "The copy already reaches further from {url}, and its updates still will. To narrow it, give "
    "the same options to: mirror update {folder}"
)


class Settings:
    """The start URLs and options as they were given, before the copy has had its say."""

    def __init__(
        self,
        starts: Sequence[str],
        given: Mapping[str, Any],
        *,
        is_update: bool = False,
        resumes: bool = False,
    ) -> None:
        """With `resumes`, the run carries on the copy's last round even if that is complete."""
        self.resumes = resumes
        self.is_partial = False  # Whether the run leaves out some of what the copy should hold.
        self._is_update = is_update
        if not is_update:
            starts, given = with_archives(starts, given)
        self._typed = [urls.parse_typed(each) for each in starts]
        if not self._typed:
            raise UsageError("No start URL was given.")
        self.options = Options.build(given)
        self._given = given
        self._may_be_http = not any(urls.has_scheme(each) or ":443" in each for each in starts)
        self._reached = {typed.url: secrets.without_tokens(typed.url) for typed in self._typed}
        if len(set(self.starts)) < len(self._reached):
            raise UsageError("Two start URLs differ only in a token. Give one of them.")
        self.reaches = dict.fromkeys(self.starts, Reach().changed_by(self._given_reach()))
        self._client: Client | None = None
        self._scratch: Path | None = None

    @classmethod
    def of_copy(cls, root: Path, given: Mapping[str, Any], resumes: bool = False) -> Self:
        """For an update: the start URLs are those that the copy remembers."""
        with Snapshot.read(root) as copy:
            starts, facts = copy.starts, copy.facts
        if not starts:
            raise UsageError("This copy was stopped before it began. Give its URL again.")
        limits = {}
        if facts.state is Round.OPEN:  # The limits of the run that stopped still hold.
            limits = dict(zip(("max_pages", "max_file_size"), facts.limits, strict=True))
        if given.get("archive"):
            _, given = with_archives(starts, given)
        options = {**limits, **given, "directory": root, "host_directory": False}
        return cls(starts, options, is_update=True, resumes=resumes)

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
        given = self._given_with_archive(store)
        if not (self.options.archive or store.options.archive):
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
        is_first_login = secrets.is_login(self.options, self._typed) and not store.facts.signed_in
        if is_first_login and store.options.explore is True and given.get("explore") is not True:
            # What was asked of a stranger's copy is no leave to press buttons with a login.
            store.propose(options={**store.facts.options, "explore": AUTO})
        options, inherited = merge(store, given, self._is_update)
        inherited += self._choose_reaches(store, stats)
        if inherited:
            stats.notice(f"The copy remembers: {shlex.join(inherited)} (--forget drops them).")
        store.propose(
            origin=store.origin if store.paths else urls.origin(starts[0]), latest_starts=starts
        )
        if options.archive:
            from mirror.archives import sources

            self._client = sources.client(options, self._typed, stats.notice)
        else:
            self._client = Client(options, self._typed, self._client)
        return options, self._client

    def _given_with_archive(self, store: Store) -> Mapping[str, Any]:
        """The given options, over an archive's defaults. Even --forget keeps a copy's archive."""
        kept = store.options.archive if store.paths else ()
        archive = self.options.archive if "archive" in self._given else kept
        if not archive or (kept and not self.options.forget):
            return self._given
        if store.paths and not kept:
            raise UsageError(
                f"{store.root} holds a copy of the live site. Choose another folder (-P)."
            )
        from mirror.archives import sources

        return {**sources.defaults(archive), **self._given, "archive": archive}

    def _given_reach(self) -> dict[str, Any]:
        return {name: getattr(self.options, name) for name in REACH if name in self._given}

    def _choose_reaches(self, store: Store, stats: Stats) -> list[str]:
        """Decide each start URL's reach, for this run and for later ones.

        Returns, as flags, what the widest one only remembers.
        """
        given, stored, kept = self._given_reach(), store.reaches, store.reaches
        self.reaches = {}
        for url in self.starts:
            old = None if self.options.forget else stored.get(url)
            if old is None or (old.page and not self._is_update):
                reach = Reach().changed_by(given)
            else:
                reach = old.changed_by(given)
            self.reaches[url] = kept[url] = reach
            # Giving a URL adds to a copy. It never makes a finished one narrower.
            if old and not self._is_update and url not in store.unfinished:
                kept[url] = old.joined(reach)
                if kept[url] != reach and not reach.page:
                    stats.notice(_STILL_WIDER.format(url=url, folder=store.root))
        self.is_partial = self.reaches != kept
        widened = [url for url in self.starts if kept[url] != stored.get(url)]
        typed = set() if self._is_update else set(map(store.key, self.starts))
        store.propose(
            starts=list(kept),
            reaches=kept,
            unfinished=list(dict.fromkeys([*store.unfinished, *widened])),
            removed=[part for part in store.facts.removed if part not in typed],
            purged=[part for part in store.facts.purged if part not in typed],
        )
        first = min(self.reaches.values(), key=Reach.narrowness)._asdict()
        return as_flags(
            {name: value for name, value in first.items() if value and name not in given}
        )

    def _choose_scheme(self, store: Store, stats: Stats) -> None:
        """A site typed with no scheme may have no https. A copy made over https keeps to it."""
        may_change = self._may_be_http and not (store.paths and store.origin.startswith("https:"))
        self._may_be_http = False
        if may_change and scheme.needs_http(self._typed, self.options):
            host = urls.domain(self._typed[0].url)
            stats.notice(f"{host} does not answer on https, so http is used.")
            self._reached = {url: url.replace("https:", "http:", 1) for url in self._reached}
            self._typed = [typed._replace(url=self._reached[typed.url]) for typed in self._typed]


def with_archives(
    starts: Sequence[str], given: Mapping[str, Any]
) -> tuple[Sequence[str], Mapping[str, Any]]:
    """Start URLs that name an archive become the site's own, and the option `archive`."""
    if not (Options.build(given).archive or any(map(archived.is_in_archive, starts))):
        return starts, given
    from mirror.archives import sources

    return sources.resolve(starts, given)


def merge(
    store: Store, given: Mapping[str, Any], is_update: bool = False
) -> tuple[Options, list[str]]:
    """Returns the options for a run, and as flags those that were only remembered."""
    saved = store.options.remembered() if store.paths else {}
    lasting = (*LAYOUT, "archive")
    kept = {n: v for n, v in saved.items() if n in lasting or not given.get("forget")}
    given = dict(given)
    if given.get("explore") == AUTO and store.paths and not (given.get("forget") or is_update):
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
    store.propose(options=options.remembered())
    if "search_page" in given or given.get("forget"):
        store.propose(declines_search=not given.get("search_page", True))
    return options, as_flags({name: value for name, value in kept.items() if name not in given})
