"""What the journal knows of the copy as a whole: its `meta` table, as one typed value."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from mirror.store.journal import Journal, loads


class Round(StrEnum):
    """A round is one walk over the whole site, in one run or several."""

    NONE = ""
    OPEN = "open"
    COMPLETE = "complete"


@dataclass(frozen=True, slots=True)
class LastRun:
    """When the last run ended, and how."""

    at: float | None = None
    stopped: str = ""  # Why it ended early.
    pruned: int = 0
    exit_code: int = 0
    failure: str = ""  # The first that counted, if it did not end early.
    added: int = 0
    changed: int = 0
    had_wrong_start: bool = False  # It was given a URL that the site lacks, which is forgotten.


@dataclass(frozen=True, slots=True)
class Trial:
    """How the copy did in a browser, at the end of the last crawl that used one."""

    explored: int = 0  # Pages that were run on the site.
    pages: int = 0  # Pages that were tried offline.
    controls: int = 0
    failing: int = 0
    faults: Sequence[str] = ()  # The first of those.
    other: Sequence[str] = ()  # What only the server can do, and pages that could not be tried.
    no_browser: str = ""  # Why none could be used.


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    """Each field is one row of the table, in JSON."""

    origin: str = ""  # Where the site's own URLs are filed.
    starts: Sequence[str] = ()  # Every start URL that the copy has been given.
    latest_starts: Sequence[str] = ()
    # `Snapshot` works these two out for a copy of an older format, which has neither.
    reaches: Mapping[str, Sequence[Any]] | None = None  # Each start URL's `Reach`.
    unfinished: Sequence[str] | None = None  # Start URLs whose links are not all followed.
    removed: Sequence[str] = ()  # Parts of the site that the user took out.
    purged: Sequence[str] = ()  # Those that no restore brings back.
    sitemaps: Sequence[str] = ()
    robots: str = ""  # The site's robots.txt, as it was last read.
    options: Mapping[str, Any] = field(default_factory=dict)
    signed_in: bool = False
    declines_search: bool = False  # Whether --no-search-page was given.
    round: int = 0
    state: Round = Round.NONE
    bounds: Sequence[int] | None = None  # --max-pages and --max-file-size, if they cut the round.
    limits: Sequence[int] = (0, 0)  # Those two options, as the last run had them.
    complete_at: float | None = None  # When a run last went through the site without failing.
    gone: Sequence[str] = ()  # What the site has dropped, and the copy keeps.
    last_run: LastRun = field(default_factory=LastRun)
    explored: int = 0  # The last round whose pages a browser has sampled.
    trial: Trial = field(default_factory=Trial)
    filled: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # Links found by use.
    scanner: int | None = None  # The version of the scanners that found the stored links.
    runtime: str = ""  # The digest of the runtime as it was written.
    writer: str = ""  # Changes whenever another program opens the copy to write.
    running: bool = False  # Whether a run has yet to end cleanly.
    removing: Sequence[str] = ()  # Files that the last commit freed.
    must_wipe: bool = False  # Whether free pages may hold what was to leave no trace.

    def of_run(self) -> dict[str, Any]:
        """Those that belong with a run's responses, and come back with them."""
        return {name: getattr(self, name) for name in OF_RUN}


OF_RUN = (
    "starts",
    "latest_starts",
    "reaches",
    "unfinished",
    "removed",
    "gone",
    "bounds",
    "complete_at",
)
_KEYS = {each.name: each.name for each in fields(Facts)} | {"removing": "doomed"}


def read(journal: Journal) -> Facts:
    """Keys that this version does not know are ignored."""
    rows = dict(journal.run("SELECT key, value FROM meta"))
    found = {name: loads(rows[key]) for name, key in _KEYS.items() if key in rows}
    last = {name: found.get("last_run", {}).get(name) for name in asdict(LastRun())}
    found["last_run"] = LastRun(**{name: value for name, value in last.items() if value})
    found["trial"] = Trial(**{k: v for k, v in found.get("trial", {}).items() if hasattr(Trial, k)})
    found["state"] = Round(found.get("state") or "")
    return Facts(**found)


def write(journal: Journal, facts: Facts, **changes: Any) -> Facts:
    changed = replace(facts, **changes)
    rows = ((_KEYS[name], json.dumps(value, default=asdict)) for name, value in changes.items())
    journal.run_for_each("REPLACE INTO meta VALUES (?, ?)", rows)
    return changed
