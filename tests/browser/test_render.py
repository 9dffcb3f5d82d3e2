import pytest

from mirror import Crawler, MirrorError
from mirror.store.snapshot import Snapshot
from tests.sites.copies import tree
from tests.sites.server import Reply, png

JSON = {"Content-Type": "application/json"}
APP = """
const [, kind, id] = location.pathname.split('/')
fetch(['/api', kind || 'all', id ?? 0].join('/')).then(r => r.json()).then(({title, next}) =>
  document.body.innerHTML = `<h1>${title}</h1>` + next.map(n => `<a href="/post/${n}">on</a>`))
"""


def app(serve):
    shell = '<!doctype html><body><script src="/app.js"></script>'
    site = serve({"/app.js": APP, **dict.fromkeys(["/", "/post/1", "/post/2", "/post/3"], shell)})
    answer(site, "all/0", "Home", 1)
    answer(site, "post/1", "First", 2)
    answer(site, "post/2", "Second", 3)
    answer(site, "post/3", "Third")
    return site


def answer(site, name, title, *following):
    body = f'{{"title": "{title}", "next": {list(following)}}}'
    site.routes[f"/api/{name}"] = Reply(body, headers=JSON)


def test_an_empty_shell_earns_a_hint(serve, crawl):
    assert any("--explore" in notice for notice in crawl(app(serve)).notices)
    assert crawl(serve({"/": "<script>1</script><a href=/>home</a>"})).notices == ()


@pytest.mark.slow
def test_links_and_data_that_exist_only_at_run_time_are_saved_and_updated(serve, crawl, tab):
    site = app(serve)
    summary = crawl(site, render=True)
    assert len(site.asked) == len(set(site.asked)) == 9
    tab.goto(summary.home.as_uri())
    for title in ("First", "Second", "Third"):
        tab.click("a")
        tab.get_by_text(title).wait_for()
    assert (tab.online, tab.errors) == ([], [])

    site.routes["/post/4"] = site.routes["/"]
    answer(site, "post/3", "Third", 4)
    answer(site, "post/4", "Fourth")
    summary = crawl(site)
    assert (summary.added, summary.changed, summary.gone) == (2, 1, 0)


@pytest.mark.slow
def test_a_stopped_run_renders_what_it_had_not(serve, crawl, tmp_path):
    site = app(serve)

    def listen(event):
        if getattr(event, "url", "").endswith("/post/2"):
            crawler.stop()

    crawler = Crawler(site.url, directory=tmp_path / "out", render=True, on_event=listen)
    assert crawler.go().stopped
    assert "api/post/3.json" in tree(crawl(site).folder)
    assert site.asked.count("/api/all/0") == 1


@pytest.mark.slow
def test_the_browser_keeps_to_the_rules_of_the_crawl(serve, crawl):
    other = serve()
    code = f"""const at = (...parts) => parts.join('/')
    fetch(at('', 'private', 'x')); fetch(at('', 'user', 'logout')); fetch(at('{other.origin}', 'y'))
    fetch(at('', 'save'), {{method: 'POST'}})
    new WebSocket(at('{other.origin}'.replace('http', 'ws')))
    addEventListener('scroll', () => scrollY > 3000 && (new Image().src = at('', 'lazy', 7)))"""
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/": f'<!doctype html><body style="height: 6000px"><script>{code}</script>',
            "/lazy/7": Reply(png(), headers={"Content-Type": "image/png"}),
        }
    )
    summary = crawl(site, render=True, external_assets=False)
    assert (site.asked, other.log) == (["/", "/lazy/7"], [])
    assert {group.rule for group in summary.left_out} == {"robots", "external", "action"}


def test_a_missing_browser_gives_the_command_that_installs_one(serve, crawl, monkeypatch, tmp_path):
    monkeypatch.setenv("MIRROR_BROWSER", str(tmp_path / "none"))
    site = app(serve)
    with pytest.raises(MirrorError, match="playwright install"):
        crawl(site, render=True)
    assert site.log == []


@pytest.mark.slow
def test_routes_in_the_fragment_are_visited_for_their_data(serve, crawl):
    code = """onhashchange = () => fetch(location.hash.slice(1)).then(r => r.text())
      .then(next => document.body.innerHTML = `<a href="#${next}">on</a>`)"""
    site = serve(
        {"/": f'<a href="#/one">go</a><script>{code}</script>', "/one": "/two", "/two": ""}
    )
    crawl(site, render=True)
    assert site.asked == ["/", "/one", "/two"]


def test_a_script_from_the_browsers_cache_still_counts_as_read(serve, crawl):
    site = app(serve)
    with Snapshot.read(crawl(site, render=True).folder) as copy:
        visits = [copy.visits.get(url) for url in copy.visits.urls()]
    assert len(visits) == 4
    assert all(site.url + "app.js" in each.inputs for each in visits)


def test_requests_from_foreign_frames_workers_preflights_and_windows_are_seen(serve, crawl):
    at = "const at = name => ['', 'x', name].join('/');"
    frame = f"<script>{at} fetch(at('framed'))</script>"
    other = serve({"/frame": frame, "/x/framed": "1", "/x/asked": "2"})
    foreign = other.url.replace("127.0.0.1", "localhost")
    home = f"""<p>Text</p><iframe src={foreign}frame></iframe><a href=/ target=_blank>Home</a>
    <script>{at} new Worker('/w.js')
    fetch('{foreign[:-1]}' + at('asked'), {{headers: {{'X-Own': '1'}}}})
    Object.assign(document.createElement('a'), {{href: at('window'), target: '_blank'}}).click()
    </script>"""
    site = serve({"/": home, "/w.js": f"{at} fetch(at('work'))", "/x/work": "3", "/x/window": "4"})
    crawl(site, explore=True, allow_private=True)
    assert {"/x/framed", "/x/asked"} <= set(other.asked)
    assert {"/x/work", "/x/window"} <= set(site.asked)
