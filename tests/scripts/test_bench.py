import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
TIME = shutil.which("time" if sys.platform == "linux" else "gtime")
needs_time = pytest.mark.skipif(not TIME, reason="needs GNU time")


def bench(*words):
    argv = [sys.executable, "-m", "benchmark", "--runs", "1", *map(str, words)]
    environment = {**os.environ, "PYTHONPATH": f"{SCRIPTS}{os.pathsep}{SCRIPTS.parent}"}
    return subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=120)


def table(output):
    heads, *rows = (re.split(r"\s{2,}", line.strip()) for line in output.splitlines()[3:])
    return [dict(zip(heads, row, strict=True)) for row in rows]


@needs_time
def test_a_race_counts_files_and_draws_its_chart(tmp_path):
    chart = tmp_path / "speed.svg"
    done = bench(30, "--rtt", 0.01, "--tools", "mirror,callbacks", "--update", "--chart", chart)
    assert done.returncode == 0, done.stderr
    ours, update, small = rows = table(done.stdout)
    assert [row["Files"] for row in rows] == ["30"] * 3
    assert (ours["Bodies"], update["Bodies"], small["Requests"]) == ("30", "0", "30")
    assert all(float(row["x limit"]) >= 1 for row in rows)
    texts = [each.text for each in ElementTree.parse(chart).findall(".//{*}text")]
    assert {ours["Tool"], small["Tool"]} < set(texts)


@needs_time
def test_a_run_that_does_not_finish_gives_no_figure():
    done = bench(5, "--rtt", 30, "--tools", "callbacks", "--timeout", 0.2)
    assert (done.returncode, done.stdout) == (1, "")
    assert "not finished" in done.stderr


def test_a_cap_makes_requests_queue(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    from benchmark import server, sites

    def fetch(url):
        with urlopen(url, timeout=30) as reply:
            return reply.status

    capped = server.Server(sites.generated(1), rtt=0.05, cap=2)
    with capped.running() as url, ThreadPoolExecutor(8) as pool:
        started = time.monotonic()
        assert list(pool.map(fetch, [url] * 8)) == [200] * 8
        # A handshake, and then four turns of two.
        assert time.monotonic() - started >= 5 * 0.05
    assert capped.take_traffic().requests == 8
