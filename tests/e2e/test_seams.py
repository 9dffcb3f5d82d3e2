"""Features that must work together, and faults that must cost one URL only."""

import itertools
import pickle

import pytest

from mirror import Crawler, limits
from mirror.links.document import Document
from mirror.model import Place
from mirror.offline import converter
from mirror.offline.convert import Places, Settings, convert
from mirror.options import Options
from mirror.store.store import Store
from mirror.urls.media import Kind
from tests.sites.copies import tree
from tests.sites.server import page, png, redirect


def with_sitemap(serve, entry="<url><loc>{}</loc></url>", robots=""):
    site = serve({"/": page(), **{f"/{n}.html": page(text="x" * 3000) for n in range(6)}})
    entries = "".join(entry.format(f"{site.url}{n}.html") for n in range(6))
    site.routes["/map.xml"] = f"<urlset>{entries}{' ' * 9000}</urlset>".encode("latin-1")
    site.routes["/robots.txt"] = f"{robots}Sitemap: {site.url}map.xml"
    return site


def test_odd_dates_and_addresses_in_sitemaps_cost_nothing(serve, crawl):
    entry = "<url><loc>{}</loc><lastmod>\xff2024</lastmod></url>"
    site = with_sitemap(serve, entry, "Sitemap: mailto:a@example.org\n")
    assert crawl(site, trust_sitemap=True).files == 7


def test_sitemaps_work_with_a_browser(serve, crawl):
    assert crawl(with_sitemap(serve), sitemaps=True, render=True).files == 7


def test_a_quota_smaller_than_the_sitemap_still_gets_further(serve, crawl):
    site = with_sitemap(serve)
    assert [crawl(site, sitemaps=True, quota=8000, jobs=1).files for _ in range(4)][-1] == 7


def test_sitemap_indexes_that_never_end_are_cut(serve, crawl):
    site, numbers = serve({"/": page()}), itertools.count()
    site.routes["/robots.txt"] = f"Sitemap: {site.url}index.xml"
    entry = f"<sitemap><loc>{site.url}{{}}.xml</loc></sitemap>"
    site.fallback = lambda _: f"<sitemapindex>{entry.format(next(numbers))}</sitemapindex>"
    summary = crawl(site, sitemaps=True)
    assert [group.rule for group in summary.left_out] == ["sitemaps"]
    assert len(site.asked) == limits.SITEMAP_NESTING + 2


def test_lifting_a_filter_brings_the_files(serve, crawl):
    site = serve({"/": page("/a.html", "/a.pdf"), "/a.html": page(), "/a.pdf": "%PDF"})
    assert set(tree(crawl(site, accept=["pdf"]).folder)) == {"a.pdf"}
    assert set(tree(crawl(site, accept=[]).folder)) == {"a.pdf", "a.html", "index.html"}


def test_a_name_that_cannot_be_written_costs_that_url(serve, crawl):
    site = serve({"/": page("/a.pdf", "/b.pdf"), "/a.pdf": "1", "/b.pdf": "1"})
    folder = crawl(site).folder
    (folder / "a.pdf").unlink()
    (folder / "a.pdf/mine").mkdir(parents=True)
    site.routes["/b.pdf"] = "2"
    summary = crawl(site)
    assert [failure.url for failure in summary.failures] == [f"{site.url}a.pdf"]
    assert summary.exit_code == 3 and tree(folder)["b.pdf"] == b"2"


def test_a_page_that_cannot_be_converted_is_saved_as_it_came(serve, crawl, monkeypatch):
    def fragile(document, *rest):
        return 1 / 0 if b"odd" in document.text.data else convert(document, *rest)

    monkeypatch.setattr(converter, "convert", fragile)
    site = serve({"/": page("/a.html"), "/a.html": page("/", text="odd")})
    summary = crawl(site)
    assert ["a.html could not be converted" in each.reason for each in summary.failures] == [True]
    assert tree(summary.folder)["a.html"] == site.routes["/a.html"].encode()


def test_the_arguments_of_convert_can_be_pickled():
    places = Places.of("d/a.html", {"http://h/b": Place("http://h/b", "b/index.html")}, {})
    document = Document(b"<meta charset=utf-8><a href=/b>", "http://h/d/a.html", Kind.HTML)
    arguments = pickle.loads(pickle.dumps((document, places, Settings("h", Options()))))
    assert b'<a href="../b/index.html">' in convert(*arguments)


def test_the_loop_of_get_page_gives_the_copy_that_go_gives(serve, crawl, tmp_path, monkeypatch):
    routes = {f"/{n}": page(f"/{n + 1}", f"/{n * 2}", "/old", "/i.png") for n in range(12)}
    site = serve(routes | {"/": page("/1"), "/old": redirect("/3", 301), "/i.png": png()})
    whole, opened, recover = crawl(site).folder, [], Store._recover
    monkeypatch.setattr(Store, "_recover", lambda store: opened.append(recover(store)))
    crawler = Crawler(site.url, directory=tmp_path / "stepped")
    while crawler.q:
        crawler.getPage(crawler.q.pop())
    assert tree(tmp_path / "stepped" / site.folder_name) == tree(whole)
    assert len(opened) == 1  # Reading the journal for each page would take quadratic time.


@pytest.mark.parametrize(("is_dead", "pruned"), [(True, 1), (False, 0)])
def test_a_page_behind_a_dead_redirect_is_pruned(serve, crawl, is_dead, pruned):
    site = serve({"/": page("/old"), "/old": redirect("/new"), "/new": page()})
    crawl(site)
    if is_dead:
        del site.routes["/old"]
    assert crawl(site, prune=True).pruned == pruned


def test_the_users_own_files_among_our_additions_stay(serve, crawl, command):
    folder = crawl(serve({"/": "<script src=/a.js></script>", "/a.js": "1"})).folder
    mine = [folder / "_mirror" / name for name in ("notes.txt", "data/mine.js", "search/mine.js")]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    command("convert", folder, "--scripts", "drop")
    assert [file.read_text() for file in mine] == ["mine"] * 3


def test_a_script_that_is_too_large_to_adapt_is_named(serve, crawl, monkeypatch):
    monkeypatch.setattr("mirror.links.js.LARGEST", 30)
    scripts = {"/a.js": "show(location.href);" * 2, "/b.js": "show(1);" * 9, "/c.js": "location"}
    site = serve(
        {"/": page("/", head="".join(f"<script src={name}></script>" for name in scripts))}
    )
    site.routes |= scripts
    assert crawl(site).notices == (
        f"{site.url}a.js is too large to parse, and is saved as it came.",
    )
