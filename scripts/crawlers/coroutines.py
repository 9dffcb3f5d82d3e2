"""coroutines.py URL FOLDER CONNECTIONS: crawl on one thread, with asyncio and aiohttp."""

import asyncio
import html
import re
import sys
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

import aiohttp

LINK = re.compile(rb"""\s(?:href|src)=["']?([^"'#\s>]+)""", re.I)
start, folder, connections = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
site = urlsplit(start)
queue: asyncio.Queue[str] = asyncio.Queue()
seen: set[str] = set()


def add(base: str, reference: str) -> None:
    url = urldefrag(urljoin(base, reference)).url
    if url.startswith(f"{site.scheme}://{site.netloc}/") and url not in seen:
        seen.add(url)
        queue.put_nowait(url)


def save(url: str, body: bytes) -> None:
    path = urlsplit(url + "index.html" * url.endswith("/")).path
    file = folder.joinpath(site.netloc, *(part for part in path.split("/") if part != ".."))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(body)


async def fetch(session: aiohttp.ClientSession, url: str) -> None:
    async with session.get(url, allow_redirects=False) as response:
        body = await response.read()
    if 300 <= response.status < 400:
        add(url, response.headers.get("Location", ""))
    elif response.status == 200:
        for link in set(LINK.findall(body)) if "html" in response.content_type else ():
            add(url, html.unescape(link.decode(errors="replace")))
        save(url, body)


async def work(session: aiohttp.ClientSession) -> None:
    while url := await queue.get():
        try:
            await fetch(session, url)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            print(f"{url}: {error}", file=sys.stderr)
        finally:
            queue.task_done()


async def main() -> None:
    add(start, site.path or "/")
    connector = aiohttp.TCPConnector(limit=connections)
    async with aiohttp.ClientSession(connector=connector) as session, asyncio.TaskGroup() as group:
        workers = [group.create_task(work(session)) for _ in range(connections)]
        await queue.join()
        for worker in workers:
            worker.cancel()


asyncio.run(main())
