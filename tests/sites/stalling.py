"""A site that stops half way until told to go on, so that a test can act mid-crawl."""

import threading
import time

from tests.sites.server import page

EARLY = [f"/early{number}.html" for number in range(5)]
FILES = {"index.html", "gate.html", "late.html", *(path[1:] for path in EARLY)}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def stalling_site(serve):
    """`/late.html` is behind `/gate.html`, which answers once `site.gate` is set."""

    def gate(request):
        while not site.gate.wait(0.02) and not site.closing.is_set():
            pass
        return page("/late.html")

    early = {path: page(text=path) for path in EARLY}
    site = serve({"/": page(*EARLY, "/gate.html"), "/gate.html": gate, "/late.html": page()})
    site.routes |= early
    site.gate = threading.Event()
    return site


def wait_for_the_gate(site, folder):
    """Until all before the gate is in the copy, where a file appears only once it is journaled."""
    copy = folder / site.folder_name
    wait_until(lambda: "/gate.html" in site.asked and all((copy / p[1:]).exists() for p in EARLY))
