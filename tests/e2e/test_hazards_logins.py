import pytest

from mirror.errors import Exit
from tests.sites.copies import tree
from tests.sites.members import FORM, REFUSALS, Members
from tests.sites.server import Reply, page, png, redirect

BOX = FORM.format(action="/session", csrf="1")


def articles(folder):
    return sum(b"Private article" in data for data in tree(folder).values())


def has_form(folder):
    return any(b"type=password" in data for data in tree(folder).values())


def test_links_that_sign_out_or_delete_are_never_asked_for(serve, crawl, tmp_path):
    club = Members(serve, size=0)
    club.texts |= {"/m1": "One", "/help/logout-faq": "How to leave"}
    club.extra += ["/m1/delete", "/?action=logout"]
    result = crawl(club.url, load_cookies=club.cookie_file(tmp_path))
    assert sorted(club.site.asked) == ["/", "/help/logout-faq", "/m1"]
    assert (result.exit_code, result.files) == (0, 3)
    assert [(group.rule, group.count) for group in result.left_out] == [("action", 3)]


@pytest.mark.parametrize("sign_out", [True, False])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_login_that_lapses_is_renewed(serve, crawl, refusal, sign_out):
    club = Members(serve, refusal, size=30, sign_out=sign_out, lasts=12)
    result = crawl(club.url, **club.form_login)
    assert (result.exit_code, result.failures) == (0, ())
    assert articles(result.folder) == 30
    assert not has_form(result.folder)
    assert 3 <= club.logins <= 6


@pytest.mark.parametrize("sign_out", [True, False])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_cookie_that_lapses_stops_a_run_that_can_be_resumed(
    serve, crawl, tmp_path, refusal, sign_out
):
    club = Members(serve, refusal, sign_out=sign_out, lasts=5)
    result = crawl(club.url, load_cookies=club.cookie_file(tmp_path))
    assert result.exit_code == Exit.AUTH
    assert "asks for a login" in result.stopped
    assert not has_form(result.folder)
    club.lasts = None
    result = crawl(club.url, load_cookies=club.cookie_file(tmp_path))
    assert (result.exit_code, articles(result.folder)) == (0, 12)


@pytest.mark.parametrize("is_stale", [True, False], ids=["stale", "none"])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_an_update_without_the_login_changes_nothing(serve, crawl, tmp_path, refusal, is_stale):
    club = Members(serve, refusal, size=3)
    cookies = club.cookie_file(tmp_path)
    before = tree(crawl(club.url, load_cookies=cookies).folder)
    club.sessions.clear()
    result = crawl(club.url, prune=True, load_cookies=cookies * is_stale)
    assert result.exit_code == Exit.AUTH
    assert tree(result.folder) == before


@pytest.mark.parametrize("refusal", REFUSALS)
def test_private_pages_behind_a_public_home_survive_an_update(serve, crawl, tmp_path, refusal):
    club = Members(serve, refusal, size=3, sign_out=False)
    club.texts["/a.png"] = lambda request: png()
    club.site.routes["/"] = page("/p0", "/p1", "/p2", text="<img src=/a.png>")
    before = tree(crawl(club.url, load_cookies=club.cookie_file(tmp_path)).folder)
    result = crawl(club.url, prune=True)
    assert result.exit_code == Exit.AUTH
    assert tree(result.folder) == before


def test_a_strangers_view_replaces_a_members_only_with_forget(serve, crawl, tmp_path):
    club = Members(serve, size=1)
    folder = crawl(club.url, load_cookies=club.cookie_file(tmp_path)).folder
    club.refuse = lambda request: page(text="Subscribe to read on")
    assert "--forget" in crawl(club.url).stopped
    assert b"Private home" in tree(folder)["index.html"]
    assert crawl(club.url, forget=True).exit_code == 0
    assert b"Subscribe" in tree(folder)["index.html"]


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_stale_cookie_makes_no_copy_of_the_form(serve, crawl, tmp_path, refusal):
    club = Members(serve, refusal)
    cookies = club.cookie_file(tmp_path)
    club.sessions.clear()
    result = crawl(club.url, load_cookies=cookies)
    assert result.exit_code == (Exit.SERVER if refusal == "403" else Exit.AUTH)
    assert result.files == 0


