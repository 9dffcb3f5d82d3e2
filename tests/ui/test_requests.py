"""The real program, with no browser."""

import io
import re
import time
import zipfile

import pytest
import requests
from bs4 import BeautifulSoup

from mirror.store.store import Store
from tests.sites.server import Reply, page, png

TITLE = '</h3><img src=x onerror="alert(1)">'


class User:
    def __init__(self, address):
        self.address = address

    def get(self, path="", **keywords):
        return requests.get(self.address + path, timeout=30, **keywords)

    def post(self, path, headers=None, **form):
        return requests.post(self.address + path, form, headers=headers, timeout=30)

    def settled(self, path=""):
        deadline = time.monotonic() + 60
        while (soup := BeautifulSoup(self.get(path).text, "html.parser")).select("[data-busy]"):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return soup


@pytest.fixture
def user(program):
    return User(program().address)


@pytest.fixture
def site(serve):
    text = "limpet <img src=/a.png><script>fetch('/d.json')</script>"
    home = page("/a", head=f"<title>{TITLE}</title>", text=text)
    return serve({"/": home, "/a": page(text="limpet"), "/a.png": png(), "/d.json": "{}"})


@pytest.fixture
def copy(site, crawl):
    return crawl(site, search_page=True, level=3).folder


def test_only_our_own_page_is_obeyed(user, copy):
    origin, token = user.address.rstrip("/").rsplit("/", 1)
    delete = f"copies/{copy.name}/delete"
    viewer = "/".join(user.get(f"copies/{copy.name}/open").url.split("/")[:3])
    answers = [
        User(f"{origin}/").get(),
        User(f"{origin}/{token[:-1]}é/").post(delete),
        user.get(headers={"Host": "stranger.test"}),
        *(user.post(delete, {"Origin": each}) for each in ("http://a.test", "null", viewer)),
        user.get(delete),
    ]
    assert [each.status_code for each in answers] == [403, 403, 421, 403, 403, 403, 405]
    assert not any(token in each.text for each in answers)
    assert (copy / "index.html").exists()
    assert user.post(delete, {"Origin": origin}).ok and not copy.exists()


def test_each_copy_has_an_origin_and_only_its_browsable_files(user, copy, serve, crawl):
    other = crawl(serve({"/": "other"})).folder
    first, second = (user.get(f"copies/{each.name}/open").url for each in (copy, other))
    assert len({url.split("/")[2] for url in (first, second, user.address)}) == 3
    viewer = User(first.removesuffix("index.html"))
    assert viewer.get("a.png").headers["Content-Type"] == "image/png"
    assert viewer.get("a.png", headers={"Range": "bytes=1-3"}).content == b"PNG"
    for path in (".mirror/journal.sqlite", f"..%2F{other.name}/index.html"):
        assert viewer.get(path).status_code == 404
    assert user.get("copies/..%2F/").status_code == 404


def test_a_title_stays_text(user, copy):
    here = f"copies/{copy.name}/"
    for path in ("", here, here + "confirm", here + "changes", "search?q=limpet"):
        soup = user.settled(path)
        assert TITLE in soup.main.text and not soup.select("img")


def test_deleting_spares_the_users_files_and_a_copy_in_use(user, copy):
    mine = [copy / "a/notes.txt", copy / "_mirror/mine.js"]
    for file in mine:
        file.write_text("mine")
    with Store.open(copy) as store:
        store.commit()
        assert "In use by another mirror" in user.get().text
        assert "already working" in user.post(f"copies/{copy.name}/delete").text
    assert "Its folder stays" in user.post(f"copies/{copy.name}/delete").text
    assert {file for file in copy.rglob("*") if file.is_file()} == set(mine)


def test_check_repair_and_export(user, copy):
    here = f"copies/{copy.name}/"
    (copy / "a.png").unlink()
    user.post(here + "check")
    assert re.search(r"not whole.*a\.png missing", user.settled(here).main.text, re.S)
    user.post(here + "repair")
    assert "The copy is whole" in user.settled(here).main.text
    user.post(here + "export", format="zip")
    user.settled(here)
    archive = zipfile.ZipFile(io.BytesIO(user.get(here + "download").content))
    assert archive.read(f"{copy.name}/a.png") == png()
    user.post(here + "export", format="zip", section="/nowhere")
    assert "no page at or under /nowhere" in user.settled(here).main.text


def test_a_damaged_copy_costs_only_its_own_card(user, copy, shelf):
    (shelf / "bad #1%/.mirror").mkdir(parents=True)
    (shelf / "bad #1%/.mirror/journal.sqlite").write_text("not a journal " * 100)
    soup = user.settled()
    assert [each.text for each in soup.select(".status")] == ["Whole", "Cannot be read"]
    assert "Restore .mirror" in user.get(soup.select("h3 a")[1]["href"].split("/", 2)[2]).text
    assert len(user.settled("search?q=limpet").select("mark")) == 2


def test_a_failed_start_says_what_to_do_and_the_login_then_works(user, serve, shelf):
    def guarded(request):
        challenge = Reply("no", 401, {"WWW-Authenticate": 'Basic realm="r"'})
        return page(text="in") if "Authorization" in request.headers else challenge

    site = serve({"/": guarded})
    user.post("add", address=site.url)
    assert "Press Sign in" in user.settled().select_one(".copy .note").text
    user.post("add", address=site.url, user="ann", password="hunter2-secret")
    soup = user.settled()
    assert soup.select_one(".status").text == "Whole" and "hunter2" not in str(soup)


def test_a_refused_form_is_kept_without_its_secrets(user):
    answer = user.post("add", address="a:hunter2@a.test", jobs="many", password="hunter2")
    assert (
        answer.status_code == 400 and "“Downloads at once”: expected a whole number" in answer.text
    )
    assert 'value="many"' in answer.text and "hunter2" not in answer.text


@pytest.mark.slow
def test_a_stand_in_is_refused_until_it_is_accepted(user, serve, crawl):
    pages = {f"/{word}": page("/", text=f"{word} " * 50) for word in "abcdefghijkl"}
    site = serve({"/": page(*pages, text="Welcome " * 50), **pages})
    copy = crawl(site).folder
    site.routes, site.fallback = {}, "<h1>Closed</h1>"
    user.post(f"copies/{copy.name}/update")
    assert user.settled().select_one("[formaction$=accept]").text == "Take the site as it now is"
    assert "Welcome" in (copy / "index.html").read_text()
    user.post(f"copies/{copy.name}/accept")
    user.settled()
    assert "Closed" in (copy / "index.html").read_text()
