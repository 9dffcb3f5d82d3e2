"""Every release must open and update a copy of format 1. Never regenerate format_1/."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from mirror import Copy
from mirror.offline import security
from mirror.store import migrations
from mirror.store.journal import FILE
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from tests.sites.copies import tree
from tests.sites.resolver import resolver as resolver
from tests.sites.server import page, redirect

STORED = Path(__file__).parent / "format_1"
SITE = {
    "/": page("/a", "/A", "/old", "/notes.txt", "/missing", "/private/x", "http://other.test/"),
    "/a": page(text="small", head='<link rel=stylesheet href="/s.css">'),
    "/A": page(text="capital"),
    "/old": redirect("/a#top", 301),
    "/notes.txt": "notes",
    "/s.css": "p { color: red }",
}


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(STORED / "files", tmp_path / "out" / "site.test")
    (folder / ".mirror").mkdir()
    with contextlib.closing(sqlite3.connect(folder / ".mirror" / "journal.sqlite")) as db:
        db.executescript((STORED / "journal.sql").read_text(encoding="utf-8"))
    return folder


def test_it_opens(folder):
    with Snapshot.read(folder) as copy:
        assert (copy.home, copy.options.exclude_directories) == ("index.html", ("/private",))
        assert copy.place("http://site.test/old").fragment == "top"
        for path in ("/", "/notes.txt"):
            with copy.original(copy.captures.get("http://site.test" + path)) as original:
                assert original.read() == SITE[path].encode()


def test_it_updates_and_keeps_its_names_and_options(folder, serve, crawl, resolver):
    site = serve(SITE | {"/a": page("/new", "/s.css", text="changed"), "/new": page()})
    resolver.host("site.test", site)
    before = tree(folder)
    summary = crawl("http://site.test/")
    assert (summary.exit_code, summary.added, summary.changed, summary.gone) == (0, 1, 1, 0)
    assert sorted(entry.path for entry in site.log if entry.status == 200) == ["/a", "/new"]
    assert "/private/x" not in site.asked
    after = tree(folder)
    assert after.keys() == before.keys() | {"new/index.html"}
    [small] = [name for name, data in before.items() if b"small" in data]
    assert b"changed" in after[small]


def test_reading_leaves_it_as_it_was(folder, command):
    journal = folder / ".mirror" / "journal.sqlite"
    before = journal.read_bytes()
    assert "first copy" in command("history", folder).stdout
    for words in (["diff"], ["verify"], ["why", "/a"]):
        assert command(words[0], folder, *words[1:]).returncode == 0
    assert journal.read_bytes() == before


def test_what_it_held_can_be_restored_after_an_update(folder, serve, crawl, resolver):
    resolver.host("site.test", serve(SITE | {"/a": page(text="changed"), "/notes.txt": "more"}))
    before = tree(folder)
    crawl("http://site.test/", prune=True)
    Copy(folder).restore(1)
    # Pages are converted anew, and the home page has a link that the copy lacks.
    guide = b'<script src="_mirror/guide.js"></script>'
    policy = security.policy_tag(restricts_forms=False).encode()
    after = tree(folder).items()
    assert {name: data.replace(guide, b"").replace(policy, b"") for name, data in after} == before


def test_a_migration_that_is_cut_short_leaves_format_1(folder):
    """SQLite drops an open transaction alike after an error and after a kill."""
    journal = folder / ".mirror" / "journal.sqlite"
    statements = migrations.STEPS[1].split(";")
    for count in range(len(statements)):
        cut = ";".join([*statements[:count], "SELECT killed();"])
        with contextlib.closing(sqlite3.connect(journal)) as db, pytest.raises(sqlite3.Error):
            migrations.migrate(db, [migrations.STEPS[0], cut])
    with Store.open(folder) as store:
        assert [(run.number, run.finished) for run in store.history.runs()] == [(1, True)]


def test_a_migrated_journal_has_the_tables_of_a_new_one(folder, tmp_path):
    def schema(root):
        with Store.open(root), contextlib.closing(sqlite3.connect(root / FILE)) as db:
            return sorted(db.execute("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL"))

    assert schema(folder) == schema(tmp_path / "new")