def test_a_lapse_that_sends_everything_to_the_front_page_is_noticed(serve, crawl, tmp_path):
    club = Members(serve, lasts=4)
    club.refuse = lambda request: page(text="Welcome") if request.path == "/" else redirect("/")
    assert crawl(club.url, load_cookies=club.cookie_file(tmp_path)).exit_code == Exit.AUTH


@pytest.mark.parametrize("home_has_box", [True, False])
def test_a_login_box_on_a_public_site_is_no_lapse(serve, crawl, home_has_box):
    site = serve({f"/{n}": page("/", text=f"News {n}</p>{BOX}") for n in range(5)})
    site.routes["/login"] = f"<title>Sign in</title>{BOX}"
    site.routes["/"] = page(*site.routes, text=f"Home</p>{BOX * home_has_box}")
    for _ in range(2):
        result = crawl(site, headers=["Cookie: consent=yes"])
        assert (result.exit_code, result.files) == (0, 7)
        site.routes["/1"] = page("/", text=f"Corrected</p>{BOX}")


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_page_that_this_user_may_not_see_is_one_failure(serve, crawl, refusal):
    club = Members(serve, refusal)
    club.texts["/admin"] = lambda r: redirect("/login") if refusal == "redirect" else club.form(403)
    club.texts["/staff"] = lambda request: club.form()
    result = crawl(club.url, **club.form_login)
    assert sorted(each.url.rpartition("/")[2] for each in result.failures) == ["admin", "staff"]
    assert (result.exit_code, result.stopped, club.logins) == (Exit.SERVER, "", 1)
    assert articles(result.folder) == 12
    assert not has_form(result.folder)


def test_a_link_that_signs_out_unannounced_costs_only_itself(serve, crawl):
    club = Members(serve, size=40)
    leave = {"/bye": lambda request: club.sessions.clear() or redirect("/login")}
    club.texts = leave | club.texts
    result = crawl(club.url, **club.form_login)
    assert [each.url for each in result.failures] == [club.url + "bye"]
    assert articles(result.folder) == 40
    # Five, and one more whenever the link's own answer comes after the login that it caused.
    assert club.logins <= 7


def test_logins_that_do_not_help_are_bounded(serve, crawl):
    club = Members(serve, lasts=2)
    club.texts["/"] = lambda request: setattr(club, "lasts", 1) or page(*club.texts, "/logout")
    result = crawl(club.url, **club.form_login)
    assert (result.exit_code, club.logins) == (Exit.AUTH, 5)
    assert not has_form(result.folder)


def test_a_password_that_stops_working_is_tried_once(serve, crawl):
    club = Members(serve, lasts=4)
    club.texts["/"] = lambda request: setattr(club, "password", "new") or page(*club.texts)
    result = crawl(club.url, **club.form_login)
    assert result.exit_code == Exit.AUTH
    assert [entry.method for entry in club.site.log].count("POST") == 2


def test_a_token_that_is_revoked_stops_the_run(serve, crawl):
    site = serve()
    links = [f"/{n}" for n in range(500)]
    site.fallback = lambda r: page(*links) if len(site.log) < 6 else Reply("No", 401)
    result = crawl(site, headers=["Authorization: Bearer abc"])
    assert result.exit_code == Exit.AUTH
    assert result.stopped
    assert len(site.log) < 400


def test_a_cookie_file_reaches_only_its_own_hosts(serve, crawl, tmp_path):
    other = serve({"/a.png": png()})
    site = serve({"/": page(text=f"<img src=http://localhost:{other.server_port}/a.png>")})
    file = tmp_path / "cookies.txt"
    file.write_bytes(
        b"\xef\xbb\xbf#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t1\r\n"
        b"localhost\tFALSE\t/\tFALSE\t0\tcdn\t2\r\n.example.org\tTRUE\t/\tFALSE\t0\tx\t3\r\n"
    )
    crawl(site, load_cookies=file)
    assert {entry.headers["Cookie"] for entry in site.log} == {"sid=1"}
    # A browser keeps such a cookie from an image on another site's page.
    assert [entry.headers["Cookie"] for entry in other.log if entry.path == "/a.png"] == [None]
