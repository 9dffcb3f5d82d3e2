"""Each site ends by calling `done(value)`. Its copy must do so too, from file://."""

import base64
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.sites.server import Reply, png, redirect

DONE = "<!doctype html><script>done = value => window.result = value</script><body>"
SHOW = "show = src => Object.assign(new Image, {onload() { done(this.naturalWidth) }, src});"
ADD = (
    "add = (tag, props) => document.head.append(Object.assign(document.createElement(tag), props));"
)
SPRITE = '<svg xmlns="http://www.w3.org/2000/svg"><g id="a"><rect width="7" height="7"/></g></svg>'
POLL = "const t = setInterval(() => { const v = %s; if (v) { done(v); clearInterval(t) } }, 20)"
WASM = base64.b64decode("AGFzbQEAAAABBQFgAAF/AwIBAAcFAQFmAAAKBgEEAEEHCw==")


def classic(code, **files):
    return {"/": DONE + '<script src="/js/app.js"></script>', "/js/app.js": code, **files}


def module(code, head="", **files):
    tag = '<script type=module crossorigin src="/js/app.js"></script>'
    return {"/": DONE + head + tag, "/js/app.js": code, **files}


READER = DONE + '<a href="/other">other</a><script src="/js/app.js"></script>'
SITES = {
    "modules in a cycle": module(
        "import {a} from './a.js'; done(a())",
        **{
            "/js/a.js": "import {b} from '/js/b.js'; export let n = 7, a = () => b()",
            "/js/b.js": "import {n} from './a.js'; export function b() { return n }",
        },
    ),
    "a module runs once, before DOMContentLoaded": module(
        "import './a.js'; await null; import('./a.js');"
        "addEventListener('DOMContentLoaded', () => done(6 + runs))",
        **{"/js/a.js": "window.runs = (window.runs ?? 0) + 1"},
    ),
    "import map": module(
        "import n from 'lib'; done(n)",
        '<script type=importmap>{"imports": {"lib": "/v1/lib.js"}}</script>',
        **{"/v1/lib.js": "export default 7"},
    ),
    "json module": module(
        "import n from './n.json' with {type: 'json'}; done(n)", **{"/js/n.json": "7"}
    ),
    "redirected module": module(
        "import n from '/latest.js'; done(n)",
        **{
            "/latest.js": redirect("/v2/lib.js"),
            "/v2/lib.js": "export {default} from './n.js'",
            "/v2/n.js": "export default 7",
        },
    ),
    "import.meta": module(
        f"let {SHOW} show(new URL('../i.png', import.meta.url))", **{"/i.png": png(7)}
    ),
    "module added by script": classic(
        ADD + "add('script', {type: 'module', src: '/m.js'})", **{"/m.js": "export {}; done(7)"}
    ),
    "fetch with a cache buster": classic(
        "fetch(new Request('/n.json?t=' + Date.now())).then(r => r.json()).then(done)",
        **{"/n.json": "7"},
    ),
    "fetch of what was not saved": classic(
        "fetch(['/no', 'thing'].join('')).then(r => done(r.status - 397))"
    ),
    "fetch of a page": classic(
        "fetch('/other').then(r => r.text()).then(t => done(t.includes('href=\"/\"') && 7))",
        **{"/other": "<script>parent.done?.(0)</script><a href=/>home</a>", "/": READER},
    ),
    "wasm": classic(
        "WebAssembly.instantiateStreaming(fetch('/f.wasm'))"
        ".then(m => done(m.instance.exports.f()))",
        **{"/f.wasm": WASM},
    ),
    "xhr": classic(
        "x = new XMLHttpRequest; x.open('GET', '/api/n'); x.setRequestHeader('A', 'b');"
        "x.onload = () => done(x.status == 200 && +x.responseText); x.send()",
        **{"/api/n": Reply("7", headers={"Content-Type": "application/json"})},
    ),
    "worker that imports and fetches": classic(
        "w = new Worker('/w.js'); w.onmessage = e => done(e.data); w.postMessage(1)",
        **{
            "/w.js": "importScripts('lib/two.js');"
            "onmessage = async e =>"
            "postMessage(e.data + two + await (await fetch('n.json')).json())",
            "/lib/two.js": "const two = location.pathname == '/w.js' && 2",
            "/n.json": "4",
        },
    ),
    "xhr in a worker": classic(
        "new Worker('/w.js').onmessage = e => done(e.data)",
        **{
            "/w.js": "x = new XMLHttpRequest; x.onload = () => postMessage(+x.responseText);"
            "x.open('GET', 'n.json'); x.send()",
            "/n.json": "7",
        },
    ),
    "module named by a custom element": {
        "/": DONE + "<my-island code='/c.js'></my-island>"
        "<script type=module>import(document.body.firstChild.getAttribute('code'))</script>",
        "/c.js": "done(7)",
    },
    "link read back from markup": classic(
        "document.body.innerHTML = '<a href=a/b>';"
        "done(document.links[0].getAttribute('href') == 'a/b' && 7)"
    ),
    "module worker": classic(
        "new Worker('/w.js', {type: 'module'}).onmessage = e => done(e.data)",
        **{"/w.js": "import n from './n.js'; postMessage(n)", "/n.js": 'export default +"7" // %#'},
    ),
    "markup added by script": classic(
        """document.body.innerHTML = '<img crossorigin srcset="/i.png 1x, /no.png 2x">';"""
        + POLL % "document.images[0].naturalWidth",
        **{"/i.png": png(7)},
    ),
    "sheet added by script": classic(
        ADD
        + "add('link', {rel: 'stylesheet', crossOrigin: '', href: '/s.css?v=1', "
        + "onload: () => done(parseInt(getComputedStyle(document.body).marginTop))})",
        **{"/s.css?v=1": "body { margin: 7px }"},
    ),
    "style set by script": classic(
        "document.body.style.background = 'url(/i.png)';"
        + SHOW
        + "setTimeout(() => show(document.body.style.backgroundImage.slice(5, -2)))",
        **{"/i.png": png(7)},
    ),
    "sprite in the page": {
        "/": DONE
        + '<svg><use href="/s.svg#a"/></svg><script>%s</script>'
        % (POLL % "document.querySelector('use').getBBox().width"),
        "/s.svg": SPRITE,
    },
    "sprite added by script": classic(
        """document.body.innerHTML = '<svg><use href="/s.svg#a"/></svg>';"""
        + POLL % "document.querySelector('use').getBBox().width",
        **{"/s.svg": SPRITE},
    ),
    "text track": {
        "/": DONE
        + '<video><track default src="/t.vtt" onload="done(this.track.cues[0].endTime)"></video>',
        "/t.vtt": "WEBVTT\n\n00:00.000 --> 00:07.000\nHello",
    },
    "the site's location": classic(
        "const {location: l} = window, a = document.createElement('a'); a.href = 'x?y';"
        "done([l.href, document.URL, new URL('.', a).href, window.origin + '/']"
        ".every(u => u == location.protocol + '//' + location.host + '/') && l.port > 0 && 7)"
    ),
    "cookies": classic("document.cookie = 'n=7; path=/'; done(+document.cookie.slice(2))"),
}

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


def test_a_router_that_goes_to_a_saved_page_opens_its_file(serve, crawl, tab):
    routes = module(APP, '<a href="/item/42?tab=b">x</a>')
    routes["/item/42?tab=b"] = routes["/"] + "<script>done('own file')</script>"
    summary = crawl(serve(routes))
    tab.goto(summary.home.as_uri())
    tab.click("text=item")
    assert result(tab) == "own file"
    tab.go_back()
    tab.get_by_text("/", exact=True).wait_for()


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
    fetch(u, {{method: 'POST'}}).catch(() => setTimeout(done, 300, 7))"""
    routes = classic(code)
    routes["/"] += f'<link rel=preconnect href="{tracker.url}"><a ping="{tracker.url}" href=/>a</a>'
    summary = crawl(serve(routes))
    tracker.log.clear()
    tab.goto(summary.home.as_uri())
    assert result(tab) == 7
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
