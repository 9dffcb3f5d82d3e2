import shlex
import subprocess
import sys
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from mirror.model import Attempt, Capture, Fault, State
from mirror.report import report, sizes, status
from mirror.report.subject import Subject
from mirror.store.store import Store
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect


def read(summary):
    return BeautifulSoup(summary.report.read_text("utf-8"), "html.parser")


def texts(soup, selector):
    return [" ".join(each.text.split()) for each in soup.select(selector)]


def verdict(summary):
    return read(summary).select_one("#verdict h2").text


def groups(soup, section):
    return {texts(each, "h3")[0]: texts(each, "li") for each in soup.select(f"#{section} .group")}


def test_a_whole_copy_and_its_sizes(serve, crawl):
    home = page("index.html", "docs/a.pdf", "img/a b.png", head="<title>Maps</title>")
    routes = {
        "/": home,
        "/index.html": home,
        "/docs/a.pdf": b"%PDF-" * 100,
        "/img/a%20b.png": png(),
    }
    summary = crawl(serve(routes))
    soup, files = read(summary), tree(summary.folder)
    assert summary.report == summary.folder / "_mirror/report.html"
    assert (soup.h1.text, verdict(summary)) == ("Maps", "The copy is whole.")
    assert texts(soup, ".totals a")[::2] == ["1 page, of 3 files", "0 failed"]
    assert f"{sum(map(len, files.values()))} B for the site’s own" in texts(soup, "#usage")[0]
    assert texts(soup, "#sections bdi") == ["/docs/", "Top level", "/img/"]
    assert texts(soup, "#types bdi") == ["Documents", "Pages", "Images"]
    assert texts(soup, "#types .figure")[0] == "500 B"
    links = {unquote(a["href"]) for a in soup.select("a:not([href^='#'])")}
    assert links == {f"../{name}" for name in files}


def test_failures_are_told_apart_with_every_page_that_links_to_them(serve, crawl):
    other = serve({"/x.png": Reply(status=500)})
    site = serve(
        {
            "/": page("a.html", "b.html", "dead", text=f'<img src="{other.url}x.png">'),
            "/a.html": page("down"),
            "/b.html": page("moved", "down#part"),
            "/moved": redirect("/dead"),
            "/down": Reply(status=500),
        }
    )
    summary = crawl(site, tries=1)
    assert verdict(summary) == "The copy is not whole."
    error = "The server had an error (500 Internal Server Error)."
    assert groups(read(summary), "failures") == {
        "Could not be fetched 1": [f"/down {error} Linked from /a.html, /b.html"],
        "Could not be fetched from other sites 1": [f"{other.url}x.png {error} Linked from /"],
        "Already broken on the site 1": [
            "/dead Not on the server (404 Not Found). Linked from /b.html, /"
        ],
    }
    site.routes["/down"] = page()
    assert verdict(crawl(site, tries=1)) == "The copy is not whole."
    site.routes["/"] = page("a.html", "dead")
    assert verdict(crawl(site, tries=1)) == "The copy is whole."
    site.routes["/a.html"] = Reply(status=500)
    summary = crawl(site, tries=1)
    assert verdict(summary) == "The copy is whole."
    assert not summary.status.last_run.succeeded
    assert "The earlier copy is kept" in read(summary).text


def test_a_copy_that_was_cut_short_never_passes_for_whole(serve, crawl, tmp_path):
    chain = {f"/{n}.html": page(f"{n + 1}.html", text="x" * 500) for n in range(9)}
    site = serve({"/": page("0.html"), **chain})
    cases = {
        "The copy is not finished.": {"quota": 600},
        "The copy is not whole.": {"max_pages": 2},
        "The copy is whole.": {"reject": ["3.html"]},
    }
    for number, (expected, options) in enumerate(cases.items()):
        assert verdict(crawl(site, directory=tmp_path / str(number), **options)) == expected


def test_each_rule_comes_with_its_flag(serve, crawl):
    robots = Reply("User-agent: *\nDisallow: /secret", headers={"Content-Type": "text/plain"})
    home = page("secret/1", "secret/2", "http://example.org/")
    soup = read(crawl(serve({"/": home, "/robots.txt": robots})))
    assert texts(soup, ".rule .reason") == [
        "Forbidden by robots.txt 2",
        "On other sites 1",
    ]
    assert texts(soup, ".rule code") == ["--no-robots", "-H -D HOST"]
    assert texts(soup, ".rule li")[:3] == ["/secret/1", "/secret/2", "http://example.org/"]
    assert not soup.select(".rule a")


def test_what_an_update_changed(serve, crawl):
    site = serve({"/": page("old.html", "same.html"), "/old.html": page(), "/same.html": "same"})
    assert not texts(read(crawl(site)), "#changes")
    assert "no changes" in texts(read(crawl(site)), "#changes")[0]
    site.routes["/"] = page("new.html", "same.html")
    site.routes["/new.html"] = page(head="<title>News</title>")
    assert groups(read(crawl(site)), "changes") == {
        "New 1": ["News /new.html"],
        "Changed 1": ["/"],
        "Gone from the site 1": ["/old.html"],
    }
    assert groups(read(crawl(site, prune=True)), "changes") == {"Gone from the site 1": []}


