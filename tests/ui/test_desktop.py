"""The two windows that `mirror ui` opens on the desktop: a file manager and a browser."""

import os
import shlex
import shutil
import socket
import sys

import pytest
from playwright.sync_api import expect

from tests.sites.members import PASSWORD, USER, Members
from tests.sites.server import Reply, page
from tests.sites.system import needs_posix
from tests.ui.controls import button, copy_site, field, go_to_copy, opened, press

pytestmark = [pytest.mark.slow, needs_posix]


def script(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


def test_the_folder_is_shown_in_a_file_manager(serve, crawl, program, tab, tmp_path):
    folder, record = crawl(serve({"/": page()})).folder, tmp_path / "shown"
    manager = tmp_path / "bin" / ("open" if sys.platform == "darwin" else "xdg-open")
    script(manager, f'printf "%s\\n" "$@" > {shlex.quote(str(record))}')
    tab.goto(program(PATH=f"{manager.parent}{os.pathsep}{os.environ['PATH']}").address)
    go_to_copy(tab)
    press(tab, "Show in the file manager")
    assert record.read_text().splitlines()[-1] == str(folder)

    script(manager, "exit 3")
    press(tab, "Show in the file manager")
    expect(tab.get_by_role("alert")).to_have_text(
        f"No file manager could be started. Open {folder} yourself."
    )


@pytest.fixture
def window_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def signing_in(serve, program, tab, tmp_path, window_port):
    """Press Sign in. The window needs no screen, and can be used through `window_port`."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (installed := next(filter(None, found), None)):
        pytest.skip("needs a Chromium on the PATH")
    flags = f"--headless --remote-debugging-port={window_port}"
    browser = script(tmp_path / "bin/browser", f'exec {shlex.quote(installed)} {flags} "$@"')
    club = Members(serve, size=2)
    club.site.routes["/favicon.ico"] = Reply(status=404)  # Or it would lead to a fresh form.
    tab.goto(program(MIRROR_BROWSER=str(browser)).address)
    field(tab, "Do not try pages in a browser").check()
    copy_site(tab, club.url)
    club.site.log.clear()
    button(tab, "Sign in").click()
    expect(tab.locator(".copy")).to_contain_text("Sign in there, then close it")
    for _ in range(300):
        if any(path.startswith("/login") for path in club.site.asked):
            return club
        tab.wait_for_timeout(100)
    pytest.fail("The window never asked for the sign-in page.")


def test_signing_in_through_the_window(signing_in, tab, chromium, window_port):
    browser = chromium.browser_type.connect_over_cdp(f"http://127.0.0.1:{window_port}")
    (window,) = (each for context in browser.contexts for each in context.pages)
    window.fill("[name=who]", USER)
    window.fill("[name=pw]", PASSWORD)
    window.click("button")
    expect(window.locator("p")).to_have_text("Private home")
    window.close()
    expect(tab.locator(".status")).to_have_text("Whole")
    expect(opened(tab, "Open").locator("p")).to_have_text("Private home")
    assert signing_in.logins == 1 and "/logout" not in signing_in.site.asked


def test_signing_in_can_be_cancelled(signing_in, tab, window_port):
    button(tab, "Cancel").click()
    expect(tab.locator(".empty")).to_be_visible()
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", window_port)):
                return
        tab.wait_for_timeout(100)
    pytest.fail("The window was left open.")
