"""What can be done to a copy on the shelf, in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

from mirror import Copy
from tests.sites.server import page, png
from tests.ui.controls import button, field, go_to_copy, link, press

pytestmark = pytest.mark.slow


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("/tides", "/crabs", "/weed", text="Rock pools <img src=/a.png>"),
            "/tides": page(head="<title>Tides</title>", text="Limpets graze at high water."),
            "/crabs": page(head="<title>Crabs</title>", text="Crabs hide under stones."),
            "/weed": page(text="Kelp"),
            "/a.png": png(),
        }
    )


def test_an_update_with_options_changes_only_what_was_changed(site, crawl, ui):
    copy = Copy(crawl(site, reject=["zip"], level=3, search_page=True, robots=False).folder)
    before = copy.settings()
    go_to_copy(ui)
    expect(field(ui, "Kinds of file to leave out")).to_have_value("zip")
    expect(field(ui, "Most clicks")).to_have_value("3")
    expect(field(ui, "Add a search button")).to_be_checked()
    field(ui, "Parts to leave out").fill("/forum")
    press(ui, "Update with these")
    after = copy.settings()
    assert after.starts == before.starts
    assert after.options == {**before.options, "exclude_directories": ("/forum",)}
    expect(field(ui, "Parts to leave out")).to_have_value("/forum")


def test_one_page_is_read_as_it_was_and_restored_alone(site, crawl, ui):
    folder = crawl(site).folder
    site.routes["/tides"] = site.routes["/tides"].replace("high", "low")
    site.routes["/crabs"] = site.routes["/crabs"].replace("stones", "weed")
    crawl(site)
    go_to_copy(ui)
    link(ui, "See changes").click()
    tides = ui.locator(".hits li", has_text="Tides")
    with ui.context.expect_page() as new:
        link(tides, "Read it as it was").click()
    expect(new.value.locator("body")).to_contain_text("high water")
    expect(new.value.locator("body")).to_contain_text("This is an earlier version")
    button(tides, "Restore only this").click()
    expect(ui.locator(".task")).to_contain_text("tides is as it was in version 1")
    assert "high water" in (folder / "tides/index.html").read_text()
    assert "under weed" in (folder / "crabs/index.html").read_text()


def test_a_repair_can_be_paused_and_says_that_an_edit_was_set_aside(site, crawl, ui):
    folder = crawl(site).folder
    (folder / "tides/index.html").write_text("My own notes")
    (folder / "a.png").unlink()
    asked, gate = threading.Event(), threading.Event()

    def held_back(request):
        asked.set()
        gate.wait(60)
        return png()

    site.routes["/a.png"] = held_back
    go_to_copy(ui)
    press(ui, "Check")
    button(ui, "Repair").click()
    assert asked.wait(30)
    press(ui, "Pause")
    task = ui.locator(".task")
    expect(task).to_contain_text("The repair is paused")
    expect(task).to_contain_text("Your version is kept in the copy's folder")
    gate.set()
    button(task, "Carry on").click()
    expect(task).to_contain_text("The copy is whole")
    assert (folder / ".mirror/replaced/tides/index.html").read_text() == "My own notes"

    (folder / "crabs/index.html").write_text("More notes")
    press(ui, "Check")
    press(ui, "Repair")
    expect(task).to_contain_text("crabs/index.html had been edited or damaged, so it was set aside")


@pytest.mark.parametrize("prunes", [False, True])
def test_the_card_and_the_changes_count_the_same_gone_pages(site, crawl, ui, prunes):
    crawl(site)
    del site.routes["/crabs"]
    site.routes["/"] = site.routes["/"].replace("/weed", "/tides")
    go_to_copy(ui)
    field(ui, "Remove pages that the site has dropped").set_checked(prunes)
    press(ui, "Update with these")
    expect(ui.locator(".copy .note")).to_contain_text("2 gone from the site")
    link(ui, "See what changed").click()
    expect(ui.locator("#gone")).to_contain_text(re.compile(r"Gone from the site\s*2 files"))
    expect(ui.locator("#gone + ul li")).to_have_count(2)
    assert "0 removed" not in ui.inner_text("main")


def test_every_page_fits_a_phone(site, crawl, ui):
    long = "a-long-name" * 12
    site.routes["/"] = page(f"/{long}", f"/{long}/dead", head=f"<title>{'W' * 80}</title>")
    site.routes[f"/{long}"] = page(text=f"limpet {long}")
    crawl(site)
    site.routes[f"/{long}"] = page(text=f"limpet {long.upper()}")
    ui.set_viewport_size({"width": 320, "height": 600})

    def assert_fits():
        ui.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert ui.evaluate("document.documentElement.scrollWidth") == 320, ui.url

    ui.reload()
    press(ui, "Update")
    assert_fits()
    go_to_copy(ui)
    press(ui, "Check")
    assert_fits()
    here = ui.url
    for path in ("changes", "confirm", "../../search?q=limpet", "open?path=_mirror/report.html"):
        ui.goto(here + path)
        assert_fits()
