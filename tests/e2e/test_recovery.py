"""Ctrl-C, a second process, a full disk, a bad journal, and other people's files."""

import contextlib
import errno
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time

import pytest

from mirror import Crawler, MirrorError
from mirror.store import spool
from mirror.store import tree as tree_module
from mirror.store.captures import Captures
from tests.sites.copies import tree
from tests.sites.faults import colliding, head, in_turn, noise, ranged, stall, tag_of
from tests.sites.server import Reply, page, png, redirect

SITE = {"/": page("/d/a.html", "/i.png"), "/d/a.html": page("/"), "/i.png": png()}
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and symbolic links")


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sql(folder, statement):
    with contextlib.closing(sqlite3.connect(folder / ".mirror/journal.sqlite")) as db, db:
        db.execute(statement)


def test_the_tree_is_the_same_with_one_worker_and_sixteen(serve, crawl, tmp_path):
    routes, chance = colliding(), random.Random(1)
    site = serve(routes)
    expected = tree(crawl(site, jobs=1).folder)
    assert len(set(expected.values())) >= 16

    def delayed(request):
        time.sleep(chance.random() / 20)
        return routes.get(request.path, Reply(status=404))

    site.routes, site.fallback = {}, delayed
    for n in range(4):
        assert tree(crawl(site, jobs=16, directory=tmp_path / str(n)).folder) == expected


def test_converting_again_changes_nothing(serve, crawl, command):
    before = tree(folder := crawl(serve(colliding())).folder)
    assert command("convert", folder).returncode == 0
    assert tree(folder) == before


def test_depth_is_the_least_even_when_the_long_way_is_quicker(serve, crawl):
    arrived = threading.Event()
    routes = {
        "/": page("/slow", "/quick"),
        "/quick": page("/longer"),
        "/longer": page("/target"),
        "/target": lambda _: arrived.set() or page("/leaf"),
        "/slow": lambda _: arrived.wait(30) and page("/target"),
        "/leaf": page("/too-deep"),
    }
    site = serve(routes)
    crawl(site, level=3)
    assert sorted(site.asked) == sorted(routes)


@posix
def test_ctrl_c_converts_what_is_saved_and_the_same_command_carries_on(serve, command, tmp_path):
    big, stalled = noise(900_000), threading.Event()
    start = head(Content_Length=len(big), ETag=tag_of(big)) + big[:500_000]

    def stalls(request):
        request.wfile.write(start)
        stalled.set()
        return stall()(request)

    site = serve(
        SITE | {"/d/a.html": page("/", "/big.bin"), "/big.bin": in_turn(stalls, ranged(big))}
    )
    words = ["-q", "-nH", "-j1", "-T0", site.url]
    with subprocess.Popen([sys.executable, "-m", "mirror", *words], cwd=tmp_path) as process:
        try:
            assert stalled.wait(60)
            second = command(*words)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert second.returncode == 3 and "already working" in second.stderr
    assert (
        f'"../index.html">link</a><a href="{site.url}big.bin"'
        in (tmp_path / "d/a.html").read_text()
    )
    assert "big.bin" not in tree(tmp_path)

    site.log.clear()
    assert command(*words).returncode == 0
    assert site.asked == ["/big.bin"] and site.log[-1].headers["Range"] == "bytes=500000-"
    assert tree(tmp_path)["big.bin"] == big
    assert list((tmp_path / ".mirror/partial").iterdir()) == []


@pytest.mark.parametrize("where", ["tree", "spool", "journal"])
def test_a_full_disk_ends_the_run_clearly_and_resumably(serve, crawl, monkeypatch, tmp_path, where):
    site = serve(SITE | {"/d/a.html": page("/big.bin"), "/big.bin": noise(5 << 20)})

    def full(file, mode="r", **keywords):
        if "w" in mode and "/big.bin" in site.asked:
            raise OSError(errno.ENOSPC, "No space left on device")
        return open(file, mode, **keywords)

    def cramped(captures, *args):
        captures._run("PRAGMA max_page_count = 1")
        captures._run("REPLACE INTO meta VALUES ('filler', ?)", "x" * 100_000)

    site.routes["/i.png"] = redirect("/d/b.html")
    site.routes["/d/b.html"] = page("/last.png")
    site.routes["/last.png"] = png()
    with monkeypatch.context() as patch, pytest.raises(MirrorError, match="disk is full") as caught:
        if where == "journal":
            patch.setattr(Captures, "put", cramped)
        else:
            patch.setattr(tree_module if where == "tree" else spool, "open", full, raising=False)
        crawl(site, jobs=1)
    assert caught.value.exit_code == 3
    assert tree(crawl(site).folder) == tree(crawl(site, directory=tmp_path / "clean").folder)


