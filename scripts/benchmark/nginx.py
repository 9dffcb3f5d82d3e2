"""One large file from nginx, as our own server would be the slowest part."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from string import Template

PROGRAM = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))


@contextlib.contextmanager
def serving_file(size: int) -> Iterator[str]:
    if not PROGRAM:
        sys.exit("bench: --file needs nginx. Install it first.")
    with tempfile.TemporaryDirectory(prefix="bench-nginx-") as name:
        folder, port = Path(name), _free_port()
        (folder / "site").mkdir()
        with (folder / "site" / "large.bin").open("wb") as file:
            file.write(os.urandom(min(size, 1 << 16)))
            file.truncate(size)  # Sparse, so that the disk is left to the clients.
        template = Template(Path(__file__).with_name("nginx.conf").read_text())
        (folder / "nginx.conf").write_text(template.substitute(port=port))
        with subprocess.Popen([PROGRAM, "-p", name, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                _wait_for(port, nginx)
                yield f"http://127.0.0.1:{port}/large.bin"
            finally:
                nginx.terminate()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_for(port: int, nginx: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 10
    while nginx.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    sys.exit("bench: nginx did not start.")
