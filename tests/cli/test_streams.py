"""Output that is closed, full or in a legacy encoding, and a terminal that goes away."""

import os
import signal
import subprocess
import sys

import pytest

from mirror.cli.terminal import say_table
from mirror.errors import Exit
from tests.sites.copies import tree
from tests.sites.server import page
from tests.sites.stalling import FILES, stalling_site, wait_for_the_gate
from tests.sites.system import needs_posix

MIRROR = [sys.executable, "-m", "mirror"]


@needs_posix
@pytest.mark.parametrize(
    ("redirection", "code", "error"),
    [
        ("<&- >&- 2>&-", 0, ""),
        ("| true", 0, ""),
        (">/dev/full", 3, "mirror: Cannot write to standard output: No space left on device.\n"),
    ],
)
def test_lost_output_does_not_cost_the_copy(serve, tmp_path, redirection, code, error):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    site = serve({"/": page("/a.txt"), "/a.txt": "exact"})
    argv = ["sh", "-c", f'"$@" {redirection}', "sh", *MIRROR, site.url]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (code, error)
    assert tree(tmp_path / site.folder_name)["a.txt"] == b"exact"


@needs_posix
@pytest.mark.parametrize("ignored", [False, True])
def test_a_hangup_winds_down_unless_under_nohup(serve, tmp_path, ignored):
    site = stalling_site(serve)
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN if ignored else signal.SIG_DFL)
    process = subprocess.Popen([*MIRROR, "-q", site.url], cwd=tmp_path)
    signal.signal(signal.SIGHUP, before)
    wait_for_the_gate(site, tmp_path)
    process.send_signal(signal.SIGHUP)
    if ignored:
        site.gate.set()
    assert process.wait(60) == (0 if ignored else Exit.INTERRUPTED)
    left = set() if ignored else {"gate.html", "late.html"}
    assert set(tree(tmp_path / site.folder_name)) == FILES - left


def test_a_pipe_gets_paths_in_the_encoding_of_file_names(serve, command, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    site = serve({"/": page()})
    assert os.path.join("мир", site.folder_name) in command("-P", "мир", site.url).stdout


def test_a_table_lines_up_wide_letters_and_takes_no_markup(capsys):
    say_table([("日本", "1", "[red]x"), ("a\x1b", "100", "y")], figures=range(1, 2))
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith("日本") and first.endswith("  1  [red]x")
    assert "\x1b" not in second
    assert first.index("[") + 2 == second.index("y")


@needs_posix
def test_the_command_raises_a_low_limit_on_open_files():
    code = "import resource as r; from mirror.cli import main; "
    code += "r.setrlimit(r.RLIMIT_NOFILE, (256, 900)); "
    code += "main._allow_more_files(); print(r.getrlimit(r.RLIMIT_NOFILE))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "(900, 900)\n"
