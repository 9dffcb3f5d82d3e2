"""One table of cases for the resolver in Python and for the runtime's JavaScript."""

import json
import time
from importlib import resources

import pytest

from mirror import Crawler, urls
from mirror.offline.resolver import Resolver
from mirror.policy import matching
from mirror.policy.matching import Purpose
from mirror.store.snapshot import Snapshot
from tests.sites.server import Reply, Site, page, png

NOW = int(time.time())
FROM_DISK = {"Last-Modified": "Wed, 21 Oct 2015 07:28:00 GMT"}
PICTURE = {"Content-Type": "image/png"}
SAVED = {
    "/guide/": page(text="guide"),
    "/notes.html": page(text="notes"),
    "/caf%C3%A9": page(text="café"),
    "/a%2Fb": page(text="an escaped slash"),
    "/item": page(text="all items"),
    "/item?id=1": page(text="one"),
    "/list?a=1&b=x+y": page(text="list"),
    "/old": Reply(status=301, headers={"Location": "/guide/"}),
    "/price.json?item=1": '{"item": 1}',
    "/rates.json": '{"all": true}',
    "/static.json": Reply("[]", headers=FROM_DISK),
    "/watch.json?v=abc": '{"v": "abc"}',
    "/api/now": Reply("now", headers={"Content-Type": "text/plain"}),
    f"/api/events?before={NOW}000": Reply("new", headers={"Content-Type": "text/plain"}),
    "/api/events?before=1500000000000": Reply("old", headers={"Content-Type": "text/plain"}),
    "/app.js?v=1": "1",
    "/theme.css": "p{}",
    "/chart.png?item=1": png(3),
    "/photo-300x200.png": png(4),
    "/photo-900x600.png": png(5),
    "/fill/w_49,h_24,q_80,blur_2/pier.png": png(6),
    "/fill/w_800,h_400,q_85/pier.png": png(7),
    "/img/abc=s320": Reply(png(8), headers=PICTURE),
    "/thumb?id=4&w=200": Reply(png(9), headers=PICTURE),
}
PAGE, ASSET, DATA = Purpose
CASES = [
    (PAGE, "/guide/", "/guide/"),
    (PAGE, "/guide", "/guide/"),
    (PAGE, "/guide/index.html", "/guide/"),
    (PAGE, "/notes", "/notes.html"),
    (PAGE, "/old?utm_source=x", "/guide/"),
    (PAGE, "/caf%c3%a9", "/caf%C3%A9"),
    (PAGE, "/a/b", None),
    (PAGE, "/notes.html?q=words", "/notes.html"),
    (PAGE, "/item?id=1&utm_source=x&fbclid=y", "/item?id=1"),
    (PAGE, "/item?id=1&highlight=one", "/item?id=1"),
    (PAGE, "/item?id=2", None),
    (PAGE, "/list?b=x%20y&a=1", "/list?a=1&b=x+y"),
    (PAGE, "/list?a=1", None),
    (PAGE, "/never", None),
    (DATA, "/notes.html?page=2", None),
    (DATA, "/price.json?item=2", None),
    (DATA, "/price.json", None),
    (DATA, f"/price.json?item=1&nocache={NOW + 60}123", "/price.json?item=1"),
    (DATA, "/rates.json?currency=eur", None),
    (DATA, "/rates.json?v=3", "/rates.json"),
    (DATA, "/static.json?anything=1", "/static.json"),
    (DATA, "/watch.json?v=def", None),
    (DATA, "/api/now?x=0.7316452981237", "/api/now"),
    (DATA, f"/api/now?{NOW + 5}", "/api/now"),
    (DATA, "/api/now?id=1500000000", None),
    (DATA, "/api/now?_=1500000000000", "/api/now"),
    (DATA, "/api/now?v=2", None),
    (DATA, f"/api/events?before={NOW + 60}000", f"/api/events?before={NOW}000"),
    (DATA, "/api/events?before=1400000000000", None),
    (ASSET, "/app.js?v=2", "/app.js?v=1"),
    (ASSET, "/app.js", "/app.js?v=1"),
    (ASSET, "/app.js?module=cart", "/app.js?v=1"),
    (ASSET, "/theme.css?build=7", "/theme.css"),
    (ASSET, "/chart.png?item=2", None),
    (ASSET, "/photo-450x300.png", "/photo-900x600.png"),
    (ASSET, "/fill/w_300,h_150,q_80/pier.png", "/fill/w_800,h_400,q_85/pier.png"),
    (ASSET, "/fill/w_300,h_150,q_80/quay.png", None),
    (ASSET, "/img/abc=s1600", "/img/abc=s320"),
    (ASSET, "/thumb?id=4&w=640", "/thumb?id=4&w=200"),
    (ASSET, "/thumb?id=5&w=200", None),
]
EXPECTED = {(purpose.value, target): answer for purpose, target, answer in CASES}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = Site({"/": page(*SAVED, head="<script>1</script>"), **SAVED})
    try:
        directory = tmp_path_factory.mktemp("resolver")
        return Crawler(site.url, directory=directory, explore=False).go().folder
    finally:
        site.close()


def test_in_python(folder):
    found = {}
    with Snapshot.read(folder) as copy:
        resolver = Resolver(copy)
        for purpose, target, _ in CASES:
            place = resolver.resolve(copy.origin + target, purpose)
            found[purpose.value, target] = place and urls.target(place.url)
    assert found == EXPECTED


def test_in_the_runtime(folder, tab):
    runtime = resources.files("mirror.offline") / "runtime"
    code = "".join((runtime / f"{name}.js").read_text("utf-8") for name in ("table", "lookup"))
    start = "(origin, lines) => { saved.origin = origin; addRows(lines); }"
    tab.add_script_tag(
        content=f"const patterns = {json.dumps(matching.PATTERNS)}; {code}"
        f"const __mirror = {{ start: {start} }};"
    )
    tab.add_script_tag(path=folder / "_mirror/files.js")
    ask = """([purpose, target]) =>
        resolve(new URL(saved.origin + target), purpose)?.url.slice(saved.origin.length)"""
    assert {case: tab.evaluate(ask, list(case)) for case in EXPECTED} == EXPECTED
