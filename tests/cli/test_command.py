"""The command as a user meets it."""

import gzip
import io
import json
import os
import re
import select
import socket
import subprocess
import sys

import pytest

from mirror.cli.main import main
from mirror.options import SPECS, long_flag
from tests.sites.server import Reply, page

CLOSING = r"\n(\d+) URLs fetched in \d+\.\d seconds, achieved concurrency = [1-8]\n"


@pytest.fixture
def site(serve):
    home = page("/docs/a", "/docs/a#top", "/", "/dead", "/no", "http://a.test/", "mailto:a@a.test")
    routes = {"/": home, "/docs/": page("a", "/"), "/docs/a": page("/")}
    return serve(routes | {"/robots.txt": "User-agent: *\nDisallow: /no"})


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command, in this process: its exit code, its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def start(*words, input=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(input))
        return main(words), *capsys.readouterr()

    return start


class Terminal:
    def __init__(self, folder, *words):
        self._screen, inner = os.openpty()
        self.text = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "mirror", *words],
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), inner),
        )
        self._inner = inner

    def expect(self, text, then=""):
        while text not in self.text:
            assert select.select([self._screen], [], [], 60)[0], self.text
            self.text += os.read(self._screen, 4096).decode(errors="replace")
        self.text = self.text.partition(text)[2]
        os.write(self._screen, then.encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)
        os.close(self._inner)


@pytest.fixture
def terminal(tmp_path):
    if not hasattr(os, "openpty"):
        pytest.skip("no pseudo-terminals here")
    yield (opened := Terminal(tmp_path))
    opened.close()


def test_a_pipe_gets_plain_lines_and_a_summary(run, site, tmp_path):
    code, out, err = run(site.url)
    assert (code, err, re.search(CLOSING, out)[1]) == (0, "", "2")
    assert f"added {site.url}docs/a\n" in out
    assert f"  {site.url}dead: 404 Not Found (linked from {site.url})\n" in out
    assert "forbidden by robots.txt. (--no-robots lifts that.)" in out
    assert out.endswith(f"Open: {tmp_path / site.folder_name / 'index.html'}\n")
    assert "\x1b" not in out


def test_verbose_shows_pages_and_verdicts(run, site):
    out = run("-v", site.url)[1]
    assert f"( 1 )\nURL: {site.url}\nFILE: {site.folder_name}{os.sep}index.html\n" in out
    for line in (
        f"{site.url}docs/a ... added to the queue",
        f"{site.url} ... already processed",
        f"{site.url}no ... forbidden by robots.txt",
        "http://a.test/ ... not in the domain",
        "mailto:a@a.test ... mailto",
    ):
        assert f"* {line}\n" in out


def test_quiet_prints_errors_only(run, site):
    assert run("-q", site.url) == (0, "", "")
    site.routes["/dead"] = Reply("", 500)
    line = f"mirror: {site.url}dead: 500 Internal Server Error (linked from {site.url})\n"
    assert run("-qt1", site.url) == (8, "", line)


def test_json_is_one_object_on_each_line(run, site):
    code, out, err = run("--json", site.url)
    *events, last = map(json.loads, out.splitlines())
    assert sorted(event["event"] for event in events) == ["failure", "fetched", "fetched"]
    assert (code, err, last["event"], last["exit_code"], last["files"]) == (0, "", "summary", 0, 2)


def test_a_piped_answer(run, site):
    code, out, _ = run(input=f'\ufeff "{site.url.upper()}" \r\n')
    assert out.startswith("Enter starting URL: ")
    assert (code, re.search(CLOSING, out)[1]) == (0, "2")


@pytest.mark.parametrize("answer", ["", "\n", "  \r\n"])
def test_no_answer_leaves_quietly(run, tmp_path, answer):
    assert run(input=answer) == (0, "Enter starting URL: \n", "")
    assert not list(tmp_path.iterdir())


def test_a_terminal_asks_again_then_about_the_folder_and_shows_progress(terminal, site):
    site.routes["/docs/a"] = lambda request: site.closing.wait(60) and page()
    terminal.expect("Enter starting URL: ", "not a url\n")
    terminal.expect("is not a URL")
    terminal.expect("Enter starting URL: ", f"{site.url}docs/\n")
    terminal.expect("Keep to /docs/", "\n")
    terminal.expect("1 saved")
    terminal.expect(f"{site.url}docs/a")
    site.closing.set()
    terminal.expect("2 URLs fetched")
    assert terminal.process.wait(60) == 0
    assert "/" not in site.asked


def test_each_mistake_is_one_line_and_its_exit_code(run, site, tmp_path):
    (tmp_path / "file").write_text("")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for words, code, cause in [
            (["http://a b/"], 2, "is not a URL"),
            (["ftp://me:hunter2@a.test/"], 2, "only http and https"),
            (["-j0", site.url], 2, "--jobs"),
            (["-l", "deep", site.url], 2, "whole number"),
            (["--reject-regex=(", site.url], 2, "regular expression"),
            (["--header=hunter2", site.url], 2, "Name: value"),
            (["--load-cookies=none", site.url], 2, "No such file"),
            (["--warc-file=a", "--dry-run", site.url], 2, "--dry-run"),
            (["update", "none"], 2, "not a copy"),
            (["-P", "file/in", site.url], 3, "Cannot write"),
            (["--save-cookies=none/c", site.url], 3, "Cannot write"),
            (["http://nowhere.test/"], 4, "unknown host"),
            ([f"127.0.0.1:{closed.getsockname()[1]}"], 4, "connection refused"),
            ([site.url.replace("http", "https")], 5, "TLS"),
            ([site.url + "dead"], 8, "404"),
        ]:
            found, out, err = run(*words)
            assert (found, out, err.count("\n")) == (code, "", 1), words
            assert cause in err
            assert "hunter2" not in err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_help_opens_with_examples_and_help_all_has_every_option(run):
    brief, whole = run("--help")[1], run("--help-all")[1]
    assert brief.index("examples:") < brief.index("options:")
    assert "--cut-dirs" not in brief
    assert all(long_flag(spec) in whole for spec in SPECS.values())
    assert re.fullmatch(r"mirror \d\S+\n", run("--version")[1])


def test_a_copy_remembers_its_options_until_told_otherwise(run, site):
    run("-np", site.url + "docs/")
    assert "The copy remembers: --no-parent" in run("update", site.folder_name)[1]
    assert "/" not in site.asked
    assert "Update: 1 added" in run("update", site.folder_name, "--parent")[1]
    assert run("--cut-dirs=1", site.url)[0] == 2


def test_warc_file(run, site, tmp_path):
    assert run("-q", "--warc-file", "crawl", site.url) == (0, "", "")
    data = gzip.decompress((tmp_path / "crawl.warc.gz").read_bytes())
    assert f"WARC-Target-URI: {site.url}docs/a".encode() in data
