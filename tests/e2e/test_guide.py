"""The ways from a saved page to our own, by double-click."""

import shlex

import pytest

from tests.sites.copies import tree
from tests.sites.server import Reply, page

SCRIPT = "<script>window.ran = true</script>"
MARKED = "[...CSS.highlights.get('found') ?? []].map(String)"
BOX = '<form action="/"><input type="search" name="s"></form>'
with_and_without_scripts = pytest.mark.parametrize("head", ["", SCRIPT], ids=["plain", "scripted"])


def search_with(tab, summary, words):
    tab.goto(summary.home.as_uri())
    tab.fill("input:not([type=hidden])", words)
    tab.keyboard.press("Enter")


@pytest.mark.parametrize(
    "box",
    [
        BOX,
        SCRIPT + "<form action=/index.php><input name=search><input type=hidden name=t value=S>",
        "<form action=/find method=post class=site-search><input name=w></form>",
        BOX + "<script>onkeydown = () => document.forms[0].submit()</script>",
    ],
    ids=["home", "unsaved", "post", "scripted"],
)
def test_a_search_box_that_needs_the_server_leads_to_our_results(serve, crawl, tab, box):
    article = page(text="A caf&eacute; for walruses.")
    site = serve({"/": page("a/b.html") + box, "/a/b.html": article + box})
    search_with(tab, crawl(site), "café walrus")
    tab.click("#results a")
    tab.wait_for_function(f"{MARKED}.join() == 'café,walruses'")
    assert tab.errors == tab.online == []
    assert tab.locator("mirror-search").count() == 0


def test_a_search_that_works_offline_is_left_alone(serve, crawl, tab):
    box = "<form action=find.html><input name=q></form>"
    code = "document.write('Own ' + new URLSearchParams(location.search).get('q'))"
    routes = {"/find.html": "<body><script src=f.js></script>", "/f.js": code}
    site = serve({"/": page("blog.html") + box, "/blog.html": page(), **routes})
    assert not list(crawl(site).folder.glob("_mirror/search*"))
    site.routes["/blog.html"] = "<form action=/blog/search><input name=q></form>"
    summary = crawl(site)
    assert (summary.folder / "_mirror/search.html").exists()
    search_with(tab, summary, "tea")
    tab.get_by_text("Own tea").wait_for()


@pytest.mark.slow
def test_the_search_page_can_be_declined_for_good(serve, crawl, command):
    site = serve({"/": page() + BOX})
    assert "\nSearch: " in command(site.url).stdout
    assert "\nSearch: " not in command(site.url, "--no-search-page").stdout
    assert "\nSearch: " not in command(site.url).stdout


@with_and_without_scripts
def test_every_page_gets_a_control_that_moves_nothing(serve, crawl, tab, head):
    layout = "[...document.querySelectorAll('html, body, body *')].map(e => e.getClientRects())"
    layout = f"JSON.stringify({layout}.map(rects => [...rects]))"
    head += "<style>html { display: grid; gap: 9px } a { display: none !important }</style>"
    site = serve({"/": page("a/b.html"), "/a/b.html": page(text="Words", head=head)})
    file = (crawl(site).folder / "a/b.html").as_uri()
    tab.goto(file)
    before = tab.evaluate(layout)
    crawl(site, search_page=True)
    tab.goto(file)
    assert tab.evaluate(layout) == before
    tab.get_by_role("link", name="Search this copy").click()
    tab.wait_for_url("**/_mirror/search.html*")
    assert tab.errors == []


@with_and_without_scripts
def test_a_result_opens_at_the_match_with_the_words_marked(serve, crawl, tab, head):
    filler = "<p>A list of things.</p>" * 80
    text = f"<h1>Top</h1>{filler}<h2 id=deep>Deep</h2>{filler}<p id=it>"
    text += f"Try <b>List</b> comprehensions.{filler}"
    folder = crawl(serve({"/": page(text=text, head=head)}), search_page=True).folder
    tab.goto((folder / "_mirror/search.html").as_uri() + "?q=list+comprehension")
    assert tab.inner_text(".section") == "Deep"
    tab.click("#results a")
    tab.wait_for_url((folder / "index.html").as_uri() + "#deep")
    tab.wait_for_function("(top => 0 < top && top < innerHeight)(it.getBoundingClientRect().top)")
    assert set(tab.evaluate(MARKED)) == {"list", "List", "comprehensions"}
    assert tab.errors == []


