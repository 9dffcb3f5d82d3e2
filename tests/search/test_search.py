import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mirror.search.search import find
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from tests.sites.library import article, library
from tests.sites.server import Reply, page, redirect


def hits(folder, query, limit=50, **keywords):
    with Snapshot.read(folder) as copy:
        return list(find(copy, query, limit, **keywords))


def found(folder, query):
    return [hit.path.removesuffix(".html") for hit in hits(folder, query)]


def indexed(folder):
    """The paths in the index as it stands, without the catching up that a search does."""
    with closing(sqlite3.connect(folder / ".mirror/search.sqlite")) as db:
        db.execute("INSERT INTO words (words) VALUES ('integrity-check')")
        return {path for (path,) in db.execute("SELECT path FROM pages")}


@pytest.fixture
def site(serve):
    return serve(library())


@pytest.fixture
def folder(site, crawl):
    return crawl(site).folder


def test_words_are_found_however_they_are_written(folder):
    expected = {
        "CAFE creme": ["cafe"],
        "cafe\u0301": ["cafe"],
        "strasse lodz": ["cafe"],
        "hyphenation": ["cafe"],
        "ΟΔΟΣ": ["scripts"],
        "москва": ["scripts"],
        "हिन्दी": ["scripts"],
        "كتاب": ["scripts"],
        "데이터": ["scripts"],
        "索引": ["chinese"],
        "库": ["chinese"],
        "SQL数据库": ["chinese"],
        "引索": [],
        "東京": ["japanese"],
        "ｶﾞｲﾄﾞ": ["japanese"],
        "カイト": [],
        "pg_dump": ["tools"],
        "dump_pg": [],
        "query box cache": ["tools"],
        "concurr": ["tools"],
        '"concurr"': [],
        '"green tea"': ["tea", "garden"],
        "“tea green”": [],
        "tea pg_dump": [],
    }
    assert {query: found(folder, query) for query in expected} == expected


def test_the_page_named_for_the_words_beats_one_that_repeats_them(folder):
    first, second = hits(folder, "green tea")[:2]
    assert (first.title, second.path) == ("Green tea", "garden.html")
    assert first.url.endswith("/tea.html")
    assert [each.text for each in first.snippet if each.matched] == ["green", "Tea"]


def test_what_every_page_repeats_is_not_searched(folder):
    for word in ("catalogue", "copyright", "library", "breadcrumb", "scripted"):
        assert found(folder, word) == []
    assert found(folder, "opening hours") == ["hours"]


def test_blocks_part_words_and_inline_tags_do_not(serve, crawl):
    text = "<table><tr><td>left<td>right</table>un<b>broken</b><br>next<ul><li>one<li>two</ul>"
    folder = crawl(serve({"/": page(text=text)})).folder
    (hit,) = hits(folder, "left right unbroken next two")
    assert "".join(each.text for each in hit.snippet) == "left right unbroken next one two"


def test_a_snippet_is_the_stretch_with_the_most_words(serve, crawl):
    text = f"alpha {'filler ' * 200} alpha and omega {'filler ' * 200}"
    (hit,) = hits(crawl(serve({"/": page(text=text)})).folder, "omega alpha")
    shown = "".join(f"[{each.text}]" if each.matched else each.text for each in hit.snippet)
    assert shown.startswith("…filler") and shown.endswith("filler…")
    assert "[alpha] and [omega]" in shown and len(shown) < 220


def test_legacy_encodings_broken_bytes_and_twins(serve, crawl):
    sjis = Reply("<p>日本語".encode("cp932"), headers={"Content-Type": "text/html; charset=sjis"})
    broken = b"<meta charset=utf-8><title>\xff</title>torn \xff\xfe page"
    routes = {"/a.html": sjis, "/b.html": broken, "/twin/b.html": broken}
    folder = crawl(serve({"/": page(*routes), **routes})).folder
    assert found(folder, "日本") == ["a"]
    assert [(hit.path, hit.title) for hit in hits(folder, "torn")] == [("b.html", "\ufffd")]


