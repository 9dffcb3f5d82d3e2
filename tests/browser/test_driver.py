"""Starting and ending the browser, and what a page can do to its tab."""

import asyncio
import contextlib
import io
import os
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import psutil
import pytest

from mirror.browser import devtools, programs
from mirror.browser.chromium import Chromium
from mirror.browser.driver import Driver
from mirror.browser.tab import Tab
from mirror.browser.traffic import Traffic
from mirror.browser.visits import Content, Report, Visit
from mirror.errors import UsageError
from tests.sites.copies import tree
from tests.sites.system import needs_browser, needs_posix

HOME = "http://127.0.0.1:8000/"
# It answers each command with an empty result, through the pipes that a browser is given.
STAND_IN = """
import json, os, sys
source, sink = 3, 4
for argument in sys.argv:
    if argument.startswith("--remote-debugging-io-pipes="):
        import msvcrt
        handles = argument.partition("=")[2].split(",")
        source, sink = (msvcrt.open_osfhandle(int(each), 0) for each in handles)
while data := os.read(source, 65536):
    for text in data.split(b"\\0")[:-1]:
        answer = {"id": json.loads(text)["id"], "result": {"arguments": sys.argv[1:]}}
        os.write(sink, json.dumps(answer).encode() + b"\\0")
"""


def finish(coroutine):
    """On another thread, as the `chromium` fixture keeps an event loop running on this one."""
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(asyncio.run, coroutine).result()


def run_page(html, files=None, **visit):
    """Returns the report, and the URLs that the page asked for."""
    news, asked = queue.SimpleQueue(), []
    with contextlib.closing(Driver("test")) as driver:
        driver.visit(Visit(HOME, Content("text/html", html.encode(), HOME), **visit), news.put)
        while not isinstance(message := news.get(timeout=60), Report):
            asked.append(url := message.request.url)
            code = (files or {}).get(url.removeprefix(HOME))
            message.answer(code and Content("text/javascript", code.encode(), url))
    return message, asked


def program(folder, code):
    """A browser that is a Python script."""
    (script := folder / "browser.py").write_text(code)
    if os.name == "nt":
        (file := folder / "browser.bat").write_text(f'@"{sys.executable}" "{script}" %*')
    else:
        (file := folder / "browser").write_text(
            f"#!/bin/sh\nexec '{sys.executable}' '{script}' \"$@\""
        )
        file.chmod(0o700)
    return str(file)


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_messages_are_whole_however_the_pipe_cuts_them(size, monkeypatch):
    monkeypatch.setattr(devtools, "_PIECE", size)
    pipe = io.BytesIO(b"one\0two\0three\0unfinished")
    assert list(devtools._messages(pipe)) == [b"one", b"two", b"three"]


def test_a_browser_is_reached_through_pipes_and_its_profile_is_removed(monkeypatch, tmp_path):
    monkeypatch.setenv("MIRROR_BROWSER", program(tmp_path, STAND_IN))

    async def arguments():
        with contextlib.closing(await Chromium.launch(["--ours"])) as browser:
            given = (await browser.session.send("Browser.getVersion"))["arguments"]
            flags = dict(each.partition("=")[::2] for each in given)
            assert os.path.isdir(flags["--user-data-dir"])
        with pytest.raises(devtools.BrowserError):
            await browser.session.send("Browser.getVersion")
        return flags

    flags = finish(arguments())
    assert "--ours" in flags
    assert "--remote-debugging-port" not in flags
    assert not os.path.exists(flags["--user-data-dir"])


@pytest.mark.parametrize(
    ("output", "reason"),
    [("No usable sandbox!", "does not let it use its sandbox"), ("libnss3: lost", "libnss3: lost")],
)
def test_a_browser_that_ends_at_once_says_why(output, reason, monkeypatch, tmp_path):
    monkeypatch.setenv("MIRROR_BROWSER", program(tmp_path, f"import sys; sys.exit({output!r})"))
    with pytest.raises(UsageError, match=reason):
        finish(Chromium.launch([]))


@needs_browser
def test_playwrights_download_is_used_when_no_browser_is_installed(monkeypatch, tmp_path):
    monkeypatch.setattr(programs, "_ON_PATH", ())
    monkeypatch.setattr(programs, "_usual_places", tuple)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(UsageError, match="playwright install"):
        finish(programs.find())

    download = tmp_path / finish(programs._playwrights_chromium())
    download.parent.mkdir(parents=True)
    download.touch(0o700)
    assert finish(programs.find()) == str(download)


