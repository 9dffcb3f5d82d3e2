import os
import subprocess
import sys
from pathlib import Path

import pytest

NO_DNS = str(Path(__file__).with_name("no_dns"))


@pytest.fixture
def shelf(tmp_path):
    """Where the `crawl` fixture puts its copies."""
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def program(shelf):
    """Start `mirror ui`. MIRROR_PROGRAM names an installed one to use."""
    started, environment = [], dict(os.environ)
    argv = [sys.executable, "-m", "mirror"]
    paths = [NO_DNS, environment["PYTHONPATH"]]
    if installed := environment.get("MIRROR_PROGRAM"):
        argv, paths = [installed], [NO_DNS]
    environment["PYTHONPATH"] = os.pathsep.join(paths)

    def start(**variables):
        words = [*argv, "ui", "--no-open"]
        process = subprocess.Popen(
            words, cwd=shelf, env=environment | variables, stdout=subprocess.PIPE, text=True
        )
        started.append(process)
        process.address = process.stdout.readline().split()[-1]
        return process

    yield start
    for process in started:
        process.terminate()
        process.communicate(timeout=30)


@pytest.fixture
def ui(program, tab):
    """A tab on the shelf of a program that tries no page in a browser of its own."""
    tab.goto(program(MIRROR_BROWSER="none").address)
    return tab
