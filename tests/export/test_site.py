import json
import re
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from mirror import Copy, Crawler
from mirror.errors import UsageError
from mirror.export.site.base import Base, Rebaser
from mirror.links.text import splice
from tests.export import hosts
from tests.sites.server import Reply, Site, page, png, redirect

SEARCH_BOX = '<form action="/"><input name="s"><button>Go</button></form>'
# Each would end a rule, or be read as a variable, a pattern or a placeholder.
ODD = ["a b", 'q"}', "$uri", "a.*(b", "100%", "é;#x", ":id", "${x}%1", "'<b>&"]
PAGES = {
    "/2024/01/post/": "post",
    "/guide": "guide",
    "/guide/install": "install",
    "/old.php": "php",
    "/item?id=1": "one",
    "/item?id=2": "two",
    "/?page=2": "second",
    "/Case.html": "upper",
    "/case.html": "lower",
    "/both": "bare",
    "/both.html": "dotted",
    "/wiki/File:a.png": "file",
    "/numpy.var.html": "variance",
    "/about/node.mjs": "node",
    "/.htaccess": "settings",
    **{f"/odd/{quote(name)}": f"odd{n}" for n, name in enumerate(ODD)},
}
MOVED = {
    "/?p=12": "/2024/01/post/",
    "/before/": "/guide",
    "/2024/01/post/index.html": "/2024/01/post/",
    "/guide.html": "/guide",
    "/go.php?to=1": "/item?id=1",
    **{f"/from/{quote(name)}": f"/odd/{quote(name)}" for name in ODD},
    **{f"/?x={quote(name)}": f"/odd/{quote(name)}" for name in ODD},
    "/?raw=$1{a}%0": "/guide",
}
LATIN = "text/plain; charset=iso-8859-1"
FILES = {
    "/module.mjs": Reply("export {}", 200, {"Content-Type": "text/javascript"}),
    "/notes.txt": Reply("Größe", 200, {"Content-Type": "text/plain; charset=utf-8"}),
    "/a%20%22$b.txt": Reply("Größe".encode("latin-1"), 200, {"Content-Type": LATIN}),
    "/private.pdf": Reply(b"%PDF-1.4", 200, {"X-Robots-Tag": 'noindex, "; evil'}),
    "/by-header": Reply(page(), 200, {"Content-Type": "text/html", "X-Robots-Tag": "noindex"}),
    "/by-tag": page(head='<meta name="ROBOTS" content="follow, NoIndex">'),
    "/no-preview": page(head='<meta name="robots" content="max-image-preview: none">'),
}
EXPECTED = PAGES | {old: PAGES[new] for old, new in MOVED.items()} | {"/?p=7": "post"}
del EXPECTED["/.htaccess"]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    site = Site()
    old = site.origin
    head = (
        f'<link rel="canonical" href="{old}/"><meta property="og:image" content="{old}/pic.png">'
        '<link rel="icon" href="/pic.png">'
        '<link rel="stylesheet" href="/s.css?v=2"><script src="app.js"></script>'
        f"<script>var data = {json.dumps({'home': old + '/guide'}).replace('/', chr(92) + '/')}"
        "</script>"
    )
    forms = SEARCH_BOX + '<form method="post" action="/comment.php"></form>'
    links = [*PAGES, *MOVED, *FILES, "/feed/", "/away", "/part", "/dead", f"{old}/guide"]
    site.routes |= {path: page(text=f"is {word}.") for path, word in PAGES.items()}
    site.routes |= {path: redirect(target, 301) for path, target in MOVED.items()}
    site.routes |= FILES | {
        "/robots.txt": f"User-agent: *\nDisallow: /admin/\nSITEMAP: {old}/old-map.xml\n",
        "/": page(*links, text=f"is home. {forms}", head=head),
        "/2024/01/post/": page(text="is post.", head='<link rel="shortlink" href="/?p=7">'),
        "/guide": page(text='is guide. <img src="pic.png">', head='<script src="app.js"></script>'),
        "/about/node.mjs": Reply(page(text="is node."), 200, {"Content-Type": "text/html"}),
        "/away": redirect("http://elsewhere.invalid/a?b=1", 302),
        "/part": redirect("/guide#part", 301),
        "/feed/": Reply(f"<rss><link>{old}/guide</link></rss>", 200, {"Content-Type": "text/xml"}),
        "/s.css?v=2": f"p {{ background: url({old}/pic.png) }}",
        "/app.js": 'fetch("/data.json").then(r => r.json()).then(d => document.title = d.title)',
        "/data.json": json.dumps({"title": "loaded", "self": f"{old}/data.json"}),
        "/pic.png": png(),
    }
    folder = Crawler(site.url, directory=tmp_path_factory.mktemp("copy")).go().folder
    site.close()
    return folder, old


