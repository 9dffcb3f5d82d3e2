"""Using the pages of `mirror ui` by the words that they show."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def opened(tab, name):
    with tab.context.expect_page() as new:
        tab.get_by_role("link", name=name, exact=True).click()
    return new.value


def link(tab, name):
    return tab.get_by_role("link", name=name, exact=True)


def field(tab, label):
    """Its group is unfolded first, as a user would have to."""
    control = tab.get_by_label(label).first
    for group in tab.locator("details", has=tab.get_by_label(label)).all():
        if group.get_attribute("open") is None:
            group.locator("summary").first.click()
    return control


def settle(tab):
    expect(tab.locator(".copy").first).to_be_visible()
    expect(tab.locator("[data-busy]")).to_have_count(0)


def press(tab, name):
    """Press a button, and wait for the work that it starts."""
    with tab.expect_navigation():
        button(tab, name).click()
    settle(tab)


def copy_site(tab, address):
    field(tab, "Keep a website").fill(address)
    press(tab, "Copy")


def go_to_copy(tab):
    tab.reload()
    tab.locator(".names a").click()
    expect(link(tab, "All copies")).to_be_visible()
