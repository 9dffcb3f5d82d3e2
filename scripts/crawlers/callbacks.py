"""callbacks.py URL FOLDER CONNECTIONS: crawl plain HTTP on one thread, with selectors."""

import html
import re
import selectors
import socket
import sys
from collections import deque
from pathlib import Path
from urllib.parse import quote, urldefrag, urljoin, urlsplit

LINK = re.compile(rb"""\s(?:href|src)=["']?([^"'#\s>]+)""", re.I)
start, folder, connections = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
site = urlsplit(start)
origin = f"http://{site.netloc}"
selector = selectors.DefaultSelector()
queue, seen, idle = deque([start]), {start}, list[socket.socket]()


def add(base: str, reference: str) -> None:
    url = urldefrag(urljoin(base, reference)).url
    if url.startswith(origin + "/") and url not in seen:
        seen.add(url)
        queue.append(url)


def save(url: str, body: bytes) -> None:
    path = urlsplit(url + "index.html" * url.endswith("/")).path
    file = folder.joinpath(site.netloc, *(part for part in path.split("/") if part != ".."))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(body)


class Fetch:
    def __init__(self, url: str) -> None:
        self.url, self.data, self.reused = url, bytearray(), bool(idle)
        self.socket = idle.pop() if idle else socket.socket()
        if not self.reused:
            self.socket.setblocking(False)
            self.socket.connect_ex((site.hostname, site.port or 80))
        selector.register(self.socket, selectors.EVENT_WRITE, self.writable)

    def writable(self) -> None:
        target = quote(self.url.removeprefix(origin), safe="/%?&=+,;:@") or "/"
        # An answer to HTTP/1.0 is never chunked.
        lines = f"GET {target} HTTP/1.0", f"Host: {site.netloc}", "Connection: keep-alive", "", ""
        self.socket.sendall("\r\n".join(lines).encode())
        selector.modify(self.socket, selectors.EVENT_READ, self.readable)

    def readable(self) -> None:
        self.data += (chunk := self.socket.recv(1 << 18))
        if (end := self.data.find(b"\r\n\r\n")) < 0:
            if chunk:
                return
            raise ConnectionResetError("the server hung up")
        status, *lines = self.data[:end].decode("latin-1").split("\r\n")
        headers = {k.lower(): v.strip() for k, _, v in (line.partition(":") for line in lines)}
        if chunk and len(self.data) - end - 4 < float(headers.get("content-length", "inf")):
            return
        self.finish(status.split()[1], headers, bytes(self.data[end + 4 :]))
        selector.unregister(self.socket)
        idle.append(self.socket) if chunk else self.socket.close()

    def finish(self, status: str, headers: dict[str, str], body: bytes) -> None:
        if status.startswith("3"):
            add(self.url, headers.get("location", ""))
        elif status == "200":
            for link in (
                set(LINK.findall(body)) if "html" in headers.get("content-type", "") else ()
            ):
                add(self.url, html.unescape(link.decode(errors="replace")))
            save(self.url, body)


while queue or selector.get_map():
    while queue and len(selector.get_map()) < connections:
        Fetch(queue.popleft())
    for key, _ in selector.select(30) or sys.exit("The server has stopped answering."):
        try:
            key.data()
        except (OSError, ValueError) as error:
            fetch = key.data.__self__
            selector.unregister(fetch.socket)
            fetch.socket.close()
            if fetch.reused and not fetch.data:  # A server may close an idle connection.
                queue.append(fetch.url)
            else:
                print(f"{fetch.url}: {error}", file=sys.stderr)
