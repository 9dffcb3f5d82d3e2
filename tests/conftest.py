import ipaddress
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from mirror import Crawler
from tests.sites.server import Site
from tests.sites.system import require_browser

PROJECT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    """No name but localhost resolves, and no proxy or .netrc of the developer's is used."""
    resolve = socket.getaddrinfo

    def local(host, *args, **kwargs):
        try:
            allowed = (
                host in (None, "localhost", "0.0.0.0") or ipaddress.ip_address(host).is_loopback
            )
        except ValueError:
            allowed = False
        if not allowed:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", local)
    monkeypatch.setenv("NETRC", str(tmp_path / "no-netrc"))
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve():
    """Start a Site from its routes."""
    sites = []

    def start(routes=None, **keywords):
        sites.append(Site(routes, **keywords))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def crawl(tmp_path):
    """Mirror a Site or URL into the test's folder, with no waits between tries."""

    def run(start, **options):
        if options.get("render") or options.get("explore"):
            require_browser()
        defaults = {"directory": tmp_path / "out", "wait_retry": 0.01}
        return Crawler(getattr(start, "url", start), **defaults | options).go()

    return run


@pytest.fixture
def command(tmp_path):
    """Run the real command in the test's folder. It finds no browser unless one is asked for."""

    def run(*words, input="", browser=False):
        argv = [sys.executable, "-m", "mirror", *map(str, words)]
        browser = browser or {"--render", "--explore", "--browser", "--sample"} & set(argv)
        if browser:
            require_browser()
        env = os.environ | ({} if browser else {"MIRROR_BROWSER": "none"})
        return subprocess.run(
            argv,
            cwd=tmp_path,
            env=env,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=90,
        )

    return run


@pytest.fixture(scope="session")
def chromium():
    require_browser()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, found), None),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
        )
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """A browser page. `tab.online` lists its http requests, and `tab.errors` its script errors."""
    context = chromium.new_context()
    page = context.new_page()
    page.set_default_timeout(15_000)
    page.online, page.errors = [], []
    context.on("request", lambda r: r.url.startswith("http") and page.online.append(r.url))
    page.on("pageerror", lambda error: page.errors.append(error.message))
    yield page
    context.close()
