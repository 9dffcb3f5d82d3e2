import pytest

from mirror.links.document import Document
from mirror.model import Use
from mirror.urls.media import Kind


def found(text, url="http://h/static/js/app.js", kind=Kind.SCRIPT):
    links = Document(text.encode(), url, kind, referrer="http://h/page/").links
    return {link.removeprefix("http://h"): use for link, use in links.items()}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('x = "/img/a.png"', "/img/a.png"),
        (r'x = "\/img\u002Fa.png?v=2"', "/img/a.png?v=2"),
        ('deps = ["static/css/b.css"]', "/static/css/b.css"),
        ('new URL("../c.wasm", import.meta.url)', "/static/c.wasm"),
        ("get(`${base}search/index.json`)", "/search/index.json"),
        ('css = "a{background:url(/d.svg)}"', "/d.svg"),
        (r'html = "<img src=\"/e.jpg\">"', "/e.jpg"),
        ("fetch('items').then(f); fetch('api/items').then(f)", "/page/api/items"),
        ("x.open('GET', '/api/me', true); x.onload = () => f(x.response)", "/api/me"),
    ],
)
def test_strings_that_name_files_are_guesses(code, expected):
    assert Use.is_data(use := found(code)[expected]) and not Use.is_certain(use)


@pytest.mark.parametrize(
    "code",
    [
        "r.json(); a.css('x'); f(b.txt)",
        "name + '.min.js'",
        "fetch('/api/save', {method: 'POST'})",
        "'see the file /img/a.png for more'",
    ],
)
def test_code_that_names_no_file_gives_no_guess(code):
    assert found(code) == {}


def test_a_chunk_map_is_worked_out_for_each_chunk():
    code = """r.p="/app/";r.u=e=>9===e?"js/nine.js":
    "js/"+({1:"one"}[e]||e)+"."+{1:"aa",2e3:"bb"}[e]+".js";
    r.k=e=>`css/${e}.${{1:"cc"}[e]}.css`"""
    assert {"/app/js/one.aa.js", "/app/js/2000.bb.js", "/app/css/1.cc.css"} <= found(code).keys()


def test_an_import_map_resolves_the_imports_of_inline_modules():
    page = """<script type=importmap>{"imports": {"lib": "/l.js", "kit/": "/v2/kit/"}}</script>
    <script type=module>import "lib"; import "kit/part.js"</script>"""
    links = found(page, "http://h/", Kind.HTML)
    assert {url for url, use in links.items() if use & Use.MODULE} == {"/l.js", "/v2/kit/part.js"}


def test_words_that_look_like_files_are_bounded():
    names = ",".join(f'"{a}{b}.js"' for a in "abcdefghij" for b in "abcdefghij")
    assert len(found(f"words = [{names}]", "http://h/app.js")) == 30


def test_a_file_is_guessed_at_on_another_host_only_if_that_serves_assets(serve, crawl):
    cdn, other = serve({"/a.png": b"a", "/b.png": b"b"}), serve()
    names = [f"{cdn.url}b.png", f"{cdn.url}page.html", f"{other.url}c.png"]
    crawl(serve({"/": f"<img src={cdn.url}a.png><script>x = {names}</script>"}))
    assert {request.path for request in cdn.log} - {"/robots.txt"} == {"/a.png", "/b.png"}
    assert other.log == []
