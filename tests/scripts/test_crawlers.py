import subprocess
import sys
from pathlib import Path

import pytest

from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

CRAWLERS = Path(__file__).parents[2] / "scripts" / "crawlers"


def hang_up(request):
    request.close_connection = True


def until_closed(request):
    request.close_connection = True
    return Reply(page("/last.html"), headers={"Content-Length": None})


@pytest.mark.parametrize("name", ["callbacks", "coroutines", "textbook"])
def test_a_small_crawler_saves_a_whole_site_and_stays_on_it(name, serve, tmp_path):
    other = serve()
    links = "a.html#top", "a.html", "/moved", "/away", "/dead.html", "/broken.html", other.url
    files = {
        "index.html": page(*links, "mailto:someone@example.org", "/open.html").encode(),
        "a.html": page("/", text='<img src="dot.png">' + "long " * 100_000).encode(),
        "dot.png": png(),
        "guide/index.html": page("../a.html").encode(),
        "last.html": page().encode(),
    }
    routes = {"/" + path.removesuffix("index.html"): body for path, body in files.items()}
    routes |= {"/moved": redirect("/guide/"), "/away": redirect(other.url)}
    site = serve(routes | {"/broken.html": hang_up, "/open.html": until_closed})

    script = CRAWLERS / f"{name}.py"
    argv = [sys.executable, script, site.url, tmp_path, "4"]
    subprocess.run(argv, check=True, capture_output=True, timeout=60)
    [copy] = tmp_path.iterdir()
    assert tree(copy) == files | {"open.html": page("/last.html").encode()}
    assert site.asked.count("/a.html") == 1
    assert not other.log
    assert len(script.read_text().splitlines()) < 100
