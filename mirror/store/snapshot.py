"""A stored copy, for reading: where each URL is, and what the server sent for it."""

import contextlib
import hashlib
import io
import os
import zlib
from collections.abc import Iterator, Set
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from mirror import limits, urls
from mirror.errors import MirrorError, UsageError
from mirror.model import PERMANENT, Attempt, Capture, Place, Redirect, State
from mirror.options import REACH, SPECS, Options
from mirror.policy.reach import Reach
from mirror.policy.scope import Scope
from mirror.store import facts, history, journal
from mirror.store.attempts import Attempts, Listings, Skips
from mirror.store.captures import Captures, CapturesExcept, Originals
from mirror.store.facts import Round, Trial
from mirror.store.history import History
from mirror.store.journal import Journal
from mirror.store.old_files import OldFiles
from mirror.store.requests import Requests
from mirror.store.signatures import Signatures
from mirror.store.tree import Tree
from mirror.store.visits import Visits

if TYPE_CHECKING:
    from mirror.links.document import Document
    from mirror.links.html import Page


def is_copy(folder: Path) -> bool:
    return (folder / journal.FILE).is_file()


def is_running(root: Path) -> bool:
    """Whether a run has yet to end cleanly. It is False for a journal that cannot be read."""
    opened = Journal(root)
    with contextlib.suppress(MirrorError), journal.translated(root), opened.reading(as_it_is=True):
        return facts.read(opened).running
    return False


def find_copy(folder: str | PathLike[str]) -> Path:
    """The copy that a user means: the folder itself, or the only copy directly inside it."""
    root = Path(folder).expanduser()
    if is_copy(root):
        return root
    inside = sorted(filter(is_copy, root.glob("*")))
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise UsageError(f"{root} holds {len(inside)} copies. Name one, such as {inside[0]}.")
    raise UsageError(f"{root} is not a copy made by mirror: it has no {journal.FILE}.")


