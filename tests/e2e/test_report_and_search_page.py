import random
import shlex
from urllib.parse import quote

import pytest

from mirror.search import page as search_page
from mirror.search.search import find
from mirror.store.snapshot import Snapshot
from mirror.urls.naming import href_from_own_page
from tests.sites.library import HOSTILE, article, library
from tests.sites.server import page

COMPLETE = "The copy is whole."
ASK = """async query => {
  const results = document.querySelector("#results");
  document.querySelector("input").value = query;
  document.querySelector("form").requestSubmit();
  while (results.ariaBusy) await new Promise(done => setTimeout(done, 1));
  return [...results.children].map(item => [
    item.firstChild.getAttribute("href"),
    ...[...item.children].map(part => part.textContent),
    [...item.querySelectorAll("mark")].map(mark => mark.textContent),
  ]);
}"""
SAMPLE = (
    "tea teas green greenhouse greet query queries box boxes the and café CAFE Straße İstanbul "
    "ΟΔΟΣ οδός 数据库 索引 数据 ガイド ｶﾞｲﾄﾞ 데이터 हिन्दी ภาษาไทย ﬁne fine ½ 2 pg_dump dump l'été x²"
)
WORDS = SAMPLE.split()


def open_search(tab, folder, query=""):
    tab.goto((folder / "_mirror/search.html").as_uri() + (query and f"?q={quote(query)}"))
    tab.wait_for_selector("#results:not([aria-busy])", state="attached")


def by_command(copy, query):
    return [
        [
            *(hit.link(href_from_own_page(hit.path)), hit.title, hit.section, hit.path),
            "".join(each.text for each in hit.snippet),
            [each.text for each in hit.snippet if each.matched],
        ]
        for hit in find(copy, query, 10)
    ]


@pytest.mark.slow
def test_the_page_answers_exactly_as_the_command_does(serve, crawl, tab, monkeypatch):
    monkeypatch.setattr(search_page, "PART_SIZE", 300)
    chance = random.Random(6)

    def words(most):
        return " ".join(chance.choices(WORDS, range(len(WORDS), 0, -1), k=chance.randint(1, most)))

    def text():
        parts = (f"<h2 id=s{n}>{words(3)}</h2>{words(40)}" for n in range(chance.randint(0, 3)))
        return f"{''.join(parts)} <a href=/>{words(20)}</a>"

    routes = {f"/{n}.html": article(words(4), text()) for n in range(40)}
    routes["/twin.html"] = routes["/1.html"] + "<!-- -->"
    site = serve({"/": page(*routes), **routes})
    crawl(site, search_page=True)
    site.routes |= {f"/{n}.html": article(words(4), words(30)) for n in range(0, 40, 5)}
    folder = crawl(site).folder
    queries = [*WORDS, "gre", '"green t', "tea tea", "据库索", "((", "aaa", "𠀀", "constructor"]
    queries += [form.format(words(2)) for form in ("{}", '"{}"', "{} quer") for _ in range(10)]
    queries += [words(4) for _ in range(15)]
    open_search(tab, folder)
    with Snapshot.read(folder) as copy:
        expected = {query: by_command(copy, query) for query in queries}
    assert sum(map(bool, expected.values())) > 60
    for query in queries:
        assert tab.evaluate(ASK, query) == expected[query], query
    assert tab.errors == tab.online == []


def test_a_query_loads_few_parts_and_its_results_lead_to_pages(serve, crawl, tab, monkeypatch):
    monkeypatch.setattr(search_page, "PART_SIZE", 100)
    folder = crawl(serve(library()), search_page=True).folder
    open_search(tab, folder)
    assert tab.locator("script[src]").count() == 0
    tab.keyboard.type("creme")
    tab.wait_for_url("**?q=creme")
    assert tab.locator("script[src]").count() <= 4 < len(list(folder.glob("_mirror/search/*"))) / 4
    tab.get_by_role("link", name="Café").click()
    tab.wait_for_url((folder / "cafe.html").as_uri())
    tab.go_back()
    assert tab.inner_text("#results mark") == "Crème"
    assert HOSTILE in tab.evaluate(ASK, "hostile")[0][1]
    assert tab.locator("img").count() == 0 and tab.errors == []


