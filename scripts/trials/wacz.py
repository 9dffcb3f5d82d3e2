#!/usr/bin/env python3
"""Open a WACZ export in ReplayWeb.page, in Chromium.

    npm pack replaywebpage && tar xf replaywebpage-*.tgz
    python scripts/trials/wacz.py package

The player is an outside judge, and no part of the project. All traffic stays on loopback.
"""

import logging
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server
from werkzeug.utils import send_from_directory
from werkzeug.wrappers import Request

sys.path.insert(0, str(Path(__file__).parents[2]))

from mirror import Copy, Crawler
from tests.sites.server import Site, png, redirect

PLAYER = '<!doctype html><script src="ui.js"></script><replay-app-main></replay-app-main>'
HOME = """<title>Home</title><h1>Home</h1><img src="a.png"><a href="page">Bare</a>
<a href="http://www.a.test/page">Twin</a> <a href="/old">Moved</a>"""
ROUTES = {
    "http://a.test/": HOME,
    "http://a.test/page": '<h1>Page</h1><img src="a.png">',
    "http://a.test/old": redirect("/page", 301),
    "http://a.test/a.png": png(),
}


def make_wacz(folder):
    """The site is its own proxy, so that it can have a name with no DNS."""
    twins = {url.replace("//", "//www."): answer for url, answer in ROUTES.items()}
    site = Site(ROUTES | twins)
    os.environ["http_proxy"] = site.origin
    try:
        copy = Crawler("http://a.test/", directory=folder / "copy").go().folder
    finally:
        del os.environ["http_proxy"]
        site.close()
    Copy(copy).export(folder / "site.wacz")


def replay(origin):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context = browser.new_context()
        for link in ("Bare", "Twin", "Moved"):
            page = context.new_page()
            page.set_default_timeout(60_000)
            source, view = {"source": f"{origin}/site.wacz"}, {"url": "http://a.test/"}
            page.goto(f"{origin}/index.html?{urlencode(source)}#{urlencode(view)}")
            frame = page.frame_locator("wr-coll-replay iframe")
            frame.get_by_role("link", name=link).click()
            frame.get_by_role("heading", name="Page", exact=True).wait_for()
            assert frame.locator("img").evaluate("image => image.decode().then(() => true)")
            print("pass", link)


def main(player):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as name:
        make_wacz(folder := Path(name))
        (folder / "index.html").write_text(PLAYER)
        for script in ("ui.js", "sw.js"):
            shutil.copy(Path(player, script), folder)
        files = Request.application(lambda r: send_from_directory(folder, r.path[1:], r.environ))
        server = make_server("127.0.0.1", 0, files, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        replay(f"http://127.0.0.1:{server.server_port}")


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