@pytest.fixture(scope="module", params=["", "/my.project"])
def published(request, copy):
    """The host's root, the prefix, and the export. Apache reads them as another user."""
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        prefix = request.param
        base_url = prefix and f"https://new.example{prefix}/"
        exported = Copy(copy[0]).export(f"{root}/www{prefix}", format="site", base_url=base_url)
        yield root / "www", prefix, exported


@pytest.mark.parametrize("host", [hosts.nginx, hosts.apache])
def test_every_old_address_answers_under_the_rules(published, host, tmp_path):
    root, prefix, exported = published
    with host(root, exported.path, tmp_path) as origin:
        found = {old: hosts.get(origin, prefix + old)[1] for old in EXPECTED}
        assert {old: re.findall(r"is (\w+)\.", text)[:1] for old, text in found.items()} == {
            old: [word] for old, word in EXPECTED.items()
        }
        assert hosts.get(origin, f"{prefix}/guide")[2] == f"{prefix}/guide"
        assert hosts.get(origin, f"{prefix}/part")[2] == f"{prefix}/guide#part"
        assert hosts.get(origin, f"{prefix}/?p=12&utm_source=a")[2] == f"{prefix}/2024/01/post/"
        assert hosts.get(origin, f"{prefix}/?p=12&MC_CID=a")[2] == f"{prefix}/2024/01/post/"
        assert hosts.get(origin, f"{prefix}/away") == (302, "", "http://elsewhere.invalid/a?b=1")
        assert "is home." in hosts.get(origin, f"{prefix}/?p=120")[1]
        assert hosts.get(origin, f"{prefix}/feed/")[1].startswith("<rss>")
        status, text, _ = hosts.get(origin, f"{prefix}/dead")
        assert (status, "Page not found" in text) == (404, True)


def test_pages_stand_in_for_the_rules_on_a_plain_host(published, tab):
    root, prefix, _ = published
    with hosts.plain(root) as origin:
        for old in (
            "/?p=12",
            "/?mc_cid=1&p=7",
            "/before/",
            "/item?id=2",
            "/go.php?to=1",
            "/from/q%22%7D",
            "/old.php",
        ):
            tab.goto(origin + prefix + old, wait_until="commit")
            tab.get_by_text(f"is {EXPECTED[old.replace('mc_cid=1&', '')]}.").wait_for()
        tab.goto(f"{origin}{prefix}/guide?a=1")
        tab.wait_for_function("document.title == 'loaded' && document.images[0].naturalWidth")
        assert tab.url == f"{origin}{prefix}/guide?a=1"
    assert not tab.errors
    assert all(url.startswith(f"{origin}{prefix}/") for url in tab.online if "favicon" not in url)


def test_the_search_box_leads_to_our_search_page(published, tab):
    root, prefix, _ = published
    with hosts.plain(root) as origin:
        tab.goto(f"{origin}{prefix}/")
        tab.get_by_role("textbox").fill("install")
        tab.get_by_role("button").click()
        tab.locator("#results a").first.click()
        tab.get_by_text("is install.").wait_for()


def test_nothing_names_the_old_host(copy, published):
    _, prefix, exported = published
    folder = exported.path
    texts = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert not [file for file, data in texts.items() if b"127.0.0.1" in data]
    home, new = (folder / "index.html").read_text(), prefix and f"https://new.example{prefix}"
    assert f'rel="canonical" href="{new}/"' in home
    assert f'content="{new}/pic.png"' in home
    assert f'"{new}/guide"'.replace("/", "\\/") in home
    assert "runtime.js" not in home
    assert "is settings" not in (folder / ".htaccess").read_text()
    assert (folder / "sitemap.xml").exists() == bool(prefix)
    if prefix:
        assert f"<loc>{new}/2024/01/post/</loc>" in (folder / "sitemap.xml").read_text()