def test_more_results_on_request(serve, crawl, tab):
    routes = {f"/{n}%20%23.html": page(text=f"item {n}") for n in range(13)}
    folder = crawl(serve({"/": page(*routes), **routes}), search_page=True).folder
    open_search(tab, folder, "item")
    assert (tab.inner_text("#status"), tab.locator("li").count()) == ("13 pages found.", 10)
    tab.click("#more")
    tab.wait_for_selector("#more", state="hidden")
    tab.locator("li a").nth(12).click()
    tab.wait_for_url("**%23.html")
    assert tab.inner_text("p").startswith("item")


@pytest.mark.slow
def test_convert_adds_mends_and_removes_the_page(serve, crawl, command, tab):
    folder = crawl(serve(library())).folder
    command("convert", folder, "--search-page")
    (folder / "_mirror/search/words-0.js").unlink()
    open_search(tab, folder, "tea")
    assert "mirror convert" in tab.inner_text("#status")
    command("convert", folder)
    assert tab.evaluate(ASK, "pg_dump")[0][3] == "tools.html"
    command("convert", folder, "--no-search-page")
    assert not list(folder.glob("_mirror/search*"))
    assert "search.html" not in (folder / "_mirror/report.html").read_text("utf-8")


def test_the_report_shows_hostile_text_as_text_and_fits_a_phone(serve, crawl, tab):
    links = (quote(HOSTILE), "x" * 900, "a%E2%80%AEb", f"http://example.org/{quote(HOSTILE)}")
    title = f"<title>{HOSTILE}$style{'W' * 300}</title>"
    summary = crawl(serve({"/": page(*links, head=title)}))
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto(summary.report.as_uri())
    tab.click(".rule summary")
    for part in ("h1", "#failures", "#left-out"):
        assert HOSTILE in tab.inner_text(part)
    assert "/a%E2%80%AEb" in tab.inner_text("#failures")
    assert tab.locator("img, script").count() == 0 and tab.online == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    ground = "getComputedStyle(document.body).backgroundColor"
    light = tab.evaluate(ground)
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate(ground) != light
    tab.get_by_text("Open the copy").click()
    tab.wait_for_url(summary.home.as_uri())


def test_back_returns_to_the_same_place_in_the_list(serve, crawl, tab):
    routes = {f"/{n}.html": page(text=f"item {n}") for n in range(30)}
    open_search(tab, crawl(serve({"/": page(*routes), **routes}), search_page=True).folder, "item")
    tab.click("#more")
    link = tab.locator("li a").nth(17)
    link.scroll_into_view_if_needed()
    top, href = tab.evaluate("scrollY"), link.get_attribute("href")
    link.click()
    tab.wait_for_url(lambda url: "_mirror" not in url)
    tab.go_back()
    tab.wait_for_function("href => document.activeElement.getAttribute('href') == href", arg=href)
    assert tab.evaluate("scrollY") == top > 500


def test_the_report_of_a_cut_run_has_the_command_that_carries_on(serve, crawl, command, tab):
    routes = {f"/{n}.html": page(text=str(n)) for n in range(9)}
    site = serve({"/": page("dead", *routes), **routes})
    summary = crawl(site, max_pages=4, search_page=True)
    tab.goto(summary.report.as_uri())
    assert "4 files are saved, and 6 more are known to wait" in tab.inner_text("#remaining")
    assert tab.locator("#remaining li:visible").count() == 6
    assert tab.is_visible("#failures a[href='../index.html']")
    assert tab.is_visible("a[href='search.html']")
    files = [file for file in summary.folder.rglob("*") if file.is_file()]
    shown = float(tab.inner_text("#usage b").removesuffix(" KB")) * 1024
    assert shown == pytest.approx(sum(file.stat().st_size for file in files), rel=0.03)
    site.log.clear()
    assert command(*shlex.split(tab.inner_text(".command"))[1:]).returncode == 0
    assert len(site.asked) <= 7
    tab.reload()
    assert (tab.inner_text("#verdict h2"), tab.is_visible("#remaining")) == (COMPLETE, False)
