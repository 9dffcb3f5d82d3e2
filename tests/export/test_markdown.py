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


PROSE = "A sentence of an article. " * 8


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<button aria-controls=a>Why</button><div id=a hidden>Because</div>", "Why\n\nBecause"),
        ('<button>Why</button><div style="display: none">Because</div>', "Why\n\nBecause"),
        ("<div class=faqItem><b>Why</b><p aria-hidden=true>Because</div>", "**Why**\n\nBecause"),
        ("<p>A <button>knot</button> is a speed.", "A knot is a speed."),
        ("<p>Text</p><p hidden>Sent</p><button>Copy</button>", "Text"),
        (f"<p>Text</p><div role=dialog hidden>{PROSE}</div>", "Text"),
        ("<textarea>make  all</textarea><input name=q value=Search>", "```\nmake  all\n```"),
        ("<input readonly value='git clone'>", "`git clone`"),
        ("<ul><li><input type=checkbox disabled checked>Done</ul>", "- ☑ Done"),
        (f"<noscript>Turn scripts on</noscript><noscript>{PROSE}</noscript>", PROSE.strip()),
        (
            "<p class=stock><a href=x>a</a><a href=x>b</a>",
            "[a](http://a.test/x)[b](http://a.test/x)",
        ),
        ("<p class=unavailable><a href=x>Rope</a>", "[Rope](http://a.test/x)"),
        ("<video><source src=a.mp4></video>", "[Video](http://a.test/a.mp4)"),
        ("<iframe src=map title=Map></iframe>", "[Map](http://a.test/map)"),
        ("<i data-cfemail=01604163>[hidden]</i> <i data-cfemail=z>left</i>", "a@b *left*"),
        (
            "<x-card><template shadowrootmode=open><h2><slot name=top>None</slot></h2>"
            "<p><slot></slot> <slot name=end>ends</slot></template>Text<i slot=top>Top</i>",
            "## *Top*\n\nText ends",
        ),
        (
            '<!--$?--><template id="B:0"></template><!--$-->Wait<!--/$-->ing<!--/$--><p>Last</main>'
            '<div hidden id="S:0"><p>First</p><template id="P:1"></template></div>'
            '<div hidden id="S:1"><p>Second</div>',
            "First\n\nSecond\n\nLast",
        ),
        ("<p>A</main><div id=late hidden><p>B</div><script>move(late)</script>", "A\n\nB"),
    ],
)
def test_what_a_reader_can_see(html, expected):
    assert converted(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<img src="blank.gif" data-srcset="small.png 1x, a.png 2x">',
        '<img src="data:," srcset="a.png 800w,b,c.png 200w">',
        '<picture><source data-srcset="a.png"><img></picture>',
        '<img src="data:,"><noscript><img src="a.png"></noscript>',
        '<img data-lazy-src="a.png"><noscript><img src="a.png"></noscript>',
        '<button><img src="a.png"></button>',
    ],
)
def test_a_lazy_picture_is_shown_once(html):
    assert converted(html) == "![](http://a.test/a.png)"


@pytest.mark.parametrize(
    "html",
    [
        "<pre><span class=lineNo>7</span>a = 1\n<span class=lineNo>8</span>b</pre>",
        '<pre><i style="user-select: none"> 7 </i>a = 1\n<i class=select-none>8</i>b</pre>',
        "<pre><i class=x>9</i>a = <i>1</i>\n<i class=x>10</i>b</pre>",
        "<div class=gutter>1<br>2</div><div><pre>a = 1\nb</pre></div>",
        "<pre class=line-numbers><span class=line>a = 1</span><span class=line>b</span></pre>",
        "<table><tr><td><pre>1\n2</pre><td><pre>a = 1\nb</pre></table>",
        "<table><tr><td class=blob-num><td>a = 1<tr><td class=blob-num><td>b</table>",
        "<pre><table><tr><td class=gutter><pre>1\n2</pre><td><pre>a = 1\nb</pre></table></pre>",
    ],
)
def test_line_numbers_are_not_code(html):
    assert converted(html) == "```\na = 1\nb\n```"


def test_numbers_in_code_are_code():
    assert converted("<pre><i class=mi>1</i> a\n<i class=mi>2</i> b</pre>") == "```\n1 a\n2 b\n```"


FRACTION = "<math><mfrac><mn>7</mn><mn>9</mn></mfrac></math>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (FRACTION, r"$\frac{7}{9}$"),
        ("<math><msqrt><msup><mn>10</mn><mi>n</mi></msup></msqrt></math>", r"$\sqrt{{10}^{n}}$"),
        ('<math alttext="7 \\over 9"><mi>?</mi></math>', r"$7 \over 9$"),
        (f"<span class=katex>{FRACTION}<span class=katex-html>97</span></span>", r"$\frac{7}{9}$"),
        (f"<mjx-container display=true><svg></svg>{FRACTION}</mjx-container>", r"$$\frac{7}{9}$$"),
        (
            f'<span class=mwe-math-element><i style="display: none">{FRACTION}</i><img src=f>',
            r"$\frac{7}{9}$",
        ),
        ('<i class=MathJax_Preview>ab</i><script type="math/tex">a_b</script>', "$a_b$"),
        (r"<p class=math>Let \(a_1 * b_2\) cost $5 or $6", "Let $a_1 * b_2$ cost $5 or $6"),
        ('<script type="math/tex"><img src=x>[a](b)$</script>', r"$< img src=x>[a] (b)\$$"),
    ],
)
def test_a_formula_keeps_its_meaning(html, expected):
    assert converted(html) == expected


def test_a_drawing_is_a_picture_and_an_icon_is_not():
    text = converted("<svg width=16><path/></svg><svg><title>Plan</title><text>A</text></svg>")
    assert re.fullmatch(r"!\[Plan\]\(data:image/svg\+xml;base64,[\w+/=]+\)", text)


def test_a_manual(serve, crawl, tmp_path):
    def chapter(title, text, following=""):
        head = f'<title>{escape(title)} | Manual</title><link rel="next" href="{following}">'
        bar = '<h1>Manual</h1><div><a href="/">Start</a> <a href="/z/a b">Reference</a></div>'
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
    assert (exported.path / "index.md").read_text("utf-8").endswith("Filled in, café\n")
    assert not any("--render" in note for note in exported.notes)


def test_the_reading_order():
    links = {"home": ["index", "b", "a"], "index": ["c", "word"], "b": ["b1"]}
    pages = ["home", "index", "word", "a", "b", "b1", "c", "lost"]
    by_links = in_order(["home"], lambda page: links.get(page, []), {}, pages)
    assert by_links == ["home", "index", "c", "word", "b", "b1", "a", "lost"]
    chain = {"a": "b", "b": "b1", "b1": "c", "home": ""}
    by_next = in_order(["home"], lambda page: links.get(page, []), chain, pages)
    assert by_next == ["home", "a", "b", "b1", "c", "index", "word", "lost"]
