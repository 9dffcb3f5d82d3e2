"""A copy under `mirror serve`, for a browser to visit."""

import contextlib
import subprocess
import sys


@contextlib.contextmanager
def served(folder, *flags):
    """Yields the server's origin."""
    argv = [sys.executable, "-m", "mirror", "serve", str(folder), "--port", "0", *flags]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server.stdout.readline().split()[1].rstrip("/")
        finally:
            server.terminate()
