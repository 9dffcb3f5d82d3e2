import signal
import socket
import subprocess
import sys

import pytest

from tests.sites.server import page, png


@pytest.fixture
def server():
    """Start `mirror serve` on a folder. Returns the process and its URL."""
    processes = []

    def start(folder):
        words = [sys.executable, "-m", "mirror", "serve", folder, "--port", "0"]
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_urls_that_scripts_build_stay_local(serve, crawl, server, tab):
    cdn = serve({"/p.png": png(5), "/m.js": "export default 'module'", "/n.js": "export default 7"})
    site = serve({"/data.json": '"data"', "/next": "<h1>Next</h1>"})
    script = f"""
        const [site, cdn] = ["{site.origin}", "{cdn.origin}"];
        const image = Object.assign(new Image(), {{ src: cdn + "/p.png" }});
        window.all = Promise.all([
          image.decode().then(() => image.naturalWidth),
          fetch(site + "/data.json").then((answer) => answer.json()),
          fetch(new Request(site + "/data.json")).then((answer) => answer.status),
          import(cdn + "/m.js").then((module) => module.default),
          import("named").then((module) => module.default),
        ]);
        onclick = () => (location.href = site + "/next");"""
    head = f'<script type=importmap>{{"imports": {{"named": "{cdn.url}n.js"}}}}</script>'
    head += "".join(f'<link rel=icon href="{cdn.origin}{path}">' for path in cdn.routes)
    site.routes["/"] = page(
        "data.json", "next", text="Home", head=f"{head}<script>{script}</script>"
    )
    _, url = server(crawl(site).folder)
    tab.goto(url)
    assert tab.evaluate("all") == [5, "data", 200, "module", 7]
    assert tab.locator("script").count() == 2
    tab.click("p")
    tab.wait_for_url(url + "next")
    assert tab.inner_text("h1") == "Next"
    assert [each for each in tab.online if not each.startswith(url)] == []
    assert tab.errors == []


@pytest.mark.skipif(sys.platform == "win32", reason="Sends a POSIX signal")
def test_it_ends_quietly(serve, crawl, server):
    process, _ = server(crawl(serve({"/": page()})).folder)
    process.send_signal(signal.SIGTERM)
    assert process.communicate(timeout=30)[1] == ""
    assert process.returncode == 0


def test_a_port_that_cannot_be_used(serve, crawl, command):
    folder = crawl(serve({"/": page()})).folder
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("serve", folder, "--port", taken.getsockname()[1])
    assert (result.returncode, result.stderr[:29]) == (1, "mirror: Cannot listen on port")
    assert command("serve", folder, "--port", "70000").returncode == 2
