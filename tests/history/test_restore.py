import itertools
import os
import random
import shutil

import pytest

from mirror import Copy, limits
from mirror.errors import UsageError
from mirror.store.snapshot import Snapshot
from tests.sites.copies import tree
from tests.sites.faults import colliding
from tests.sites.killer import Killer
from tests.sites.server import page, png, redirect


def edition(number):
    """Pages, images and redirects come, change and go."""
    chance = random.Random(number)
    names = chance.sample("abcdefgh", 5)
    routes = {"/": page(*(f"/{name}" for name in names), "/latest", "/dead", text="Home")}
    for name in names:
        text = f"{name * 9} {chance.choice(['north', 'south'])}"
        routes[f"/{name}"] = page("/", text=text) + f"<img src=/{name}.png>"
        routes[f"/{name}.png"] = png(chance.randrange(1, 3))
    return routes | {"/latest": redirect(f"/{names[0]}", 301)}


def runs(folder):
    with Snapshot.read(folder) as copy:
        return copy.history.runs()


def test_each_update_can_be_restored_with_the_server_off(serve, crawl, command):
    site, trees = serve(), {}
    for number in range(1, 7):
        site.routes = edition(number)
        trees[number] = tree(folder := crawl(site, prune=True, history=20).folder)
    site.close()
    for number in (3, 1, 6, 2, 5, 4):
        assert not Copy(folder).restore(number).failures
        assert tree(folder) == trees[number]
    assert command("verify", folder).returncode == 0
    Copy(folder).restore(8)  # The second restore.
    assert tree(folder) == trees[1]
    assert [run.restored for run in runs(folder)] == [0] * 6 + [3, 1, 6, 2, 5, 4, 8]
    assert not (folder / ".mirror/replaced").exists()


def test_an_update_after_a_restore_brings_the_site_back(serve, crawl):
    site = serve(edition(1))
    crawl(site)
    site.routes = edition(2)
    latest = tree(folder := crawl(site, prune=True).folder)
    Copy(folder).restore(1)
    assert tree(crawl(site, prune=True).folder) == latest


def test_one_pruned_page_comes_back_with_its_image(serve, crawl):
    site = serve({"/": page("/a", text="One"), "/a": "<img src=/a.png>", "/a.png": png()})
    before = tree(crawl(site).folder)
    site.routes = {"/": page(text="One and only")}
    folder = crawl(site, prune=True).folder
    Copy(folder).restore(1, "/a")
    after = tree(folder)
    assert b"only" in after.pop("index.html")
    assert after == {name: data for name, data in before.items() if name != "index.html"}


def test_nonces_are_no_change_and_cost_one_version_in_all(serve, crawl):
    nonces = (f"{n * 104729:010x}" for n in itertools.count(1))
    site = serve(
        {"/": lambda _: page(text="Hi") + f"<input type=hidden value={next(nonces)}><!-- 0.3 s -->"}
    )
    crawl(site)
    for _ in range(3):
        summary = crawl(site)
        assert summary.changed == 0
    with Snapshot.read(summary.folder) as copy:
        assert (len(copy.history.runs()), len(copy.history.spans(site.url))) == (1, 1)


def test_a_change_of_markup_alone_is_saved_and_can_be_undone(serve, crawl):
    site = serve({"/": "<p class=plain>Hi"})
    crawl(site)
    site.routes["/"] = "<p class=fancy>Hi"
    summary = crawl(site)
    assert summary.changed == 0 and b"fancy" in tree(summary.folder)["index.html"]
    Copy(summary.folder).restore(1)
    assert b"plain" in tree(summary.folder)["index.html"]


@pytest.mark.parametrize(("history", "kept"), [(0, [4]), (2, [2, 3, 4])])
def test_older_runs_are_dropped_with_their_files(serve, crawl, history, kept):
    site = serve({"/": page("/a.png")})
    for width in range(1, 5):
        site.routes["/a.png"] = png(width)
        folder = crawl(site, history=history).folder
    assert [run.number for run in runs(folder) if run.kept] == kept
    assert len(os.listdir(folder / ".mirror/history")) == history
    with pytest.raises(UsageError, match="Run 1 is no longer kept"):
        Copy(folder).restore(1)


