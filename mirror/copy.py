"""`Copy`: everything that can be done with a copy that exists.

Each method opens the copy, does one thing and closes it again, so a `Copy` holds no file or lock.
The packages that do the work are imported when first used, so that each command starts quickly.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, overload

from mirror.errors import MirrorError, UsageError
from mirror.events import Listener, Summary
from mirror.export import formats
from mirror.export.formats import FORMATS as FORMATS
from mirror.export.formats import check_text_format as check_text_format
from mirror.export.options import ExportOptions as ExportOptions
from mirror.history import versions
from mirror.model import Links
from mirror.options import CONVERSION, Options
from mirror.results import (
    Converted,
    Diff,
    Exported,
    History,
    Hits,
    OnProgress,
    Page,
    Removed,
    Restored,
    Story,
    Versions,
    no_progress,
)
from mirror.results.status import Remembered, Status
from mirror.results.verification import Verification
from mirror.store import journal, removal
from mirror.store.snapshot import Snapshot, find_copy, is_copy, is_running
from mirror.store.store import Store, is_locked
from mirror.store.tree import Tree

SAMPLE = 20  # The pages that `verify` opens in a browser, unless it is given a number.


class Copy:
    """The copy in a folder, or the only copy directly inside it. Raises MirrorError if none is."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = find_copy(folder)
        self._is_stopping = False

    def __repr__(self) -> str:
        return f"Copy({str(self.folder)!r})"

    @staticmethod
    def exists(folder: str | PathLike[str]) -> bool:
        """Whether a folder is itself a copy."""
        return is_copy(Path(folder))

    @classmethod
    @contextlib.contextmanager
    def of_page(
        cls, url: str, *, progress: OnProgress = no_progress, **options: Any
    ) -> Iterator["Copy"]:
        """Fetch one page into a copy that the `with` block deletes. The options are a crawl's."""
        from mirror.library import one_page

        with one_page.fetched(url, options, progress) as folder:
            yield cls(folder)

    # Reading

    def status(self) -> Status:
        """Whether the copy is whole, as its journal tells. `verify` also reads every file."""
        from mirror.report import status

        with Snapshot.read(self.folder) as copy:
            return status.of(copy)

    def settings(self) -> Remembered:
        """The start URLs, options and removed parts that every update keeps to."""
        from mirror.library import remembered

        with Snapshot.read(self.folder) as copy:
            return remembered.of(copy)

    def pages(self) -> Iterator[Page]:
        """Each saved page once, those with the shortest paths first."""
        from mirror.report.names import title_of

        with Snapshot.read(self.folder) as copy:
            listed = list(copy.captures.pages())
            last_path = ""
            for url, path, _ in listed:
                if path != last_path and copy.place(url).url == url:
                    last_path = path
                    yield Page(url, path, title_of(copy, url))

    def read(self, url: str, at: int | None = None) -> bytes:
        """The bytes that the server sent for a URL, a /path or a file: today's, or run `at`'s."""
        with Snapshot.read(self.folder) as copy:
            return versions.read(copy, url, at)

    def read_as_page(self, url: str, at: int) -> bytes:
        """A page as run `at` left it, made to be shown from the folder `_mirror/.earlier/`."""
        from mirror.history import earlier

        with Snapshot.read(self.folder) as copy:
            key = versions.find_url(copy, url)
            copy.history.check(at, key)
            if (page := earlier.page(copy, key, at)) is None:
                raise UsageError(f"The copy has no page at {url} from run {at}.")
            return page

    def file(self, path: str) -> Path | None:
        """The browsable file at a path inside the copy. None if there is none, or it is a link."""
        return Tree(self.folder).find(path)

    def search(self, words: str, limit: int = 10, *, progress: OnProgress = no_progress) -> Hits:
        """The pages that have all of the words, best first. It indexes what is new beforehand."""
        from mirror.search import search

        if limit < 1:
            raise UsageError("--limit: expected a number, 1 or more.")
        with Snapshot.read(self.folder) as copy:
            return search.find(copy, words, limit, lambda pages: progress("Indexing", 0, pages))

    def why(self, url: str) -> Story:
        """How a URL was reached and where it is saved, or what left it out."""
        from mirror.report import why

        with Snapshot.read(self.folder) as copy:
            return why.explain(copy, url)

    @overload
    def history(self) -> History: ...

    @overload
    def history(self, url: str) -> Versions: ...

    def history(self, url: str | None = None) -> History | Versions:
        """The runs that changed the copy, or the versions of one URL."""
        with Snapshot.read(self.folder) as copy:
            if url is None:
                return History(tuple(copy.history.runs()), versions.size(copy))
            key = versions.find_url(copy, url)
            return Versions(key, tuple(versions.of(copy, key)))

    def diff(
        self,
        url: str = "",
        *,
        from_: int | None = None,
        to: int | None = None,
        limit: int | None = None,
    ) -> Diff:
        """What changed between two runs. By default, the last change that a reader would notice.

        With `limit`, only that many pages are compared word by word.
        """
        from mirror.history import diff

        with Snapshot.read(self.folder) as copy:
            key = versions.find_url(copy, url) if url else ""
            first, last = diff.default_span(copy, key, from_, to)
            return diff.compare(copy, first, last, key, limit)

    def verify(
        self,
        *,
        browser: bool = False,
        sample: int | None = None,
        progress: OnProgress = no_progress,
    ) -> Verification:
        """Check every file and link. `browser` also uses `sample` pages, or with 0 all of them."""
        return self._verify(browser, sample, progress)[0]

    def export(
        self,
        file: str | PathLike[str],
        *,
        format: str | None = None,
        at: int | None = None,
        progress: OnProgress = no_progress,
        **options: Any,
    ) -> Exported:
        """Write the copy in the format that is named, or else in the one that the suffix names.

        `at` is the number of an earlier run. `section` limits the export to what is at or under a
        URL or a /path, and `page` to one page. For a site, `base_url` is where it will be
        published, and `include_gone` keeps what the live site has dropped.

        An earlier export is replaced only by a whole one. From a damaged copy, what is left goes to
        NAME.incomplete.EXT, and MirrorError says so.
        """
        path, chosen = Path(file).expanduser(), ExportOptions.build(options)
        with Snapshot.read(self.folder) as copy:
            return formats.export(
                copy, path, format=format, at=at, options=chosen, progress=progress
            )

    def page_text(self, url: str = "", *, format: str = "markdown", at: int | None = None) -> str:
        """One page as `markdown`, or as `html` that needs no other file. By default, the first."""
        with Snapshot.read(self.folder) as copy:
            return formats.page_text(copy, url, format, at)

    @contextlib.contextmanager
    def serve(
        self,
        port: int | None = None,
        *,
        fill: bool = False,
        on_event: Listener | None = None,
        **options: Any,
    ) -> Iterator[str]:
        """Serve the copy on loopback for as long as the `with` block lasts. Gives its address.

        With `fill`, what a reader asks for in vain is fetched and kept. The options are for that.
        """
        from mirror.serve import serve

        if options and not fill:
            raise UsageError("A login or a connection's options are of use only with --fill.")
        with contextlib.ExitStack() as stack:
            fetch = None
            if fill:
                from mirror.library.fill import Filler

                filler = Filler(self.folder, options, on_event)
                fetch = stack.enter_context(contextlib.closing(filler)).fetch
            yield stack.enter_context(serve.listening(self.folder, port, fetch))

    def is_in_use(self) -> bool:
        """Whether a program is writing to the copy now."""
        # Trying the lock could turn a writer away, so the journal is asked first.
        return is_running(self.folder) and is_locked(self.folder)

    def revision(self) -> object:
        """A value that changes whenever the copy does. It is quick, so a caller can cache by it."""
        found = []
        for file in (journal.FILE, f"{journal.FILE}-wal"):
            with contextlib.suppress(OSError):
                status = os.stat(self.folder / file)
                found.append((status.st_mtime_ns, status.st_size))
        return found

    # Changing

    def update(self, *, on_event: Listener | None = None, **options: Any) -> Summary:
        """Fetch what has changed on the site, or carry on with a run that was stopped."""
        from mirror.crawl.settings import Settings
        from mirror.library.services import SERVICES
        from mirror.run import Mode, Run

        settings = Settings.of_copy(self.folder, options)
        with self._stoppable() as is_stopping, contextlib.closing(settings):
            run = Run(settings, SERVICES, Mode.CRAWL, listener=on_event, is_stopping=is_stopping)
            with run:
                run.add_start_urls()
                run.work()
                return run.finish()

    def repair(
        self,
        *,
        browser: bool = False,
        sample: int | None = None,
        progress: OnProgress = no_progress,
        on_event: Listener | None = None,
        **options: Any,
    ) -> Verification:
        """Rebuild damaged files, fetch what is missing, and verify. The options give a login."""
        from mirror.library.repair import Repair

        Options.build(options)
        with self._stoppable() as is_stopping:
            find_copy(self.folder)  # Or opening it would make a new one.
            repair = Repair(self.folder, options, on_event, is_stopping, progress)
            return repair.run(lambda watched: self._verify(browser, sample, watched))

    def stop(self) -> None:
        """Make `update` or `repair` keep its work and end. Safe from any thread."""
        self._is_stopping = True

    def restore(self, run: int, url: str = "") -> Restored:
        """Bring back the copy, or one URL, as a run left it. That is a run, so it can be undone."""
        from mirror.library import restore

        with self._writing() as store:
            return restore.restore(store, run, url)

    def convert(self, **options: Any) -> Converted:
        """Make the browsable files again. The options are `scripts`, `remove` and `search_page`."""
        from mirror.crawl import settings
        from mirror.report.rebuild import rebuild
        from mirror.system.processes import Processes

        Options.build(options)
        if others := sorted(options.keys() - set(CONVERSION)):
            raise UsageError(f"{others[0]} is not an option of convert. Give it to update.")
        with self._writing() as store, contextlib.closing(Processes()) as processes:
            merged, _ = settings.merge(store, options)
            store.accept()
            return rebuild(store, merged, processes, thorough=True)

    def remove(self, *paths: str, purge: bool = False, dry_run: bool = False) -> Removed:
        """Take out what is at or under each URL or /path, and the files that only it uses.

        Updates leave it out from now on. A restore undoes that, unless `purge` has also taken it
        out of the history. `dry_run` only tells what would go.
        """
        from mirror.library import removing

        if not paths:
            raise UsageError("Name a URL or a /path to remove.")
        if dry_run:
            with Snapshot.read(self.folder) as copy:
                return removing.preview(copy, paths, purge)
        with self._writing() as store:
            return removing.remove(store, paths, purge)

    def forget(self, *names: str) -> Remembered:
        """Take back start URLs, options or removals that `settings` lists."""
        from mirror.library import remembered

        with self._writing() as store:
            return remembered.forget(store, names)

    def delete(self) -> bool:
        """Delete the copy and its history. Returns False if the user's files keep its folder."""
        return removal.remove(self.folder)

    def _verify(
        self, browser: bool, sample: int | None, progress: OnProgress
    ) -> tuple[Verification, Mapping[str, Links]]:
        from mirror.verify.check import verify

        with Snapshot.read(self.folder) as copy:
            result = verify(copy, progress)
            if not browser and sample is None:
                return result, {}
            from mirror.browser.checking import browse

            return browse(copy, result, SAMPLE if sample is None else sample, progress)

    def _writing(self) -> contextlib.AbstractContextManager[Store]:
        if not is_copy(self.folder):  # Opening would make a new one.
            raise MirrorError(f"{self.folder} is no longer a copy.")
        return Store.open(self.folder)

    @contextlib.contextmanager
    def _stoppable(self) -> Iterator[Callable[[], bool]]:
        try:
            yield lambda: self._is_stopping
        finally:
            self._is_stopping = False


def save_page(
    url: str,
    file: str | PathLike[str],
    *,
    format: str | None = None,
    progress: OnProgress = no_progress,
    **options: Any,
) -> Exported:
    """Fetch one page and export it, with no copy left. The options are a crawl's or an export's."""
    of_export = {name: options.pop(name) for name in ExportOptions.names() if name in options}
    formats.choose(Path(file), format, ExportOptions.build(of_export))  # Before any request.
    with Copy.of_page(url, progress=progress, **options) as copy:
        return copy.export(file, format=format, progress=progress, **of_export)
