import base64
import json
import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from tests.sites.copies import tree
from tests.sites.server import Reply, page
from tests.sites.stalling import EARLY, FILES, stalling_site, wait_for_the_gate, wait_until
from tests.sites.system import needs_posix


def results(output):
    """The closing table, as {site: result}."""
    table = output.split("Result\n")[1].split("\n\n")[0]
    return {row.split()[0]: row.rpartition("  ")[2] for row in table.splitlines()}


def name(site):
    return site.origin.removeprefix("http://")


def test_each_site_gets_a_copy_and_the_same_command_updates(serve, command, listing, tmp_path):
    first = serve({"/": page("/a.html"), "/a.html": page(), "/alone.html": page(text="alone")})
    second, broken = serve({"/": page(text="second")}), serve({"/": Reply("No", 403)})
    file = listing(first, broken, second, first.url + "alone.html")

    done = command("batch", file, "-P", "out")
    assert done.returncode == 8
    assert list(results(done.stdout).items()) == [
        (name(first), "complete"),
        (name(broken), "failed"),
        (name(second), "complete"),
    ]
    assert f"{broken.url}: " in done.stdout
    assert set(tree(tmp_path / "out" / first.folder_name)) == {"index.html", "a.html", "alone.html"}
    assert [entry.path for entry in first.log].count("/robots.txt") == 1

    second.routes["/"], broken.routes["/"] = page(text="newer"), page()
    done = command("batch", file, "-P", "out")
    assert done.returncode == 0
    assert list(results(done.stdout).values()) == ["unchanged", "complete", "1 changed"]
    assert b"newer" in tree(tmp_path / "out" / second.folder_name)["index.html"]


def test_sites_run_at_once_and_stay_apart_when_flat(serve, command, listing, tmp_path):
    meeting = threading.Barrier(2, timeout=30)
    sites = [serve({"/": lambda _: page(text=f"arrived {meeting.wait()}")}) for _ in range(2)]
    done = command("batch", listing(*sites), "-nd", "-q", "-t", "1", "-T", "40")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert len({tree(tmp_path / site.folder_name)["index.html"] for site in sites}) == 2


def test_a_password_stays_with_its_site(serve, command, listing, tmp_path):
    token = "Basic " + base64.b64encode(b"ann:hunter2").decode()
    challenge = Reply("Who?", 401, {"WWW-Authenticate": "Basic"})

    def guarded(request):
        return page() if request.headers["Authorization"] == token else challenge

    mine, other = serve({"/": guarded}), serve({"/": guarded})
    done = command("batch", listing(mine.url.replace("//", "//ann:hunter2@"), other), "--json")
    lines = {line["site"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert (lines[name(mine)]["summary"]["files"], lines[name(other)]["exit_code"]) == (1, 6)
    assert not any(entry.headers["Authorization"] for entry in other.log)
    assert "hunter2" not in done.stdout + done.stderr


def test_a_bad_line_is_reported_and_the_rest_are_mirrored(serve, command, tmp_path):
    site = serve({"/": page()})
    text = f"\ufeffURL\r\n\r\nftp://files/\r\n{site.url}\r\n"
    done = command("batch", "-", "-q", input=text.replace(os.linesep, "\n"))  # A pipe puts it back.
    assert done.returncode == 2
    assert "line 3" in done.stderr
    assert set(tree(tmp_path / site.folder_name)) == {"index.html"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-nH"], "one folder"),
        (["--parallel", "0"], "from 1 to"),
        (["--parallel", "2", "--cluster", "127.0.0.1:1"], "threads"),
        (["--password", "hunter2"], "every site"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(serve, command, listing, words, cause):
    sites = serve(), serve()
    done = command("batch", listing(*sites), *words)
    assert done.returncode == 2
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert not any(site.log for site in sites)


def test_a_process_that_dies_costs_only_its_site(serve, command, listing, start_batch, tmp_path):
    victim, other = stalling_site(serve), serve({"/": page()})
    batch = start_batch(listing(victim, other), "--parallel", "1")
    wait_for_the_gate(victim, tmp_path)
    [child] = psutil.Process(batch.pid).children()
    child.kill()
    output, errors = batch.communicate(timeout=60)
    assert (batch.returncode, errors) == (1, "")
    assert results(output) == {name(victim): "failed", name(other): "complete"}
    assert ("killed by signal 9" if os.name == "posix" else "ended early") in output

    victim.gate.set()
    assert command("batch", listing(victim, other)).returncode == 0
    assert set(tree(tmp_path / victim.folder_name)) == FILES
    assert [victim.asked.count(path) for path in EARLY] == [1] * len(EARLY)


@needs_posix
def test_ctrl_c_winds_down_and_starts_nothing_more(serve, listing, start_batch, tmp_path):
    running, waiting = stalling_site(serve), serve({"/": page()})
    batch = start_batch(listing(running, waiting), "--parallel", "1")
    wait_for_the_gate(running, tmp_path)
    os.killpg(batch.pid, signal.SIGINT)
    output, errors = batch.communicate(timeout=60)
    assert (batch.returncode, errors) == (130, "")
    assert results(output) == {name(running): "interrupted", name(waiting): "not started"}
    assert not waiting.log
    assert b'href="early0.html"' in tree(tmp_path / running.folder_name)["index.html"]


def test_no_crawl_outlives_a_killed_command(serve, listing, start_batch, tmp_path):
    site = stalling_site(serve)
    batch = start_batch(listing(site), "-T", "0")
    wait_for_the_gate(site, tmp_path)
    batch.kill()
    # The child holds standard error too, so this returns only when it has gone.
    assert batch.communicate(timeout=60) == ("", "")


@needs_posix
def test_a_terminal_shows_each_running_site(serve, listing, tmp_path):
    site = stalling_site(serve)
    ours, theirs = os.openpty()
    argv = [sys.executable, "-m", "mirror", "batch", listing(site)]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "100"}
    screen = bytearray()

    def shows(text):
        screen.extend(os.read(ours, 65536))
        return text in screen

    with subprocess.Popen(argv, cwd=tmp_path, stdout=theirs, env=environment) as batch:
        os.close(theirs)
        try:
            wait_until(lambda: shows(f"{name(site)}  6 saved".encode()))
        finally:
            site.gate.set()
        wait_until(lambda: shows(b"1 of 1 site complete"))
    os.close(ours)
    assert batch.returncode == 0
