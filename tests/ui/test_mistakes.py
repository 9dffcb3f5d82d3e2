"""The options, and the way back from a start that failed, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.sites.members import PASSWORD, USER, Members
from tests.sites.server import Reply, page
from tests.ui.controls import button, copy_site, field, link, press

pytestmark = pytest.mark.slow


def assert_names_only_what_is_here(tab, message):
    assert not re.search(r"(?<!\w)--?[a-zA-Z]|netrc|\bmirror [a-z]+ [/']", message), message
    controls = " ".join(tab.locator("label, summary, .button").all_text_contents())
    for name in re.findall("“(.+?)”", message):
        assert name in controls, message


def test_a_few_plain_choices_come_first(ui):
    ui.get_by_text("Options", exact=True).click()
    assert ui.locator(".options label:visible").count() == 4
    expect(ui.locator(".group > summary").first).to_have_text("Signing in")
    for text in ui.locator(".options label").all_text_contents():
        assert not re.search(r"--|_", text)


def test_a_name_that_does_not_resolve_can_be_corrected(serve, ui, shelf):
    site = serve({"/": page()})
    field(ui, "Most pages").fill("7")
    ui.get_by_text("This folder").click()
    copy_site(ui, "no-such-site.invalid/docs/")
    expect(ui.locator(".copy .note")).to_contain_text("no site of that name was found")
    assert list(shelf.iterdir()) == []
    link(ui, "Correct").click()
    expect(field(ui, "Keep a website")).to_have_value("no-such-site.invalid/docs/")
    expect(ui.get_by_label("Most pages")).to_be_visible()
    expect(ui.get_by_label("Most pages")).to_have_value("7")
    expect(ui.get_by_label("This folder")).to_be_checked()
    copy_site(ui, site.url)
    expect(ui.locator(".status")).to_have_text(["Whole"])


def test_a_wrong_password_can_be_corrected(serve, ui):
    club = Members(serve, size=1)
    field(ui, "User name").fill(USER)
    field(ui, "Password").fill("not-the-password")
    field(ui, "Sign-in page").fill("/login")
    copy_site(ui, club.url)
    assert_names_only_what_is_here(ui, ui.inner_text(".copy .note"))
    link(ui, "Correct").click()
    expect(ui.get_by_label("User name")).to_have_value(USER)
    expect(ui.get_by_label("Sign-in page")).to_have_value("/login")
    assert "not-the-password" not in ui.content()
    ui.get_by_label("Password").fill(PASSWORD)
    press(ui, "Copy")
    expect(ui.locator(".status")).to_have_text(["Whole"])


def test_a_failure_names_only_controls_that_are_on_the_page(serve, ui):
    challenge = Reply("no", 401, {"WWW-Authenticate": 'Basic realm="r"'})
    addresses = [
        Members(serve).url,
        serve({"/": challenge}).url,
        serve({}).url,
    ]
    for address in addresses:
        copy_site(ui, address)
        card = ui.locator(".copy").first
        assert_names_only_what_is_here(ui, card.text_content())
        expect(card.locator(".button.main")).to_be_visible()
    field(ui, "Sign-in page").fill("/login")
    copy_site(ui, addresses[0])
    assert_names_only_what_is_here(ui, " ".join(ui.locator(".copy").all_text_contents()))
    field(ui, "Keep a website").fill(addresses[0])
    field(ui, "Largest file").fill("huge")
    button(ui, "Copy").click()
    expect(ui.locator(".add .note")).to_contain_text("“Largest file”")
