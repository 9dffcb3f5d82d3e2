import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import mirror
from mirror import Crawler, Failure, Fetched, MirrorError, Progress, Retriever, Verdict
from tests.sites.copies import tree
from tests.sites.faults import stall
from tests.sites.server import Reply, page, png, redirect

SITE = {
    "/": page("/a", "b", "mailto:x@example.org", "http://other.test/") + '<img src="/i.png">',
    "/a": page("/", "/b", "/c", head='<link rel=stylesheet href="/s.css">'),
    "/b": page("/a", "/missing"),
    "/c": page(text="c"),
    "/i.png": png(),
    "/s.css": 'p { background: url("/bg.png") }',
    "/bg.png": png(2),
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loop(crawler):
    while crawler.q:
        crawler.getPage(crawler.q.pop())
    return crawler


def test_the_public_names():
    assert mirror.__all__ == [
        *("Copy", "Crawler", "Failure", "Fetched", "MirrorError", "Notice", "Progress"),
        *("Retriever", "Summary", "Verdict", "save_page"),
    ]
    assert all(getattr(mirror, name).__name__ == name for name in mirror.__all__)


def test_members_before_and_after_go(serve):
    site = serve(SITE)
    crawler, other = Crawler(site.url), Crawler("https://www.Example.org/x")
    assert (list(crawler.q), crawler.seen, crawler.count) == ([site.url], [], 0)
    assert site.url in crawler.q
    summary = crawler.go()
    assert crawler.dom == f"127.0.0.1:{site.server_port}"
    assert (len(crawler.q), crawler.count, summary.fetched) == (0, 7, 7)
    assert crawler.seen[0] == site.url and site.url + "c" in crawler.seen
    assert sorted(crawler.seen) == sorted(site.origin + path for path in [*SITE, "/missing"])
    assert (other.dom, other.count, len(other.seen)) == ("example.org", 0, 0)
    assert crawler.go().update and crawler.count == 7


def test_get_page_saves_one_page_on_the_calling_thread(serve):
    site, threads = serve(SITE), []

    class Noting(Retriever):
        def download(self):
            threads.append(threading.current_thread())
            return super().download()

    crawler = Crawler(site.url, retriever_class=Noting)
    crawler.getPage(site.url)
    assert threads == [threading.current_thread()]
    assert (crawler.count, crawler.seen) == (1, [site.url])
    assert list(crawler.q) == [site.url + path for path in ("a", "b", "i.png")]
    assert set(tree(Path(site.folder_name))) == {"index.html"}


@pytest.mark.parametrize("options", [{}, {"level": 1}])
def test_the_classic_loop_gives_the_copy_that_go_gives(serve, crawl, options):
    cdn = serve({"/k.css": "p { background: url(k.png) }", "/k.png": png(), "/": page("/never")})
    more = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/b": page(
            "/private", "/away", "/old", "/it's'", head=f"<link rel=icon href={cdn.url}k.css>"
        ),
        "/away": redirect(cdn.url),
        "/old": redirect("/a", 301),
        "/it's'": page(),
    }
    site = serve(SITE | more)
    summary = crawl(site, **options)
    asked = sorted(entry.path for entry in site.log + cdn.log)
    site.log.clear(), cdn.log.clear()
    crawler = loop(Crawler(site.url, **options))
    assert tree(Path(site.folder_name)) == tree(summary.folder)
    assert sorted(entry.path for entry in site.log + cdn.log) == asked
    assert crawler.count == summary.fetched


def test_the_classic_loop_ends_on_a_calendar(serve):
    site = serve({"/robots.txt": ""})
    site.fallback = lambda request: page(f"/cal?y={int(request.path[7:] or 0) + 1}")
    assert loop(Crawler(site.url, trap_limit=3)).count < 10


def test_the_classic_loop_follows_a_start_that_moves(serve):
    new = serve(SITE)
    crawler = loop(Crawler(serve({"/": redirect(new.url)}).url))
    assert (crawler.count, crawler.dom) == (7, f"127.0.0.1:{new.server_port}")


@pytest.mark.parametrize("options", [{}, {"level": 1}])
def test_go_finishes_what_get_page_began(serve, crawl, options):
    site = serve(SITE)
    crawler = Crawler(site.url, **options)
    crawler.getPage(crawler.q.pop())
    crawler.getPage(crawler.q.pop())
    summary = crawler.go()
    assert len(site.asked) == len(set(site.asked))
    clean = crawl(site, **options)
    assert (tree(summary.folder), crawler.count) == (tree(clean.folder), clean.fetched)


def test_urls_can_be_added_to_the_queue_and_taken_from_it_during_a_crawl(serve):
    names = [f"/{name}.txt" for name in "abcdef"]
    site = serve({"/": page(*names), "/extra": page(), **dict.fromkeys(names, "text")})
    taken = []

    def listen(event):
        if isinstance(event, Fetched) and event.number == 2:
            taken.append(crawler.q.pop())
            crawler.q.append(site.url + "extra")
            crawler.q.append("http://other.test/")

    crawler = Crawler(site.url, on_event=listen, wait=0.15)
    assert crawler.go().fetched == 7
    assert "/extra" in site.asked and taken[0].removeprefix(site.origin) not in site.asked


