from mirror.offline import table
from mirror.store import removal
from tests.sites.server import page


def test_all_that_mirror_wrote_goes(serve, crawl, monkeypatch):
    monkeypatch.setattr(table, "_MOST_UNSHARDED", 1)
    app = page("b", head="<script>fetch('x.json')</script>")
    site = serve({"/docs/a": app, "/docs/b": page(text="b"), "/docs/x.json": "{}"})
    folder = crawl(site.url + "docs/a", search_page=True).folder
    assert (folder / "index.html").exists()
    assert (folder / "_mirror/table/0.js").exists()
    assert removal.remove(folder)
    assert not folder.exists()