@with_and_without_scripts
def test_a_link_to_an_unsaved_page_is_explained(serve, crawl, command, tab, head):
    wanted = "private/it's?a=$b&c=|"
    home = page(wanted + "#part", "dead", head=head)
    site = serve({"/": home, f"/{wanted}": page(text="Added")})
    summary = crawl(site, exclude_directories=["/private"])
    tab.goto(summary.home.as_uri())
    tab.click(f'a[href="{site.url}dead"]')
    assert "already broken on the site (404 Not Found)" in tab.inner_text("#why")
    assert tab.locator("pre:visible").count() == 0
    tab.click("#back")
    tab.click("a[href$=part]")
    assert "in a folder that you excluded" in tab.inner_text("#why")
    assert tab.get_attribute("#live a", "href") == f"{site.url}{wanted}#part"
    assert tab.errors == tab.online == []
    assert command(*shlex.split(tab.inner_text("#one pre"))[1:]).returncode == 0
    tab.goto(summary.home.as_uri())
    tab.click("a[href$=part]")
    tab.get_by_text("Added").wait_for()


def test_a_script_may_keep_a_click_or_make_one(serve, crawl, tab):
    code = """
        const link = Object.assign(document.createElement("a"), {href: "/m" + "ade", id: "a"});
        document.body.append(link); link.append("menu");
        addEventListener("click", event => event.target == link && event.preventDefault());
        b.onclick = () => location.assign("/un" + "known")"""
    summary = crawl(serve({"/": f"<body><button id=b>go</button><script>{code}</script>"}))
    tab.goto(summary.home.as_uri())
    tab.click("#a")
    tab.click("#b")
    assert "met no link to it" in tab.inner_text("#why")
    tab.goto(tab.url.partition("#")[0] + "#javascript:alert(1)")
    tab.reload()
    assert tab.locator("#live:visible, pre:visible").count() == 0


def test_only_pages_with_a_use_for_it_get_the_script(serve, crawl, tmp_path):
    plain = page("/", head="<link rel=next href=/dead>")
    site = serve({"/": page("a.html", "dead") + BOX, "/a.html": plain, "/dead": Reply(status=404)})
    files = tree(crawl(site).folder)
    assert [name for name, data in files.items() if b"<script" in data] == ["index.html"]
    for mode in ("keep", "drop"):
        summary = crawl(site, scripts=mode, search_page=True, directory=tmp_path / mode)
        assert not any(b"_mirror" in data for data in tree(summary.folder).values())


@pytest.mark.slow
def test_text_that_scripts_add_is_found_and_marked(serve, crawl, tab):
    code = "fetch('d.json').then(r => r.json()).then(text => app.textContent = text)"
    site = serve({"/": f"<div id=app></div><script>{code}</script>"})
    for animal in ("walrus", "narwhal"):
        site.routes["/d.json"] = f'"{"Much else. " * 30} A {animal} came by."'
        folder = crawl(site, render=True, search_page=True).folder
    tab.goto((folder / "_mirror/search.html").as_uri() + "?q=narwhal")
    tab.click("#results a")
    tab.wait_for_function(f"{MARKED}.join() == 'narwhal'")


def test_in_a_frameset_the_main_frame_has_the_control(serve, crawl, tab):
    frames = '<frameset cols="20%,80%"><frame name=menu src=a.html><frame name=main src=b.html>'
    site = serve({"/": frames, "/a.html": page(text="a"), "/b.html": page(text="b")})
    tab.goto(crawl(site, search_page=True).home.as_uri())
    assert [frame.locator("mirror-search").count() for frame in tab.frames] == [0, 0, 1]
