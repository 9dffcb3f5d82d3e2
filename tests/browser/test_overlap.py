"""The browser and the search index work while the crawl goes on."""

import threading

from mirror import Copy
from mirror.search import indexing
from tests.sites.server import Reply, page

READS = "<script>fetch(['', 'da', 'ta'].join('/')).then(r => r.text())</script>"


def test_a_page_is_explored_while_a_download_is_under_way(serve, crawl):
    explored = threading.Event()

    def data(request):
        explored.set()
        return Reply("1")

    def slow(request):
        return Reply(page(text="after the browser" if explored.wait(25) else "before"))

    site = serve({"/": page("/slow") + READS, "/slow": slow, "/da/ta": data})
    summary = crawl(site, explore=True, timeout=40)
    assert "after the browser" in (summary.folder / "slow/index.html").read_text()
    assert Copy(summary.folder).status().whole


def test_an_unchanged_update_starts_no_browser(serve, crawl, monkeypatch):
    site = serve({"/": page("/a") + READS, "/a": page() + READS, "/da/ta": "1"})
    crawl(site, explore="auto")
    started = []
    monkeypatch.setattr("mirror.browser.driver.Driver", started.append)
    status = Copy(crawl(site).folder).status()
    assert (started, status.whole) == ([], True)


def test_a_worker_reads_the_pages_for_search(serve, crawl, monkeypatch):
    names = [f"/p{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(120)]
    pages = {name: page(text=f"word{name[1:]}") for name in names}
    read_here, read_page = [], indexing.read_page

    def counting(document, *rest):
        read_here.append(document.url)
        return read_page(document, *rest)

    monkeypatch.setattr(indexing, "read_page", counting)
    monkeypatch.setattr("mirror.system.cores.count", lambda: 2)
    site = serve({"/": page(*names) + READS, "/da/ta": "1", **pages})
    summary = crawl(site, explore=True, search_page=True)
    assert len(read_here) < 10
    assert len(Copy(summary.folder).search("wordpab").hits) == 1
