"""Reading a copy one step off the main paths: results, routers, the web beyond it, and phones."""

import shlex

import pytest

from mirror.search.search import find
from mirror.store.snapshot import Snapshot
from tests.sites.server import page

SCRIPT = "<script>window.ran = true</script>"
MARKED = "[...CSS.highlights.get('found') ?? []].map(String)"
FILLER = "<p>Other words go here.</p>" * 80
MARK_IS_SEEN = """[...CSS.highlights.get('found') ?? []].some(range => {
    const {x, y, width, height} = range.getBoundingClientRect();
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    return width && top == range.startContainer.parentElement })"""
# As many routers do, it rewrites links, scrolls by itself, and leaves a failure to the browser.
ROUTER = """<script>
    history.scrollRestoration = "manual";
    onload = () => { for (const link of document.links) link.href = link.href };
    onclick = async event => {
        const url = event.target.href;
        if (!url || event.target.target) return;
        event.preventDefault();
        history.pushState(null, "", url);
        const answer = await fetch(SOURCE);
        if (!answer.ok) return location.href = url;
        document.body.innerHTML = await answer.text();
        scrollTo(0, 0);
    }</script>"""
with_and_without_scripts = pytest.mark.parametrize("head", ["", SCRIPT], ids=["plain", "scripted"])


def open_result(tab, folder, query):
    tab.goto((folder / "_mirror/search.html").as_uri() + f"?q={query}")
    tab.click("#results a")


def test_a_router_that_cannot_get_a_page_leads_to_the_explanation(serve, crawl, tab):
    home = page("/private/a.html", head=ROUTER.replace("SOURCE", "url"))
    summary = crawl(serve({"/": home}), exclude_directories=["/private"])
    tab.goto(summary.home.as_uri())
    tab.click("a")
    assert "in a folder that you excluded" in tab.inner_text("#why")
    tab.go_back()
    assert tab.url == summary.home.as_uri()


