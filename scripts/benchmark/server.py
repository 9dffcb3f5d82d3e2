"""A site on loopback that answers as though it were a round trip away."""

import asyncio
import contextlib
import queue
import sys
import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import format_datetime, parsedate_to_datetime
from http import HTTPStatus

from benchmark.sites import Resource, Site

_MODIFIED = parsedate_to_datetime("Mon, 01 Jan 2024 00:00:00 GMT")


@dataclass
class Traffic:
    requests: int = 0
    bodies: int = 0
    at_once: int = 0


class Server:
    """A response takes one round trip, and a new connection's handshake takes another.

    With a `cap`, only that many requests wait out their round trip at once, and the rest queue.
    """

    def __init__(self, site: Site, rtt: float, cap: int = 0) -> None:
        self._site = site
        self._rtt = rtt
        self._slots = asyncio.Semaphore(cap or sys.maxsize)
        self._active = 0
        self._traffic = Traffic()

    def take_traffic(self) -> Traffic:
        """What was served since the last call."""
        traffic, self._traffic = self._traffic, Traffic()
        return traffic

    @contextlib.contextmanager
    def running(self) -> Iterator[str]:
        """Serve on a thread, and give the URL."""
        port: queue.SimpleQueue[int] = queue.SimpleQueue()
        done = threading.Event()

        async def serve() -> None:
            listener = await asyncio.start_server(self._converse, "127.0.0.1", backlog=512)
            port.put(listener.sockets[0].getsockname()[1])
            await asyncio.to_thread(done.wait)
            listener.close()

        thread = threading.Thread(target=asyncio.run, args=(serve(),))
        thread.start()
        try:
            yield f"http://127.0.0.1:{port.get(timeout=30)}/"
        finally:
            done.set()
            thread.join()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        ends = (OSError, EOFError, ValueError, asyncio.LimitOverrunError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ends):
            await asyncio.sleep(self._rtt)
            stays_open = True
            while stays_open:
                first, *lines = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
                )
                method, target, version = first.split()
                fields = (line.partition(":") for line in lines)
                headers = {name.lower(): value.strip() for name, _, value in fields}
                default = "keep-alive" if version == "HTTP/1.1" else "close"
                stays_open = headers.get("connection", default).lower() != "close"
                resource = await self._slowly(target.partition("?")[0])
                writer.write(self._reply(resource, method, headers, stays_open))
                await writer.drain()

    async def _slowly(self, path: str) -> Resource:
        self._active += 1
        self._traffic.requests += 1
        self._traffic.at_once = max(self._traffic.at_once, self._active)
        try:
            async with self._slots:
                clock = asyncio.get_running_loop().time
                due = clock() + self._rtt
                resource = self._site(path)
                await asyncio.sleep(due - clock())
                return resource
        finally:
            self._active -= 1

    def _reply(
        self, resource: Resource, method: str, asked: dict[str, str], stays_open: bool
    ) -> bytes:
        status, body = resource.status, resource.body
        headers = {"Connection": "keep-alive" if stays_open else "close"}
        if status == 200:
            headers["ETag"] = f'"{zlib.crc32(body):08x}"'
            headers["Last-Modified"] = format_datetime(_MODIFIED, usegmt=True)
            if _is_fresh(asked, headers["ETag"]):
                status = 304
        if status != 304:
            headers |= {"Content-Type": resource.media_type, "Content-Length": str(len(body))}
        if resource.location:
            headers["Location"] = resource.location
        has_body = status != 304 and method != "HEAD"
        self._traffic.bodies += has_body and status == 200
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{head}\r\n"
        return head.encode("latin-1") + (body if has_body else b"")


def _is_fresh(asked: dict[str, str], etag: str) -> bool:
    if "if-none-match" in asked:
        return asked["if-none-match"] == etag
    try:
        return parsedate_to_datetime(asked["if-modified-since"]) >= _MODIFIED
    except (KeyError, ValueError, TypeError):
        return False
