"""One verdict: every state of a copy, as each thing that tells of it shows it."""

import json
import os
import shlex
import threading
from datetime import date, timedelta
from html import unescape

import pytest
from werkzeug.test import EnvironBuilder

from mirror import Copy, Crawler, limits
from mirror.cli.main import main
from mirror.ui.app import Application
from tests.sites.killer import Killer
from tests.sites.server import Reply, page, redirect

WHOLE, NOT_WHOLE, UNFINISHED = (
    f"The copy is {end}." for end in ("whole", "not whole", "not finished")
)
SIGN_IN = "<title>Sign in</title><link rel=stylesheet href=/gate.css><form><input type=password>"
BUSY = Reply("busy", 503)


class World:
    """A small site, and the command that copies it."""

    def __init__(self, serve, shelf, capsys, monkeypatch):
        self.serve, self.shelf, self.capsys, self.monkeypatch = serve, shelf, capsys, monkeypatch
        pages = {f"/{name}": page("/", text=f"All about {name}") for name in ("ash", "elm", "oak")}
        self.site = serve({"/": page(*pages, "/dead"), **pages})
        self.folder = shelf / self.site.folder_name
        self.code, self.said = None, None

    def command(self, *words):
        self.code = main(list(map(str, words)))
        self.said = "".join(self.capsys.readouterr())

    def crawl(self, *flags):
        self.command("-P", self.shelf, "--no-explore", "--waitretry", "0.01", *flags, self.site.url)

    def add(self, markup, **routes):
        self.site.routes["/"] += markup
        self.site.routes |= routes


def whole(world):
    world.crawl()


def outage(world):
    world.crawl()
    world.site.routes, world.site.fallback = {}, BUSY
    world.crawl()


def outage_of_pages(world):
    world.crawl()
    world.site.routes, world.site.fallback = {"/robots.txt": "", "/": world.site.routes["/"]}, BUSY
    world.crawl()


def own_page_fails(world):
    world.site.routes["/elm"] = BUSY
    world.crawl()


def other_host_fails(world):
    other = world.serve({"/robots.txt": "", "/1.png": BUSY, "/2.png": BUSY})
    world.add(f"<img src={other.url}1.png><img src={other.url}2.png><img src={other.url}dead.png>")
    world.crawl()


def other_host_is_down(world):
    other = world.serve({"/robots.txt": BUSY})
    world.add(f"<img src={other.url}1.png><script src={other.url}matomo.js></script>")
    world.crawl()


def record_cut(world):
    days = [f"/levels/{date(2024, 1, 1) + timedelta(n)}" for n in range(12)]
    routes = {day: page(*days[n + 1 : n + 2], text=f"{n * 37} cm") for n, day in enumerate(days)}
    world.add(f"<a href={days[0]}>", **routes)
    world.crawl("--trap-limit", "3")


def size_limit(world):
    world.add("<a href=/film.mp4>", **{"/film.mp4": "x" * 5000})
    world.crawl("--max-file-size", "1k")


def page_limit(world):
    world.crawl("--max-pages", "2")


def page_too_large(world):
    world.monkeypatch.setattr(limits, "PARSED_SIZE", 2000)
    world.site.routes["/oak"] = page("/acorn", text="oak " * 1000)
    world.crawl()


def quota(world):
    world.crawl("-j1", "-Q", "100")


def killed(world):
    if os.name != "posix":
        pytest.skip("needs fork")
    world.crawl()
    world.add("<a href=/new>", **{"/new": lambda request: world.site.closing.wait(30)})
    killer = Killer()
    assert killer.crawl(world.site.url, seconds=3, directory=world.shelf) is None
    killer.close()
    world.code = world.said = None


def robots_on_sign_in(world):
    routes = {"/account": SIGN_IN, "/robots.txt": "User-agent: *\nDisallow: /gate\nDisallow: /wp-"}
    world.add("<a href=/account></a><a href=/wp-login.php></a>", **routes)
    world.crawl()


def robots_on_a_shared_sheet(world):
    world.site.routes["/oak"] += "<link rel=stylesheet href=/gate.css>"
    robots_on_sign_in(world)


def excluded(world):
    world.crawl("--reject-regex", "oak")


def restored(world):
    own_page_fails(world)
    world.site.routes["/elm"] = page(text="elm")
    world.crawl()
    world.command("restore", world.folder, "--to", "1")
    world.code = world.said = None


def page_added_to_a_cut_copy(world):
    world.add("", **{"/extra": page("/ash", text="extra")})
    page_limit(world)
    world.command("-P", world.shelf, "--page", world.site.url + "extra")


@pytest.fixture
def world(serve, tmp_path, capsys, monkeypatch):
    return World(serve, tmp_path / "shelf", capsys, monkeypatch)


