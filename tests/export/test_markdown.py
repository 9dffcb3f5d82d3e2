import base64
import re
from html import escape

import pytest
from markdown_it import MarkdownIt

from mirror import Copy
from mirror.export.markdown.page import Site, convert
from mirror.export.order import in_order
from mirror.links.document import Document
from mirror.store.store import Store
from mirror.urls.media import Kind
from tests.sites.server import page, png, redirect

READER = MarkdownIt("commonmark").enable("table")
CODE = 'if a < b:\n\n\n\tprint("```", a_b * 2)\xa0 '


def converted(body):
    document = Document(f"<main>{body}</main>".encode(), "http://a.test/", Kind.HTML, "utf-8")
    site = Site((), set(), {"named"}, lambda url, fragment: url, lambda url: url, lambda url: False)
    return convert(document.page, site).text


@pytest.mark.parametrize(
    "around",
    [
        "{}",
        "<ul><li>{}</ul>",
        "<blockquote>{}</blockquote>",
        "<dl><dt>a<dd>{}</dl>",
        "<table><tr><th>a<th>b<tr><td>1<td>{}<tr><td>2<td>3</table>",
        '<a href="x">{}</a>',
    ],
)
def test_code_keeps_its_text_wherever_it_is(around):
    block = f'<div class="highlight-python"><pre id="named"><b>{escape(CODE)}</b></pre></div>'
    fences = [
        each for each in READER.parse(converted(around.format(block))) if each.type == "fence"
    ]
    assert [(fence.info, fence.content) for fence in fences] == [("python", CODE + "\n")]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<pre data-lang="c"><div>a</div><div>b<br></div>c</pre>', "```c\na\nb\nc\n```"),
        ('<pre><code class="lang-text">a<button>Copy</button></code></pre>', "```\na\n```"),
        ("<dl><dt>a<dt>b<dd>c<dt>d<dd>e</dl>", "- a\n\n  b\n\n  c\n\n- d\n\n  e"),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td>1<td>2<td rowspan=2>3<tr><td>4<td>5</table>",
            "| a |  | b |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 4 | 5 |  |",
        ),
        ("<table><tr><td><h2>Laid out</h2><td>in a table</table>", "## Laid out\n\nin a table"),
        ('<h2 id="named">A&nbsp;b<a href="#named">#</a></h2>', '<a id="named"></a>\n\n## A b'),
        ('<h2 id="named"><a href="#named">Named</a></h2><p id="other">a', "## Named\n\na"),
        (
            '<p class="toc"><a href="#a">One</a> <a href="#b">Two</a></p>2<sup>3</sup>',
            "2<sup>3</sup>",
        ),
        (
            '<dl><dt><a href="a">§</a><dt><a href="b">b</a>',
            "- [§](http://a.test/a)\n- [b](http://a.test/b)",
        ),
        ('<code><a href="f">f()</a></code>', "[`f()`](http://a.test/f)"),
        ('<a href="javascript:go()">&lt;script></a>', r"\<script>"),
        ('<img src="data:," data-src="a.png" alt="A">', "![A](http://a.test/a.png)"),
    ],
)
def test_shapes(html, expected):
    assert converted(html) == expected


def test_a_manual(serve, crawl, tmp_path):
    def chapter(title, text, following=""):
        head = f'<title>{escape(title)} | Manual</title><link rel="next" href="{following}">'
        bar = '<div><a href="/">Start</a> <a href="/z/a b">Reference</a></div>'
        return f"{head}{bar}<h1>{escape(title)}</h1><p>{text}</p><div>Made by us</div>"

    inline = f"data:image/png;base64,{base64.b64encode(png(2)).decode()}"
    site = serve(
        {
            "/": chapter("Welcome", '<a href="/old">Go</a> <a href="index.html">Again</a>', "/y"),
            "/y": chapter('A "[b]": c', '<img src="/p.png"> <a href="/dead">x</a>', "/z/a b"),
            "/z/a%20b": chapter(
                "Last", f'<b id="part">Here</b> <a href="/y">y</a><img src="{inline}">'
            ),
            "/old": redirect("/z/a%20b#part", 301),
            "/p.png": png(),
        }
    )
    site.routes["/index.html"] = site.routes["/"]
    out = Copy(crawl(site).folder).export(tmp_path / "text", format="markdown").path
    names = ["index.md", "y/index.md", "z/a b/index.md"]
    assert sorted(file.relative_to(out).as_posix() for file in out.rglob("*.md")) == names
    first, second, last = ((out / name).read_text("utf-8") for name in names)
    assert "[Go](z/a%20b/index.md#part)" in first
    assert re.sub(r"\d{4}-\d\d-\d\d", "DATE", second) == (
        f'---\ntitle: "A \\"[b]\\": c"\nurl: "{site.url}y"\ndate: DATE\n---\n\n'
        f'# A "\\[b\\]": c\n\n![](../p.png) [x]({site.url}dead)\n'
    )
    assert '<a id="part"></a>' in last
    assert "[y](../../y/index.md)" in last
    assert {file.read_bytes() for file in out.rglob("*.png")} == {png(), png(2)}
    assert (out / "llms.txt").read_text().splitlines()[-3:] == [
        "- [Welcome](index.md)",
        '- [A "\\[b\\]": c](y/index.md)',
        "- [Last](z/a%20b/index.md)",
    ]
    full = (out / "llms-full.txt").read_text()
    assert re.findall("^# (.)", full, re.M) == ["W", "A", "L"]
    assert "[y](y/index.md)" in full


def test_pages_that_only_scripts_fill(serve, crawl, tmp_path):
    site = serve({"/": page(head='<script>document.write("Filled" + " in")</script>')})
    notes = Copy(folder := crawl(site).folder).export(tmp_path / "text", format="markdown").notes
    assert "--render" in notes[0]
    with Store.open(folder) as store:
        store.visits.put_rendered(store.captures.get(site.url), "<body><p>Filled in, café</p>")
    exported = Copy(folder).export(tmp_path / "text", format="markdown")
    out, notes = exported.path, list(exported.notes)
    assert ((out / "index.md").read_text("utf-8")[-16:], notes) == ("Filled in, café\n", [])


def test_the_reading_order():
    links = {"home": ["index", "b", "a"], "index": ["c", "word"], "b": ["b1"]}
    pages = ["home", "index", "word", "a", "b", "b1", "c", "lost"]
    by_links = in_order(["home"], lambda page: links.get(page, []), {}, pages)
    assert by_links == ["home", "index", "c", "word", "b", "b1", "a", "lost"]
    chain = {"a": "b", "b": "b1", "b1": "c", "home": ""}
    by_next = in_order(["home"], lambda page: links.get(page, []), chain, pages)
    assert by_next == ["home", "a", "b", "b1", "c", "index", "word", "lost"]