def test_an_app_answers_for_its_own_routes(serve, crawl, tmp_path):
    site = serve({"/": '<div id="app"></div><script src="app.js"></script>', "/app.js": "go()"})
    folder = Copy(crawl(site).folder).export(tmp_path / "site", format="site").path
    assert (
        folder / "404.html"
    ).read_text() == '<div id="app"></div><script src="/app.js"></script>'


def test_redirects_has_only_what_every_host_accepts(published):
    _, prefix, exported = published
    lines = (exported.path / "_redirects").read_text().splitlines()
    assert f"{prefix}/away http://elsewhere.invalid/a?b=1 302" in lines
    assert all(re.fullmatch(r"/[^\s:*]* \S+ 30[12]", line) for line in lines)
    assert not [line for line in lines if line.startswith(f"{prefix}/ ")]


def test_netlify_has_rules_for_queries_too(published):
    _, prefix, exported = published
    lines = (exported.path / "_mirror/netlify-redirects").read_text().splitlines()
    assert f"{prefix}/ p=12 {prefix}/2024/01/post/ 301!" in lines
    assert f"{prefix}/both {prefix}/both/ 301!" not in lines
    assert all(re.fullmatch(r"/[^\s:*]*( [^\s:*]+=[^\s:*]+)* \S+ 30\d!", line) for line in lines)


@pytest.mark.parametrize("host", [hosts.nginx, hosts.apache])
def test_files_keep_their_types_and_their_rules_for_robots(published, host, tmp_path):
    root, prefix, exported = published
    with host(root, exported.path, tmp_path) as origin:
        for path in ("/module.mjs", "/notes.txt", "/a%20%22$b.txt"):
            sent = hosts.headers(origin, prefix + path)["Content-Type"]
            assert sent == FILES[path].headers["Content-Type"]
        assert hosts.headers(origin, f"{prefix}/about/node.mjs")["Content-Type"] == "text/html"
        assert hosts.headers(origin, f"{prefix}/private.pdf")["X-Robots-Tag"] == "noindex"
        assert hosts.headers(origin, f"{prefix}/favicon.ico")["Content-Length"] == str(len(png()))
    listed = f"{prefix}/private.pdf\n  Content-Type: application/pdf\n  X-Robots-Tag: noindex\n"
    assert listed in (exported.path / "_headers").read_text()


def test_search_engines_are_asked_what_the_site_asked(published):
    _, prefix, exported = published
    expected = f"User-agent: *\nDisallow: {prefix}/admin/\n"
    if prefix:
        expected += f"\nSitemap: https://new.example{prefix}/sitemap.xml\n"
        listed = re.findall(r"/(by-\w+|no-preview)<", (exported.path / "sitemap.xml").read_text())
        assert listed == ["no-preview"]
    assert (exported.path / "robots.txt").read_text() == expected
    assert 'name="robots" content="noindex"' in (exported.path / "by-header.html").read_text()


def test_robots_txt_follows_the_site(serve, crawl, tmp_path):
    site = serve({"/": page(), "/robots.txt": "User-agent: *\nDisallow: /a\n"})
    out = tmp_path / "site"
    crawl(site)
    Copy(crawl(site, robots=False).folder).export(out, format="site")
    assert "Disallow: /a" in (out / "robots.txt").read_text()
    del site.routes["/robots.txt"]
    Copy(crawl(site, robots=True).folder).export(out, format="site")
    assert not (out / "robots.txt").exists()


@pytest.mark.parametrize("there", [page(text="A map"), redirect("/", 301)])
def test_the_sitemap_gives_way_to_the_site(serve, crawl, tmp_path, there):
    reply = Reply(there, 200, {"Content-Type": "text/html"}) if isinstance(there, str) else there
    copy = Copy(crawl(serve({"/": page("/sitemap.xml"), "/sitemap.xml": reply})).folder)
    out = copy.export(tmp_path / "site", format="site", base_url="https://b.org").path
    assert "<loc>https://b.org/</loc>" in (out / "sitemap-1.xml").read_text()
    assert (out / "robots.txt").read_text() == "Sitemap: https://b.org/sitemap-1.xml\n"


