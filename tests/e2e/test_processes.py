"""Parsing and converting in worker processes."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from mirror import Crawler, Fetched, Retriever
from mirror.crawl import parsing
from mirror.system import processes
from mirror.system.processes import CallError, Processes
from tests.sites.copies import tree
from tests.sites.server import page, png, redirect

SITE = {f"/{n}": page(f"/{n + 1}", f"/{n * 2}", "/old", text=str(n)) for n in range(1, 30)} | {
    "/": page("/1") + "<script type=module src=/m.js></script><link rel=stylesheet href=/s.css>",
    "/old": redirect("/3", 301),
    "/m.js": "import('./n.js')",
    "/n.js": "export default location.href",
    "/s.css": "p { background: url(/i.png) }",
    "/i.png": png(),
}


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [
        each for each in children if each.status() != "zombie" and "serve()" in each.cmdline()[-1]
    ]


def started(most=1):
    pool = Processes(most)
    pool.start()
    while not pool.is_ready:
        time.sleep(0.01)
    return pool


@pytest.fixture
def at_once(monkeypatch):
    """Crawls begin with their processes ready."""
    monkeypatch.setattr("mirror.run.Processes", lambda most: started(2))


def crash_on_seven(body, job, *rest):
    return os._exit(1) if job.url.endswith("/7") else parsing.parse_elsewhere(body, job, *rest)


def test_a_small_site_starts_no_process(serve, crawl, monkeypatch):
    starts = []
    monkeypatch.setattr(Processes, "start", lambda pool: starts.append(pool))
    assert crawl(serve({"/": page("/a"), "/a": page()})).files == 2
    assert not starts


@pytest.mark.parametrize(("lost", "starts"), [(0.005, False), (0.02, True)])
def test_processes_start_only_once_this_one_falls_behind(monkeypatch, lost, starts):
    now, calls = [0.0], []
    monkeypatch.setattr(processes, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(Processes, "start", lambda pool: calls.append(pool))
    pool = Processes(1)
    for _ in range(20):
        now[0] += 0.1
        pool.report_wait(lost)
    assert bool(calls) == starts


def test_the_copy_is_the_same_and_no_process_is_left(serve, crawl, tmp_path, request):
    site = serve(SITE)
    here = crawl(site, directory=tmp_path / "here").folder
    request.getfixturevalue("at_once")
    assert tree(crawl(site).folder) == tree(here)
    assert not workers()


def test_a_crash_costs_one_pages_conversion(serve, crawl, at_once, monkeypatch):
    monkeypatch.setattr(parsing, "parse_elsewhere", crash_on_seven)
    site = serve(SITE)
    summary = crawl(site)
    assert [each.url for each in summary.failures if each.counts] == [f"{site.url}7"]
    assert tree(summary.folder)["7/index.html"] == SITE["/7"].encode()
    monkeypatch.undo()
    assert crawl(site).exit_code == 0 and b"../14/" in tree(summary.folder)["7/index.html"]


def test_a_process_that_is_killed_costs_nothing(serve, crawl, at_once):
    def listen(event):
        if isinstance(event, Fetched) and event.number == 8:
            for worker in workers():
                worker.kill()

    summary = crawl(serve(SITE), on_event=listen)
    assert (summary.exit_code, summary.files) == (0, len(SITE) - 1)


def test_a_subclass_runs_in_the_users_process(serve, tmp_path, at_once):
    parsed = []

    class Noting(Retriever):
        def parseAndGetLinks(self):
            parsed.append(self.url)
            return super().parseAndGetLinks()

    summary = Crawler(serve(SITE).url, retriever_class=Noting, directory=tmp_path).go()
    assert len(parsed) == summary.files


def test_an_error_fails_its_call_alone():
    pool = started()
    futures = [pool.submit(text, int, text) for text in ("1", "x", "3")]
    assert (futures[0].result(), futures[2].result()) == (1, 3)
    assert isinstance(futures[1].exception(), CallError)
    pool.close()


def test_a_script_needs_no_guard_and_leaves_nothing_when_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import time\nfrom mirror.system.processes import Processes\n"
        "pool = Processes(1)\npool.start()\n"
        "print(pool.submit(0, abs, -5).result(), flush=True)\ntime.sleep(60)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "5\n"
        left = workers(parent.pid)
        parent.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    _, alive = psutil.wait_procs(left, timeout=3)
    assert left and all(each.status() == "zombie" for each in alive)


@pytest.mark.parametrize(("seconds", "started"), [(0.0001, []), (0.002, [1]), (0.2, [2])])
def test_large_pages_start_every_process_at_once(monkeypatch, seconds, started):
    monkeypatch.setattr(processes, "_Process", object)
    pool, counts = Processes(2), set()
    for _ in range(100):
        pool.report_work(seconds)
        counts.add(len(pool._all))
    assert sorted(counts - {0}) == started


def test_no_call_waits_behind_a_long_one():
    with contextlib.closing(started(most=1)) as pool:
        long = pool.submit_long(time.sleep, 600)
        assert not pool.is_ready
        assert pool.submit("key", abs, -1).result() == 1
        assert not long.done()
    assert not workers()
