"""Every release must open and update a copy of format 2. Never regenerate format_2/."""

import contextlib
import itertools
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from mirror import Copy
from mirror.store import migrations
from mirror.store.journal import FILE
from mirror.store.snapshot import Snapshot
from tests.sites.copies import holders, tree
from tests.sites.killer import Killer
from tests.sites.resolver import resolver as resolver
from tests.store.format_2_site import START, TOKEN, edition

STORED = Path(__file__).parent / "format_2"
SITE = "http://site.test"


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(STORED / "files", tmp_path / "out" / "site.test")
    shutil.copytree(STORED / "history", folder / ".mirror" / "history")
    with contextlib.closing(sqlite3.connect(folder / FILE)) as db:
        db.executescript((STORED / "journal.sql").read_text(encoding="utf-8"))
    return folder


def check_history(folder):
    with Snapshot.read(folder) as latest:
        for number in (1, 2, 3):
            routes = edition(number)
            with latest.at(number) as copy:
                assert (
                    copy.redirects[f"{SITE}/latest"].target
                    == SITE + routes["/latest"].headers["Location"]
                )
                assert copy.body(copy.captures.get(f"{SITE}/notes.txt")).startswith(
                    b"Edition %d" % number
                )
                for path in ("/oak", "/elm", "/ash", "/yew"):
                    capture = copy.captures.get(SITE + path)
                    assert (capture and copy.body(capture).decode()) == routes.get(path)


def test_its_history_reads_whole_and_reading_changes_nothing(folder, command):
    before = (folder / FILE).read_bytes()
    check_history(folder)
    assert "yew" in command("diff", folder).stdout
    assert (folder / FILE).read_bytes() == before


@pytest.fixture
def deleted_rows_linger(monkeypatch):
    """As on Windows. Debian's SQLite overwrites them, which would hide a row that was missed."""
    connect = sqlite3.connect

    def without_secure_delete(*arguments, **keywords):
        db = connect(*arguments, **keywords)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", without_secure_delete)


@pytest.mark.usefixtures("deleted_rows_linger")
def test_an_update_repeats_no_action_and_removes_the_token(folder, serve, crawl, resolver):
    resolver.host("site.test", site := serve(edition(3)))
    assert holders(folder, TOKEN)
    summary = crawl(START, explore=False)
    assert (summary.exit_code, summary.home.name) == (0, "index.html")
    assert holders(folder, TOKEN) == []
    check_history(folder)
    assert not Copy(folder).restore(1).failures
    assert b"Edition 1" in tree(folder)["notes.txt"]
    assert holders(folder, TOKEN) == []
    crawl(START, explore=False)
    assert f"/share?token={TOKEN}" in site.asked
    assert not [path for path in site.asked if "rembourser" in path or "note.json" in path]


def test_a_strangers_update_repeats_no_action_either(folder, serve, crawl, resolver):
    resolver.host("site.test", site := serve(edition(3)))
    crawl(f"{SITE}/", explore=False)
    assert "/yew" in site.asked
    assert not [path for path in site.asked if "rembourser" in path or "note.json" in path]


def test_a_migration_that_is_cut_short_leaves_format_2(folder):
    """SQLite drops an open transaction alike after an error and after a kill."""
    statements = migrations.STEPS[2].split(";")
    for count in range(len(statements)):
        cut = ";".join([*statements[:count], "SELECT killed();"])
        with contextlib.closing(sqlite3.connect(folder / FILE)) as db, pytest.raises(sqlite3.Error):
            migrations.migrate(db, [*migrations.STEPS[:2], cut])
        check_history(folder)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_each_step_of_the_first_update(folder, serve, tmp_path):
    site = serve({SITE + path: answer for path, answer in edition(3).items()})
    killer, killed = Killer(proxy=site.url), tmp_path / "killed"
    place = {"directory": killed, "host_directory": False, "explore": False}
    for step in itertools.count(1):
        shutil.copytree(folder, killed)
        if killer.crawl(START, step=step, **place) is not None:
            break
        assert killer.crawl(START, **place) == 0, f"killed before step {step}"
        check_history(killed)
        assert holders(killed, TOKEN) == [], f"killed before step {step}"
        shutil.rmtree(killed)
    killer.close()
    assert step > 8