HIDING_PLACES = {
    "fold": "<details><summary>More</summary><p>A narwhal</details>",
    "radio": """<style>.tab { display: none } #one:checked ~ div > :first-child,
        #two:checked ~ div > :last-child { display: block }</style>
        <div><input type=radio name=t id=one checked><input type=radio name=t id=two>
        <div><div class=tab id=other>First</div><div class=tab>A narwhal</div></div></div>""",
    "aria": """<button role=tab aria-controls=b onclick="b.hidden = false; other.hidden = true">
        Two</button><div id=other>First</div><div id=b hidden>A narwhal</div>""",
    "no-control": "<div class=answer style='display: none'>A narwhal</div>",
    "code": "<pre style='overflow: auto; height: 9em'>" + "x\n" * 99 + "y " * 400 + "narwhal</pre>",
    "header": """<div style='position: fixed; inset: 0 0 auto; height: 150px; background: red'>
        </div><h2 id=deep>Deep</h2><p>A narwhal</p>""",
    "late-scroll": "<p>A narwhal</p><script>onload = () => setTimeout(scrollTo, 0, 0, 0)</script>",
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_result_is_brought_into_view(serve, crawl, tab, place):
    site = serve({"/": f"<!doctype html><body>{FILLER}{HIDING_PLACES[place]}{FILLER}"})
    open_result(tab, crawl(site, search_page=True).folder, "narwhal")
    tab.wait_for_function(MARK_IS_SEEN)
    assert not tab.is_visible("#other")
    assert tab.errors == []


def test_a_phrase_is_marked_whole_and_its_words_are_not(serve, crawl, tab):
    text = "<p>A key. A foreign land.<p>One foreign\n <b>key</b>.<p>No foreign keyboard."
    open_result(tab, crawl(serve({"/": text}), search_page=True).folder, '"foreign key"')
    tab.wait_for_function(f"{MARKED}.length")
    assert tab.evaluate(MARKED) == ["foreign\n key"]


@pytest.mark.parametrize("name", ["dump", "dumps"])
def test_the_exact_name_wins(serve, crawl, tab, name):
    names = ("dump", "dumps")
    terms = "".join(f"<dt id={each}>json.{each}(obj)<dd>Writes it." for each in names)
    routes = {f"/{each}.html": f"<title>array.{each}</title><p>Of {each}" for each in names}
    folder = crawl(
        serve({"/": f"{page(*routes)}<h1>JSON</h1><dl>{terms}", **routes}), search_page=True
    ).folder
    for query, end in ((f"json.{name}", f"#{name}"), (f"array.{name}", f"{name}.html")):
        with Snapshot.read(folder) as copy:
            (hit,) = find(copy, query, 1).hits
        assert (hit.path + hit.fragment).endswith(end)
        open_result(tab, folder, query)
        tab.wait_for_url(f"**/*{end}")


@pytest.mark.parametrize("source", ["url", "'/b.json'"], ids=["own-file", "routed"])
def test_back_returns_to_the_place_in_a_routed_page(serve, crawl, tab, source):
    router = ROUTER.replace("SOURCE", source)
    target = "" if source == "url" else "target=_self"
    text = f"{FILLER}<a id=on href=/c.html {target}>On</a>{FILLER}"
    routes = {"/b.html": router + text, "/b.json": text, "/c.html": router + "<p id=end>End"}
    tab.goto(crawl(serve({"/": page("/b.html", head=router), **routes})).home.as_uri())
    tab.click("a")
    tab.locator("#on").scroll_into_view_if_needed()
    top = tab.evaluate("scrollY")
    assert top > 1000
    tab.click("#on")
    tab.wait_for_url("**/c.html")
    tab.evaluate("history.back()")
    tab.wait_for_url("**/out/*/b.html")
    tab.wait_for_function(f"scrollY == {top}")


@with_and_without_scripts
def test_a_link_to_another_site_is_explained_only_when_offline(serve, crawl, tab, head):
    elsewhere = "http://elsewhere.example/a?b#c"
    home = crawl(serve({"/": page(elsewhere, head=head)})).home.as_uri()
    tab.context.set_offline(True)
    tab.goto(home)
    tab.click("a")
    tab.get_by_role("heading", name="This page is on the web").wait_for()
    assert tab.inner_text("#live a") == elsewhere
    assert tab.online == []
    tab.context.set_offline(False)
    tab.route("http://elsewhere.example/**", lambda route: route.fulfill(body="Live"))
    tab.goto(home)
    # A machine that runs tests may have no network at all.
    tab.evaluate("Object.defineProperty(navigator, 'onLine', {value: true}).onLine")
    tab.click("a")
    tab.wait_for_url(elsewhere)


@pytest.mark.parametrize(
    ("markup", "scripts"),
    [
        ('<iframe src="URL"></iframe>', "adapt"),
        ('<iframe src="URL" sandbox></iframe>', "drop"),
        ('<iframe src="URL"></iframe>' + SCRIPT, "adapt"),
        ('<iframe></iframe><script>frames[0].frameElement.src = "URL"</script>', "adapt"),
        ("""<body><script>document.write(`<iframe src="URL"></iframe>`)</script>""", "adapt"),
    ],
    ids=["plain", "dropped", "scripted", "assigned", "written"],
)
def test_a_frame_that_the_copy_lacks_gives_its_address(serve, crawl, tab, markup, scripts):
    url = serve().url + "map's?a=1&lt=2"
    home = markup.replace("URL", url.replace("&", "&amp;") if 'src="' in markup else url)
    tab.goto(crawl(serve({"/": home}), scripts=scripts).home.as_uri())
    frame = tab.frame_locator("iframe")
    assert frame.get_by_role("link").inner_text() == url
    assert "It is on the web" in frame.locator("body").inner_text()
    if "<script" in markup:
        assert tab.evaluate("document.querySelector('iframe').src") == url
    assert tab.errors == tab.online == []


def test_the_advice_gives_way_to_the_page_once_it_is_added(serve, crawl, command, tab):
    site = serve({"/": page("private/a?b=1#part"), "/private/a?b=1": page(text="Added")})
    tab.goto(crawl(site, exclude_directories=["/private"]).home.as_uri())
    tab.click("a")
    assert command(*shlex.split(tab.inner_text("#one pre"))[1:]).returncode == 0
    tab.reload(wait_until="commit")
    tab.get_by_text("Added", exact=True).wait_for()
    assert tab.url.endswith("#part")


@pytest.mark.parametrize("head", ["", "<meta name=viewport content='width=device-width'>"])
def test_on_a_phone_the_button_is_large_and_covers_no_control(serve, crawl, chromium, head):
    bar = "<button style='position: fixed; left: 0; bottom: 0; width: 100%; height: 15%'>Menu"
    home = crawl(serve({"/": f"<!doctype html>{head}{FILLER * 3}{bar}"}), search_page=True).home
    with chromium.new_context(viewport={"width": 360, "height": 640}, is_mobile=True) as phone:
        tab = phone.new_page()
        tab.goto(home.as_uri())
        button = tab.get_by_role("link", name="Search this copy")
        ours = button.evaluate("link => link.getBoundingClientRect().toJSON()")
        assert ours["width"] * tab.evaluate("visualViewport.scale") >= 44
        assert ours["bottom"] <= tab.locator("button").evaluate("bar => bar.offsetTop")
        opacity = (
            "getComputedStyle(document.querySelector('mirror-search').shadowRoot.lastChild).opacity"
        )
        tab.evaluate("scrollTo(0, 500)")
        tab.wait_for_function(f"{opacity} == 0")
        tab.evaluate("scrollTo(0, 400)")
        tab.wait_for_function(f"{opacity} > 0")
