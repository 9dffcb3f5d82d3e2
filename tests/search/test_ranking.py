import pytest

from mirror.search import pdf
from mirror.search.search import find
from mirror.store.snapshot import Snapshot
from tests.sites.server import page

FILLER = "Other words go here. " * 10


@pytest.fixture
def ask(serve, crawl):
    def run(routes, query):
        with Snapshot.read(crawl(serve({"/": page(*routes), **routes})).folder) as copy:
            return find(copy, query, 50)

    return run


def document(*pages):
    """A PDF with no table of objects, which readers rebuild."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        stream = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
        box = f"/Parent 2 0 R/MediaBox[0 0 400 200]/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page{box}{font}>>"]
        objects += [f"<</Length {len(stream)}>>stream\n{stream}\nendstream"]
    body = "".join(f"{n} 0 obj{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n".encode()


def test_near_words_come_first_and_listings_last(ask):
    teaser = '<h2><a href="/{0}.html">Post {0}</a></h2><p>{0} tells of a red fox and a red fox.'
    routes = {
        "/index-r.html": "".join(f'<li><a href="/near.html">red fox {n}</a>' for n in range(20)),
        "/blog.html": "<title>Blog</title>" + teaser.format("near") + teaser.format("apart"),
        "/apart.html": f"<p>red red red {FILLER} fox fox fox",
        "/near.html": f"<p>The fox was red. {FILLER * 2}",
        "/together.html": f"<p>{FILLER * 5} A red fox.",
    }
    paths = [hit.path.removesuffix(".html") for hit in ask(routes, "red fox").hits]
    assert (paths[:3], set(paths[3:])) == (["together", "near", "apart"], {"index-r", "blog"})


def test_a_page_at_several_addresses_is_found_once(ask):
    article = f"<title>Foxes</title><h1>Foxes</h1><p>{FILLER} den"
    routes = {
        "/fox": article,
        "/old-name": f"{article}<p>Redirected from the old name",
        "/other": article.replace("Foxes", "Badgers") + "s",
    }
    hits = ask(routes, "den")
    assert (hits.total, {hit.title for hit in hits}) == (2, {"Foxes", "Badgers"})
    assert "old-name" not in str(hits)


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ("<h2 id='é x'>Dens</h2>", "#%C3%A9%20x"),
        ("<h2><span id=in>Dens</span><span class=mw-editsection>edit</span></h2>", "#in"),
        ("<section id=up>\n<div><h2><div>Dens</div></h2></div>", "#up"),
        ("<a name=before></a>\n<h2>Dens</h2>", "#before"),
        ("<dl><dt id=term>Dens<dd>", "#term"),
        ("<div id=far><p>Text</p><h2>Dens</h2>", ""),
    ],
)
def test_a_hit_names_its_section(ask, heading, fragment):
    text = f"<h1 id=top>Foxes</h1><p>A cub. {FILLER} Red.</p>{heading}<p>A red cub.<h2>Z"
    (hit,) = ask({"/a.html": text}, "red cub").hits
    assert (hit.section, hit.fragment) == ("Dens", fragment)
    assert hit.link("a?b") == f"a?b&__found=red%09cub%09Red%0Ared%20cub.{fragment}"


def test_a_pdf_is_found_by_its_page(ask):
    routes = {"/a.pdf": document("Tides", "The narwhal surfaces"), "/torn.pdf": b"%PDF-1.4 narwhal"}
    (hit,) = ask(routes, "narwhal").hits
    assert (hit.link(hit.path), hit.section) == ("a.pdf#page=2", "Page 2")


def test_pdfs_that_cannot_be_searched_are_owned_up_to(serve, crawl, monkeypatch):
    monkeypatch.setattr(pdf, "is_installed", lambda: False)
    folder = crawl(
        serve({"/": page("a.pdf"), "/a.pdf": document("Tides")}), search_page=True
    ).folder
    assert "Not searched: 1 PDF" in (folder / "_mirror/search.html").read_text("utf-8")
    monkeypatch.undo()
    with Snapshot.read(folder) as copy:
        assert find(copy, "tides", 1).total == 1
