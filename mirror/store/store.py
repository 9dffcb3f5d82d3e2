"""A copy, open for writing. The journal commits first, and only then do files take their names.

So a crash leaves either a file that the journal knows, or a staged one that the next run places.
"""

import contextlib
import functools
import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from email.utils import parsedate_to_datetime
from itertools import islice
from pathlib import Path
from typing import Any

from mirror import urls
from mirror.assets.words import counted
from mirror.errors import DiskError, disk_error
from mirror.model import Capture, Fault, Links, Redirect, State, Use
from mirror.options import REACH
from mirror.policy import rules
from mirror.store import facts, journal, search_index
from mirror.store.history import Version
from mirror.store.journal import Journal
from mirror.store.names import Names
from mirror.store.retention import Retention
from mirror.store.snapshot import Snapshot, is_copy
from mirror.store.tree import Unwritten, digest_of
from mirror.urls.naming import STATE, Layout

_ESCAPES = re.compile(r"^/|[\\:]|(^|/)\.\.(/|$)")
_GAPS_KEPT = 1000  # Of each kind, with each run.
_EMPTY = hashlib.sha256().hexdigest()  # What a power cut leaves, and no edit worth keeping.


class Store(Snapshot):
    """A snapshot that can also change the copy. `open` holds the lock meanwhile."""

    def __init__(self, root: Path, opened: Journal) -> None:
        super().__init__(root, opened)
        self.partial_folder = root / STATE / "partial"
        self._names = Names(self.paths, self.captures, self.tree)
        self._retention = Retention(opened, self.history, self.signatures)
        self._layout: Layout | None = None
        self._in_the_way: list[str] = []
        self._set_aside: dict[str, str] = {}
        self._unwritten: list[Unwritten] = []
        self._removing = list(self.facts.removing)
        self._proposed: dict[str, Any] = {}
        self._has_accepted = False

    @classmethod
    @contextlib.contextmanager
    def open(cls, root: Path, previous: "Store | None" = None) -> Iterator["Store"]:
        """Lock the copy, making it if need be. One that ends up empty is removed again.

        If nobody has written since `previous`, that is used again, with no reading or checking.
        """
        try:
            made = [folder for folder in (root, *root.parents) if not os.path.lexists(folder)]
            if (root / STATE).is_symlink():
                raise DiskError(f"{root / STATE} is a symbolic link. Move it away and run again.")
            is_new = not (root / STATE).exists()
            (root / STATE).mkdir(parents=True, exist_ok=True)
            opening = previous._reopened() if previous else cls._opened(root)  # noqa: SLF001
            # Windows cannot remove an open file, so that waits for the lock and the journal.
            with contextlib.ExitStack() as unlocked, _locked(root), journal.translated(root):
                if is_new and not is_copy(root):
                    unlocked.callback(_remove_state, root, made)  # In case opening fails.
                with opening as store:
                    unlocked.pop_all()
                    unlocked.callback(store._remove_if_empty, made)  # noqa: SLF001
                    store.remember(running=True)
                    yield store
                    store.commit()
                    store.tree.sync()  # After a clean end, nothing checks the files again.
                    store.remember(running=False)
                    store.commit()
        except OSError as error:
            raise disk_error(error, root) from None

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            options, domain = self.options, urls.domain(self.origin)
            restrict = tuple(mode.lower() for mode in options.restrict_file_names)
            self._layout = Layout(
                domain, options.cut_dirs, options.flat, restrict, options.content_disposition
            )
        return self._layout

    def notices(self) -> Iterator[str]:
        """What has become of the user's own files and edits, for the user to read."""
        for path, kept in self._set_aside.items():
            yield f"{path} was not as mirror had left it. That version is kept as {kept}."
        if others := self._in_the_way:
            yield (
                f"{counted(len(others), 'file')} of your own stayed in place, such as {others[0]}. "
                "The site's version is beside each, with ~ in its name."
            )

    def set_aside(self, path: str, digest: str) -> None:
        """Keep a file that may hold the user's edits, before it is replaced."""
        self._set_aside[path] = self.old_files.set_aside(path, digest)

    def discard_edits(self, path: str) -> None:
        self._set_aside.pop(path, None)
        self.old_files.discard_set_aside(path)

    def remember(self, **changes: Any) -> None:
        """The keywords are fields of `Facts`."""
        self.facts = facts.write(self._journal, self.facts, **changes)
        self._layout = None

    def propose(self, **changes: Any) -> None:
        """Use some facts for this run, but store them only if `accept` is called.

        So a run that achieves nothing, as with a mistyped URL, leaves the copy's settings alone.
        """
        self.facts = replace(self.facts, **changes)
        self._layout = None
        self._proposed |= changes
        if not self.paths or self._has_accepted:
            self.accept()

    @property
    def has_proposals(self) -> bool:
        return bool(self._proposed)

    def accept(self) -> None:
        self._has_accepted = True
        if self._proposed:
            proposed, self._proposed = self._proposed, {}
            self.remember(**proposed)

    def withdraw(self) -> bool:
        """Go back to the stored facts. Returns whether any were still only proposed."""
        self._has_accepted = False
        if not self._proposed:
            return False
        self._proposed, self._layout = {}, None
        self.facts = facts.read(self._journal)
        return True

    def commit(self) -> None:
        if self._removing:  # Or a crash would leave them behind, to pass for the user's own.
            self.remember(removing=list(self._removing))
        self._journal.commit()
        if self._removing:
            while self._removing:
                self.tree.remove(self._removing.pop())
            self.remember(removing=[])
            self._journal.commit()
        self._place()

    def take_unwritten(self) -> list[Unwritten]:
        """The files that could not be given their names since this was last asked."""
        self._note_unwritten()
        unwritten, self._unwritten = self._unwritten, []
        return unwritten

    def is_intact(self, capture: Capture) -> bool:
        """Whether the file is there and of the right size. `mirror verify` reads the bytes."""
        return not capture.path or self.tree.size(capture.path) == capture.file_size

    def is_in_place(self, capture: Capture) -> bool:
        """Whether the file is intact, or will be after the next commit."""
        return self.tree.is_staged(capture.path) or self.is_intact(capture)

    def has_body(self, capture: Capture) -> bool:
        """Whether we could do without the server's."""
        if capture.is_parsed:
            return capture.digest in self.originals
        return bool(capture.file_digest or not capture.path) and self.is_in_place(capture)

    def name(self, capture: Capture, links: Links, old: Capture | None) -> Capture:
        """Give a new or changed capture a file: its old one, a twin's, or a fresh one."""
        if old and old.path:
            self._preserve(old)
            if old.preferred == capture.preferred and not self._names.is_shared(old.path):
                return capture._replace(
                    path=old.path, file_size=old.file_size, file_digest=old.file_digest
                )
            self._release(old)
        if self._names.is_foreign(capture.preferred):
            self._in_the_way.append(capture.preferred)
        return capture._replace(path=self._names.give(capture, links))

    def sharers(self, capture: Capture) -> list[str]:
        """The URLs that have a capture's file. It is converted as for the first."""
        return self._names.sharers(capture.path) or [capture.url]

    def put(self, capture: Capture, links: Links) -> None:
        self.captures.put(capture, links)
        self.paths[capture.url] = capture.path

    def relink(self, capture: Capture, links: Links) -> None:
        """Give a saved page other links. It is converted again if it must now hold one of them."""
        stored = self.captures.links(capture.url)
        plain = (url for url, use in stored.items() if not Use.is_inlined(use))
        if any(Use.is_inlined(links.get(url, 0)) for url in plain):
            capture = capture._replace(conversion="")
        self.put(capture, links)

    def fill(self, page: str, links: Links) -> None:
        """Note what a page turned out to need. Every later run follows these links too."""
        old = self.facts.filled.get(page, {})
        new = {url: use | old.get(url, 0) for url, use in links.items()}
        self.remember(filled={**self.facts.filled, page: {**old, **new}})

    def write(self, capture: Capture, content: bytes | Path) -> Capture:
        """Stage a capture's file. Returns the capture with that file's size and digest."""
        if isinstance(content, Path):
            new = capture._replace(file_size=capture.size, file_digest=capture.digest)
        else:
            digest = hashlib.sha256(content).hexdigest()
            new = capture._replace(file_size=len(content), file_digest=digest)
        if capture.is_parsed:  # Any other is written only after `name` has seen to the old one.
            self._preserve(capture, new.file_digest)
        is_only_copy = bool(capture.file_digest) and not capture.is_parsed
        modified = _timestamp(capture.headers.get("last-modified", ""))
        self.tree.stage(capture.url, capture.path, content, modified, sync=is_only_copy)
        return new

    def drop(self, capture: Capture) -> None:
        self._preserve(capture)
        self._release(capture)
        self.captures.drop(capture.url)
        del self.paths[capture.url]

    def put_redirect(self, url: str, status: int, location: str) -> None:
        self.redirects[url] = Redirect(status, location)
        sql = """INSERT INTO redirects VALUES (?1, ?2, ?3)
                 ON CONFLICT (url) DO UPDATE SET status = ?2, target = ?3"""
        self._journal.run(sql, url, status, location)

    def drop_redirect(self, url: str) -> None:
        if self.redirects.pop(url, None):
            self._journal.run("DELETE FROM redirects WHERE url = ?", url)

    def settle(self) -> None:
        """Move files whose names were won by timing to the names that the facts give them."""
        self.commit()
        shared = dict(self._ignored_queries())
        if not (shared or self.captures.has_contested_names()):
            return
        names = self._names.settled({self.place(url).url for url in self.starts}, shared)
        moves = {url: path for url, path in names.items() if path != self.paths[url]}
        staying = {path for url, path in names.items() if url not in moves}
        for url, path in moves.items():
            if self.paths[url] in staying:
                self.tree.copy(url, self.paths[url], path)
            else:
                self.tree.restage(url, self.paths[url], path)
        for url, path in moves.items():
            self.captures.change(url, path=path, conversion="")
            self.paths[url] = path
        self.commit()
        self._names = Names(self.paths, self.captures, self.tree)

    def put_back(self, versions: Mapping[str, Version]) -> None:
        """Make some URLs what they once were. Files that need converting are left to a Builder."""
        leaving: dict[str, Capture] = {}
        for url in versions:
            if current := self.captures.get(url):
                self._preserve(current)
                leaving[current.path] = current
                self.captures.drop(url)
                del self.paths[url]
        self._names = Names(self.paths, self.captures, self.tree, earlier=self._names)
        for url, (capture, redirect, links) in versions.items():
            if redirect:
                self.put_redirect(url, *redirect)
            else:
                self.drop_redirect(url)
            if capture:
                self.put(self._with_file_again(capture, leaving), links)
        for path in leaving.keys() - {"", *self.paths.values()}:
            self.tree.unstage(path)
            self._removing.append(path)
        self.captures.pin_names()
        self._names = Names(self.paths, self.captures, self.tree)

    def seal_open_run(self) -> None:
        """Make what a stopped run changed a run of its own."""
        self.history.end(self._facts_of_run(), not self.unfinished, seals=True, restored=0)

    def end_run(self, seals: bool = True, restored: int = 0) -> None:
        """Enter the open run in the history, and commit. Files go only once no row needs them."""
        self.history.end(self._facts_of_run(), not self.unfinished, seals, restored)
        self._retention.trim(self.options.history)
        self.originals.drop_unused()
        self.signatures.drop_unused()
        if seals:  # Or a request may still be waiting in the queue.
            self.requests.drop_unused()
        self.commit()
        self.old_files.trim(self._retention.bodies(), self._retention.needed_bodies())

    def put_back_gaps(self, run: int) -> None:
        """Make what has failed, and what limits have cut, what it was after a run."""
        for attempt in self.attempts.having(State.FAILED):
            self.attempts.drop(attempt.url)
        for skip in list(self.skips.by_rules(rules.CUTTING)):
            self.skips.drop(skip.url)
        stored = self.history.facts(run)
        for row in stored.get("failed", ()):
            self.attempts.put_row(row)
        for row in stored.get("skipped", ()):
            self.skips.put(*row)

    @contextlib.contextmanager
    def rewriting(self) -> Iterator[Journal]:
        """For changing every run at once. What is taken out leaves no byte in `.mirror/`."""
        self.history.stop_watching()
        self.remember(must_wipe=True)
        yield self._journal
        self.originals.drop_unused()
        self.history.watch()
        self._load()
        self.commit()
        self._names = Names(self.paths, self.captures, self.tree)
        self._wipe()

    def replace_file(self, old: Capture, new: Capture) -> Capture:
        """While rewriting, give a URL's file another name or body. Returns what to store."""
        if (old.path, old.digest) == (new.path, new.digest):
            return new
        self._preserve(old)
        if new.path != old.path:
            self._release(old)
            new = new._replace(path=self._names.give_back(new), file_size=0, file_digest="")
        return new if new.is_parsed else self._restaged(new)

    def clear_partials(self) -> None:
        for name in os.listdir(self.partial_folder):
            with contextlib.suppress(FileNotFoundError, PermissionError):
                (self.partial_folder / name).unlink()

    @classmethod
    @contextlib.contextmanager
    def _opened(cls, root: Path) -> Iterator["Store"]:
        with (opened := Journal(root)).writing():
            opened.check()
            opened.migrate()
            store = cls(root, opened)
            store.history.watch()
            store._recover()
            store._upgrade_facts()
            yield store

    @contextlib.contextmanager
    def _reopened(self) -> Iterator["Store"]:
        with self._journal.writing():
            if facts.read(self._journal).writer == self.facts.writer and not self.facts.running:
                self._journal.prepare()
                self.history.watch()
                yield self
                return
        with self._opened(self.root) as store:
            yield store

    def _facts_of_run(self) -> dict[str, Any]:
        """With what the run lacks, so that a restore brings back its verdict too."""
        failed = sorted(self.failures(), key=lambda each: each.fault is Fault.GONE)
        skipped = (
            each for each in self.skips.by_rules(rules.CUTTING) if not self.paths.get(each.url)
        )
        return self.facts.of_run() | {
            "failed": failed[:_GAPS_KEPT],
            "skipped": list(islice(skipped, _GAPS_KEPT)),
        }

    def _upgrade_facts(self) -> None:
        """Store what an older format left to be worked out, before anything can change it."""
        if self.facts.unfinished is None:
            for attempt in set(self.attempts.having(State.FAILED)) - set(self.failures()):
                if attempt.url not in self.paths:
                    self.attempts.drop(attempt.url)
            self.remember(
                reaches=self.reaches,
                unfinished=self.unfinished,
                options={n: v for n, v in self.facts.options.items() if n not in REACH},
                complete_at=self.facts.last_run.at,
            )

    def _ignored_queries(self) -> Iterator[tuple[str, str]]:
        """Each URL whose query changes nothing, with the name that its page's first URL prefers."""
        for url, *others in self.captures.equal_but_for_query():
            first = self.captures.get(url)
            document = self.document(first) if first else None
            # A script can make something of a query that the server ignored.
            if first and document and document.page and not document.page.may_read_query:
                links = self.captures.links(url)
                same = (other for other in others if self.captures.links(other) == links)
                yield from ((other, first.preferred) for other in same)

    def _preserve(self, old: Capture, successor: str = "") -> None:
        """Keep a file that is about to go, unless it can be made again from its original."""
        if not old.path or self.tree.is_staged(old.path) or self.tree.size(old.path) is None:
            return
        found = digest_of(self.root / old.path)
        if found == old.digest and not old.is_parsed:
            self.old_files.keep_version(old.path, found)
        elif found not in ("", _EMPTY, old.file_digest, successor):
            is_twins = self._names.is_shared(old.path) and self.captures.has_file(old.path, found)
            # It is the version before, if its successor could not be written.
            is_earlier = not old.file_digest and self.old_files.find(found)
            if not (is_twins or is_earlier or self.tree.is_front_page(old.path)):
                self.set_aside(old.path, found)

    def _with_file_again(self, capture: Capture, leaving: Mapping[str, Capture]) -> Capture:
        if not capture.path:
            return capture
        if self._names.is_foreign(capture.path):
            self._in_the_way.append(capture.path)
        path = self._names.give_back(capture)
        # These two say what is on disk under the name, so that it does not pass for an edit.
        there = leaving.get(path) or self.captures.get(self.sharers(capture._replace(path=path))[0])
        size, digest = (there.file_size, there.file_digest) if there else (0, "")
        new = capture._replace(path=path, file_size=size, file_digest=digest, conversion="")
        return new if new.is_parsed else self._restaged(new)

    def _restaged(self, capture: Capture) -> Capture:
        """Stage a file that is its own original, from the earlier versions."""
        if (source := self.original(capture, checks_digest=True)) is None:
            return capture._replace(file_size=capture.size, file_digest="")
        draft = self.partial_folder / capture.digest
        with source, draft.open("wb") as target:
            shutil.copyfileobj(source, target)
        return self.write(capture, draft)

    def _wipe(self) -> None:
        """It is done again after a kill, for as long as the fact says so."""
        self.clear_partials()
        self.old_files.trim(self._retention.bodies(), set(self._retention.bodies()))
        (self.root / STATE / search_index.FILE).unlink(missing_ok=True)
        self._journal.wipe_free_pages()
        self.remember(must_wipe=False)
        self._journal.commit()

    def _release(self, old: Capture) -> None:
        """Remove a capture's file with the next commit, unless a twin still needs it."""
        if old.path and self._names.release(old.path, old.url):
            self.tree.unstage(old.path)
            self._removing.append(old.path)

    def _place(self) -> None:
        self.tree.place()
        if self._note_unwritten():
            self._journal.commit()

    def _note_unwritten(self) -> bool:
        unwritten = self.tree.take_unwritten()
        for each in unwritten:  # So that the next run tries again.
            self.captures.change(each.url, file_digest="", conversion="")
        self._unwritten += unwritten
        return bool(unwritten)

    def _remove_if_empty(self, made: list[Path]) -> None:
        if not self.paths and not os.listdir(self.partial_folder):
            _remove_state(self.root, made)

    def _recover(self) -> None:
        """After a crash or a power cut: place what was staged, and distrust what was not synced."""
        if any(map(_ESCAPES.search, [*self.paths.values(), *self._removing])):
            raise journal.damaged(self.root, "it names a file outside the copy")
        self.tree.prepare()
        self._journal.prepare()
        self.commit()
        leftovers = defaultdict[str, list[str]](list)
        for file in sorted(self.tree.leftovers()):
            leftovers[digest_of(file)].append(file)
        for capture in self.captures if self.facts.running else ():
            if not capture.path:
                continue
            if digest_of(self.root / capture.path) == capture.file_digest:
                self.tree.note_unsynced(capture.path)
            elif capture.file_digest and leftovers.get(capture.file_digest):
                self.tree.adopt(capture.url, capture.path, leftovers[capture.file_digest].pop())
            else:
                self.captures.change(capture.url, file_digest="", conversion="")
        self._note_unwritten()
        for file in self.tree.leftovers():
            with contextlib.suppress(PermissionError):
                os.unlink(file)
        if self.facts.must_wipe:
            self._wipe()
        self.remember(writer=os.urandom(8).hex())


def _remove_state(root: Path, made: list[Path]) -> None:
    shutil.rmtree(root / STATE, ignore_errors=True)
    with contextlib.suppress(OSError):
        for folder in made:
            folder.rmdir()


def is_locked(root: Path) -> bool:
    """Whether a program is writing to the copy now."""
    try:
        with contextlib.suppress(OSError), _locked(root):
            pass
    except DiskError:
        return True
    return False


@contextlib.contextmanager
def _locked(root: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(root / STATE / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DiskError(
            f"Another mirror is already working on {root}. Wait for it to end."
        ) from None
    try:
        yield
    finally:
        lock.release()


@functools.lru_cache(maxsize=64)  # A site's files are mostly built together.
def _timestamp(date: str) -> float | None:
    try:
        return parsedate_to_datetime(date).timestamp()
    except (ValueError, OverflowError):
        return None
