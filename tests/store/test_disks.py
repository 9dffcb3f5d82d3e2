"""Disks that lack what SQLite likes, and files that other programs hold open."""

import contextlib
import os
import shutil
import sqlite3
import sys

import pytest

from mirror import MirrorError
from mirror.store import journal
from mirror.store.snapshot import Snapshot
from mirror.system import locked_files
from tests.sites.copies import tree
from tests.sites.server import page

REPORT = "_mirror/report.html"  # A run that changes the copy writes it twice.
SITE = {"/": page("/a.txt", "/b.txt"), "/a.txt": "one", "/b.txt": "one"}
CHANGES = {"/a.txt": "two", "/b.txt": "two"}


def failure(name):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = name
    return error


def test_any_folder_name_reaches_sqlite(serve, crawl, tmp_path):
    folder = tmp_path / "a #%41 é"
    # On Windows, the form that a network share has too.
    prefix = "\\\\?\\" if sys.platform == "win32" else "/"
    crawl(site := serve(SITE), directory=folder)
    with Snapshot.read(f"{prefix}{folder / site.folder_name}") as copy:
        assert len(copy.paths) == 3


@pytest.mark.parametrize("starts_in_wal", [False, True])
def test_a_disk_with_no_shared_memory(serve, crawl, monkeypatch, starts_in_wal):
    class Unmappable(sqlite3.Connection):
        def execute(self, sql, *arguments):
            rows = super().execute(sql, *arguments)
            is_wal = super().execute("PRAGMA journal_mode").fetchone() == ("wal",)
            if is_wal and "PRAGMA user_version" in sql:
                rows.close()
                raise failure("SQLITE_IOERR_SHMMAP")
            modes.add(is_wal if sql.startswith(("INSERT", "REPLACE")) else False)
            return rows

    site, modes, connect = serve(SITE), set(), sqlite3.connect
    if starts_in_wal:
        with contextlib.closing(connect(crawl(site).folder / journal.FILE)) as db:
            db.execute("PRAGMA journal_mode = WAL")
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Unmappable))
    assert (crawl(site).files, modes) == (3, {False})


@pytest.mark.parametrize("has_log", [False, True])
def test_a_killed_copy_is_read_where_nothing_can_be_written(
    serve, crawl, monkeypatch, tmp_path, has_log
):
    folder, frozen, connect = crawl(serve(SITE)).folder, tmp_path / "frozen", journal._connect
    with contextlib.closing(sqlite3.connect(folder / journal.FILE)) as db:
        db.executescript("PRAGMA journal_mode = WAL; DELETE FROM captures WHERE path = 'a.txt'")
        if has_log:
            shutil.copytree(folder, frozen, ignore=shutil.ignore_patterns("*-shm"))
    if not has_log:
        shutil.copytree(folder, frozen)

    def read_only(file, mode="mode=rw"):
        if frozen in file.parents and mode == "mode=rw":
            raise failure("SQLITE_CANTOPEN")
        return connect(file, mode)

    monkeypatch.setattr(journal, "_connect", read_only)
    before = {file: file.read_bytes() for file in frozen.glob(".mirror/journal*")}
    with Snapshot.read(frozen) as copy:
        assert set(copy.paths.values()) == {"index.html", "b.txt"}
    assert {file: file.read_bytes() for file in frozen.glob(".mirror/journal*")} == before


def test_a_first_run_that_cannot_open_its_journal_leaves_nothing(
    serve, crawl, monkeypatch, tmp_path
):
    def refuse(self):
        raise failure("SQLITE_IOERR_LOCK")

    monkeypatch.setattr(journal.Journal, "prepare", refuse)
    with pytest.raises(MirrorError, match="Cannot use the journal"):
        crawl(serve(SITE))
    assert not (tmp_path / "out").exists()


@pytest.fixture
def hold(monkeypatch):
    """Keep a file open, as an editor does, until mirror has waited for it so many times."""
    held, waits, replace = {}, [], os.replace

    def like_windows(source, target):
        if os.fspath(target) in held:
            raise PermissionError(13, "Access is denied", source, None, target)
        replace(source, target)

    class Clock:
        @staticmethod
        def sleep(seconds):
            waits.append(seconds)
            for name, (file, most) in list(held.items()):
                if len(waits) >= most:
                    file.close()
                    del held[name]

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", like_windows)
    monkeypatch.setattr(locked_files, "time", Clock)
    with contextlib.ExitStack() as stack:
        yield lambda file, most: held.update({str(file): (stack.enter_context(file.open()), most)})


@pytest.mark.parametrize(("name", "waits"), [("a.txt", 2), ("a.txt", 7), (REPORT, 2), (REPORT, 13)])
def test_a_held_file_is_waited_for_and_then_costs_only_itself(serve, crawl, hold, name, waits):
    folder = crawl(site := serve(SITE)).folder
    site.routes |= CHANGES
    before = (folder / name).read_bytes()
    hold(folder / name, waits)
    summary = crawl(site)
    said = " ".join([*(each.reason for each in summary.failures), *summary.notices])
    is_lost = waits > len(locked_files._PAUSES)
    assert tree(folder)["b.txt"] == b"two"
    assert ((folder / name).read_bytes() == before) == (str(folder / name) in said) == is_lost
    again = crawl(site)
    assert (again.exit_code, again.notices, tree(folder)["a.txt"]) == (0, (), b"two")
