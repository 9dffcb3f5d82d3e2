"""The real program, used through Chromium."""

import threading

import pytest
from playwright.sync_api import expect

from tests.sites.server import page
from tests.ui.controls import button, opened


def stalling_site(serve):
    """It holds back its last page until `site.gate` is set."""
    gate = threading.Event()
    site = serve(
        {
            "/": page("/tides", "/slow", "/dead", head="<title>Rock pools</title>", text="Welcome"),
            "/tides": page(head="<title>Tides</title>", text="The limpet grazes at high water."),
            "/slow": lambda request: gate.wait(60) and page(text="Worth the wait"),
        }
    )
    site.gate = gate
    return site


def add(tab, address, site):
    tab.goto(address)
    tab.get_by_label("Keep a website").fill(site.url)
    tab.keyboard.press("Enter")
    expect(tab.locator(".fetching")).to_have_text(site.url + "slow")
    expect(tab.locator(".figures dd").first).to_have_text("2")


@pytest.mark.slow
def test_the_whole_round(serve, program, shelf, tab):
    site, address = stalling_site(serve), program().address
    status = tab.locator(".status")
    add(tab, address, site)
    expect(tab.locator(".failures")).to_contain_text(site.url + "dead")
    button(tab, "Pause").click()
    expect(status).to_have_text("Paused")
    site.gate.set()
    button(tab, "Carry on").click()
    expect(status).to_have_text("Whole")
    expect(tab.locator(".facts")).to_contain_text("3 pages")
    assert site.asked.count("/tides") == 1

    copy = opened(tab, "Open")
    expect(copy.locator("p")).to_have_text("Welcome")
    seen = copy.evaluate("[location.href, document.referrer, document.cookie, !!window.opener]")
    _, _, host, token, _ = address.split("/")
    assert host not in seen[0] and token not in seen[0] and seen[1:] == ["", "", False]

    tab.get_by_label("Search all copies").fill("limpet")
    tab.keyboard.press("Enter")
    expect(tab.locator("mark")).to_have_text("limpet")
    found = opened(tab, "Tides")
    expect(found.locator("p")).to_contain_text("high water")
    assert "=limpet" in found.evaluate("performance.getEntriesByType('navigation')[0].name")

    site.routes["/tides"] = site.routes["/tides"].replace("high", "low")
    tab.goto(address)
    button(tab, "Update").click()
    tab.get_by_role("link", name="See what changed").click()
    expect(tab.locator("del")).to_have_text("high")
    expect(tab.locator("ins")).to_have_text("low")

    button(tab, "Restore version 1").click()
    expect(tab.locator(".task")).to_contain_text("as it was in version 1")
    assert "high water" in (shelf / site.folder_name / "tides/index.html").read_text()
    assert tab.errors == []


@pytest.mark.slow
def test_a_killed_program_leaves_a_copy_to_carry_on(serve, program, tab):
    site, first = stalling_site(serve), program()
    add(tab, first.address, site)
    first.kill()
    expect(tab.locator("#stopped")).to_be_visible()
    tab.goto(address := program().address)
    expect(tab.locator(".status")).to_have_text("Not finished")
    button(tab, "Carry on").click()
    expect(tab.locator(".fetching")).to_have_text(site.url + "slow")
    tab.goto("about:blank")
    site.gate.set()
    tab.goto(address)
    expect(tab.locator(".status")).to_have_text("Whole")


@pytest.mark.slow
def test_cancelling_asks_whether_to_delete(serve, program, shelf, tab):
    site = stalling_site(serve)
    add(tab, program().address, site)
    tab.get_by_text("Options", exact=True).click()
    tab.get_by_text("The same from a terminal").click()
    tab.get_by_label("Keep a website").fill("ann:hunter2@example.org/docs")
    tab.get_by_text("This folder").click()
    tab.get_by_label("Most pages").fill("5")
    command = "mirror --no-parent --max-pages 5 https://example.org/docs/"
    expect(tab.locator("output")).to_have_text(command)

    button(tab, "Cancel").click()
    expect(tab.locator("h1")).to_have_text("Cancelled. Delete what was saved?")
    assert (shelf / site.folder_name / "tides/index.html").is_file()
    button(tab, "Delete the copy").click()
    expect(tab.locator(".empty")).to_be_visible()
    assert list(shelf.iterdir()) == []
