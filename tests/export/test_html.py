"""One page as one file, opened in a real browser."""

import tempfile

import pytest

import mirror
from mirror import Copy, MirrorError
from tests.sites.server import Reply, page, png
from tests.sites.system import require_browser

PLAIN = """<!doctype html><html><head><meta charset="windows-1252"><base href="/files/">
<meta http-equiv="refresh" content="600; url=/other"><link rel="preconnect" href="/">
<link rel="stylesheet" href="a.css"><script src="a.js"></script></head>
<body onload="document.title = 'ran'"><h1>Caf\xe9</h1><p id="box">Box</p>
<img id="lazy" data-src="5.png"><noscript><img src="5.png"></noscript>
<picture><source type="image/jxl" srcset="5.png"><source srcset="6.png"><img id="set" src="5.png">
</picture><img id="dense" srcset="6.png 2x"><img src="missing.png">
<svg><use href="icons.svg#dot"/></svg><iframe src="/frame"></iframe>
<a id="away" href="/other">a</a><a id="here" href="/#box">b</a><a href="javascript:go()">c</a>
<input type="hidden" name="token" value="hunter2"></body></html>"""

SCRIPTED = """<!doctype html><style id="made"></style>
<style>:not(:defined) { display: none }</style>
<x-card></x-card><p id="inserted">a</p><p id="adopted">b</p>
<canvas width="4" height="4"></canvas>
<iframe src="/frame"></iframe><img id="blob"><input id="field">
<noscript>Turn scripts on</noscript>
<div style="height: 5000px"></div><img id="late" width="20" height="20"><script>
const sheet = (css) => { const made = new CSSStyleSheet(); made.replaceSync(css); return [made]; };
customElements.define("x-card", class extends HTMLElement {
  connectedCallback() {
    const root = this.attachShadow({mode: "closed"});
    root.innerHTML = '<b>In shadow</b><img src="/files/' + 5 + '.png">';
    root.adoptedStyleSheets = sheet("b { color: rgb(1, 1, 1) }");
  }
});
inserted.append(Object.assign(document.createElement("div"), {id: "nested"}));
made.sheet.insertRule("#inserted { color: rgb(2, 2, 2) }");
document.adoptedStyleSheets = sheet("#adopted { color: rgb(3, 3, 3) }");
const canvas = document.querySelector("canvas");
canvas.getContext("2d").fillRect(0, 0, 4, 4);
canvas.toBlob((data) => { blob.src = URL.createObjectURL(data); });
fetch("/data.json").then((answer) => answer.json()).then((data) => { field.value = data.word; });
new IntersectionObserver(([seen]) => {
  if (seen.isIntersecting) late.src = "/files/" + 6 + ".png";
}).observe(late);
</script>"""


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": PLAIN.encode("cp1252"),
            "/scripted": SCRIPTED,
            "/other": page(text="Elsewhere"),
            "/frame": 'Framed <img src="/files/5.png"><script>document.write("Late")</script>',
            "/data.json": '{"word": "fetched"}',
            "/files/a.js": "document.title = 'ran'",
            "/files/a.css": '@import "b.css" screen; h1::after { content: "</style>" }',
            "/files/b.css": '@import "a.css"; #box { color: #010203; background: url(5.png) }',
            "/files/icons.svg": '<svg><circle id="dot" r="9"/></svg>',
            "/files/5.png": png(5),
            "/files/6.png": png(6),
        }
    )


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("MIRROR_BROWSER", "none")