@pytest.mark.parametrize(
    ("state", "verdict", "told", "code", "action"),
    [
        (whole, WHOLE, "", 0, "read"),
        (outage, WHOLE, "", 8, "retry"),
        (outage_of_pages, WHOLE, "", 8, "retry"),
        (own_page_fails, NOT_WHOLE, "1 page could not be fetched from the site.", 8, "retry"),
        (other_host_fails, NOT_WHOLE, "2 pictures from 127.0.0.1:", 0, "retry"),
        (other_host_is_down, NOT_WHOLE, "1 picture from 127.0.0.1:", 0, "retry"),
        (record_cut, NOT_WHOLE, "pages that differ only in numbers", 0, "lift"),
        (size_limit, NOT_WHOLE, "past the limit on a file's size", 0, "lift"),
        (page_limit, NOT_WHOLE, "past the limit on pages", 0, "lift"),
        (page_too_large, NOT_WHOLE, "too large to read for links", 0, "read"),
        (quota, UNFINISHED, "A run stopped", 0, "carry-on"),
        (killed, UNFINISHED, "", None, "carry-on"),
        (robots_on_sign_in, WHOLE, "", 0, "read"),
        (robots_on_a_shared_sheet, NOT_WHOLE, "forbidden by robots.txt", 0, "lift"),
        (excluded, WHOLE, "", 0, "read"),
        (restored, NOT_WHOLE, "1 page could not be fetched", None, "retry"),
        (page_added_to_a_cut_copy, NOT_WHOLE, "past the limit on pages", 0, "lift"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_everything_agrees(world, tmp_path, state, verdict, told, code, action):
    state(world)
    status = Copy(world.folder).status()
    assert (status.verdict, world.code, status.next_step.action) == (verdict, code, action)
    assert status.whole == (verdict == WHOLE) == (not status.missing)
    assert code is None or status.last_run.succeeded == (code == 0 and state is not quota)

    shown = {"summary": world.said or f"{verdict} {told}"}
    shown["report"] = unescape((world.folder / "_mirror/report.html").read_text())
    for name in ("status", "verify"):
        world.command(name, world.folder)
        shown[name] = world.said
        world.command(name, world.folder, "--json")
        assert json.loads(world.said)["whole"] is status.whole
    card = Application(world.shelf).respond(EnvironBuilder().get_request()).get_data(as_text=True)
    badge = verdict.removeprefix("The copy is ").removesuffix(".").capitalize()
    shown["ui"] = unescape(card).replace(f'role="status">{badge}<', verdict)
    shown["ui"] = shown["ui"].replace("the site's rules for robots", "robots.txt")
    world.command("export", "-q", world.folder, tmp_path / "a.zip")
    shown["export"] = world.said or WHOLE
    for name, text in shown.items():
        assert [each for each in (WHOLE, NOT_WHOLE, UNFINISHED) if each in text] == [verdict], name
        assert told in text, name


@pytest.mark.parametrize(
    "state", [record_cut, size_limit, page_limit, quota, robots_on_a_shared_sheet]
)
def test_the_next_step_makes_the_copy_whole(world, state):
    state(world)
    world.site.routes["/gate.css"] = ""
    command = Copy(world.folder).status().next_step.command
    assert command in world.said
    world.command(*shlex.split(command, posix=os.name == "posix")[1:])
    assert Copy(world.folder).status().whole


def test_a_failed_update_keeps_the_copys_date(world):
    world.crawl()
    made = Copy(world.folder).status().as_of
    world.site.routes, world.site.fallback = {}, BUSY
    world.crawl()
    status = Copy(world.folder).status()
    assert status.as_of == made < status.last_run.at and "It shows the site as of" in world.said


def test_an_export_of_an_earlier_run_has_that_runs_verdict(world, tmp_path):
    restored(world)
    copy = Copy(world.folder)
    assert [copy.export(tmp_path / "a.zip", at=run).whole for run in (1, 2)] == [False, True]


@pytest.mark.parametrize("answer", [redirect("/login"), redirect("/gate"), SIGN_IN])
def test_a_site_that_shows_only_its_sign_in_form(world, answer):
    world.site.routes, world.site.fallback = {"/login": SIGN_IN, "/gate": SIGN_IN}, answer
    world.crawl()
    assert world.code == 6 and "needs a login" in world.said and "--login " in world.said
    assert not world.folder.exists()
    world.crawl("--accept-changes")
    assert world.code == 0


def test_a_home_page_with_a_login_box_is_an_ordinary_page(world):
    world.add("<p>Welcome to the wood. " * 20 + "<form><input type=password></form>")
    world.crawl()
    assert world.code == 0


def test_a_long_run_tells_what_fills_its_queue(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("mirror.crawl.forecast._LONG", 0)
    monkeypatch.setattr("mirror.crawl.forecast._EVERY", 0)
    links = [f"/forum/{n}" for n in range(40)] + [f"/cal?day={n}" for n in range(4)]
    site, gate, heard = serve({"/": page(*links)}), threading.Event(), []
    site.routes |= dict.fromkeys(links, lambda request: gate.wait(30) and page(text=request.path))

    def listen(event):
        if getattr(event, "sections", ()) and event.saved:
            heard.append(event)
            gate.set()

    Crawler(site.url, directory=tmp_path, on_event=listen).go()
    assert heard[0].sections == (("/forum/", 40), ("/cal", 4)) and heard[0].seconds_left > 0