def test_an_old_search_address_leads_to_our_search_page(published, tab, tmp_path):
    root, prefix, exported = published
    with hosts.nginx(root, exported.path, tmp_path) as origin:
        tab.goto(f"{origin}{prefix}/?s=install", wait_until="commit")
        tab.locator("#results a").first.click()
        tab.get_by_text("is install.").wait_for()


def test_a_search_address_that_has_no_page(serve, crawl, tab, tmp_path):
    site = serve({"/": page(text='Walrus <form action="/find.php"><input name="q"></form>')})
    out = Copy(crawl(site).folder).export(tmp_path / "site", format="site").path
    with hosts.plain(out) as origin:
        tab.goto(f"{origin}/find.php?q=walrus", wait_until="commit")
        assert tab.locator("#results a").first.get_attribute("href").startswith("/")


def test_what_the_site_has_dropped_is_left_out(serve, crawl, command, tmp_path):
    routes = {"/": page("/a", "/b", "/old"), "/a": page(text="Walrus"), "/b": page(text="Seal")}
    crawl(site := serve(routes | {"/old": redirect("/a", 301)}))
    del site.routes["/a"]
    site.routes["/"] = page("/b")
    folder = crawl(site).folder

    def export(*flags):
        words = "--format", "site", "--base-url", "https://b.org", *flags
        said = command("export", folder, tmp_path / "site", *words).stdout
        files = [file for file in (tmp_path / "site").rglob("*") if file.is_file()]
        return said, b"".join(file.read_bytes() for file in files).lower()

    said, held = export()
    assert "Left out 1 file that the live site has dropped, such as /a." in said
    assert (b"seal" in held, b"walrus" in held, b"b.org/a<" in held) == (True, False, False)
    said, held = export("--include-gone")
    assert ("Left out" in said, b"walrus" in held, b"b.org/a<" in held) == (False, True, True)


def test_an_option_is_refused_where_it_means_nothing(copy, tmp_path):
    with pytest.raises(UsageError, match="--include-gone is only for --format site"):
        Copy(copy[0]).export(tmp_path / "a.zip", include_gone=True)
    with pytest.raises(UsageError, match="no option 'base'"):
        Copy(copy[0]).export(tmp_path / "a", format="site", base="https://b.org")


def test_it_says_what_cannot_work(published):
    notes = "\n".join(published[2].notes)
    assert re.search(r"Forms cannot work.*\n  /comment\.php", notes)
    assert re.search(r"that the copy lacks:\n(  .*\n)*  /dead", notes)


@pytest.mark.parametrize(
    ("text", "bare", "based"),
    [
        ("http://www.a.org/x", "/x", "https://b.org/p/x"),
        ("see https://A.org.", "see /.", "see https://b.org/p."),
        ('"https://a.org" + path', '"" + path', '"https://b.org/p" + path'),
        ("url(//a.org:443/x)", "url(/x)", "url(https://b.org/p/x)"),
        ("?u=https%3A%2F%2Fa.org%2Fx", "?u=%2Fx", "?u=https%3A%2F%2Fb.org%2Fp%2Fx"),
        ("https://a.org.uk/ https://a.org:81/ https://ba.org/ me@a.org", None, None),
        ("x = 1 //a.org says so", None, None),
        ("https://archive.example/2020/https://a.org/", None, None),
    ],
)
def test_spellings_of_the_old_host(text, bare, based):
    for base, expected in ((Base(), bare), (Base.parse("b.org/p/"), based)):
        assert splice(text, Rebaser("https://a.org", base).origins(text)) == (expected or text)


@pytest.mark.parametrize("url", ["/docs/", "ftp://a.org/", "https://a.org/?a", "https://a.org/$a'"])
def test_a_base_url_that_cannot_be_used(copy, tmp_path, url):
    with pytest.raises(UsageError):
        Copy(copy[0]).export(tmp_path / "site", format="site", base_url=url)
    assert not list(tmp_path.iterdir())