def test_a_huge_copy_has_a_small_report(serve, crawl):
    site = serve({"/": page()})
    with Store.open(crawl(site).folder) as store:
        store.remember(round=2)
        for n in range(5000):
            url, path = f"{site.url}{n}/", f"{n}/index.html"
            capture = Capture(url, url, {}, 0, "text/html", 9, "", path, path, 9, added_in=2)
            store.put(capture, {f"{url}dead": 1})
            store.attempts.put(Attempt(f"{url}dead", State.FAILED, url, 404, "404", Fault.GONE, 2))
            store.skips.put(f"{url}next", f"trap /{n}/*", url)
        html = report.render(Subject(store), status.of(store), has_search=False).decode()
    assert len(html) < 300_000
    for words in ("5,001", "and 4,500 more", "and 4,980 more", "4,994 more sections"):
        assert words in html


@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["a/", "b/", "c/", "_external/"]), max_size=4).map("".join),
            st.sampled_from(["text/html", "image/png", "what/ever"]),
            st.integers(1, 9),
            st.integers(0, 10**9),
        )
    )
)
def test_each_chart_counts_every_byte_and_file_once(rows):
    folders = sizes.folders(rows)
    for bars in sizes.by_section(folders), sizes.by_type(folders):
        assert sum(bar.files for bar in bars) == sum(row[2] for row in rows)
        assert sum(bar.sizes.total() for bar in bars) == sum(row[3] for row in rows)


def test_a_folder_that_holds_nearly_everything_is_opened_up():
    by_path = {"docs/15/sql/": 60, "docs/15/app/": 30, "_external/cdn.example/js/": 5, "": 1}
    folders = sizes.folders((path, "text/html", 1, size) for path, size in by_path.items())
    labels = [bar.label for bar in sizes.by_section(folders)]
    assert labels == ["/docs/15/sql/", "/docs/15/app/", "cdn.example", "Top level"]


def test_a_plain_crawl_loads_nothing_of_search(serve, tmp_path):
    code = "import mirror, sys; mirror.Crawler(sys.argv[1]).go(); print(*sys.modules)"
    argv = [sys.executable, "-c", code, serve({"/": page()}).url]
    modules = subprocess.check_output(argv, cwd=tmp_path, text=True).split()
    assert "mirror.report.report" in modules
    assert not [name for name in modules if name.startswith("mirror.search")]


def test_a_stopped_run_says_what_waits_and_keeps_its_secrets(serve, crawl):
    links = ("a.html", "b.html", "skip/c.html", "http://example.org/")
    site = serve({"/": page(*links, text="x" * 900)})
    secrets = {"user": "hunter1", "password": "hunter2", "headers": ["X-Key: hunter3"]}
    summary = crawl(site, quota=1, exclude_directories=["skip"], max_file_size=9999, **secrets)
    soup = read(summary)
    assert texts(soup, "#remaining li") == ["/a.html", "/b.html"]
    assert texts(soup, "#remaining p")[0].startswith("1 file is saved, and 2 more are known")
    flags = "--user NAME --ask-password --header NAME:VALUE"
    assert texts(soup, ".command") == [f"mirror update {summary.folder} {flags}"]
    assert not any(b"hunter" in file.read_bytes() for file in summary.report.parent.iterdir())


@pytest.mark.slow
def test_a_changed_page_leads_to_its_earlier_version(serve, crawl, command, tab):
    tides = page("/", text="Limpets graze at high water. <img src=/a.png>")
    site = serve({"/": page("/tides?a=1&b=2"), "/tides?a=1&b=2": tides, "/a.png": png(8)})
    crawl(site)
    site.routes |= {"/tides?a=1&b=2": tides.replace("high", "low"), "/a.png": png(16)}
    summary = crawl(site)
    tab.goto(summary.report.as_uri())
    program, *words = shlex.split(tab.inner_text("#history .command"))
    today = tab.evaluate("document.querySelector('#history h3 a').href")
    tab.get_by_role("link", name="Read the earlier version").click()
    tab.wait_for_url("**/.earlier/*")
    assert "high water" in tab.inner_text("p")
    assert tab.evaluate("document.images[0].naturalWidth") == 8

    assert program == "mirror" and command(*words).returncode == 0
    tab.goto(today)
    assert "high water" in tab.inner_text("p") and tab.online == []


def test_an_exported_report_names_no_folder_to_restore(serve, crawl):
    site = serve({"/": page(text="high water")})
    crawl(site)
    site.routes["/"] = page(text="low water")
    folder = crawl(site).folder
    with Store.open(folder) as store:
        html = report.render(Subject(store, is_exported=True), status.of(store), has_search=False)
    assert b"<del>high</del>" in html and str(folder).encode() not in html
