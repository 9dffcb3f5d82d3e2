"""Sites with no end, and long ones that only look so."""

import itertools
import re
import secrets

import pytest

from tests.sites.copies import tree
from tests.sites.server import page, png
from tests.sites.system import IS_WINE


def spelt(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def dead_links(folder):
    found = []
    for name, data in tree(folder).items():
        for link in re.findall(r'href="([^"#]*)', data.decode("latin-1")):
            if not (folder / name).parent.joinpath(link.replace("%3F", "?")).is_file():
                found.append(link)
    return found


@pytest.mark.parametrize("session", ["?sid={}", "?PHPSESSID={}", ";jsessionid={}"])
def test_session_ids_give_one_copy_of_each_page(serve, crawl, session):
    def answer(request):
        links = [path + session.format("a" + secrets.token_hex(16)[1:]) for path in ("/", "/a")]
        return page(*links, "/story?sid=1", "/story?sid=2", text=request.path)

    site = serve(dict.fromkeys(["/", "/a", "/story?sid=1", "/story?sid=2"], answer))
    folder = crawl(site).folder
    assert sorted(site.asked) == sorted(site.routes)
    assert len(tree(folder)) == 4
    assert dead_links(folder) == []


def calendar(request):
    year = int(request.path.partition("=")[2] or 0)
    return page(f"/cal?y={year + 1}", f"/cal?y={year - 1}", text=f"No events in {year}")


def test_a_calendar_is_cut_and_named(serve, crawl):
    site = serve({"/": page("/cal?y=2030"), "/robots.txt": ""})
    site.fallback = calendar
    summary = crawl(site)
    [cut] = summary.left_out
    assert "/cal?y=*" in cut.reason and "--trap-limit" in cut.flag
    assert 100 <= summary.fetched <= 110
    assert summary.exit_code == 0
    assert crawl(site, trap_limit=60).added == 20


@pytest.mark.skipif(IS_WINE, reason="Wine reads the whole folder for each new name")
@pytest.mark.slow
def test_a_book_of_3000_pages_is_whole(serve, crawl):
    pages = {f"/?page={n}": page(f"?page={n + 1}", text=spelt(n)) for n in range(1, 3000)}
    summary = crawl(serve(pages | {"/?page=3000": page()}).url + "?page=1", jobs=1)
    assert (summary.files, summary.left_out) == (3000, ())


def test_a_calendar_with_events_is_whole(serve, crawl):
    years = {f"/cal?y={n}": page(f"?y={n + 1}", text=spelt(n)) for n in range(1900, 1930)}
    assert crawl(serve(years).url + "cal?y=1900", trap_limit=3).files == 30


def test_a_site_that_answers_every_path_ends_soon(serve, crawl):
    site = serve()
    site.fallback = page("more/") + '<img src="img/logo.png">'
    summary = crawl(site)
    assert len(site.asked) < 10
    assert "every path gives the same page" in summary.left_out[0].reason


def test_a_growing_path_ends_even_when_each_page_differs(serve, crawl):
    site, counter = serve(), itertools.count()
    site.fallback = lambda request: page("deeper/", text=spelt(next(counter)))
    summary = crawl(site)
    assert summary.fetched < 20 and summary.left_out[0].rule == "loop"


def test_a_listing_is_saved_once_and_its_sort_links_work(serve, crawl):
    sorts = [f"?C={column};O={order}" for column in "NMSD" for order in "AD"]
    routes = {"/": page(*sorts, "sub/"), "/sub/": page(*sorts, "../", "f.txt"), "/sub/f.txt": "f"}
    site = serve(routes)
    folder = crawl(site).folder
    assert site.asked == list(routes)
    assert dead_links(folder) == []


def test_a_wiki_gives_its_articles_and_a_flag_gives_its_views(serve, crawl):
    views = ["?do=edit", "?action=history", "?oldid=7", "?replytocom=3"]
    stamps = itertools.count(1_700_000_000)

    def answer(request):
        if request.path.startswith("/lib/indexer.php"):
            return png(1)
        pixel = f'<img src="/lib/indexer.php?id=a&{next(stamps)}">'
        return page("/Cats", "/Dogs", *views, text=request.path) + pixel

    site = serve({"/robots.txt": ""})
    site.fallback = answer
    summary = crawl(site)
    assert sorted(site.asked) == ["/", "/Cats", "/Dogs"]
    assert [each.flag for each in summary.left_out] == ["--all-views"]
    crawl(site, all_views=True)
    assert {f"/Cats{view}" for view in views} <= set(site.asked)