def test_removed_elements_are_not_searched(site, crawl):
    assert found(crawl(site).folder, "biscuits") == ["tea"]
    assert found(crawl(site, remove=[".banner", "p:-soup-contains(x1)"]).folder, "biscuits") == []


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.text(st.characters(), max_size=4)
        | st.sampled_from([*"\"'*^:(){}+-\0\ud800", "NEAR", " OR ", " NOT ", "title:", "tea "])
    )
)
def test_any_query_is_safe(folder, parts):
    assert all((folder / hit.path).is_file() for hit in hits(folder, "".join(parts)))


def test_operators_are_only_words(folder):
    assert found(folder, "tea OR pg_dump") == []
    assert found(folder, '(green* -tea^ "') == found(folder, "green tea")
    assert found(folder, " ".join(f"w{n}" for n in range(20_000))) == []


def test_an_update_keeps_the_index_current(site, crawl, folder):
    assert not (folder / ".mirror/search.sqlite").exists()
    assert found(folder, "oolong") == []
    site.routes["/tea.html"] = article("Oolong", 'Half fermented. <a href="new.html">More</a>')
    site.routes["/new.html"] = article("Rooibos", "A shrub.")
    site.routes["/garden.html"] = redirect("/cafe.html", 301)
    del site.routes["/tools.html"]
    crawl(site, prune=True)
    assert indexed(folder) & {"new.html", "tools.html", "garden.html"} == {"new.html"}
    read = []
    assert [hit.path for hit in hits(folder, "oolong", indexing=read.append)] == ["tea.html"]
    assert read == []
    assert found(folder, "green") == found(folder, "pg_dump") == []


def test_text_comes_back_when_it_no_longer_repeats(serve, crawl):
    routes = {f"/{n}.html": page(text=f"<p>page {n}<p>notice") for n in range(3)}
    site = serve({"/": page(*routes), **routes})
    folder = crawl(site).folder
    assert found(folder, "notice") == []
    site.routes["/2.html"] = page(text="page 2")
    crawl(site)
    assert found(folder, "notice") == ["0", "1"]


@pytest.mark.parametrize("damage", ["garbage", "cut", "version"])
def test_a_bad_index_is_built_again(folder, damage):
    before, file = hits(folder, "tea"), folder / ".mirror/search.sqlite"
    if damage == "version":
        with closing(sqlite3.connect(file)) as db, db:
            db.executescript("UPDATE meta SET value = '0' WHERE key = 'version'; DELETE FROM pages")
    else:
        file.write_bytes(b"garbage" * 999 if damage == "garbage" else file.read_bytes()[:9000])
    assert hits(folder, "tea") == before != []


def test_first_searches_at_once_while_the_copy_is_being_written(folder):
    with Store.open(folder) as store, ThreadPoolExecutor(4) as pool:
        store.remember(state=Round.OPEN)
        answers = list(pool.map(found, [folder] * 4, ['"green tea"'] * 4))
    assert answers == [["tea", "garden"]] * 4
    assert "tea.html" in indexed(folder)


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="needs a folder to be refused")
def test_a_read_only_copy(folder):
    (folder / ".mirror").chmod(0o555)
    try:
        assert found(folder, "pg_dump") == ["tools"]
        assert not (folder / ".mirror/search.sqlite").exists()
    finally:
        (folder / ".mirror").chmod(0o755)


def test_the_command(command, folder):
    done = command("search", folder, "-n", "1", "green", "--", "-tea")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[:2] == ["1. Green tea", f"   {folder / 'tea.html'}"]
    assert "2." not in done.stdout
    shown = command("search", folder, "hostile").stdout
    assert "\\x1b[2J" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["out", "zebra"], 1, "No page has"),
        (["out"], 2, "give the words"),
        (["out", "tea", "-n", "0"], 2, "--limit"),
        (["nowhere", "tea"], 2, "not a copy"),
    ],
)
def test_the_command_explains_itself(command, folder, words, code, message):
    done = command("search", *words)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr and done.stderr.count("\n") == 1
