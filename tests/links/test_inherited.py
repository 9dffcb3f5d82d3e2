from urllib.parse import quote

from tests.sites.server import Reply, png


def test_a_sheet_with_no_encoding_takes_its_pages(serve, crawl):
    page = "<meta charset=koi8-r><link rel=stylesheet href=a.css>"
    bare = {"Content-Type": "text/css"}
    routes = {
        "/": Reply(page, headers={"Content-Type": "text/html"}),
        "/a.css": Reply('@import "b.css"; /* стиль */'.encode("koi8-r"), headers=bare),
        "/b.css": Reply("p { background: url(фон.png) }".encode("koi8-r"), headers=bare),
        quote("/фон.png"): png(),
    }
    summary = crawl(serve(routes))
    assert (summary.folder / "фон.png").read_bytes() == png()
    assert (summary.folder / "b.css").read_bytes().startswith(b'@charset "koi8-r";')
