"""textbook.py URL FOLDER CONNECTIONS: crawl with a thread pool, requests and BeautifulSoup."""

import queue
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

import requests
from bs4 import BeautifulSoup

start, folder, connections = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
site = urlsplit(start)
local = threading.local()


def open_session() -> None:
    local.session = requests.Session()


def save(url: str, body: bytes) -> None:
    path = urlsplit(url + "index.html" * url.endswith("/")).path
    file = folder.joinpath(site.netloc, *(part for part in path.split("/") if part != ".."))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(body)


def fetch(url: str) -> set[str]:
    """Save one URL, and return those that it leads to."""
    response = local.session.get(url, allow_redirects=False, timeout=30)
    references = [response.headers["Location"]] if response.is_redirect else []
    if response.status_code == 200:
        save(url, response.content)
        if "html" in response.headers.get("Content-Type", ""):
            tags = BeautifulSoup(response.content, "html.parser").find_all(True)
            references = [tag.get("href") or tag.get("src") for tag in tags]
    return {urldefrag(urljoin(url, each)).url for each in set(references) if each}


def main() -> None:
    done: queue.SimpleQueue[Future[set[str]]] = queue.SimpleQueue()
    seen: set[str] = set()
    found, finished = {urljoin(start, site.path or "/")}, 0
    with ThreadPoolExecutor(connections, initializer=open_session) as pool:
        while True:
            for url in found - seen:
                if url.startswith(f"{site.scheme}://{site.netloc}/"):
                    seen.add(url)
                    pool.submit(fetch, url).add_done_callback(done.put)
            if finished == len(seen):
                return
            finished += 1
            try:
                found = done.get().result()
            except (OSError, ValueError) as error:
                print(error, file=sys.stderr)


main()
