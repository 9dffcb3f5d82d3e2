import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.test import Client

from mirror.serve.serve import Application
from mirror.store.snapshot import Snapshot
from tests.sites.server import Reply, page, png, redirect

DATA = bytes(range(256)) * 4
DATE = "Wed, 21 Oct 2015 07:28:00 GMT"


@pytest.fixture
def served(crawl):
    """Mirror a site, and return a function that asks the copy for a request target."""
    stack = contextlib.ExitStack()

    def start(site, **options):
        folder = crawl(site, **options).folder
        client = Client(Application(stack.enter_context(Snapshot.read(folder))))

        def get(target, method="GET", **headers):
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            raw = {"REQUEST_URI": target, "HTTP_HOST": named.pop("Host", "127.0.0.1:8000")}
            path = "/" + target.lstrip("/")
            return client.open(
                path, method=method, headers=named, environ_overrides=raw, buffered=True
            )

        get.folder = folder
        return get

    with stack:
        yield start


def test_originals_come_back_at_their_own_urls(serve, served):
    routes = {
        "/a": page("b", "/", text="no slash"),
        "/a/": page("../a", text="slash"),
        "/item?id=1": page(text="one"),
        "/item?id=2": page(text="two"),
        "/caf%C3%A9%20x": page(text="escaped"),
        "/x%2Fy": page(text="an escaped slash"),
        "/x/y": page(text="a real slash"),
        "/_external/own/page": page(text="the site's own"),
        "/api": Reply('{"a": 1}', headers={"Content-Type": "application/json; charset=utf-8"}),
    }
    get = served(serve({"/": page(*routes), **routes}))
    for target, reply in routes.items():
        assert get(target).text == getattr(reply, "body", reply)
    assert get("/api").content_type == "application/json; charset=utf-8"
    assert get("/caf%c3%a9%20x").text == routes["/caf%C3%A9%20x"]
    assert get("/item?id=3").status_code == 404


def test_redirects_keep_their_status_and_stay_local(serve, served):
    site = serve({"/": page("/old", "/away", "/odd"), "/new?a[]=1": page()})
    site.routes |= {
        "/old": redirect(site.url + "new?a[]=1#part", 301),
        "/away": redirect("https://elsewhere.example/x"),
        "/odd": redirect(site.url + "/host.example/"),
    }
    get = served(site)
    old = get("/old")
    assert (old.status_code, old.headers["Location"]) == (301, "/new?a[]=1#part")
    assert old.headers["Cache-Control"] == "no-store"
    assert get("/away").headers["Location"] == "https://elsewhere.example/x"
    assert get("/odd").headers["Location"] == "/.//host.example/"


def test_ranges_and_validators(serve, served):
    get = served(
        serve({"/": page("a.bin"), "/a.bin": Reply(DATA, headers={"Last-Modified": DATE})})
    )
    whole = get("/a.bin")
    tag = whole.headers["ETag"]
    assert (whole.data, whole.headers["Accept-Ranges"]) == (DATA, "bytes")
    part = get("/a.bin", Range="bytes=10-19", If_Range=tag)
    assert (part.status_code, part.data) == (206, DATA[10:20])
    assert part.headers["Content-Range"] == "bytes 10-19/1024"
    assert get("/a.bin", Range="bytes=-4").data == DATA[-4:]
    assert get("/a.bin", Range="bytes=2000-").status_code == 416
    for ignored in ("bytes=0-1,5-6", "lines=1-2", "nonsense", "bytes=-5000"):
        assert get("/a.bin", Range=ignored).data == DATA
    assert get("/a.bin", Range="bytes=0-1", If_Range='"other"').data == DATA
    assert get("/a.bin", If_None_Match=tag).status_code == 304
    assert get("/a.bin", If_Modified_Since=DATE).status_code == 304
    head = get("/a.bin", "HEAD")
    assert (head.data, head.content_length) == (b"", len(DATA))


def test_absolute_links_and_other_hosts_assets_become_local(serve, served):
    cdn = serve({"/s/a.css": "p{background:url(/p.png)}", "/p.png": png(), "/lib.js": "1"})
    site = serve({"/b": page()})
    head = f'<link rel=stylesheet href="{cdn.url}s/a.css" integrity="sha256-x">'
    head += f'<meta http-equiv=Content-Security-Policy content="style-src {cdn.origin}">'
    head += f'<link rel=icon href="{cdn.url}lib.js">'
    site.routes["/"] = page(site.url + "b#top", "./b", "https://elsewhere.example/", head=head)
    get, there = served(site), f"/_external/127.0.0.1:{cdn.server_port}"
    assert get("/").text == page(
        "/b#top",
        "./b",
        "https://elsewhere.example/",
        head=f'<link rel=stylesheet href="{there}/s/a.css" ><link rel=icon href="{there}/lib.js">',
    )
    assert get(f"{there}/s/a.css").text == f"p{{background:url({there}/p.png)}}"
    assert get(f"{there}/p.png").data == png()
    asked = get("/lib.js", Referer=f"http://127.0.0.1:8000{there}/s/a.css")
    assert asked.headers["Location"] == f"{there}/lib.js"


