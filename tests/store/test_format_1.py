"""Every release must open and update a copy of format 1. Never regenerate format_1/."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from mirror.store.snapshot import Snapshot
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
