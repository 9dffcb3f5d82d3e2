"""Applications end, each page is saved once, and linked files come along."""

import hashlib
import itertools
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from mirror import limits
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

FRUIT = [f"{a}{b}" for a in ("red", "wild", "sour", "big") for b in ("apple", "pear", "plum")]
PROSE = "An orchard's catalogue, with notes on soil and pruning for every tree that we grow. " * 3


def catalogue(request):
    """A list in pages, with three ways to vary it and a sign-in link that names the page."""
    parts = urlsplit(request.path)
    query = dict(parse_qsl(parts.query))
    if parts.path == "/login":
        return page(text=PROSE) + f"<input type=hidden value='{query.get('next')}'>"
    if parts.path == "/tree":
        return page(text=f"{PROSE}<p>About the {query['name']}")
    choices = {"sort": "abcdef", "label": "uvwxyz", "style": "mnopqr"}
    links = [query | {name: value} for name, values in choices.items() for value in values]
    number = int(query.get("page", 0))
    links += [query | {"page": number + 1}] * (number < 5)
    shown = FRUIT[2 * number : 2 * number + 2]
    hrefs = [f"/?{urlencode(sorted(each.items()))}" for each in links]
    hrefs += [f"/tree?name={name}" for name in shown] + [
        "/login?" + urlencode({"next": request.path})
    ]
    return page(*hrefs, text=f"{PROSE}<p>{'<p>'.join(shown)}<p>Took {len(request.server.log)} ms")


def test_sorts_and_filters_end_while_pages_and_content_go_on(serve, crawl):
    site = serve()
    site.fallback = catalogue
    summary = crawl(site)
    assert {f"/tree?name={name}" for name in FRUIT} | {"/?page=5"} <= set(site.asked)
    assert len(site.asked) < 90  # Of more than 4,000.
    cut = [group for group in summary.left_out if group.rule == "variant"]
    assert any("?sort=*" in group.reason and group.flag == "--all-views" for group in cut)
    assert crawl(site).files < summary.files + 10


@pytest.mark.parametrize(
    "body", ["<p>" + PROSE + "<img src=/{}.png>", "<script src=/app.js></script>", PROSE + "<p>{}"]
)
def test_a_parameter_that_selects_content_is_never_cut(serve, crawl, body):
    routes = {f"/view?item={n}": body.format(n) for n in range(40)}
    site = serve(routes | {"/": page(*routes)})
    crawl(site)
    assert routes.keys() <= set(site.asked)


def test_a_file_that_is_the_same_in_every_revision_is_taken_a_few_times(serve, crawl):
    hashes = [hashlib.sha1(bytes([number])).hexdigest() for number in range(30)]
    commits = {f"/commit/{h}": page(f"/src/{h}/README", text=PROSE) for h in hashes}
    papers = {f"/paper/{h}/index.html": page(text=f"{PROSE} {n}") for n, h in enumerate(hashes)}
    site = serve(commits | papers | {"/": page(*commits, *papers)})
    site.fallback = page(text=PROSE)
    crawl(site)
    assert {*commits, *papers} <= set(site.asked)
    assert sum(path.startswith("/src/") for path in site.asked) < 12


def test_tracking_parameters_and_their_order_make_no_second_file(serve, crawl):
    links = ["/a?utm_source=x&utm_medium=y", "/a?fbclid=1", "/b?x=1&y=2", "/b?y=2&gclid=3&x=1"]
    site = serve({"/": page(*links, "/c?n=1&n=2", "/c?n=2&n=1")})
    site.fallback = page(text="Inner")
    files = tree(crawl(site).folder)
    assert sorted(site.asked) == ["/", "/a", "/b?x=1&y=2", "/c?n=1&n=2", "/c?n=2&n=1"]
    assert len(files) == 4 and b"http" not in files["index.html"]


def test_a_pages_twin_for_programs_is_left_out_but_its_feed_is_not(serve, crawl):
    types = {"api": "application/json", "embed": "text/xml+oembed", "rss": "application/rss+xml"}
    head = "".join(f'<link rel=alternate type="{t}" href=/{name}>' for name, t in types.items())
    crawl(site := serve({"/": page(head=head)}))
    assert site.asked == ["/", "/rss"]


def test_a_soft_404_that_echoes_and_has_a_token_ends(serve, crawl):
    tokens = (f"ab{n * 7919:x}9" for n in itertools.count())
    site = serve({"/": page("/lost/", "/a/"), "/a/": page("a/"), "/a/a/": page("a/", text="Two")})
    site.routes["/a/a/a/"] = page(text="Three")
    menu = [f"{name}/" for name in FRUIT]
    site.fallback = lambda request: page(*menu, text=f"No {request.path} (ray {next(tokens)})")
    crawl(site)
    assert "/a/a/a/" in site.asked and len(site.asked) < 60


