"""Exporting again into a folder that the user also writes to."""

import hashlib
import os

import pytest

from mirror import Copy
from mirror.store.snapshot import Snapshot
from tests.sites.server import Reply, page


@pytest.fixture
def site(serve):
    routes = {f"/{name}.html": page(text=f"Old {name}") for name in ("a", "b", "c", "deep/d")}
    return serve({"/": page(*routes), **routes})


@pytest.fixture
def nightly(site, crawl, tmp_path):
    def run():
        copy = Copy(crawl(site, prune=True, accept_changes=True, explore=False).folder)
        return copy.export(tmp_path / "notes", format="markdown")

    return run


def stamps(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


def test_only_what_changed_is_written(site, nightly):
    out = nightly().path
    before = stamps(out)
    assert nightly().notes[-1].startswith("0 files written, 0 removed")
    assert stamps(out) == before
    site.routes["/a.html"] = page(text="New a")
    nightly()
    changed = {name for name, stamp in stamps(out).items() if stamp != before[name]}
    assert changed - {"llms.txt"} == {"a.md", "llms-full.txt", ".mirror-export"}


def test_the_users_files_stay(site, nightly, tmp_path):
    out = tmp_path / "notes"
    (out / ".git").mkdir(parents=True)
    nightly()
    first = (out / "a.md").read_bytes()
    own = [".git/HEAD", "mine.md", "a.md", "b.md", "new.md"]
    for name in own:
        (out / name).write_text("mine")
    site.routes |= {
        "/": page("/a.html", "/c.html", "/new.html"),
        "/a.html": page(text="New a"),
        "/new.html": page(text="N"),
    }
    del site.routes["/b.html"], site.routes["/deep/d.html"]
    for _ in range(2):
        notes = " ".join(nightly().notes)
        assert [(out / name).read_text() for name in own] == ["mine"] * len(own)
        assert "a.md, new.md." in notes
        assert "edited: b.md." in notes
    assert not (out / "deep").exists()
    (out / "a.md").write_bytes(first)
    nightly()
    assert "New a" in (out / "a.md").read_text()


def test_nothing_outside_the_folder_is_touched(nightly, tmp_path):
    out = nightly().path
    (out / "deep").rename(elsewhere := tmp_path / "elsewhere")
    (out / "deep").symlink_to(elsewhere)
    (elsewhere / "d.md").unlink()
    (elsewhere / "x").write_bytes(b"x")
    with open(out / ".mirror-export", "a") as manifest:
        for path in ("../elsewhere/x", elsewhere / "x", "deep/x", "."):
            print(f"{hashlib.sha256(b'x').hexdigest()}  {path}", file=manifest)
    nightly()
    assert os.listdir(elsewhere) == ["x"]


def test_an_export_that_is_stopped_halfway_is_finished_by_the_next(site, nightly, monkeypatch):
    out, replace = nightly().path, os.replace

    def stop_at_b(source, target):
        if target == out / "b.md":
            raise KeyboardInterrupt
        replace(source, target)

    site.routes |= {"/a.html": page(text="New a"), "/b.html": page(text="New b")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", stop_at_b)
        with pytest.raises(KeyboardInterrupt):
            nightly()
    assert "New a" in (out / "a.md").read_text()
    assert "Old b" in (out / "b.md").read_text()
    site.routes["/a.html"] = page(text="Newest a")
    assert len(nightly().notes) == 1
    assert "Newest a" in (out / "a.md").read_text()
    assert "New b" in (out / "b.md").read_text()


def test_a_page_that_is_sent_again_keeps_its_date(site, nightly, tmp_path):
    site.routes["/a.html"] = Reply(page(text="Old a"), headers={"ETag": None})
    dates = []
    for _ in range(2):
        nightly()
        with Snapshot.read(tmp_path / "out") as copy:
            dates.append({each.url: each.fetched_at for each in copy.captures})
    assert dates[0] == dates[1]
