import contextlib

import pytest
from werkzeug.test import Client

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