def opened(tab, file):
    """Also checks that the file does not need its own policy in order to ask for nothing."""
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    text = file.read_text("utf-8")
    assert "<script" not in text
    file.write_text(text.replace("Content-Security-Policy", "Off"), "utf-8")
    tab.goto(file.as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [file.as_uri()]


def width(scope, selector):
    return scope.locator(selector).evaluate("image => image.naturalWidth")


def style(tab, selector, name):
    return tab.locator(selector).evaluate("(it, name) => getComputedStyle(it)[name]", name)


def test_without_a_browser_the_original_is_embedded(site, tab, tmp_path, no_browser, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    exported = mirror.save_page(site.url, tmp_path / "to/a.html")
    assert (list(scratch.iterdir()), list(exported.path.parent.iterdir())) == ([], [exported.path])
    assert "/other" not in [entry.path for entry in site.log]
    assert "scripts add" in exported.notes[0]
    assert "missing.png" in exported.notes[1]
    text = exported.path.read_text("utf-8")
    assert [word for word in ("hunter2", "javascript:", "refresh") if word in text] == []

    opened(tab, exported.path)
    assert (tab.title(), tab.inner_text("h1")) == ("", "Café")
    assert style(tab, "#box", "color") == "rgb(1, 2, 3)"
    assert style(tab, "#box", "backgroundImage").startswith('url("data:image/png')
    assert [width(tab, name) for name in ("#lazy", "#set", "#dense")] == [5, 6, 3]
    assert tab.locator("img").count() == 4
    assert tab.locator("use").evaluate("use => use.getBBox().width") == 18
    assert width(tab.frames[1], "img") == 5
    assert tab.get_attribute("#away", "href") == site.url.rstrip("/") + "/other"
    assert tab.get_attribute("#here", "href") == "#box"


def test_the_file_holds_what_scripts_made(site, tab, tmp_path):
    require_browser()
    exported = mirror.save_page(site.url.rstrip("/") + "/scripted", tmp_path / "a.html")
    assert exported.notes == ()
    opened(tab, exported.path)
    assert tab.is_visible("x-card b")
    colors = [style(tab, name, "color") for name in ("x-card b", "#inserted", "#adopted")]
    assert colors == [f"rgb({n}, {n}, {n})" for n in (1, 2, 3)]
    assert [width(tab, name) for name in ("x-card img", "#late", "#blob")] == [5, 6, 4]
    assert style(tab, "canvas", "backgroundImage").startswith('url("data:image/png')
    assert style(tab, "#inserted > #nested", "display") == "block"
    assert tab.input_value("#field") == "fetched"
    assert tab.frames[1].inner_text("body").split() == ["Framed", "Late"]
    assert "Turn scripts on" not in tab.content()


def test_a_font_is_embedded_in_one_format(serve, crawl, no_browser):
    face = "@font-face{src:url(a.ttf);src:url(a.eot?#iefix),url(a.woff2),url(a.woff)}"
    routes = {"/": page(head=f"<style>{face}</style>")}
    for name in ("ttf", "eot", "woff2", "woff"):
        routes[f"/a.{name}"] = Reply(b"font", headers={"Content-Type": f"font/{name}"})
    text = Copy(crawl(serve(routes)).folder).page_text(format="html")
    assert (text.count("data:font/"), text.count("data:font/woff2")) == (1, 1)


def test_a_page_of_a_copy(site, crawl, tmp_path, no_browser):
    copy = Copy(crawl(site).folder)
    assert "--page" in copy.export(tmp_path / "a.html").notes[0]
    assert "Elsewhere" in copy.export(tmp_path / "a.html", page="/other").path.read_text("utf-8")
    with pytest.raises(MirrorError, match="no page at"):
        copy.export(tmp_path / "a.html", page="/files/5.png")
    (copy.folder / "files/5.png").write_bytes(png(7))
    with pytest.raises(MirrorError, match="altered"):
        copy.page_text(format="html")


def test_the_command_prints_a_page(site, crawl, command):
    folder, url = crawl(site, explore=False).folder, site.url.rstrip("/") + "/other"
    as_html = command("export", url, "-", "--format", "html")
    assert (as_html.stdout[:15], as_html.stderr) == ("<!doctype html>", "")
    as_markdown = command("export", folder, "-", "--page", "/other")
    assert "Elsewhere" in as_markdown.stdout
    assert "<p>" not in as_markdown.stdout


def test_the_command_refuses_before_it_asks(site, command, tmp_path):
    for words in (["a.doc"], ["-", "--format", "zip"], ["a.html", "--at", "1"]):
        assert command("export", site.url, *words).returncode == 2
    assert site.log == []
    result = command("export", site.url.rstrip("/") + "/nothing", "a.html")
    assert (result.returncode, "404" in result.stderr) == (8, True)
    assert list(tmp_path.iterdir()) == []
