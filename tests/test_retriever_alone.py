from pathlib import Path

import pytest

from mirror import Retriever
from tests.sites.server import page, redirect


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("http://h/", "h/index.html"),
        ("http://h", "h/index.html"),
        ("http://h/a", "h/a/index.html"),
        ("http://h/a/", "h/a/index.html"),
        ("http://h/a/b.css", "h/a/b.css"),
        ("http://h:81/a.php?x=1#top", "h_81/a.php@x=1.html"),
    ],
)
def test_filename_is_pure(url, name, tmp_path):
    retriever = Retriever(url)
    assert retriever.file == retriever.filename(url) == name
    assert list(tmp_path.iterdir()) == []


def test_deffile_names_a_folders_page():
    assert Retriever("http://h/").filename("http://h/a/", "home.htm") == "h/a/home.htm"


def test_download_then_links(serve):
    body = page("b#x", "b#y", "../up", "javascript:go()", text="Hello") + "<img src=/i.png>"
    site = serve({"/old": redirect("/d/new"), "/d/new": body})
    retriever = Retriever(site.url + "old")
    assert retriever.download() and retriever.error is None
    assert Path(retriever.file).read_text() == body
    assert retriever.parseAndGetLinks() == [site.url + path for path in ("d/b", "up", "i.png")]
    assert retriever.soup.p.text == "Hello"


@pytest.mark.parametrize(("path", "error"), [("none", "404"), ("loop", "too many redirects")])
def test_a_failure_is_a_value_and_writes_nothing(serve, tmp_path, path, error):
    retriever = Retriever(serve({"/loop": redirect("/loop")}).url + path)
    assert not retriever.download() and error in retriever.error
    assert retriever.parseAndGetLinks() == []
    assert list(tmp_path.iterdir()) == []