class Snapshot:
    """One connection to a journal, with what is looked up for every link kept in memory."""

    def __init__(self, root: Path, opened: Journal, hidden: frozenset[str] = frozenset()) -> None:
        self.root = root
        self.tree = Tree(root)
        self._hidden = hidden
        self.captures = CapturesExcept(opened, hidden) if hidden else Captures(opened)
        self.originals = Originals(opened)
        self.attempts = Attempts(opened)
        self.requests = Requests(opened)
        self.skips = Skips(opened)
        self.listings = Listings(opened)
        self.visits = Visits(opened)
        self.signatures = Signatures(opened, self.document)
        self.history = History(opened, self.signatures)
        self.old_files = OldFiles(root)
        self._journal = opened
        self._load()

    def _load(self) -> None:
        """Read what is kept in memory, as it is looked up for every link."""
        self.facts = facts.read(self._journal)
        self.paths = dict(self.captures.paths())
        rows = self._journal.run("SELECT * FROM redirects")
        self.redirects = {url: Redirect(status, location) for url, status, location in rows}

    @classmethod
    @contextlib.contextmanager
    def read(cls, folder: str | PathLike[str]) -> Iterator["Snapshot"]:
        opened = Journal(root := find_copy(folder))
        with journal.translated(root), opened.reading():
            yield Snapshot(root, opened)

    @contextlib.contextmanager
    def at(self, run: int) -> Iterator["Snapshot"]:
        """The copy as a run left it. Its originals can be read, but its files are not on disk."""
        self.history.check(run)
        with (opened := Journal(self.root)).reading(history.statements_for(run)):
            earlier = Snapshot(self.root, opened)
            earlier.facts = replace(earlier.facts, **self.facts_of(run), trial=Trial())
            yield earlier

    def without_gone(self) -> "Snapshot":
        """The copy as it would be without what the site has dropped."""
        return self._without(frozenset(self.facts.gone))

    def only(self, kept: Set[str], start: str) -> "Snapshot":
        """The copy as it would be with only some of its URLs, and one of those to start from."""
        view = self._without(frozenset(self.paths.keys() - kept))
        unfinished = [start] if self.unfinished else []
        view.facts = replace(
            self.facts, starts=[start], latest_starts=[start], unfinished=unfinished
        )
        view.redirects = {
            url: redirect for url, redirect in self.redirects.items() if self.place(url).url in kept
        }
        return view

    def _without(self, left_out: frozenset[str]) -> "Snapshot":
        view = Snapshot(self.root, self._journal, self._hidden | left_out)
        view.facts = self.facts
        view.redirects = self.redirects
        return view

    def hides(self, url: str) -> bool:
        """Whether a URL is saved, but left out of this view of the copy."""
        return url in self._hidden

    def facts_of(self, run: int) -> dict[str, Any]:
        """The fields of `Facts` that go with a run's responses, as that run left them."""
        ended = next(each for each in self.history.runs() if each.number == run)
        stored = self.history.facts(run)
        unfinished, state = self.starts, Round.OPEN
        if ended.finished:
            unfinished, state = [], Round.COMPLETE
        # A run of an older format stored none of these.
        assumed = {"gone": [], "removed": [], "unfinished": unfinished, "complete_at": ended.at}
        own = {name: stored[name] for name in facts.OF_RUN if name in stored}
        return {**assumed, **own, "state": state}

    def latest(self) -> "Snapshot":
        """This snapshot or, if a run has ended or a gap been filled since, a new one."""
        if self._journal.catch_up():
            return Snapshot(self.root, self._journal)
        now = facts.read(self._journal)
        is_current = (now.last_run, now.filled) == (self.facts.last_run, self.facts.filled)
        return self if is_current else Snapshot(self.root, self._journal)

    @property
    def origin(self) -> str:
        return self.facts.origin

    @property
    def starts(self) -> list[str]:
        return list(self.facts.starts)

    @property
    def reaches(self) -> dict[str, Reach]:
        """Each start URL's. An older format had one for all, among the options."""
        stored, shared = self.facts.reaches or {}, Reach().changed_by(self.facts.options)
        return {url: Reach(*stored.get(url, shared)) for url in self.facts.starts}

    @property
    def unfinished(self) -> list[str]:
        """The start URLs from which links may lead to something that was never asked for."""
        if self.facts.unfinished is not None:
            return list(self.facts.unfinished)
        is_open, round = self.facts.state is Round.OPEN, self.facts.round
        has_changes = self.captures.added(round, 1)[0] or self.captures.changed(round, 1)[0]
        return self.starts if is_open and has_changes else []

    @property
    def removed(self) -> list[str]:
        return [*self.facts.removed, *self.facts.purged]

    @property
    def options(self) -> Options:
        saved = self.facts.options
        return Options.build({n: v for n, v in saved.items() if n in SPECS and n not in REACH})

    def scope(self) -> Scope:
        """What the copy should hold."""
        return Scope(self.options, self.reaches or {self.origin: Reach()}, self.removed)

    @property
    def main_start(self) -> str:
        """Of the start URLs that are saved, the first with the widest reach."""
        reaches = self.reaches
        ranked = sorted(reaches, key=lambda url: reaches[url].narrowness())
        return next((url for url in ranked if self.place(url).path), next(iter(ranked), ""))

    @property
    def home(self) -> str:
        """The path of the page to open first, or nothing."""
        return self.place(self.main_start).path

    def failures(self) -> list[Attempt]:
        """The URLs whose last request failed, and that the copy still refers to."""
        failed = [
            each for each in self.attempts.having(State.FAILED) if not self.hides(each.referrer)
        ]
        if self.facts.unfinished is None:  # An older format kept those of earlier rounds too.
            return [each for each in failed if each.round == self.facts.round]
        return [
            each
            for each in failed
            if each.round == self.facts.round or not self.paths.get(each.url)
        ]

    def count_gone(self) -> int:
        """The files that the site has dropped: those that are kept, and those just pruned."""
        return (
            sum(bool(self.paths.get(url)) for url in self.facts.gone) + self.facts.last_run.pruned
        )

    def homes(self) -> dict[str, str]:
        """By origin, the address of each start page of the site's own that is saved."""
        saved = filter(None, map(self.capture_at, self.facts.starts))
        own = (each.address for each in saved if each.url.startswith(self.origin + "/"))
        return {urls.origin(address): address for address in own}

    def journal_size(self) -> int:
        """In bytes, as its one file will be when no run has it open."""
        value = self._journal.value
        return int(value("PRAGMA page_count") * value("PRAGMA page_size"))

    def key(self, url: str) -> str:
        """The site's own URLs are filed under one origin, whichever alias a link uses."""
        origin = self.facts.origin
        if not origin or url.startswith(origin + "/") or urls.domain(url) != urls.domain(origin):
            return url
        return origin + urls.target(url)

    def place(self, url: str) -> Place:
        """A passing redirect, as to a maintenance page, does not displace a saved page."""
        url, fragment = url if url in self.paths else self.key(url), ""
        saved = Place(url, self.paths.get(url, ""))
        if url not in self.redirects:
            return saved
        for _ in range(limits.REDIRECTS + 1):
            status, target = self.redirects.get(url, (0, ""))
            path = self.paths.get(url, "")
            if not target or (path and status not in PERMANENT):
                return Place(url, path, fragment) if path or not saved.path else saved
            target, _, own = target.partition("#")
            url, fragment = self.key(target), own or fragment
        return saved

    def capture_at(self, url: str) -> Capture | None:
        """What a link to a URL shows."""
        return self.captures.get(self.place(url).url)

    def hops(self, url: str) -> list[str]:
        """A URL and each one that it redirects to, whether or not anything is saved there."""
        hops = [self.key(url)]
        while hops[-1] in self.redirects and len(hops) <= limits.REDIRECTS:
            hops.append(self.key(self.redirects[hops[-1]].target))
        return hops

    def original(self, capture: Capture, checks_digest: bool = False) -> BinaryIO | None:
        """The body as the server sent it, decompressed. None if it is missing or of another size.

        With `checks_digest` it is read through first, and is also None if any byte has changed.
        """
        try:
            body = self._stored_body(capture)
        except (OSError, zlib.error):
            return None
        if body is None:
            return None
        is_intact = body.seek(0, os.SEEK_END) == capture.size
        if is_intact and checks_digest:
            body.seek(0)
            is_intact = hashlib.file_digest(body, "sha256").hexdigest() == capture.digest
        if not is_intact:
            body.close()
            return None
        body.seek(0)
        return body

    def body(self, capture: Capture, checks_digest: bool = False) -> bytes | None:
        """As `original`, for a body that is small enough to hold."""
        if (original := self.original(capture, checks_digest)) is None:
            return None
        with original:
            return original.read()

    def is_stored(self, capture: Capture) -> bool:
        """Whether every byte of the server's body is kept."""
        if original := self.original(capture, checks_digest=True):
            original.close()
        return original is not None

    def _stored_body(self, capture: Capture) -> io.BytesIO | io.BufferedReader | None:
        if capture.is_parsed:
            data = self.originals.get(capture.digest)
            return None if data is None else io.BytesIO(data)
        if file := self.old_files.find(capture.digest):
            return file.open("rb")
        path = self.captures.path_today(capture)
        return self.tree.open(path) if path else None

    def rendered(self, capture: Capture) -> bytes | None:
        """A page as a browser showed it, if that differs much from its original.

        It is HTML in UTF-8, with a byte order mark.
        """
        return self.visits.rendered(capture)

    def document(self, capture: Capture) -> "Document | None":
        """The original, parsed, if it is of a kind and a size that we parse."""
        from mirror.links.document import Document

        data = self.originals.get(capture.digest) if capture.is_parsed else None
        if data is None:
            return None
        refresh = capture.headers.get("refresh", "")
        return Document(data, capture.address, capture.kind, capture.charset, refresh=refresh)

    def page(self, capture: Capture) -> "Page | None":
        """The original as a page, if it is one."""
        document = self.document(capture)
        return document.page if document else None
