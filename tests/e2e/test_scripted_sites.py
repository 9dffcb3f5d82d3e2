"""Sites with scripts, copied and then opened in Chromium."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from mirror.offline import table
from tests.sites.scripted import ADD, DONE, SHOW, SITES, classic, module
from tests.sites.server import png

APP = """
const show = () => document.body.innerHTML =
  `<h1>${location.pathname + location.search}</h1><a href="/item/${6 * 7}?tab=b">item</a>`
addEventListener('click', event => {
  event.preventDefault()
  history.pushState({}, '', event.target.href)
  show()
})
addEventListener('popstate', show)
show()
"""


def result(tab):
    tab.wait_for_function("'result' in window")
    return tab.evaluate("window.result")


@pytest.mark.parametrize("name", SITES)
def test_the_copy_behaves_as_the_site_does(name, serve, crawl, tab):
    summary = crawl(serve(SITES[name]))
    tab.goto(summary.home.as_uri())
    assert result(tab) == 7
    assert (summary.exit_code, tab.online, tab.errors) == (0, [], [])


def test_an_app_keeps_its_route_through_reload_and_back(serve, crawl, tab):
    tab.goto(crawl(serve(module(APP))).home.as_uri())
    for step, heading in [
        (lambda: tab.click("a"), "/item/42?tab=b"),
        (tab.reload, "/item/42?tab=b"),
        (tab.go_back, "/"),
    ]:
        step()
        tab.get_by_text(heading, exact=True).wait_for()
    assert (tab.online, tab.errors) == ([], [])


def test_a_router_keeps_its_state_and_a_reload_opens_the_pages_own_file(serve, crawl, tab):
    routes = module(APP, '<a href="/item/42?tab=b">x</a>')
    routes["/item/42?tab=b"] = routes["/"] + "<script>done('own file')</script>"
    tab.goto(crawl(serve(routes)).home.as_uri())
    tab.evaluate("done('kept')")
    tab.click("text=item")
    tab.get_by_text("/item/42?tab=b").wait_for()
    assert result(tab) == "kept"
    tab.reload()
    tab.wait_for_function("window.result == 'own file'")
    tab.go_back()
    tab.get_by_text("/", exact=True).wait_for()


def test_a_router_that_lacks_its_data_opens_the_pages_own_file(serve, crawl, tab):
    routes = module(APP + "onclick = () => fetch('/data/' + 42)", '<a href="/item/42?tab=b">x</a>')
    routes["/item/42?tab=b"] = routes["/"] + "<script>done('own file')</script>"
    tab.goto(crawl(serve(routes)).home.as_uri())
    tab.click("text=item")
    assert result(tab) == "own file"


def test_a_route_stays_once_the_reader_scrolls_it(serve, crawl, tab):
    prefetch = """document.documentElement.style.height = '5000px'
      onscroll = () => setTimeout(() => fetch('/data/' + 42).then(() => done('kept')))"""
    routes = module(APP + prefetch, '<a href="/item/42?tab=b">x</a>')
    routes["/item/42?tab=b"] = routes["/"] + "<script>done('own file')</script>"
    tab.goto(crawl(serve(routes)).home.as_uri())
    tab.click("text=item")
    tab.mouse.wheel(0, 900)
    assert result(tab) == "kept"
    assert tab.evaluate("scrollY") > 0


@pytest.fixture
def sharded(monkeypatch):
    """Treat any copy as a large one."""
    for name, value in {"_MOST_UNSHARDED": 0, "_SHARD_SIZE": 1, "_MOST_QUERIES": 2}.items():
        monkeypatch.setattr(table, name, value)


@pytest.mark.parametrize(
    "name", ["redirected module", "fetch of a page", "markup added by script", "a GET form"]
)
def test_a_large_copy_behaves_as_the_site_does(name, sharded, serve, crawl, tab):
    test_the_copy_behaves_as_the_site_does(name, serve, crawl, tab)


def test_a_page_of_a_large_copy_loads_only_the_shards_it_needs(sharded, serve, crawl, tab):
    pages = {f"/w?p={n}": f"{DONE}<script>done(location.search)</script>" for n in range(20)}
    home = DONE + "".join(f"<a href='{url}'></a>" for url in pages) + "<img src='/i.png?v=1'>"
    code = f"{SHOW} document.body.innerHTML = '<a href=/w?p=' + 7 + '>seven</a>'"
    routes = {"/": f"{home}<script>{code}</script>", "/i.png?v=1": png(5), **pages}
    loaded = []
    tab.on("request", lambda request: "/_mirror/table/" in request.url and loaded.append(request))
    tab.goto(crawl(serve(routes)).home.as_uri())
    assert loaded == []
    tab.evaluate("show('/i.png')")
    assert (result(tab), len(loaded)) == (5, 1)
    tab.evaluate("document.links[0].click()")
    tab.wait_for_function("window.result == '?p=7'")
    assert len(loaded) <= 3


def test_a_link_that_was_not_saved_is_explained_past_the_router(serve, crawl, tab):
    router = "<script>addEventListener('click', e => e.preventDefault())</script>"
    site = serve({"/docs/": f'<a href="/shop">shop</a>{router}', "/shop": "<h1>Live</h1>"})
    tab.goto(crawl(site.url + "docs/", no_parent=True).home.as_uri())
    tab.click("a")
    tab.click("#live a")
    tab.wait_for_url(site.url + "shop")
    assert tab.inner_text("h1") == "Live"


def test_the_copy_never_calls_the_network_by_itself(serve, crawl, tab):
    tracker = serve()
    code = f"""{ADD} const u = ['{tracker.origin}', 'hit'].join('/')
    new Image().src = u; navigator.sendBeacon(u); new EventSource(u); add('script', {{src: u}})
    new WebSocket(u.replace('http', 'ws')); add('link', {{rel: 'prefetch', href: u}})
    add('iframe', {{src: u}}); document.body.style.background = `url(${{u}})`; location.href = u
    const x = new XMLHttpRequest; x.open('POST', u); x.send()
    fetch(u, {{method: 'POST'}}).then(answer => setTimeout(done, 300, answer.status))"""
    routes = classic(code)
    routes["/"] += f'<link rel=preconnect href="{tracker.url}"><a ping="{tracker.url}" href=/>a</a>'
    summary = crawl(serve(routes))
    tracker.log.clear()
    tab.goto(summary.home.as_uri())
    assert result(tab) == 405
    assert (tab.online, tracker.log) == ([], [])


def test_a_page_loads_only_the_modules_that_it_asks_for(serve, crawl, tab):
    lazy = {f"/js/p{n}.js": f"export default {n}" for n in range(20)}
    table = ",".join(f"() => import('{name}')" for name in lazy)
    summary = crawl(serve(module(f"[{table}][7]().then(m => done(m.default))", **lazy)))
    loaded = []
    tab.on("request", lambda request: "/_mirror/data/" in request.url and loaded.append(request))
    tab.goto(summary.home.as_uri())
    assert (result(tab), len(loaded)) == (7, 2)


@pytest.mark.parametrize("name", ["modules in a cycle", "fetch of a page", "the site's location"])
def test_the_folder_works_when_moved_and_from_a_web_server(name, serve, crawl, tab, tmp_path):
    moved = tmp_path / "www" / "a b#é"
    shutil.move(crawl(serve(SITES[name])).folder, moved)
    shutil.rmtree(moved / ".mirror")
    tab.goto((moved / "index.html").as_uri())
    assert result(tab) == 7

    handler = partial(SimpleHTTPRequestHandler, directory=moved.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        folder = f"http://127.0.0.1:{server.server_port}/a%20b%23%C3%A9/"
        try:
            tab.goto(folder)
            assert result(tab) == 7
        finally:
            server.shutdown()
    assert all(url.startswith(folder) for url in tab.online)