def test_linked_files_come_from_other_hosts_but_pages_do_not(serve, crawl, monkeypatch):
    monkeypatch.setattr(limits, "LINKED_FILE_SIZE", 1000)
    other = serve({"/a.pdf": redirect("/get/1"), "/big.pdf": "x" * 2000, "/b.png": png()})
    other.routes["/get/1"] = Reply("%PDF", headers={"Content-Type": "application/pdf"})
    other.routes["/viewer.png"] = Reply(page("/more.pdf"), headers={"Content-Type": "text/html"})
    names = ("a.pdf", "b.png", "big.pdf", "viewer.png", "page.html", "setup.exe")
    site = serve({"/": page(*(other.url + name for name in names))})
    summary = crawl(site)
    files = tree(summary.folder)
    home = files.pop("index.html").decode()
    assert sorted(files.values()) == [b"%PDF", png()]
    assert [name for name in names if other.url + name in home] == list(names[2:])
    assert {group.rule: group.count for group in summary.left_out} == {
        "domain": 3,
        "linked-file": 1,
    }


@pytest.mark.parametrize("flag", ["--no-linked-files", "--no-external-assets", "-r"])
def test_linked_files_can_be_refused(serve, command, flag):
    other = serve()
    assert command(flag, serve({"/": page(f"{other.url}a.pdf")}).url).returncode == 0
    assert not other.log


def test_a_choice_of_language_does_not_stick_but_a_session_does(serve, crawl):
    site = serve({"/": page("/?hl=fr", "/switch", "/a"), "/a": page("/b"), "/b": page("/c")})
    site.routes["/?hl=fr"] = Reply(page(), headers={"Set-Cookie": "pref=fr"})
    site.routes["/switch"] = redirect("/b", **{"Set-Cookie": "useformat=small"})
    site.routes["/a"] = Reply(page("/b"), headers={"Set-Cookie": "visit=42"})
    site.routes["/c"] = page()
    crawl(site, jobs=1)
    assert site.log[-1].headers["Cookie"] == "visit=42"


def test_a_page_is_asked_for_again_once_its_gate_is_open(serve, crawl):
    def gated(request):
        is_open = "agreed=yes" in request.headers.get("Cookie", "")
        return page("/a", "/b", "/c", text=PROSE) if is_open else page("/agree", text="Terms")

    site = serve({"/": gated, "/agree": redirect("/", **{"Set-Cookie": "agreed=yes"})})
    site.fallback = page()
    for _ in range(2):
        summary = crawl(site)
        assert summary.exit_code == 0 and b"orchard" in tree(summary.folder)["agree/index.html"]
        assert b"Terms" in summary.home.read_bytes() and summary.files == 5


def test_the_top_index_leads_to_the_start_and_gives_way_to_the_sites_own(serve, crawl, tab):
    site = serve({"/docs/a&b": page(text="Inside"), "/": page(text="Top")})
    folder = crawl(f"{site.url}docs/a&b").folder
    tab.goto((folder / "index.html").as_uri())
    tab.wait_for_selector("text=Inside")
    summary = crawl(site)
    assert summary.home == folder / "index.html" and b"Top" in summary.home.read_bytes()
    assert not summary.notices


@pytest.mark.parametrize(
    "links", [("list", "list?a=1", "list?b=2"), ("list?b=2", "list?a=1", "list")]
)
def test_a_query_that_changes_nothing_gets_no_file_of_its_own(serve, crawl, links):
    routes = {"/": page(*links, "app", "app?a=1"), "/app": "<script>go()</script>"}
    routes |= {f"/{link}": page("/", text="Pears") for link in links}
    site = serve(routes | {"/app?a=1": routes["/app"]})
    files = tree(folder := crawl(site, jobs=1).folder)
    assert [name for name in files if name.startswith("list")] == ["list/index.html"]
    assert files["index.html"].count(b'"list/index.html"') == 3
    assert len([name for name in files if name.startswith("app")]) == 2
    assert tree(crawl(site).folder) == files

    site.routes["/list?a=1"] = page("/", text="Plums")
    crawl(site)
    targets = re.findall(r'href="(list[^"]*)"', (folder / "index.html").read_text())
    shown = ["Plums" in (folder / target).read_text() for target in targets]
    assert shown == [False, True, False]


def test_a_forges_blame_pages_and_packed_commits_are_left_out(serve, crawl):
    commit = "0123456789" * 4
    views = ["/a/b/blame/branch/main/c.py", "/a/b/-/blame/main/c.py", f"/a/b/archive/{commit}.zip"]
    others = ["/essays/blame/on-the-weather/", "/a/b/archive/v1.0.zip", f"/a/b/commit/{commit}"]
    site = serve({"/": page(*views, *others)})
    site.fallback = page(text="Inner")
    crawl(site)
    assert sorted(site.asked) == sorted(["/", *others])
    crawl(site, all_views=True)
    assert set(views) <= set(site.asked)
