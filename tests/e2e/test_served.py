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


def test_search_is_the_copys_own_page_and_a_form_is_explained(serve, crawl, server, tab):
    routes = {f"/a?n={n}": page(text=f"item {n}") for n in range(13)}
    home = page(*routes) + "<form method=post action=/a><button>Send</button></form>"
    _, url = server(crawl(serve({"/": home, **routes})).folder)
    tab.goto(url + "_mirror/search")
    tab.keyboard.type("item")
    tab.get_by_text("13 pages found.").wait_for()
    tab.click("#more")
    tab.locator("li a").nth(12).click()
    tab.wait_for_function("String([...CSS.highlights.get('found') ?? []]) == 'item'")
    assert tab.url.removeprefix(url[:-1]) in routes
    tab.go_back()
    tab.locator("li").nth(12).wait_for()
    tab.get_by_role("link", name="Home").click()
    with tab.expect_response(url + "a") as answer:
        tab.click("button")
    assert (answer.value.status, answer.value.headers["allow"]) == (405, "GET, HEAD")
    tab.get_by_text("This form cannot be sent").wait_for()
    tab.get_by_role("link", name="Home page").click()
    tab.wait_for_url(url)
    assert tab.errors == []
