"""A copy, open for writing. The journal commits first, and only then do files take their names.

So a crash leaves either a file that the journal knows, or a staged one that the next run places.
"""

import contextlib
import hashlib
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from pathlib import Path

from mirror.errors import DiskError, disk_error
from mirror.model import Capture, Links
from mirror.policy import claims
from mirror.store import journal
from mirror.store.journal import Journal
from mirror.store.snapshot import Snapshot, is_parsed
from mirror.store.tree import Tree, digest_of
from mirror.urls.naming import STATE

_ESCAPES = re.compile(r"^/|[\\:]|(^|/)\.\.(/|$)")


class Store(Snapshot):
    def __init__(self, root: Path, opened: Journal) -> None:
        super().__init__(root, opened)
        self.tree = Tree(root)
        self.partial_folder = root / STATE / "partial"
        self.in_the_way: list[str] = []  # Files of the user's, under names that we wanted.
        self._doomed: list[str] = []
        self._index_names()

    @classmethod
    @contextlib.contextmanager
    def open(cls, root: Path) -> Iterator["Store"]:
        """Lock the copy, making it if need be. One that ends up empty is removed again."""
        file = root / STATE / journal.FILE
        try:
            made = [folder for folder in (root, *root.parents) if not os.path.lexists(folder)]
            if (root / STATE).is_symlink():
                raise DiskError(f"{root / STATE} is a symbolic link. Move it away and run again.")
            file.parent.mkdir(parents=True, exist_ok=True)
            with _locked(root), journal.translated(root), contextlib.ExitStack() as last:
                if not file.exists():
                    Journal.create(file)
                with contextlib.closing(Journal(file, writable=True)) as opened:
                    store = cls(root, opened)
                    store._recover()
                    last.callback(store._remove_if_empty, made)
                    yield store
                    opened.set("running", False)
                    store.commit()
        except OSError as error:
            raise disk_error(error, root) from None

    def commit(self) -> None:
        if self._doomed:  # Or a crash would leave them behind, to pass for the user's own.
            self.journal.set("doomed", self._doomed)
        self.journal.commit()
        if self._doomed:
            while self._doomed:
                self.tree.remove(self._doomed.pop())
            self.journal.set("doomed", [])
            self.journal.commit()
        self.tree.place()

    def is_intact(self, capture: Capture) -> bool:
        """Whether the file is there and of the right size. `mirror verify` reads the bytes."""
        return not capture.path or self.tree.size(capture.path) == capture.file_size

    def is_in_place(self, capture: Capture) -> bool:
        """Whether the file is intact, or will be after the next commit."""
        return self.tree.is_staged(capture.url) or self.is_intact(capture)

    def can_restore(self, capture: Capture) -> bool:
        """Whether we could do without the server's body."""
        if is_parsed(capture.media_type, capture.size):
            return self.journal.has_original(capture.digest)
        return bool(capture.file_digest or not capture.path) and self.is_intact(capture)

    def name(self, capture: Capture, links: Links, old: Capture | None) -> str:
        """A path for a new or changed capture: its old one, a twin's, or a fresh one."""
        if old and old.path and old.preferred == capture.preferred and not self._sharers[old.path]:
            return old.path
        if old:
            self.unname(old)
        if (holder := self._claims.holder(capture.preferred)) and holder != capture.url:
            twin = self.journal.capture(holder)
            same = twin and twin.digest == capture.digest and twin.path == capture.preferred
            if same and self.journal.links(holder) == links:
                self._sharers[capture.preferred] += 1
                return capture.preferred
        if not holder and self.tree.occupied(capture.preferred, as_folder=False):
            self.in_the_way.append(capture.preferred)
        return self._claims.claim(capture.preferred, capture.url)

    def unname(self, old: Capture) -> None:
        """Remove a capture's file with the next commit, unless a twin still needs it."""
        if self._sharers[old.path]:
            self._sharers[old.path] -= 1
        elif old.path:
            self._doomed.append(old.path)

    def put(self, capture: Capture, links: Links) -> None:
        self.journal.put_capture(capture, links)
        self.paths[capture.url] = capture.path

    def write(self, capture: Capture, content: bytes | Path, replaces: bool = False) -> Capture:
        """Stage a capture's file. Returns the capture with that file's size and digest."""
        self.tree.stage(capture.url, capture.path, content, _modified(capture), sync=replaces)
        if isinstance(content, Path):
            return capture._replace(file_size=capture.size, file_digest=capture.digest)
        digest = hashlib.sha256(content).hexdigest()
        return capture._replace(file_size=len(content), file_digest=digest)

    def drop(self, capture: Capture) -> None:
        self.unname(capture)
        self.journal.drop_capture(capture.url)
        del self.paths[capture.url]

    def redirect(self, url: str, status: int = 0, target: str = "") -> None:
        """Record where a URL leads, or with no target that it no longer redirects."""
        if target:
            self.redirects[url] = status, target
            self.journal.put_redirect(url, status, target)
        elif self.redirects.pop(url, None):
            self.journal.drop_redirect(url)

    def settle(self) -> None:
        """Move files whose names were won by timing to the names that the facts give them."""
        self.commit()
        if not self.journal.has_contested_names():
            return
        ours = self._claims

        def foreign(path: str, as_folder: bool) -> bool:
            return not ours.has(path) and self.tree.occupied(path, as_folder)

        def twins(first: str, second: str) -> bool:
            return self.journal.links(first) == self.journal.links(second)

        wishes = map(claims.Wish._make, self.journal.name_wishes())
        starts = {self.place(url).url for url in self.starts}
        names = claims.settle(wishes, starts, twins, foreign)
        moves = {url: path for url, path in names.items() if path != self.paths[url]}
        staying = {path for url, path in names.items() if url not in moves}
        for url, path in moves.items():
            if self.paths[url] in staying:
                self.tree.copy(url, self.paths[url], path)
            else:
                self.tree.restage(url, self.paths[url], path)
        for url, path in moves.items():
            self.journal.change(url, path=path, stamp="")
            self.paths[url] = path
        self.commit()
        self._index_names()

    def clear_partials(self) -> None:
        for name in os.listdir(self.partial_folder):
            (self.partial_folder / name).unlink(missing_ok=True)

    def _remove_if_empty(self, made: list[Path]) -> None:
        if not self.paths and not os.listdir(self.partial_folder):
            shutil.rmtree(self.root / STATE, ignore_errors=True)
            with contextlib.suppress(OSError):
                for folder in made:
                    folder.rmdir()

    def _index_names(self) -> None:
        self._claims = claims.Claims(self.tree.occupied)
        self._sharers: Counter[str] = Counter()  # How many more URLs than one use a file.
        for url, path in self.paths.items():
            if path and self._claims.holder(path):
                self._sharers[path] += 1
            elif path:
                self._claims.hold(path, url)

    def _recover(self) -> None:
        """After a crash or a power cut: place what was staged, and distrust what was not synced."""
        doomed = self.journal.get("doomed", [])
        if any(map(_ESCAPES.search, [*self.paths.values(), *doomed])):
            raise journal.damaged(self.root, "it names a file outside the copy")
        self.tree.prepare()
        self.journal.prepare()
        self._doomed = doomed
        self.commit()
        leftovers = set(self.tree.leftovers())
        for capture in self.journal.captures() if self.journal.get("running") else ():
            if not capture.path:
                continue
            staged = self.tree.staged(capture.url)
            if staged in leftovers and digest_of(staged) == capture.file_digest:
                self.tree.put(staged, capture.path)
                leftovers.remove(staged)
            elif digest_of(self.root / capture.path) != capture.file_digest:
                self.journal.change(capture.url, file_digest="", stamp="")
        for staged in leftovers:
            os.unlink(staged)
        self.journal.set("running", True)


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


def _modified(capture: Capture) -> float | None:
    try:
        return parsedate_to_datetime(capture.headers["last-modified"]).timestamp()
    except (KeyError, ValueError, OverflowError):
        return None