def test_large_files_are_bounded_but_the_latest_is_kept(serve, crawl, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_SIZE", 1500)
    site = serve({"/": page("/a.bin")})
    for letter in "abcd":
        site.routes["/a.bin"] = letter * 1000
        folder = crawl(site).folder
    assert sorted(f.read_text()[0] for f in (folder / ".mirror/history").iterdir()) == ["b", "c"]
    assert "no longer kept" in Copy(folder).restore(1).failures[0]
    assert tree(folder)["a.bin"] == b"d" * 1000


@pytest.mark.parametrize("how", ["update", "prune", "convert", "restore"])
@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_an_edited_file_is_set_aside_and_named(serve, crawl, command, how, name):
    site = serve({"/": page(f"/{name}", text="Home"), f"/{name}": "first"})
    crawl(site)
    site.routes[f"/{name}"] = "first, second"
    folder = crawl(site).folder
    (folder / name).write_text("first, my own")  # The same size.
    site.routes = (
        {"/": page(text="Home")} if how == "prune" else site.routes | {f"/{name}": "third"}
    )
    words = {"prune": ["update", folder, "--prune"], "restore": ["restore", folder, "--to", 1]}
    done = command(*words.get(how, [how, folder]))
    is_replaced = (how, name) != ("convert", "a.txt")
    kept = f".mirror/replaced/{name}" if is_replaced else name
    assert (folder / kept).read_text() == "first, my own"
    assert (kept in done.stdout + done.stderr) == is_replaced


def test_a_second_edit_does_not_replace_the_first(serve, crawl):
    site = serve({"/": "Home"})
    for note in ("one", "two"):
        (crawl(site).home).write_text(note)
    kept = (crawl(site).folder / ".mirror/replaced").rglob("*.html")
    assert sorted(file.read_text() for file in kept) == ["one", "two"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_each_step_of_a_restore_and_its_trimming(serve, crawl, tmp_path):
    site, trees = serve(), {}
    for number, routes in enumerate([edition(1), colliding(1), colliding(2)], 1):
        site.routes = routes
        folder = crawl(site, prune=True, history=2, accept_changes=True).folder
        trees[number] = tree(folder)
    killer, killed = Killer(), tmp_path / "killed"
    for step in itertools.count(1):
        shutil.copytree(folder, killed)
        if killer.restore(killed, 2, step) == 0:
            break
        for number in (2, 3):
            assert not Copy(killed).restore(number).failures
            assert tree(killed) == trees[number], f"killed before step {step}"
        shutil.rmtree(killed)
    killer.close()
    assert step > 8 and not runs(killed)[0].kept


@pytest.mark.parametrize(
    ("new", "changed"), [('["x9k2p","77abq","q1w2e"]', 0), ('["green","6nm5m","1dtpe"]', 1)]
)
def test_new_cache_keys_in_a_script_are_no_change(serve, crawl, new, changed):
    site = serve({"/": "<script src=/a.js></script>", "/a.js": '["cex6u","6nm5m","1dtpe"]'})
    crawl(site)
    site.routes["/a.js"] = new
    assert crawl(site).changed == changed


@pytest.mark.parametrize("fate", ["notice", "pruned"])
def test_quiet_nights_never_drop_the_last_good_version(serve, crawl, fate):
    site = serve({"/": page("/a"), "/a": page(text="The only good text of this page")})
    crawl(site)
    for night in range(6):
        notice = page(text=f"Sorry, nothing works at all as of 0{night}:00")
        site.routes = {"/": page("/a", text="News " * night), "/a": notice}
        if fate == "pruned" and night > 1:
            del site.routes["/a"]
        folder = crawl(site, history=1, prune=True).folder
    assert not runs(folder)[0].kept
    assert not Copy(folder).restore(1, "/a").failures
    assert b"only good text" in tree(folder)["a/index.html"]


def test_changes_of_markup_do_not_push_out_what_a_reader_saw(serve, crawl):
    site = serve()
    for text, price in [("One", 0), ("One two", 0), *(("One two", n) for n in range(1, 6))]:
        site.routes["/"] = page(text=text) + f"<script>show({price})</script>"
        folder = crawl(site, history=2).folder
    assert [run.number for run in runs(folder) if run.kept] == [1, 2, 5, 6, 7]


def test_a_file_of_the_users_keeps_its_place(serve, crawl):
    site = serve({"/": page("/a.pdf"), "/a.pdf": "%PDF-"})
    crawl(site)
    site.routes = {"/": page()}
    folder = crawl(site, prune=True, accept_changes=True).folder
    (folder / "a.pdf").write_text("Mine")
    assert "such as a.pdf" in Copy(folder).restore(1).notices[0]
    assert {b"Mine", b"%PDF-"} < set(tree(folder).values())
    assert (folder / "a.pdf").read_text() == "Mine"


def test_files_reach_the_disk_before_the_journal_says_that_the_run_ended(serve, crawl, monkeypatch):
    synced, fsync = {}, os.fsync

    def note(handle):
        synced[os.fstat(handle).st_ino] = journal_is_running()
        fsync(handle)

    def journal_is_running():
        with Snapshot.read(folder) as copy:
            return copy.facts.running

    site = serve({"/": page("/a.txt"), "/a.txt": "A"})
    folder = crawl(site, max_pages=1, reject="txt").folder
    monkeypatch.setattr(os, "fsync", note)
    crawl(site, reject="")
    assert synced[(folder / "a.txt").stat().st_ino] is True
    assert not journal_is_running()