def test_a_changed_page_keeps_its_encoding(serve, served):
    site = serve({"/b": page()})
    text = page(site.url + "b", text="日本語", head="<meta charset=shift_jis>")
    site.routes["/"] = text.encode("shift_jis")
    home = served(site)("/")
    assert home.content_type == "text/html; charset=shift_jis"
    assert home.data == text.replace(site.origin, "").encode("shift_jis")


def test_near_misses(serve, served):
    head = '<link rel=stylesheet href="/a.css?v=1">'
    routes = {"/docs/": page("find.html", "guide/", "dead/", "dead.html", head=head)}
    routes |= {"/docs/find.html": "<p>find", "/docs/guide/": "<p>guide", "/docs/dead.html": "<p>x"}
    site = serve({**routes, "/a.css?v=1": "p{}"})
    get = served(site.url + "docs/")
    assert get("/docs/find.html?q=a").text == "<p>find"
    assert get("/a.css?v=2").text == "p{}"
    assert get("/").headers["Location"] == "/docs/"
    assert get("/docs/guide/index.html").headers["Location"] == "/docs/guide/"
    assert get("/docs/guide?a=1").headers["Location"] == "/docs/guide/?a=1"
    assert get("/a@v=1.css").headers["Location"] == "/a.css?v=1"
    assert get("/docs/dead/").status_code == 404
    assert get("/docs/never", Accept="text/html").status_code == 404


def test_an_apps_routes_get_its_page(serve, served):
    get = served(serve({"/": "<div id=app></div><script>1</script>"}))
    assert "<div id=app>" in get("/user/7", Accept="text/html").text
    assert get("/user/7", Accept="*/*").status_code == 404


def test_what_is_absent_is_explained_as_text(serve, served):
    get = served(serve({"/": page("private/a", "dead")}), exclude_directories=["/private"])
    assert "you excluded" in get("/private/a").text
    assert "404 Not Found" in get("/dead").text
    assert "<b>" not in get("/<b>?'<b>").text


def test_only_loopback_names_and_only_reading(serve, served):
    get = served(serve({"/": page(text="private")}))
    for host in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example:8000", ""):
        answer = get("/", Host=host)
        assert answer.status_code == 421
        assert "private" not in answer.text
    assert get("/", Host="localhost:9").status_code == 200
    assert get("/", "POST").status_code == 405
    assert get("/", Service_Worker="script").status_code == 404


def test_nothing_but_the_copy_is_served(serve, served, tmp_path):
    get = served(serve({"/": page("a.txt"), "/a.txt": "public"}))
    for secret in (tmp_path / "secret", get.folder / "secret", get.folder / "_mirror/secret"):
        secret.write_text("hunter")
    (get.folder / "a.txt").unlink()
    (get.folder / "a.txt").symlink_to(tmp_path / "secret")
    assert get("/a.txt").status_code == 500
    assert get("/.mirror/journal.sqlite").status_code == 404
    parts = ["..", "%2e%2e", ".mirror", "_mirror", "_external", "secret", "journal.sqlite"]
    parts += ["", "%00", "..%2f..", "\\", "%", "[", "a:b", "?"]

    @given(st.lists(st.sampled_from(parts), max_size=5))
    def check(segments):
        answer = get("/" + "/".join(segments))
        assert answer.status_code in (200, 302, 404)
        assert b"hunter" not in answer.data
        assert b"SQLite" not in answer.data

    check()


def test_search_and_report(serve, served):
    get = served(serve({"/": page("a?b=1", text="home"), "/a?b=1": page(text="an aardvark")}))
    assert 'href="/a?b=1&amp;__found=aardvark' in get("/_mirror/search?q=aardvark").text
    assert "<b>" not in get('/_mirror/search?q="><b>&n=x').text
    assert "<form" in get("/_mirror/search").text
    assert get("/_mirror/report.html").data == (get.folder / "_mirror/report.html").read_bytes()


def test_an_update_shows_without_a_restart(serve, served, crawl):
    site = serve({"/": page()})
    get = served(site)
    assert get("/new").status_code == 404
    site.routes |= {"/": page("new"), "/new": "<p>new"}
    crawl(site)
    assert get("/new").text == "<p>new"
