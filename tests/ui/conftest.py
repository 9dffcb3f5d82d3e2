import os
import subprocess
import sys

import pytest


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
    if installed := environment.get("MIRROR_PROGRAM"):
        argv = [installed]
        del environment["PYTHONPATH"]

    def start():
        words = [*argv, "ui", "--no-open"]
        process = subprocess.Popen(
            words, cwd=shelf, env=environment, stdout=subprocess.PIPE, text=True
        )
        started.append(process)
        process.address = process.stdout.readline().split()[-1]
        return process

    yield start
    for process in started:
        process.terminate()
        process.communicate(timeout=30)