def test_stop_from_another_thread_keeps_the_rest_for_later(serve):
    def stalls(request):
        crawler.stop()
        return stall()(request)

    site = serve(SITE | {"/a": stalls})
    crawler = Crawler(site.url, jobs=1)
    summary = crawler.go()
    assert (summary.exit_code, summary.failures, summary.home.is_file()) == (130, (), True)
    assert site.url + "b" in crawler.q
    site.routes = SITE
    assert crawler.go().files == 7
    assert site.asked.count("/") == 1


def test_events_arrive_on_the_calling_thread(serve):
    site, events, threads = serve(SITE), [], set()

    def listen(event):
        events.append(event)
        threads.add(threading.current_thread())

    Crawler(site.url, on_event=listen, verbose=True).go()
    fetched = [event for event in events if isinstance(event, Fetched)]
    assert threads == {threading.current_thread()}
    assert [event.number for event in fetched] == list(range(1, 8))
    assert all(event.file.is_file() for event in fetched)
    assert [(e.status, e.counts) for e in events if isinstance(e, Failure)] == [(404, False)]
    assert any(isinstance(event, Progress) for event in events)
    verdicts = {event.verdict for event in events if isinstance(event, Verdict)}
    assert verdicts >= {"added to the queue", "already processed", "not in the domain", "mailto"}


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_a_listener_that_raises_leaves_a_copy_that_resumes(serve, error):
    def listen(event):
        if isinstance(event, Fetched) and event.number == 3:
            raise error

    site = serve(SITE)
    with pytest.raises(error):
        Crawler(site.url, on_event=listen).go()
    assert len(tree(Crawler(site.url).go().folder)) == 7


@pytest.mark.parametrize("method", ["__init__", "download", "parseAndGetLinks", "filename"])
@pytest.mark.parametrize("error", [ValueError("bad \udc80"), SystemExit(1), OSError(28, "full")])
def test_a_retriever_that_raises_fails_only_its_url(serve, crawl, method, error):
    def breaks(self, *args):
        result = getattr(Retriever, method)(self, *args)
        if self.url.endswith("/b"):
            raise error
        return result

    summary = crawl(serve(SITE), retriever_class=type("Broken", (Retriever,), {method: breaks}))
    assert [type(error).__name__ in each.reason for each in summary.failures] == [True]
    assert (summary.files, summary.exit_code) == (6, 1)


def test_a_retriever_chooses_downloads_and_links(serve, crawl):
    class Choosy(Retriever):
        def download(self):
            return not self.url.endswith(".png") and super().download()

        def parseAndGetLinks(self):
            links = [url for url in super().parseAndGetLinks() if not url.endswith("/b")]
            return [*links, "/extra"]

    site = serve(SITE | {"/extra": page()})
    files = tree(crawl(site, retriever_class=Choosy).folder)
    assert sorted(site.asked) == ["/", "/a", "/c", "/extra", "/s.css"]
    assert f'"{site.url}b"'.encode() in files["index.html"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("mine/c.html", "mine/c.html"),
        (Path("mine/c.html"), "mine/c.html"),
        ("../../c.html", "c.html"),
        ("/.mirror/lock", ".mirror_/lock/index.html"),
    ],
)
def test_a_retriever_chooses_names_but_cannot_leave_the_copy(serve, crawl, name, saved):
    class Naming(Retriever):
        def filename(self, url=None, deffile="index.html"):
            return name if url.endswith("/c") else super().filename(url, deffile)

    files = tree(crawl(serve(SITE), retriever_class=Naming).folder)
    assert files[saved] == SITE["/c"].encode()
    assert f'"../{saved}"'.encode() in files["a/index.html"]


@pytest.mark.parametrize(
    ("url", "options"),
    [("ftp://h/", {}), ([], {}), ("h.test", {"jobs": 0}), ("h.test", {"no_such": 1})],
)
def test_bad_arguments_are_refused_at_once(url, options):
    with pytest.raises(MirrorError) as caught:
        Crawler(url, **options)
    assert caught.value.exit_code == 2


def test_a_crawl_leaves_no_thread_and_installs_no_handler(serve, crawl):
    handlers = set()
    before = signal.getsignal(signal.SIGINT)
    crawl(serve(SITE), on_event=lambda _: handlers.add(signal.getsignal(signal.SIGINT)))
    assert handlers == {before}
    assert "mirror-worker" not in [thread.name for thread in threading.enumerate()]


def test_a_crawl_prints_nothing(serve):
    odd = Reply("x", headers={"Bad Name": "makes urllib3 log a warning"})
    site = serve(SITE | {"/c": odd, "/b": Reply("Oops", 500)})
    script = f"import mirror; assert mirror.Crawler({site.url!r}, tries=1).go().failures"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("jobs", [1, 3])
def test_concurrency_is_what_was_really_in_flight(serve, crawl, jobs):
    together = threading.Barrier(jobs, timeout=30)

    def answer(request):
        together.wait()
        time.sleep(0.01)
        return "text"

    names = [f"/{n}.txt" for n in range(6)]
    site = serve({"/": page(*names), **dict.fromkeys(names, answer)})
    assert crawl(site, jobs=jobs).concurrency == jobs
