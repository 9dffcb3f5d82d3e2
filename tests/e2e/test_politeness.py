"""Waits, rates, quotas and retries. Times are checked only from below."""

import itertools
import time

import pytest

from tests.sites.copies import tree
from tests.sites.faults import hang_up, in_turn, noise, stall
from tests.sites.server import Reply, page

NAMES = [f"/{n}.txt" for n in range(60)]


def files(count, body="text"):
    return {"/": page(*NAMES[:count]), **dict.fromkeys(NAMES[:count], body)}


def gaps(site):
    return [after.time - before.time for before, after in itertools.pairwise(site.log)]


def test_crawl_delay_is_kept_and_announced(serve, crawl):
    site = serve(files(3) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1"})
    summary = crawl(site)
    assert min(gaps(site)) >= 0.1 and summary.concurrency == 1
    assert "each 100 files take 10 seconds" in summary.notices[0]
    assert crawl(site, robots=False).notices == ()


@pytest.mark.parametrize(("random_wait", "least"), [(False, 0.08), (True, 0.04)])
def test_wait(serve, crawl, random_wait, least):
    site = serve(files(3))
    assert crawl(site, wait=0.08, random_wait=random_wait).concurrency == 1
    assert min(gaps(site)) >= least


def test_the_rate_limit_is_over_all_connections(serve, crawl):
    summary = crawl(serve(files(4, noise(25_000))), limit_rate="200k")
    assert summary.files == 5 and summary.seconds >= 0.35


@pytest.mark.parametrize("with_failure", [False, True])
def test_a_quota_lets_downloads_finish_and_the_next_run_carries_on(serve, crawl, with_failure):
    def slowly(request):
        time.sleep(0.5)
        return "slow"

    site = serve(files(30, noise(10_000)) | {"/0.txt": slowly})
    site.routes |= {"/1.txt": Reply("No", 403)} if with_failure else {}
    first = crawl(site, quota="25k", jobs=2, limit_rate="400k")
    assert "quota" in first.stopped and first.exit_code == (8 if with_failure else 0)
    assert first.files < 30 and tree(first.folder)["0.txt"] == b"slow"
    site.routes["/1.txt"] = "text"
    assert crawl(site).files == 31
    assert site.asked.count("/0.txt") == site.asked.count("/2.txt") == 1


@pytest.mark.parametrize(("tries", "asked"), [(1, 1), (3, 3), (0, 8)])
def test_tries(serve, crawl, tries, asked):
    site = serve(files(1, in_turn(*[Reply("Oops", 500)] * 7, "text")))
    summary = crawl(site, tries=tries)
    assert (site.asked.count("/0.txt"), summary.exit_code) == (asked, 8 if tries else 0)


def test_retries_wait_and_lasting_errors_are_not_retried(serve, crawl):
    site = serve(files(3, Reply("No", 403)) | {"/0.txt": Reply("Oops", 502)})
    crawl(site, wait_retry=0.1, tries=3)
    times = [entry.time for entry in site.log if entry.path == "/0.txt"]
    assert times[2] - times[0] >= 0.2 and site.asked.count("/1.txt") == 1


def test_a_timeout_is_tried_twice(serve, crawl):
    site = serve({"/": stall()})
    assert crawl(site, timeout=0.2, robots=False).exit_code == 4
    assert site.asked == ["/", "/"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [(hang_up, 4), (Reply("Down", 503), 8), (Reply("Busy", 429, {"Retry-After": "0"}), 8)],
    ids=["resets", "503", "429 for ever"],
)
def test_a_host_that_goes_down_ends_the_run_resumably(serve, crawl, fault, code):
    routes = files(60)
    site = serve({"/robots.txt": ""})

    def answer(request):
        reply = routes[request.path] if len(site.asked) < 6 else fault
        return reply(request) if callable(reply) else reply

    site.fallback = answer
    summary = crawl(site, jobs=2, wait=0.01)
    assert "stopped answering" in summary.stopped and summary.exit_code == code
    assert len(summary.failures) < 10
    site.routes |= routes
    site.log.clear()
    assert crawl(site).files == 61
    assert len(site.asked) == 56


def test_many_broken_urls_on_a_healthy_host_do_not_end_the_run(serve, crawl):
    site = serve(files(20, Reply("Oops", 500)) | {"/19.txt": "text"})
    summary = crawl(site)
    assert (summary.stopped, len(summary.failures), summary.files) == ("", 19, 2)


@pytest.mark.parametrize("robots", [True, False])
@pytest.mark.parametrize("outage", ["refused", "500"])
def test_an_update_during_an_outage_does_not_fail_every_url(serve, crawl, robots, outage):
    site = serve(files(60))
    before = tree(crawl(site).folder)
    site.routes, site.fallback = {"/robots.txt": ""}, Reply("Oops", 500)
    if outage == "refused":
        site.close()
    summary = crawl(site, robots=robots, prune=True, wait=0.01)
    assert "stopped answering" in summary.stopped and len(summary.failures) < 10
    assert summary.exit_code == (4 if outage == "refused" else 8)
    assert tree(summary.folder) == before


@pytest.mark.parametrize("wait", ["86400", "9" * 400])
def test_a_very_long_retry_after_is_not_waited_for(serve, crawl, wait):
    later = Reply("Later", 503, {"Retry-After": wait})
    cdn = serve({"/a.png": Reply("Oops", 500), "/b.png": later})
    site = serve({"/": f"<img src={cdn.url}a.png><img src={cdn.url}b.png>"})
    summary = crawl(site, wait_retry=1)
    assert (summary.exit_code, len(summary.failures)) == (0, 2)
    assert "asks us to wait" in crawl(serve(files(3, later))).stopped


def test_an_unreadable_robots_txt_forbids_all_but_the_start(serve, crawl):
    site = serve(files(3) | {"/robots.txt": Reply("Oops", 500)})
    summary = crawl(site)
    assert site.asked == ["/"] and summary.exit_code == 8
    assert summary.left_out[0].rule == "robots-down"


def test_a_trusted_sitemap_saves_the_requests_for_unchanged_pages(serve, crawl):
    def sitemap(**dates):
        entry = "<url><loc>{}{}</loc><lastmod>{}</lastmod></url>"
        entries = (entry.format(site.url, name, date) for name, date in dates.items())
        return f"<urlset>{''.join(entries)}</urlset>"

    def update():
        site.log.clear()
        summary = crawl(site, trust_sitemap=True, prune=True)
        assert summary.gone == 0
        return sorted(set(site.asked) - {"/", "/sitemap.xml"})

    site = serve({"/": page("/a", "/b", "/c"), "/a": "<img src=/i.png>", "/i.png": "GIF89a"})
    site.routes |= {"/b": page(), "/c": page(), "/sitemap.xml": sitemap(a="2020", b="2020")}
    assert update() == ["/a", "/b", "/c", "/i.png"]
    assert update() == ["/c", "/i.png"]
    site.routes |= {"/sitemap.xml": sitemap(a="2020", b="2021"), "/b": Reply("No", 403)}
    assert update() == update() == ["/b", "/c", "/i.png"]
    site.routes["/b"] = page(text="new")
    assert update() == ["/b", "/c", "/i.png"]
    assert update() == ["/c", "/i.png"]
    del site.routes["/sitemap.xml"]
    site.log.clear()
    crawl(site)
    assert "/a" in site.asked


def test_jobs_auto_makes_the_same_copy(serve, crawl):
    summary = crawl(serve(files(60)), jobs="auto")
    assert (summary.files, summary.exit_code) == (61, 0)
