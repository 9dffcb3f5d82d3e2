from mirror.batch.sites import Site
from mirror.batch.task import mirror_site
from tests.sites.server import page, png


def test_a_site_reports_its_pages_and_latest_failures(serve, tmp_path):
    dead = [f"/dead{number}" for number in range(7)]
    site = serve({"/": page("/a", "/b.png", *dead), "/a": page(), "/b.png": png()})
    news = []
    outcome = mirror_site(Site("s", (site.url,), {"directory": tmp_path}), news.append, bool)
    last = news[-1]
    assert (last.saved, last.pages, last.failed) == (3, 2, 7)
    failures = outcome.summary.failures
    assert sorted(each.url for each in failures) == [site.origin + path for path in dead]
    assert last.latest_failures == failures[2:]
