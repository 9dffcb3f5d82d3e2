"""Shops, forums and apps: requests that are more than a URL, and what a copy must not wait for."""

import json
import struct
import threading
import zlib

import pytest

from mirror import Copy
from mirror.browser.unreached import Sources
from mirror.browser.visiting import Visitor
from mirror.browser.visits import Act, Request, Step
from mirror.urls import exchanges
from tests.sites.server import Reply, page, png, redirect

JSON = {"Content-Type": "application/json"}
# No scanner can read a name that is put together like this.
PRELUDE = """const at = (...parts) => '/' + parts.join('/')
const show = text => document.body.append(text)
const post = (url, body) => fetch(url, {method: 'POST', body: JSON.stringify(body),
  headers: {'Content-Type': 'application/json'}})
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="50" height="40">
<g id="bay" class="deep"/></svg>"""


def scripted(code, body=""):
    return f"<!doctype html><body><p>{'Some text. ' * 20}</p>{body}<script>{PRELUDE}{code}</script>"


def with_header(name, text, otherwise):
    return lambda request: Reply(text, headers=JSON) if name in request.headers else otherwise


def echo_page(request):
    return Reply(f'"page {json.loads(request.body)["variables"]["page"]}"', headers=JSON)


def by_cookie(request):
    return Reply("sunny") if "zone=east" in request.headers.get("Cookie", "") else Reply("", 400)


def any_query(request):
    """Every path that no route names."""
    path, _, query = request.path.partition("?")
    if path == "/feed":
        name = query.partition("callback=")[2]
        return Reply(f"/**/{name}('called back')", headers={"Content-Type": "text/javascript"})
    return Reply("today's tides") if path == "/api/tides" else Reply("Not found", 404)


