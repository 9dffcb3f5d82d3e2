"""`Copy`, and that each command's `--json` prints what its method returns."""

import dataclasses
import json
import shutil
import threading
import urllib.request
import zipfile

import pytest

from mirror import Copy, Fetched, MirrorError
from mirror.results import as_json
from tests.sites.server import page, png, redirect

FIRST = "<title>Tides &amp; moons</title><p>The tide tables for spring"


@pytest.fixture
def site(serve):
    routes = {"/": page("/tides", "/old", "/i.png"), "/tides": FIRST, "/i.png": png()}
    return serve(routes | {"/old": redirect("/tides", 301)})


@pytest.fixture
def copy(site, crawl):
    """It has two runs."""
    copy = Copy(crawl(site).folder)
    site.routes["/tides"] = FIRST.replace("spring", "autumn")
    assert copy.update().changed == 1
    return copy


def test_a_folder_that_is_no_copy_is_refused(tmp_path):
    with pytest.raises(MirrorError, match="not a copy"):
        Copy(tmp_path)


def test_a_copy_that_has_been_deleted_is_not_made_again(copy):
    shutil.rmtree(copy.folder)
    for method in (copy.status, copy.convert, copy.update, copy.repair, lambda: copy.restore(1)):
        with pytest.raises(MirrorError):
            method()
    assert not copy.folder.exists()


def test_pages(copy, site):
    found = [(each.url, each.path, each.title) for each in copy.pages()]
    assert found[1:] == [(f"{site.url}tides", "tides/index.html", "Tides & moons")]
    assert found[0][:2] == (site.url, "index.html")


def test_read_gives_the_servers_bytes_of_any_run(copy, site):
    assert copy.read(f"{site.url}tides", at=1) == copy.read("/old", at=1) == FIRST.encode()
    assert b"autumn" in copy.read("/old") and b"autumn" in copy.read("tides/index.html")
    for url, at in (("/nothing", None), ("/tides", 7)):
        with pytest.raises(MirrorError):
            copy.read(url, at=at)


def test_read_refuses_an_altered_file(copy):
    file = copy.folder / "i.png"
    file.write_bytes(file.read_bytes()[::-1])
    with pytest.raises(MirrorError, match="damaged"):
        copy.read("/i.png")
    assert not copy.verify().whole
    repaired = copy.repair()
    assert repaired.whole and repaired.repairs.fetched == 1
    assert copy.read("/i.png").startswith(b"\x89PNG")


def test_search_history_diff_and_restore(copy, site):
    assert [hit.url for hit in copy.search("tide tables")] == [f"{site.url}tides"]
    assert [run.number for run in copy.history()] == [1, 2]
    assert [each.change for each in copy.history("/tides")] == ["added", "changed"]
    assert [change.url for change in copy.diff().changed] == [f"{site.url}tides"]
    assert copy.restore(1).run.number == 3
    assert copy.search("spring").total == 1 and not copy.search("autumn")


def test_an_export_is_a_path(copy, tmp_path):
    with zipfile.ZipFile(copy.export(tmp_path / "a.zip")) as archive:
        assert any(name.endswith("tides/index.html") for name in archive.namelist())


def test_convert_takes_only_its_own_options(copy):
    assert copy.convert(remove=["p"]).rebuilt == 2
    with pytest.raises(MirrorError, match="level"):
        copy.convert(level=1)


def test_an_update_can_be_stopped(copy):
    summary = copy.update(on_event=lambda event: isinstance(event, Fetched) and copy.stop())
    assert summary.exit_code == 130
    assert copy.update().exit_code == 0


def test_serve_ends_with_its_block(copy):
    with copy.serve(0) as origin, urllib.request.urlopen(f"{origin}/tides") as response:
        assert b"autumn" in response.read()
    assert "mirror-server" not in [thread.name for thread in threading.enumerate()]
    with pytest.raises(OSError):
        urllib.request.urlopen(f"{origin}/tides")


@pytest.mark.parametrize(
    ("words", "call"),
    [
        (["search", "tide"], lambda copy: copy.search("tide")),
        (["why", "/tides"], lambda copy: copy.why("/tides")),
        (["history"], Copy.history),
        (["history", "/tides"], lambda copy: copy.history("/tides")),
        (["diff"], Copy.diff),
        (["verify"], Copy.verify),
        (["convert"], Copy.convert),
        (["restore", "--to", "2"], lambda copy: copy.restore(2)),
    ],
)
def test_json_has_the_fields_of_the_result(copy, command, words, call):
    printed = json.loads(command(words[0], copy.folder, *words[1:], "--json").stdout)
    result = call(copy)
    assert printed == json.loads(as_json(result))
    assert list(printed) == [each.name.rstrip("_") for each in dataclasses.fields(result)]
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)
