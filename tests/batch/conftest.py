import subprocess
import sys

import pytest


@pytest.fixture
def listing(tmp_path):
    """Write a list of Sites or URLs, and give its path."""

    def write(*lines):
        file = tmp_path / "sites.txt"
        file.write_text("".join(f"{getattr(line, 'url', line)}\n" for line in lines))
        return file

    return write


@pytest.fixture
def start_batch(tmp_path):
    """Start `mirror batch` in a process group of its own, as a shell would."""
    started = []

    def start(*words):
        argv = [sys.executable, "-m", "mirror", "batch", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(argv, cwd=tmp_path, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