CASES = {
    "a header that the server needs": (
        "fetch(at('api', 'rows'), {headers: {'X-Key': 'k'}}).then(r => r.text()).then(show)",
        "",
        {"/api/rows": with_header("X-Key", "the rows", Reply("", 401))},
        "the rows",
    ),
    "a file that varies by a header": (
        """const x = new XMLHttpRequest; x.open('GET', '/words.json')
        x.setRequestHeader('X-Lang', 'de'); x.onload = () => show(x.responseText); x.send()""",
        "",
        {"/words.json": with_header("X-Lang", "Ebbe", Reply("ebb", headers={"Vary": "X-Lang"}))},
        "Ebbe",
    ),
    "a status and a header of the answer": (
        """fetch(at('api', 'n')).then(async r => show([r.status, r.headers.get('X-Total'),
        (await fetch(at('api', 'empty'))).status, (await fetch(at('api', 'teapot'))).status]))""",
        "",
        {
            "/api/n": Reply("[]", 201, {"X-Total": "17", **JSON}),
            "/api/empty": Reply("", 204),
            "/api/teapot": Reply("", 418),
        },
        "201,17,204,418",
    ),
    "a query by POST behind a button": (
        """go.onclick = async () => show(await (await post(at('graph'),
        {query: 'query Posts($page: Int) { posts(page: $page) { title } }', variables: {page: 2}}
        )).json())""",
        "<button id=go>More</button>",
        {"/graph": echo_page},
        "page 2",
    ),
    "a POST as the page opens, by XMLHttpRequest": (
        """const x = new XMLHttpRequest; x.open('POST', at('list'))
        x.onload = () => show(x.responseText); x.send(new URLSearchParams({kind: '\\xe9 & co'}))""",
        "",
        {"/list": lambda request: request.body},
        "kind=%C3%A9+%26+co",
    ),
    "a range": (
        """fetch(at('map'), {headers: {Range: 'bytes=2-5'}})
        .then(r => r.text()).then(t => show(`[${t}]`))""",
        "",
        {"/map": Reply("0123456789", headers={"Content-Type": "application/octet-stream"})},
        "[2345]",
    ),
    "a cookie that a script sets": (
        "document.cookie = 'zone=east'; fetch(at('sky')).then(r => r.text()).then(show)",
        "",
        {"/sky": by_cookie},
        "sunny",
    ),
    "a name that is made up on each visit": (
        """fetch(at('api', 'tides?visit=v1' + Math.random().toString(36)))
        .then(r => r.text()).then(show)""",
        "",
        {},
        "today's tides",
    ),
    "a callback": (
        """const name = 'f' + Math.floor(1e6 + Math.random() * 1e6); window[name] = show
        document.head.append(Object.assign(document.createElement('script'),
        {src: at('feed?callback=' + name)}))""",
        "",
        {},
        "called back",
    ),
    "a synchronous request": (
        """const x = new XMLHttpRequest; x.open('GET', at('menu'), false); x.send()
        show(x.responseText)""",
        "",
        {"/menu": "at once"},
        "at once",
    ),
    "the pixels of a picture in the markup": (
        """onload = () => { const c = document.createElement('canvas').getContext('2d')
        c.drawImage(pic, 0, 0); show('shade ' + c.getImageData(1, 1, 1, 1).data[0]) }""",
        "<img id=pic src=a.png>",
        {"/a.png": png(shade=77)},
        "shade 77",
    ),
    "a drawing that a script reaches into": (
        """onload = () =>
        show(map.getSVGDocument().getElementById('bay').classList[0] + map.offsetWidth)""",
        "<object id=map data=map.svg></object>",
        {"/map.svg": SVG},
        "deep50",
    ),
    "messages that name the site's origin": (
        "onmessage = event => event.origin == location.origin && show(event.data)",
        "<iframe src=inner.html></iframe>",
        {"/inner.html": "<script>parent.postMessage('from the frame', location.origin)</script>"},
        "from the frame",
    ),
    "code in strings, and a global named URL": (
        """var URL = 'x'; show(eval('loca' + 'tion.protocol'))
        setTimeout("show(location.pathname)"); new Image().src = 'a.png'""",
        "",
        {},
        "http:/",
    ),
    "a service worker that the page waits for": (
        "navigator.serviceWorker.register('sw.js').then(() => show('registered'))",
        "",
        {"/sw.js": ""},
        "registered",
    ),
    "a notice that waits for its POST": (
        "go.onclick = () => post(at('choice'), 1).then(r => r.ok && show('accepted'))",
        "<div class=cookie-bar><button id=go>Fine</button></div>",
        {},
        "accepted",
    ),
    "a click that waits for a tracker": (
        """window.layer = []; go.onclick = () => layer.push({eventCallback: () => show('counted')})
        document.head.append(Object.assign(document.createElement('script'),
        {src: at('gtm' + '.j' + 's')}))""",
        "<button id=go>Go</button>",
        {},
        "counted",
    ),
    "a menu that the pointer shows": (
        "go.onclick = () => fetch(at('year', 14)).then(r => r.text()).then(show)",
        "<style>nav p{display:none} nav:hover p{display:block}</style>"
        "<nav>Years<p><button id=go>2014</button></nav>",
        {"/year/14": "the catch"},
        "the catch",
    ),
    "a choice in the form that buys": (
        "go.onchange = () => fetch(at('swatch?id=2')).then(r => r.text()).then(show)",
        "<form method=post><input type=radio name=c id=go></form>",
        {"/swatch?id=2": "moss green"},
        "moss green",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_it_works_from_a_file_and_when_served(name, serve, crawl, tab):
    code, body, routes, expected = CASES[name]
    site = serve({"/": scripted(code, body), **routes})
    site.fallback = any_query
    summary = crawl(site, explore=True)
    assert summary.status.whole, summary.status.missing
    site.close()
    with Copy(summary.folder).serve(0) as origin:
        # `serve` lets no service worker in, and knows a consent call only by its address.
        is_served = "waits" not in name
        for address in [summary.home.as_uri(), origin][: 1 + is_served]:
            tab.goto(address)
            if "nav>" in body:
                tab.hover("nav")
            if "id=go" in body:
                tab.click("#go")
            tab.wait_for_function("text => document.body.innerText.includes(text)", arg=expected)


def test_only_a_post_that_reads_is_sent_and_an_update_sends_it_again(serve, crawl):
    code = """const read = answer => answer.text()
    post(at('opened'), {page: 1}).then(read)
    post(at('unread'), {})
    post(at('graph'), {query: 'query A { a } mutation B { b }'}).then(read)
    post(at('rpc'), {method: 'deleteAll'}).then(read)
    fetch(at('form'), {method: 'POST', body: new FormData}).then(read)
    fetch(at('put'), {method: 'PUT'}).then(read)
    fetch(at('disguised'), {headers: {'X-HTTP-Method-Override': 'DELETE'}}).then(read)
    go.onclick = () => post(at('pressed'), {page: 2}).then(read)"""
    site = serve({"/": scripted(code, "<button id=go>Older</button>")})
    site.fallback = lambda request: Reply(request.body, headers=JSON)
    status = crawl(site, explore=True).status
    assert site.asked == ["/", "/opened"]
    assert not status.whole
    assert f"{site.url}pressed" in [url for gap in status.missing for url in gap.examples]
    site.log.clear()
    assert crawl(site).gone == 0
    assert [each.method for each in site.log if each.path == "/opened"] == ["POST"]


def test_no_post_is_sent_while_signed_in(serve, crawl):
    site = serve({"/": scripted("post(at('graph'), {query: '{ me }'}).then(r => r.text())")})
    crawl(site, explore=True, headers=["Authorization: Bearer abcdef123456"])
    assert site.asked == ["/"]


def test_an_unsaved_request_never_gets_another_items_data(serve, crawl, tab):
    code = """window.price = n => fetch(at('price.json?item=' + n)).then(r => r.ok && r.text())
    price(1)"""
    site = serve({"/": scripted(code), "/price.json?item=1": "5"})
    tab.goto(crawl(site, explore=True).home.as_uri())
    assert [tab.evaluate(f"price({n})") for n in (1, 2)] == ["5", False]
    assert tab.evaluate("post('/order', {}).then(r => r.status)") == 405


@pytest.mark.parametrize(
    ("code", "routes", "words"),
    [
        ("new WebSocket(`ws://${location.host}/live`)", {}, "live stream"),
        ("fetch(at('members'))", {"/members": Reply("", 403)}, "may need a login"),
        (
            "fetch(at('info'))",
            {"/info": Reply('{"protocol": "http://iiif.io/api/image"}', headers=JSON)},
            "some of its tiles",
        ),
    ],
)
def test_the_verdict_says_what_was_not_reached(serve, crawl, code, routes, words):
    summary = crawl(serve({"/": scripted(code), **routes}), explore=True)
    assert [words in gap.text for gap in summary.status.missing] == [True]
    assert not Copy(summary.folder).verify().whole


@pytest.mark.slow
def test_a_button_is_pressed_while_it_loads_more_and_a_limit_is_told(serve, crawl):
    code = "let n = 0; go.onclick = () => fetch(at('more', 'p' + n++)).then(r => r.text())"
    site = serve({"/": scripted(code, "<button id=go>More</button>")})
    site.fallback = lambda request: request.path
    (gap,) = crawl(site, explore=True).status.missing
    assert "/more/p60" in site.asked
    assert '"More" on' in gap.text


def test_an_apps_router_is_followed_to_routes_that_have_no_file(serve, crawl):
    code = """document.body.innerHTML = [...'abcd'].map(x => `<a href=/${x}>${x}</a>`).join('')
    onclick = event => { event.preventDefault(); history.pushState(0, '', event.target.href)
      fetch(at('data', location.pathname.slice(1))).then(r => r.text()) }"""
    site = serve({"/": f"<body><script>{PRELUDE}{code}</script>"})
    site.routes |= {f"/data/{name}": name for name in "abcd"}
    crawl(site, explore=True)
    assert {f"/data/{name}" for name in "abcd"} <= set(site.asked)


def test_a_404_is_kept_if_it_is_an_app_or_a_real_page(serve, crawl):
    article = " ".join(f"word{n}" for n in range(40))
    usual = Reply(page(text=" ".join(f"menu{n}" for n in range(40))), 404)
    routes = {
        "/app": Reply("<div id=root></div><script src=/a.js></script>", 404),
        "/article": Reply(page(text=article), 404),
        "/counted": Reply("<h1>Page not found</h1><script src=/a.js></script>", 404),
    }
    site = serve({"/": page(*routes, "/dead", "/was"), "/a.js": "", "/was": page(), **routes})
    site.fallback = usual
    summary = crawl(site)
    assert [failure.url for failure in sorted(summary.failures, key=lambda f: f.url)] == [
        site.url + "counted",
        site.url + "dead",
    ]
    site.routes["/was"] = routes["/app"]
    assert crawl(site).gone == 1


def test_a_file_on_another_host_is_known_by_its_answer(serve, crawl):
    picture = Reply(png(), headers={"Content-Type": "image/png"})
    other = serve({"/o/1": Reply("%PDF-1", headers={"Content-Type": "application/pdf"})})
    other.routes |= {"/o/2": page("/o/3"), "/big": picture, "/small": picture}
    thumbnail = f'<a href="{other.url}big"><img src="{other.url}small"></a>'
    routes = {f"/get/{n}": redirect(f"{other.url}o/{n}") for n in (1, 2, 4)}
    summary = crawl(serve({"/": page(*routes, other.url + "plain") + thumbnail, **routes}))
    saved = {file.name for file in (summary.folder / "_external").rglob("*.*") if file.is_file()}
    assert saved == {"1.pdf", "big.png", "small.png"}
    assert summary.status.whole
    assert not {"/plain", "/o/3"} & set(other.asked)


def test_sheets_in_data_urls_films_and_xml_are_read_for_what_they_load(serve, crawl):
    tags = b"\x96\x0f\0\0parts/intro.swf\0"
    film = b"CWS\x06" + struct.pack("<I", 8 + len(tags)) + zlib.compress(tags)
    home = """<link rel=stylesheet href="data:text/css,p%7Bbackground:url(/hull.png)%7D">
    <embed src=a.swf flashvars="list=list.xml&amp;loop=1">"""
    files = {"/hull.png": png(), "/parts/intro.swf": b"FWS\x06", "/big/pier.png": png(3)}
    files = {path: Reply(body, headers={"Content-Type": "x/y"}) for path, body in files.items()}
    listing = "<album><photo>big/pier.png</photo></album>"
    site = serve({"/": home, "/a.swf": film, "/list.xml": listing, **files})
    folder = crawl(site).folder
    assert all((folder / path[1:]).is_file() for path in files)


def test_a_pages_pictures_are_fetched_before_the_pages_that_wait(serve, crawl):
    routes = {f"/p{n}": f"<p>{'abcdefghij'[n % 10] * n}<img src=/p{n}.png>" for n in range(60)}
    site = serve({"/": page(*routes), **routes})
    site.fallback = png()
    crawl(site, jobs=1)
    assert site.asked.index("/p1.png") < site.asked.index("/p59")


BODIES = [
    ("application/json", '{"b": [1.0, 2.5, null, true], "a": {"é\'": "x y", "10": 1, "9": {}}}'),
    ("application/json", '[{"query": "# c\\nquery A { a }"}, {"query": "{ b }"}]'),
    ("application/json", json.dumps({"query": "fragment F on T { a } mutation { b }"})),
    ("application/json", json.dumps({str(n): n for n in range(50)})),
    ("application/json", "{}"),
    ("application/x-www-form-urlencoded", "a=1&b=x+%C3%A9&a=2&c"),
    ("application/graphql", "{ posts { " + "title " * 20 + "} }"),
    ("multipart/form-data; boundary=x", "--x--"),
    ("text/plain", ""),
]


def test_the_runtime_files_a_request_as_the_crawl_does(tab):
    from mirror import assets

    parts = ("shards", "exchanges")
    code = "".join(assets.read(f"offline/runtime/{name}.js") for name in parts)
    names = f"EXCHANGE = '{exchanges.PREFIX}', EXCHANGE_HEADER = '{exchanges.HEADER}'"
    tab.add_script_tag(content=f"const patterns = {json.dumps(exchanges.PATTERNS)}, {names};{code}")
    file = """([url, headers, body]) => exchangeUrl(new URL(url),
        {method: 'POST', headers: [...new Headers(headers)], body: utf8(body)}).href"""
    for content_type, body in BODIES:
        headers = {"content-type": content_type, "x-b": "2", "accept": "a/b", "hx-current-url": "u"}
        request = exchanges.Request("POST", headers, body.encode())
        url = "http://a.test/api?x=1"
        assert tab.evaluate(file, [url, headers, body]) == exchanges.key(url, request)


def test_a_warc_holds_the_request_of_a_post(serve, crawl, tmp_path):
    from warcio import ArchiveIterator

    site = serve({"/": scripted("post(at('graph'), {variables: {page: 1}}).then(r => r.text())")})
    site.routes["/graph"] = echo_page
    file = Copy(crawl(site, explore=True).folder).export(tmp_path / "a.warc.gz").path
    with file.open("rb") as stream:
        found = [
            (record.rec_type, record.content_stream().read())
            for record in ArchiveIterator(stream)
            if record.rec_headers["WARC-Target-URI"] == site.url + "graph"
        ]
    assert found == [("response", b'"page 1"'), ("request", b'{"variables":{"page":1}}')]


def test_a_router_reads_the_base_and_a_missing_fallback_is_not_tried_for_ever(serve, crawl, tab):
    code = """const base = document.querySelector('base[href]')
    show(`${base.getAttribute('href')} ${base.href == location.origin + '/app/'}`)
    window.errors = 0; const picture = new Image
    picture.onerror = () => { errors++; picture.src = at('fall', 'back') }; picture.src = at('x')"""
    site = serve({"/": "<base href=/app/>" + scripted(code)})
    tab.goto(crawl(site, explore=True).home.as_uri())
    tab.get_by_text("/app/ true").wait_for()
    tab.wait_for_function("errors == 2")


def test_a_page_that_only_a_service_worker_lists_is_not_blamed(serve, crawl):
    routes = {"/sw.js": "skipWaiting(); cache(['/shell.html'])"}
    routes["/shell.html"] = scripted("fetch(at('nothing'))")
    site = serve({"/": scripted("navigator.serviceWorker.register('/sw.js')"), **routes})
    folder = crawl(site, explore=True).folder
    assert (folder / "shell.html").exists()
    assert Copy(folder).verify(browser=True).whole


def test_data_that_the_site_lacks_too_does_not_end_a_route(serve, crawl, tab):
    code = """const note = answer => window.status404 = answer.status
    const prefetch = () => fetch(at('gone', 'data')).then(note)
    prefetch()
    onclick = event => {
      event.preventDefault(); history.pushState(null, '', '/next'); show('routed')
      window.status404 = 0; prefetch()
    }"""
    site = serve({"/": scripted(code, "<a href=/next>next</a>"), "/next": page(text="own file")})
    tab.goto(crawl(site, explore=True).home.as_uri())
    tab.click("a")
    tab.wait_for_function("window.status404 == 404")
    tab.wait_for_timeout(300)
    assert "routed" in tab.inner_text("body")


@pytest.mark.parametrize(
    ("is_shell", "data_hosts", "act", "host", "is_content"),
    [
        (False, [], Act.CLICK, "api.site.test", True),
        (False, [], Act.OPEN, "other.test", False),
        (True, ["site.test"], Act.OPEN, "other.test", True),
        (True, ["site.test"], Act.CLICK, "other.test", False),
        (True, ["other.test"], Act.CLICK, "other.test", True),
        (True, [], Act.CLICK, "other.test", True),
    ],
)
def test_which_hosts_may_hold_a_pages_content(is_shell, data_hosts, act, host, is_content):
    sources = Sources("site.test", is_shell, frozenset(data_hosts))
    assert sources.include(Request(f"https://{host}/rows", "fetch", Step(act))) == is_content


def test_a_guess_that_is_under_way_does_not_take_the_place_of_a_scripts_request(
    serve, crawl, monkeypatch
):
    has_asked, ask = threading.Event(), Visitor.ask

    def ask_and_tell(visitor, wanted):
        ask(visitor, wanted)
        has_asked.set()

    def sky(request):
        has_asked.wait(15)
        return by_cookie(request)

    monkeypatch.setattr(Visitor, "ask", ask_and_tell)
    code = "document.cookie = 'zone=east'; fetch('/api/sky').then(r => r.text())"
    site = serve({"/": f"<p>Text</p><script>{code}</script>", "/api/sky": sky})
    summary = crawl(site, explore=True)
    assert site.asked.count("/api/sky") == 2
    assert Copy(summary.folder).read("/api/sky") == b"sunny"
