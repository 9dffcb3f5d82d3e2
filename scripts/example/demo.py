"""Serve the example site on loopback, mirror it, and stop serving it."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITE = Path(__file__).parent / "site"
# The port is part of the copy's name, so with the same one a second run is an update.
PORT = 8642


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def listen() -> Server:
    handler = partial(QuietHandler, directory=str(SITE))
    try:
        return Server(("127.0.0.1", PORT), handler)
    except OSError:
        return Server(("127.0.0.1", 0), handler)


def main() -> int:
    with listen() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        print(f"Serving an example site at {url} for as long as this takes.", file=sys.stderr)
        mirror = [sys.executable, "-P", "-m", "mirror", "--no-proxy", "-P", "demo-copy"]
        try:
            return subprocess.call([*mirror, *sys.argv[1:], url])
        except KeyboardInterrupt:
            return 130
        finally:
            server.shutdown()


if __name__ == "__main__":
    sys.exit(main())
