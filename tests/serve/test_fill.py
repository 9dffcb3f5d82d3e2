import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.test import Client

from mirror import Copy
from mirror.library.fill import Filler
from mirror.serve.serve import Application
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png

OWN = {"Sec-Fetch-Site": "same-origin", "Sec-Fetch-Dest": "empty", "Referer": "http://localhost/"}
HOME = """<body><a href="/private/a">a</a><script>
fetch(['', 'api', 'tide'].join('/')).then(r => r.json()).then(d => document.body.append(d.word))
</script>"""


@pytest.fixture
def site(serve):
    return serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/": HOME,
            "/api/tide": Reply('{"word": "ebb"}', headers={"Content-Type": "application/json"}),
            "/hidden": page("/further") + "<img src=/p.png>",
            "/further": page(),
            "/p.png": png(),
        }
    )


@contextlib.contextmanager
def filling(folder):
    with contextlib.closing(Filler(folder, {}, None)) as filler, Snapshot.read(folder) as copy:
        client = Client(Application(copy, filler.fetch))
        yield lambda path, headers=OWN: client.get(path, headers=headers, buffered=True)


def test_what_is_asked_for_is_kept_and_then_works_from_a_file(site, crawl, tab):
    summary = crawl(site)
    with filling(summary.folder) as get:
        assert get("/api/tide").json == get("/api/tide").json == {"word": "ebb"}
        assert get("/hidden", OWN | {"Sec-Fetch-Dest": "document"}).status_code == 200
        assert site.asked == ["/", "/api/tide", "/hidden", "/p.png"]
        assert get("/further", OWN | {"Sec-Fetch-Dest": "document"}).status_code == 200
    tab.goto(summary.home.as_uri())
    tab.get_by_text("ebb").wait_for()
    with Snapshot.read(summary.folder) as copy:
        assert (copy.facts.round, copy.facts.state) == (1, Round.COMPLETE)
        assert copy.skips.get(site.url + "private/a")
    site.routes["/"] += "<p>News"
    assert crawl(site, prune=True).gone == 0
    assert "p.png" in tree(summary.folder)


def test_the_rules_of_the_copy_hold(site, serve, crawl):
    other = serve({"/x": "x"})
    with filling(crawl(site, external_assets=False, reject=["png"]).folder) as get:
        foreign = f"/_external/{other.origin.removeprefix('http://')}/x"
        for path in ("/private/b", "/p.png", "/user/logout", foreign):
            assert get(path).status_code == 404
    assert (site.asked, other.log) == (["/"], [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site", "Referer": "http://localhost/"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:81"},
        {"User-Agent": "Mozilla/5.0"},
    ],
)
def test_another_website_cannot_make_it_fetch(site, crawl, headers):
    with filling(crawl(site).folder) as get:
        assert get("/hidden", headers).status_code == 403
        assert "frame-ancestors 'self'" in get("/").headers["Content-Security-Policy"]
    assert site.asked == ["/"]


TYPED = {"Sec-Fetch-Site": "none", "Sec-Fetch-Dest": "document"}


def test_a_files_name_leads_to_its_url_and_a_typo_leaves_no_trace(serve, crawl):
    site = serve({"/": page("guide", "?p=1"), "/guide": page(text="guide"), "/?p=1": "<p>one"})
    folder = crawl(site).folder
    asked = site.asked
    with filling(folder) as get:
        assert get("/guide/index.html", TYPED).headers["Location"] == "/guide"
        assert get("/index@p=1.html", TYPED).headers["Location"] == "/?p=1"
        assert site.asked == asked
        assert "The live site has no page at this address" in get("/giude", TYPED).text
    assert b"giude" not in (folder / "_mirror/report.html").read_bytes()
    assert not [each for each in Copy(folder).verify().findings if "giude" in each.subject]


@pytest.mark.parametrize("outage", ["closed", "503"])
def test_a_site_that_is_down_is_the_reason_and_the_copy_stays_whole(serve, crawl, outage):
    site = serve({"/": page()})
    folder = crawl(site).folder
    if outage == "closed":
        site.close()
    else:
        site.fallback = Reply("Down", 503)
    with filling(folder) as get:
        text = get("/new", TYPED).text
    assert ("503" if outage == "503" else "refused") in text
    assert Copy(folder).status().whole


def test_a_url_that_hangs_holds_up_no_other(serve, crawl):
    has_begun = threading.Event()

    def hang(request):
        has_begun.set()
        request.server.closing.wait(60)
        return page()

    site = serve({"/": page(text="home"), "/slow": hang, "/new": page(text="news")})
    with filling(crawl(site).folder) as get, ThreadPoolExecutor(1) as pool:
        slow = pool.submit(get, "/slow", TYPED)
        assert has_begun.wait(30)
        assert "home" in get("/", TYPED).text
        assert "news" in get("/new", TYPED).text
        assert not slow.done()
        site.closing.set()