def test_after_a_power_cut_files_that_were_not_synced_are_replaced(serve, crawl):
    site = serve(SITE)
    before = tree(folder := crawl(site).folder)
    sql(folder, "UPDATE meta SET value = 'true' WHERE key = 'running'")
    sql(folder, """UPDATE meta SET value = '"open"' WHERE key = 'state'""")
    for name, data in before.items():
        (folder / name).write_bytes(bytes(len(data)))
    site.log.clear()
    assert tree(crawl(site).folder) == before
    assert site.asked == ["/i.png"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: noise(len(data)), "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:8192] + noise(4096) + data[12288:], "damaged"),
        (lambda data: data.replace(b'"http://127', b"'http://127"), "damaged"),
        (lambda data: data.replace(b"d/a.html", b"../a.htm"), "damaged"),
        (lambda data: data[:60] + (99).to_bytes(4) + data[64:], "newer mirror"),
    ],
    ids=["empty", "noise", "cut", "one page", "a row", "a path", "newer"],
)
def test_a_bad_journal_is_explained_and_nothing_is_touched(serve, crawl, damage, words):
    site = serve(SITE)
    folder = crawl(site).folder
    journal = folder / ".mirror/journal.sqlite"
    journal.write_bytes(damage(journal.read_bytes()))
    before = everything(folder)
    site.log.clear()
    with pytest.raises(MirrorError, match=words) as caught:
        crawl(site, prune=True)
    assert caught.value.exit_code == 3 and "Nothing was changed" in str(caught.value)
    assert (everything(folder), site.log) == (before, [])


def test_a_folder_with_another_sites_copy_is_refused(serve, crawl):
    before = tree(folder := crawl(serve(SITE), host_directory=False).folder)
    with pytest.raises(MirrorError, match="holds a copy of"):
        crawl(serve({"/": page()}), host_directory=False)
    assert tree(folder) == before


def test_the_users_files_are_never_overwritten_or_pruned(serve, crawl, tmp_path):
    site, folder = serve(SITE), tmp_path / "out"
    folder.mkdir()
    mine = {"index.html": b"my page", "d": b"a file where a folder is wanted"}
    for name, data in mine.items():
        (folder / name).write_bytes(data)
    summary = crawl(site, host_directory=False)
    assert "stayed in place" in summary.notices[0] and summary.home.name.startswith("index~")
    assert len(tree(folder)) == 5
    site.routes = {"/": page()}
    assert crawl(site, host_directory=False, prune=True, accept_changes=True).pruned == 2
    assert tree(folder) == mine | {summary.home.name: page().encode()}


@posix
@pytest.mark.parametrize("link", ["d", "i.png", ".mirror", ".mirror/staged", "_mirror"])
@pytest.mark.parametrize("when", ["before the first run", "between runs"])
def test_nothing_is_written_through_a_symbolic_link(serve, crawl, tmp_path, link, when):
    site, outside = serve(SITE), tmp_path / "outside"
    folder = tmp_path / "out" / site.folder_name
    outside.mkdir()
    (outside / "a.html").write_text("precious")
    if when == "between runs":
        crawl(site)
    (folder / link).parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        (folder / link).rename(tmp_path / "moved")
    (folder / link).symlink_to(outside / "a.html" if link == "i.png" else outside)
    for routes in (SITE | {"/d/a.html": page(text="new"), "/i.png": png(3)}, {"/": page()}):
        site.routes = routes
        try:
            crawl(site, prune=True)
        except MirrorError as error:
            assert "symbolic link" in str(error)
        assert everything(outside) == {outside / "a.html": b"precious"}


def test_no_link_redirect_or_header_writes_outside_the_copy(serve, crawl, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("precious")
    paths = ["/%2e%2e%2f%2e%2e%2fx", "/..%5c..%5cx", "/.mirror/journal.sqlite", "/.MIRROR/lock"]
    paths += [
        "/_mirror/x",
        "/a%00b",
        "/" + "long" * 500,
        "/d" * 12 + "/.../x",
        "/named",
        "/to-file",
    ]
    site = serve({"/": page(*paths) + f'<img src="{secret.as_uri()}">', "/robots.txt": ""})
    site.routes["/to-file"] = redirect(secret.as_uri())
    offer = {"Content-Disposition": 'attachment; filename="../../x"', "Content-Type": "text/plain"}
    site.routes["/named"] = Reply("file", headers=offer)
    site.fallback = lambda request: page(text=request.path)
    summary = crawl(site, content_disposition=True)
    assert len(tree(summary.folder)) == len(paths)
    assert [path for path in everything(tmp_path) if summary.folder not in path.parents] == [secret]
    assert not any(b"precious" in data for data in everything(summary.folder).values())
    assert Crawler(site.url, directory=tmp_path / "out").go().added == 0
