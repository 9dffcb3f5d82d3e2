"""A real scheduler and real workers, each a process of its own on loopback."""

import json
import os
import signal
import subprocess
import sys

import distributed
import pytest

from mirror.batch import cluster as module
from mirror.batch.sites import plan
from mirror.version import VERSION
from tests.sites.copies import tree
from tests.sites.server import page
from tests.sites.stalling import EARLY, FILES, stalling_site, wait_for_the_gate, wait_until
from tests.sites.system import IS_WINE, needs_posix

pytestmark = pytest.mark.skipif(IS_WINE, reason="Dask's scheduler and client hang under Wine")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "dask.log"
        self.processes = {}

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny")

    def client(self):
        return distributed.Client(self.address, set_as_default=False)

    def _start(self, role, *words):
        argv = [sys.executable, "-m", "dask", role, *LOOPBACK, *map(str, words)]
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                argv, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        self.processes[process.pid] = process
        return process


@pytest.fixture
def dask(tmp_path_factory):
    started = Dask(tmp_path_factory.mktemp("dask"))
    try:
        started.start_scheduler()
        yield started
    finally:
        for process in started.processes.values():
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_worker_killed_mid_site_loses_nothing(dask, serve, crawl, listing, start_batch, tmp_path):
    dask.start_worker()
    dask.start_worker()
    victim, others = stalling_site(serve), [serve({"/": page(text=n)}) for n in range(2)]
    file = listing(victim.url.replace("//", "//ann:hunter2@"), *others)
    with dask.client() as client:
        client.wait_for_workers(2, timeout=60)
        pids = client.run(os.getpid)
        batch = start_batch(file, "-P", "shared", "--cluster", dask.address, "-T", "0")
        wait_for_the_gate(victim, tmp_path / "shared")
        tasks = client.processing()
    [busy] = [worker for worker, keys in tasks.items() if victim.origin[7:] in repr(keys)]
    dask.processes[pids[busy]].kill()
    dask.processes[pids[busy]].wait()
    victim.gate.set()
    output, errors = batch.communicate(timeout=90)

    assert (batch.returncode, errors) == (0, "")
    assert "3 of 3 sites complete" in output
    assert victim.asked.count("/gate.html") == 2
    assert [victim.asked.count(path) for path in EARLY] == [1] * len(EARLY)
    assert set(os.listdir(tmp_path / "shared")) == {s.folder_name for s in (victim, *others)}
    copy = tree(tmp_path / "shared" / victim.folder_name)
    assert set(copy) == FILES
    assert copy == tree(crawl(victim).folder)
    assert "hunter2" not in repr(tasks) + dask.log.read_text() + output


@needs_posix
@pytest.mark.slow
def test_ctrl_c_and_a_lost_scheduler(dask, serve, listing, start_batch, tmp_path):
    sites = stalling_site(serve), stalling_site(serve)
    words = listing(*sites), "--cluster", dask.address, "-T", "0"
    batch = start_batch(*words)
    assert "Waiting for a worker" in batch.stderr.readline()
    dask.start_worker()
    [running] = wait_until(lambda: [site for site in sites if site.log])
    wait_for_the_gate(running, tmp_path)
    batch.send_signal(signal.SIGINT)
    output, errors = batch.communicate(timeout=60)
    assert (batch.returncode, errors) == (130, "")
    assert "interrupted" in output and "not started" in output
    assert b'href="early0.html"' in tree(tmp_path / running.folder_name)["index.html"]

    batch = start_batch(*words)
    wait_until(lambda: sum(site.asked.count("/gate.html") for site in sites) == 2)
    dask.scheduler.kill()
    output, errors = batch.communicate(timeout=60)
    assert batch.returncode == 4
    assert "Lost the Dask scheduler" in errors and len(errors.splitlines()) == 1


def test_a_worker_that_cannot_do_the_job_properly_writes_nothing(dask, serve, tmp_path):
    dask.start_worker()
    served = serve({"/": page()})
    [site] = plan([served.url], {"directory": tmp_path})
    with dask.client() as client:
        unshared = client.submit(module._on_worker, site, "run", tmp_path / "unseen", VERSION)
        outdated = client.submit(module._on_worker, site, "run", tmp_path, "99.0")
        assert "does not share" in unshared.result(timeout=60).error
        assert "not 99.0" in outdated.result(timeout=60).error
    assert not served.log and not os.listdir(tmp_path)


@pytest.mark.parametrize("address", ["127.0.0.1:port", "http://127.0.0.1:1", ""])
def test_a_bad_address_is_one_line(command, serve, listing, address):
    done = command("batch", listing(serve()), "--cluster", address)
    assert done.returncode == 2
    assert "tcp://host:8786" in done.stderr and len(done.stderr.splitlines()) == 1
