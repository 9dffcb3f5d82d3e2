"""Sitemaps, --page, limits, dry runs and `why`."""

import gzip

import pytest

from mirror.cli.main import main
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/x">{entries}</{root}>'


@pytest.fixture
def book(serve):
    routes = {f"/ch/{n}.html": page(f"{n + 1}.html", text=f"<img src=/{n}.png>") for n in range(5)}
    routes |= {f"/{n}.png": png(n + 1) for n in range(5)}
    routes["/"] = page("/ch/0.html", "/big.bin", "/old", "/ch/0.html?do=edit", "http://a.test/")
    return serve(routes | {"/big.bin": bytes(5000), "/old": redirect("/ch/0.html", 301)})


def test_sitemaps_from_robots_with_an_index_and_gzip(serve, crawl):
    site = serve(dict.fromkeys(("/d/", "/d/lone?a=1&b=2", "/d/zipped", "/out"), page()))
    at = site.origin
    packed = gzip.compress(sitemap(f"{at}/d/zipped").encode())
    site.routes |= {
        "/robots.txt": f"Sitemap: {at}/i.xml",
        "/i.xml": sitemap(f"{at}/a.xml", f"{at}/b.xml.gz", root="sitemapindex", entry="sitemap"),
        "/a.xml": sitemap(f"{at}/d/lone?a=1&amp;b=2", f"{at}/out", "http://a.test/"),
        "/b.xml.gz": Reply(packed, headers={"Content-Type": "application/gzip"}),
    }
    result = crawl(at + "/d/", sitemaps=True, no_parent=True)
    assert (result.exit_code, result.files) == (0, 3)
    assert {"/d/lone?a=1&b=2", "/d/zipped"} < set(site.asked)
    assert "/out" not in site.asked


def test_the_usual_sitemap_is_tried_and_may_be_missing(serve, crawl):
    site = serve({"/": page(), "/lone": page()})
    assert crawl(site, sitemaps=True).failures == ()
    site.routes["/sitemap.xml"] = sitemap(site.url + "lone")
    assert crawl(site).files == 2


@pytest.mark.parametrize(
    ("path", "kind", "text"),
    [
        ("/sitemap.xml", "text/xml", sitemap("{}")),
        ("/feed", "application/rss+xml", "<rss><item><link><![CDATA[{}]]></link></item></rss>"),
        ("/atom", "application/atom+xml", '<feed ><entry><link href="{}"/></entry></feed>'),
    ],
)
def test_a_sitemap_or_feed_is_a_start_url(serve, crawl, path, kind, text):
    site = serve({"/post": page()})
    site.routes[path] = Reply(text.format(site.url + "post"), headers={"Content-Type": kind})
    assert "post/index.html" in tree(crawl(site.origin + path).folder)


def test_no_entity_is_expanded(serve, crawl):
    site = serve({"/real": page()})
    entities = f'<!DOCTYPE urlset [<!ENTITY a "inner"><!ENTITY b SYSTEM "{site.url}outer">]>'
    site.routes["/s.xml"] = entities + sitemap("/&a;", "/&b;", "/real")
    crawl(site.url + "s.xml")
    assert sorted(site.asked) == ["/&a;", "/&b;", "/real", "/s.xml"]


def test_page_takes_the_given_pages_and_what_they_need(book, crawl):
    result = crawl([book.url + "ch/1.html", book.url + "ch/3.html"], page=True)
    assert sorted(tree(result.folder)) == ["1.png", "3.png", "ch/1.html", "ch/3.html"]


def test_limits_bound_a_run_that_higher_limits_continue(book, crawl):
    result = crawl(book.url + "ch/0.html", max_pages=2)
    assert sorted(tree(result.folder)) == ["0.png", "1.png", "ch/0.html", "ch/1.html"]
    assert (result.exit_code, [group.rule for group in result.left_out]) == (0, ["max-pages"])
    book.log.clear()
    files = tree(crawl(book.url + "ch/0.html", max_pages=3).folder)
    assert sorted(book.asked) == ["/2.png", "/ch/2.html"]
    assert b'href="2.html"' in files["ch/1.html"]
    assert "big.bin" not in tree(crawl(book, max_file_size="4k").folder)
    assert "big.bin" in tree(crawl(book, max_file_size="5k").folder)


def test_a_dry_run_counts_and_leaves_nothing(book, tmp_path, capsys):
    assert main(["--spider", "-P", str(tmp_path / "out"), book.url]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert not list(tmp_path.iterdir())
    assert any(line.startswith("/ch/ 5 files") for line in lines)
    assert any(line.startswith("all 12 files") for line in lines)
    assert any(line.startswith("1 URL on other sites") for line in lines)
    assert not any(line.startswith(("Open:", "Report:")) for line in lines)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("{}/", "It is a start URL."),
        ("{}/ch/1.html#x", "1.html\nReached by way of:\n  {0}/\n  {0}/ch/0.html\n"),
        ("ch/1.html", "{}/ch/1.html\nSaved as:"),
        ("/old", "Redirects to: {}/ch/0.html\nSaved as:"),
        ("/ch/5.html", "Failed: 404 Not Found"),
        (
            "/big.bin",
            "Left out: with a name that you excluded; to include, use --accept= --reject=",
        ),
        ("a.test", "Left out: not in the domain"),
        ("/other.bin", "no saved page links to it.\nA link to it would be left out: with a name"),
    ],
)
def test_why(book, crawl, capsys, asked, told):
    folder = crawl(book, reject="bin", jobs=1).folder
    assert main(["why", str(folder), asked.format(book.origin)]) == 0
    assert told.format(book.origin) in capsys.readouterr().out
