import doctest
import re
from pathlib import Path

import pytest

from mirror import Crawler, limits
from tests.sites.server import page

DOCS = Path(__file__).parent.parent / "docs/reference"
EXAMPLE_SITE = Path(__file__).parent.parent / "scripts/example/site"
LIBRARY = (DOCS / "library.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", LIBRARY, re.S)
SESSION = "\n".join(re.findall(r"```pycon\n(.*?)```", LIBRARY, re.S))
PRINTED = ["3 URLs; open copies", "3 fetched from 127.0.0.1", "a added", "Home [", "'Home'"]


@pytest.mark.parametrize(
    ("example", "printed"), list(zip(EXAMPLES, PRINTED, strict=True)), ids=PRINTED
)
def test_the_examples_run(serve, monkeypatch, tmp_path, capsys, example, printed):
    site = serve({"/": page("/a", "/b.zip", head="<title>Home</title>"), "/a": "a", "/b.zip": "b"})
    monkeypatch.chdir(tmp_path)
    exec(example.replace("https://example.org/", site.url), {})
    assert printed in capsys.readouterr().out


def example_routes():
    routes = {}
    for file in EXAMPLE_SITE.rglob("*"):
        if file.is_file():
            path = file.relative_to(EXAMPLE_SITE).as_posix().removesuffix("index.html")
            routes[f"/{path}"] = file.read_bytes()
    return routes


def test_the_session_prints_what_it_shows(serve, monkeypatch, tmp_path):
    site = serve(example_routes())
    monkeypatch.chdir(tmp_path)
    # The session begins where the tutorial ends: with a first copy and one update.
    options = {"directory": "example.org", "host_directory": False}
    Crawler(site.url, **options).go()
    site.routes["/tides/"] = site.routes["/tides/"].replace(b"an hour", b"two hours")
    Crawler(site.url, **options).go()

    text = SESSION.replace("https://example.org/", site.url)
    session = doctest.DocTestParser().get_doctest(text, {}, "library.md", None, 0)
    differences = []
    result = doctest.DocTestRunner(verbose=False).run(session, out=differences.append)
    assert result.attempted > 0
    assert result.failed == 0, "".join(differences)


def test_every_limit_is_documented():
    text = (DOCS / "limits.md").read_text("utf-8")
    names = [name for name in vars(limits) if name.isupper() and name != "MB"]
    assert [name for name in names if f"`{name}`" not in text] == []
