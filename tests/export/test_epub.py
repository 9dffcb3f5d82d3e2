import zipfile
from xml.etree import ElementTree

import pytest

from mirror import Copy, MirrorError
from mirror.export.epub import xhtml
from mirror.links.markup import Markup
from mirror.readable.content import main_content
from tests.sites.server import page, png, redirect

DRAWING = '<svg viewBox="0 0 9 9" onload="go()"><script>go()</script><text y="8">Plan</text></svg>'


def chapter(title, text, following="", up=""):
    relations = f'<link rel=next href="{following}"><link rel=up href="{up}">'
    menu = '<nav><a href="/">Menu</a> <a href="/b">Menu</a> <a href="/a">Menu</a></nav>'
    return f"<html lang=en_GB><title>{title}</title>{relations}{menu}<h1>{title}</h1>{text}"


class Book:
    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            self.first = archive.infolist()[0]
            self.files = {
                name.removeprefix("EPUB/"): archive.read(name) for name in archive.namelist()
            }
        self.package = self.tree("package.opf")
        self.items = {item.get("id"): item for item in self.package.findall(".//{*}item")}
        spine = self.package.findall(".//{*}itemref")
        self.names = [self.items[each.get("idref")].get("href") for each in spine]
        self.chapters = [self.tree(name) for name in self.names]

    def tree(self, name):
        return ElementTree.fromstring(self.files[name])

    def contents(self, parent=None):
        parent = self.tree("contents.xhtml").find(".//{*}nav") if parent is None else parent
        return {li.findtext("{*}a"): self.contents(li) for li in parent.findall("{*}ol/{*}li")}


@pytest.fixture
def book_of(serve, crawl, tmp_path):
    def export(routes):
        site = serve(routes)
        exported = Copy(crawl(site).folder).export(tmp_path / "manual.epub")
        return Book(exported.path), site, exported

    return export


def test_a_manual(book_of):
    links = (
        '<a href="/old">1</a><a href="/b#none">2</a><a href="/dead?a|b">3</a><a href=/void>4</a>'
    )
    book, site, exported = book_of(
        {
            "/": chapter("Tides &amp; knots", links, following="/a"),
            "/a": chapter("Part", '<img src="/p.png"><img src="/no.png" alt="Gone">', "/z"),
            "/z": chapter("Inner", f"<h2>One</h2>{DRAWING}<h2>Two</h2>", "/b", up="/a"),
            "/b": chapter("Last", '<p id="1 é"><math><mi>x</mi></math><img src="/p.png">'),
            "/old": redirect("/b#1%20%C3%A9", 301),
            "/void": "<title>Void</title>",
            "/p.png": png(),
        }
    )
    assert (book.first.filename, book.first.compress_type) == ("mimetype", zipfile.ZIP_STORED)
    assert book.package.findtext(".//{*}title") == "Tides & knots"
    assert book.package.findtext(".//{*}language") == "en-GB"
    assert book.contents() == {
        "Tides & knots": {},
        "Part": {"Inner": {"One": {}, "Two": {}}},
        "Last": {},
    }
    titles = [each.findtext(".//{*}h1") for each in book.chapters]
    assert titles == ["Tides & knots", "Part", "Inner", "Last"]
    first, part, inner, last = book.chapters
    assert [link.get("href") for link in first.findall(".//{*}a")] == [
        f"{book.names[3]}#{last.find('.//{*}p').get('id')}",
        book.names[3],
        f"{site.url}dead?a%7Cb",
        f"{site.url}void",
    ]
    assert book.files[part.find(".//{*}img").get("src")] == png()
    assert part.find(".//{*}a").text == "Gone"
    drawing = book.tree(inner.find(".//{*}img").get("src"))
    assert (list(drawing.attrib), [each.text for each in drawing]) == (["viewBox"], ["Plan"])
    listed = {item.get("href"): item.get("properties") for item in book.items.values()}
    assert book.files.keys() - listed.keys() == {
        "mimetype",
        "META-INF/container.xml",
        "package.opf",
    }
    assert (len(listed), listed[book.names[3]]) == (8, "mathml")
    assert not any(b"Menu" in data for data in book.files.values())
    assert ["/void" in exported.notes[0], "/no.png" in exported.notes[1]] == [True, True]


def test_folders_nest_pages_that_have_no_order(book_of):
    book, _, _ = book_of(
        {
            "/": page("/fish/cod", "/birds/", "/fish/"),
            "/fish/cod": "<h1>Cod</h1>",
            "/birds/": "<h1>Birds</h1>",
            "/fish/": "<h1>Fish</h1>",
        }
    )
    assert list(book.contents().items())[1:] == [("Birds", {}), ("Fish", {"Cod": {}})]


def test_a_site_with_no_text_makes_no_book(book_of, tmp_path):
    with pytest.raises(MirrorError, match="--render"):
        book_of({"/": "<title>App</title><div id=app></div>"})
    assert not list(tmp_path.glob("*.epub*"))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p onclick="go()" align=left>"a" &lt; \x01b', "<p>&quot;a&quot; &lt; b</p>"),
        ("<b><div>a</div></b><tt>b</tt><font>c</font>", "<div>a</div><code>b</code>c"),
        ("<h2><div>a</div></h2>", '<h2><span class="block">a</span></h2>'),
        ("<ul>a<li>b</li><ul><li>c</ul></ul>", "<ul><li>a</li><li>b<ul><li>c</li></ul></li></ul>"),
        ("<li>a", "<div>a</div>"),
        ("<dl><dd>a<dt>b</dl>", "<dl><dt></dt><dd>a</dd><dt>b</dt><dd></dd></dl>"),
        ("<i id=a>1</i><i id=a>2</i><a name=a>3</a>", '<i id="a">1</i><i>2</i>3'),
        (
            "<table><tfoot><tr><td colspan=2 rowspan=x>a</table>",
            '<table><tbody><tr><td colspan="2">a</td></tr>\n</tbody></table>',
        ),
        ("<math><mfrac><mn>1</mn></mfrac></math>", "<code>1</code>"),
        ('<script type="math/tex">a<b</script>', "<code>a&lt;b</code>"),
    ],
)
def test_invalid_html_becomes_valid(html, expected):
    assert xhtml.body(main_content(Markup(f"<body>{html}"))).text == f"<div>{expected}</div>"


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<dl><dd>"])
def test_deep_nesting_keeps_its_text(opening):
    text = xhtml.body(main_content(Markup(opening * 2000 + "Deep"))).text
    assert "".join(ElementTree.fromstring(text).itertext()).strip() == "Deep"
