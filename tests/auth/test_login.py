import os
import stat
from urllib.parse import parse_qsl

import pytest

from mirror import Crawler
from mirror.browser.chromium import Chromium
from mirror.browser.frames import Frames
from mirror.errors import Exit, LoginError, MirrorError, UsageError
from mirror.store.snapshot import Snapshot
from tests.sites.copies import tree
from tests.sites.members import FORM, PASSWORD, USER, Members
from tests.sites.server import Reply, page, redirect


def everything(folder):
    """Each byte of a copy, with what the journal holds in compressed form."""
    data = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    with Snapshot.read(folder) as copy:
        for capture in copy.captures:
            with copy.original(capture) as original:
                data += original.read() + repr(copy.captures.links(capture.url)).encode()
    return data + repr(list(folder.rglob("*"))).encode()


def test_signs_in_with_hidden_fields_and_stores_no_secret(serve, crawl):
    club = Members(serve, size=2)
    result = crawl(club.url, **club.form_login | {"login": "/login"})
    assert (result.exit_code, result.files, club.logins) == (0, 3, 1)
    stored = everything(result.folder)
    assert not [secret for secret in (PASSWORD, *club.sessions) if secret.encode() in stored]


def test_the_password_may_come_from_netrc(serve, crawl, tmp_path, monkeypatch):
    club = Members(serve, size=0)
    club.password = "plain"
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login {USER} password plain\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert crawl(club.url, login=club.login).files == 1


def test_get_page_signs_in_once(serve, tmp_path):
    club = Members(serve, size=2)
    crawler = Crawler(club.url, directory=tmp_path, **club.form_login)
    while crawler.q:
        crawler.getPage(crawler.q.pop())
    assert (crawler.count, club.logins) == (3, 1)


def test_a_wrong_password_is_one_line_and_exit_6(serve, command):
    club = Members(serve)
    done = command(club.url, "--login", club.login, "--user", USER, "--password", "wrong-one-1")
    assert done.returncode == Exit.AUTH
    assert done.stderr.count("\n") == 1
    assert "did not accept the login" in done.stderr
    assert "wrong-one-1" not in done.stderr + done.stdout


def test_no_password_and_no_form_are_named(serve, crawl):
    site = serve({"/": page()})
    with pytest.raises(UsageError, match="needs a password"):
        crawl(site, login=site.url)
    with pytest.raises(LoginError, match="no sign-in form"):
        crawl(site, login=site.url, user="a", password="b")
    with pytest.raises(MirrorError, match="404"):
        crawl(site, login="/missing", user="a", password="b")


@pytest.mark.parametrize("way", ["action", "page", "307"])
def test_the_password_stays_in_the_origin_of_the_login_page(serve, crawl, way):
    other = serve({"/in": FORM.format(action="", csrf=1)})
    away = other.url + "in"
    form = FORM.format(action=away if way == "action" else "/post", csrf=1)
    site = serve({"/in": redirect(away) if way == "page" else form, "/post": redirect(away, 307)})
    with pytest.raises(LoginError):
        crawl(site, login="/in", user="a", password="b")
    assert "POST" not in [entry.method for entry in other.log]


def test_the_password_of_a_login_elsewhere_answers_no_challenge_of_the_site(serve, crawl):
    club = Members(serve, size=0)
    site = serve({"/": Reply("", 401, {"WWW-Authenticate": 'Basic realm="x"'})})
    assert crawl(site, **club.form_login).exit_code == Exit.AUTH
    assert not any(entry.headers["Authorization"] for entry in site.log)


def test_a_login_in_two_steps(serve, crawl):
    sent = []

    def step(answer):
        return lambda request: sent.append(parse_qsl(request.body.decode())) or answer

    second = "<form method=post action=/two><input type=password name=pw></form>"
    site = serve(
        {"/in": "<form id=signin method=post action=/one><input type=email name=e></form>"}
    )
    done = redirect("/", **{"Set-Cookie": "sid=1"})
    site.routes |= {"/one": step(second), "/two": step(done), "/": page()}
    assert crawl(site, login="/in", user="a@b.org", password="c").exit_code == 0
    assert sent == [[("e", "a@b.org")], [("pw", "c")]]


def test_a_second_factor_is_not_taken_for_success(serve, crawl):
    code = Reply("<form><input autocomplete=one-time-code name=c>", headers={"Set-Cookie": "a=1"})
    site = serve({"/in": FORM.format(action="/code", csrf=1), "/code": code})
    with pytest.raises(LoginError, match="second factor"):
        crawl(site, login="/in", user="a", password="b")


def test_secrets_that_the_site_echoes_are_masked_and_its_links_still_work(serve, command, tmp_path):
    club = Members(serve, size=0)
    cookies, token = club.cookie_file(tmp_path), "tok-93f2aa71"
    [session] = club.sessions
    club.texts["/"] = lambda request: page(f"/a?key={token}", "/b", "/h.json", text=request.headers)
    club.texts |= {f"/a?key={token}": "By link", f"/c?k={session}": "By redirect"}
    club.texts["/b"] = lambda request: redirect(f"/c?k={session}")
    club.texts["/h.json"] = lambda request: Reply(f'["{token}"]', headers={"ETag": f'"{session}"'})
    done = command("-v", club.url, "--load-cookies", cookies, "--header", f"X-Api-Key: {token}")
    folder = tmp_path / club.site.folder_name
    assert (done.returncode, len(tree(folder))) == (0, 4)
    assert "masked" in done.stdout
    seen = everything(folder) + (done.stdout + done.stderr).encode()
    assert session.encode() not in seen
    assert token.encode() not in seen


def test_ordinary_cookies_and_words_are_not_masked(serve, crawl):
    text = "solarized-dark-theme-2024, the password is secret"
    site = serve({"/": page(text=text)})
    result = crawl(site, headers=["Cookie: t=solarized-dark-theme-2024"], password="password")
    assert text.encode() in tree(result.folder)["index.html"]


def test_saved_cookies_are_private_and_sign_in_the_next_run(serve, crawl, tmp_path):
    club = Members(serve, size=1)
    file = tmp_path / "saved.txt"
    file.write_text("old")
    crawl(club.url, save_cookies=file, **club.form_login)
    assert "sid" not in file.read_text()
    crawl(club.url, save_cookies=file, keep_session_cookies=True, **club.form_login)
    if os.name == "posix":  # Windows has an access list instead.
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert crawl(club.url, load_cookies=file, directory=tmp_path / "second").files == 2


@pytest.mark.slow
def test_a_browser_window_gives_its_cookies_when_it_is_closed(serve, crawl, monkeypatch):
    launch, new_window = Chromium.launch, Chromium.new_window

    async def with_a_user(browser, on_popup):
        def close_at_home(event):
            if frames.url == club.url:
                window.post("Page.close")

        window, profile = await new_window(browser, on_popup)
        frames = Frames(window)
        window.post("Runtime.runIfWaitingForDebugger")
        await frames.begin()
        window.on("Page.loadEventFired", close_at_home)
        await window.send("Page.enable")
        return window, profile

    monkeypatch.setattr(Chromium, "launch", lambda arguments: launch([*arguments, "--headless"]))
    monkeypatch.setattr(Chromium, "new_window", with_a_user)
    club = Members(serve, size=2)
    cookie = {"Set-Cookie": f"sid={club.new_session()}; HttpOnly"}
    club.site.routes["/sso"] = Reply("<script>location = '/'</script>", headers=cookie)
    result = crawl(club.url, login="/sso", login_browser=True)
    assert (result.exit_code, result.files) == (0, 3)