@needs_posix
def test_a_killed_program_leaves_no_browser_and_no_profile():
    code = (
        "from mirror.browser.driver import Driver;"
        "Driver('test').wait_until_ready(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        parent.stdout.readline()
        [shell] = psutil.Process(parent.pid).children()
        profile = shell.cmdline()[-1 if os.geteuid() else -2].partition("=")[2]
        assert os.path.isdir(profile)
        parent.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        while shell.status() != psutil.STATUS_ZOMBIE:
            with contextlib.suppress(psutil.TimeoutExpired):
                shell.wait(0.05)
    assert not os.path.exists(profile)


def test_a_large_file_reaches_a_page_whole(serve, crawl):
    code = "fetch('/large.txt').then(r => r.text()).then(t => fetch(`/${t.length}`))"
    home = f"<p>Text</p><script>{code}</script>"
    site = serve({"/": home, "/large.txt": "a}" * 1_500_000, "/3000000": "found"})
    assert "3000000/index.html" in tree(crawl(site, explore=True).folder)


@needs_browser
def test_dialogs_are_dismissed_and_errors_are_heard():
    report, _ = run_page(
        "<body><script>alert(1); document.write(confirm('Sure?')); null.x</script>"
        "<script>new Worker('worker.js'); throw 'plain \\ud83d'</script>",
        files={"worker.js": "fetch('from-worker'); throw new RangeError('in a worker')"},
    )
    errors = [message for message, _ in report.errors]
    assert (report.trouble, report.words) == ("", "false")
    assert errors[0] == "Cannot read properties of null (reading 'x')"
    assert errors[1].encode().startswith(b"plain ")
    assert "in a worker" in errors


@needs_browser
def test_another_window_is_noted_and_never_answered():
    report, asked = run_page(
        "<button onclick='a.click()'>Map</button><a id=a href=/map target=_blank hidden></a>"
        "<button onclick='f.submit()'>List</button>"
        "<form id=f method=post action=/list target=_blank></form>",
        uses_controls=True,
    )
    noted = {(each.url, each.kind) for each in report.unanswered}
    assert {(HOME + "map", "link"), (HOME + "list", "post")} <= noted
    assert asked == []


@needs_browser
def test_a_page_cannot_harm_its_tab_through_the_bridge():
    said = ["", "[]", "null", '{"url": 1}', '{"url": 1, "question": 1e999}', "[" * 100_000]
    report, _ = run_page(f"<p>Text<script>{said!r}.forEach(x => __mirrorTell(x))</script>")
    assert (report.trouble, report.words) == ("", "Text")


def test_a_request_is_over_when_its_frame_or_its_worker_has_gone():
    page, worker = (devtools.Session(mock.Mock(), name) for name in ("page", "worker"))
    traffic = Traffic(on_begin=mock.Mock(), on_end=mock.Mock())
    for number, session in enumerate((page, worker)):
        traffic.watch(session)
        sent = {"requestId": number, "frameId": f"frame {number}", "request": {"url": HOME}}
        session.receive({"method": "Network.requestWillBeSent", "params": sent})
    page.receive({"method": "Page.frameDetached", "params": {"frameId": "frame 0"}})
    assert traffic
    worker.close()
    assert not traffic


@needs_posix
def test_a_browser_that_is_killed_costs_only_the_open_page():
    html = b"<p>Text<script src=/wait.js></script>"
    visit, news = Visit(HOME, Content("text/html", html, HOME)), queue.SimpleQueue()
    others = psutil.Process().children(recursive=True)
    with contextlib.closing(Driver("test")) as driver:
        driver.visit(visit, news.put)
        news.get(timeout=60)
        [shell] = set(psutil.Process().children()) - set(others)
        shell.children()[0].kill()
        assert news.get(timeout=60).trouble.startswith("crashed")

        driver.visit(visit, news.put)
        news.get(timeout=60).answer(None)
        assert news.get(timeout=60).words == "Text"


@needs_browser
def test_a_worker_that_never_starts_is_not_waited_for(monkeypatch):
    was_loading, clear = [], Tab.clear

    async def note_and_clear(tab):
        was_loading.append(tab.is_loading)
        await clear(tab)

    monkeypatch.setattr(Tab, "clear", note_and_clear)
    run_page("<p>Text<script>new Worker('lost.js'); new Worker('a.js').terminate()</script>")
    assert was_loading == [False]
