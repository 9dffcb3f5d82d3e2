"""A site that answers 200 with something else never costs the copy. A real change is followed."""

import itertools

import pytest

from tests.sites.copies import tree
from tests.sites.server import Reply, page, redirect

TOPICS = {
    "tides": "The moon pulls water up the estuary twice daily",
    "knots": "A bowline neither slips nor jams under heavy load",
    "charts": "Soundings appear in metres below lowest astronomical datum",
    "lights": "Red stays to port when entering any harbour",
    "weather": "Falling pressure warns of strong wind before rain",
    "anchors": "Let out chain five times deeper than the seabed",
}
NAV = "<nav><a href=/>Home</a> <a href=/d/tides.html>First</a> <a href=/d/knots.html>Next</a></nav>"
TOKENS = (f"{number * 7919:08x}" for number in itertools.count(9999))


def manual(folder="d", wrap="{}", topics=TOPICS):
    routes = {"/": page(*(f"/{folder}/{name}.html" for name in topics), text="A sailing manual")}
    for name, text in topics.items():
        routes[f"/{folder}/{name}.html"] = page(f"/{name}.pdf", text=text)
    return {path: wrap.format(body) for path, body in routes.items()} | {
        f"/{name}.pdf": f"%PDF {name}" for name in topics
    }


def html(body):
    return Reply(body, headers={"Content-Type": "text/html; charset=utf-8"})


STAND_INS = {
    "notice": lambda request: html("<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder da"),
    "chinese": lambda request: html(f"<p>网站正在维护中，请稍后再试。编号{next(TOKENS)}"),
    "echo": lambda request: html(f"<p>Cannot open the database for {request.path} {next(TOKENS)}"),
    "login": lambda request: html(
        f"<form action='/login?next={request.path}'><input name=t value={next(TOKENS)}>Sign in"
        f"</form><a href='/reset?next={request.path}'>Forgot?</a><a href=/join>Join</a>"
    ),
    "parking": lambda request: html(
        "<p>This domain is for sale. " * 40 + "".join(f"<a href=/ad/{x}>{x}</a>" for x in "abcdef")
    ),
    "in the site's frame": lambda request: html(f"{NAV}<p>We are moving to a new server tonight"),
    "text": lambda request: Reply("Back soon", headers={"Content-Type": "text/plain"}),
    "json": lambda request: Reply('{"error": 1}', headers={"Content-Type": "application/json"}),
    "empty": lambda request: html(""),
    "redirect": lambda request: html("Soon") if "soon" in request.path else redirect("/soon", 301),
}


@pytest.mark.parametrize("name", STAND_INS)
def test_a_stand_in_for_the_whole_site_stops_the_run_early(serve, crawl, name):
    site = serve(manual(wrap=NAV + "{}"))
    before = tree(crawl(site).folder)
    site.routes, site.fallback = {}, STAND_INS[name]
    site.log.clear()
    summary = crawl(site, prune=True)
    assert summary.exit_code == 8 and "--accept-changes" in summary.stopped
    assert tree(summary.folder) == before
    assert len(site.asked) <= 6


@pytest.mark.parametrize("name", list(STAND_INS)[:-1])
def test_a_stand_in_for_a_section_costs_no_page_of_it(serve, crawl, name):
    site = serve(manual())
    before = tree(crawl(site).folder)
    site.routes |= {path: STAND_INS[name] for path in site.routes if path.startswith("/d/")}
    summary = crawl(site, prune=True)
    assert summary.exit_code == 8 and len(summary.failures) == len(TOPICS)
    assert tree(summary.folder) == before


def test_pages_that_only_lead_one_to_the_next_are_checked_too(serve, crawl):
    texts = list(TOPICS.values())
    site = serve({f"/{n or ''}": page(f"/{n + 1}", text=text) for n, text in enumerate(texts)})
    before = tree(crawl(site).folder)
    site.routes |= {f"/{n}": STAND_INS["echo"] for n in range(1, len(texts))}
    summary = crawl(site, prune=True)
    assert summary.exit_code == 8 and tree(summary.folder) == before


def test_a_large_section_is_not_asked_for_to_its_end(serve, crawl):
    routes = {f"/{n}.html": page(f"/{n}.html", text=f"Item {n} " * 50) for n in range(150)}
    site = serve(routes | {"/": page(*routes)})
    crawl(site)
    site.routes |= dict.fromkeys(routes, STAND_INS["echo"])
    site.log.clear()
    assert crawl(site).stopped and len(site.asked) < 60


@pytest.mark.parametrize("answer", [html("<p>Back soon"), Reply("")], ids=["page", "empty"])
def test_a_file_is_kept_until_the_change_is_accepted(serve, crawl, answer):
    site = serve(manual())
    crawl(site)
    site.routes["/knots.pdf"] = answer
    summary = crawl(site)
    assert summary.exit_code == 8 and "--accept-changes" in summary.failures[0].reason
    assert tree(summary.folder)["knots.pdf"] == b"%PDF knots"
    summary = crawl(site, accept_changes=True)
    assert summary.exit_code == 0 and b"%PDF knots" not in tree(summary.folder).values()


REWRITTEN = {name: text[::-1] for name, text in TOPICS.items()}
STUBS = {
    f"/d/{name}.html": f"<meta http-equiv=refresh content='0; url=/new/{name}.html'>It has moved"
    for name in TOPICS
}
REAL_CHANGES = {
    "banner": manual(wrap="<p>Our shop is closed on Sundays</p>{}"),
    "redesign": manual("new", "<header>" + "Menu of many words. " * 40 + "</header>{}", REWRITTEN),
    "rewritten": manual(topics=REWRITTEN),
    "moved by stubs": manual("new") | {"/": manual()["/"]} | STUBS,
    "moved by scripts": manual()
    | {
        f"/d/{name}.html": f"<script>location = 'http://a.test/{name}'</script>Gone"
        for name in TOPICS
    },
    "moved by redirects": manual("new")
    | {"/": manual()["/"]}
    | {f"/d/{name}.html": redirect(f"/new/{name}.html", 301) for name in TOPICS},
    "smaller": manual(topics={"knots": TOPICS["knots"]}),
    "home moved": manual() | {"/": redirect("/en/", 301), "/en/": manual()["/"]},
}


@pytest.mark.parametrize("name", REAL_CHANGES)
def test_a_real_change_is_followed(serve, crawl, tmp_path, name):
    site = serve(manual())
    crawl(site)
    site.routes = REAL_CHANGES[name]
    summary = crawl(site, prune=True)
    assert summary.exit_code == 0
    fresh = crawl(site, directory=tmp_path / "new")
    assert tree(summary.folder).items() >= tree(fresh.folder).items()


def test_a_rewritten_site_of_one_page_is_followed_and_a_notice_is_not(serve, crawl):
    site = serve({"/": page(text=" ".join(TOPICS.values()))})
    crawl(site)
    site.routes["/"] = page(text=" ".join(REWRITTEN.values()))
    assert crawl(site).changed == 1
    site.routes["/"] = STAND_INS["notice"]
    assert crawl(site).exit_code == 8


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (
            "<meta name=robots content=noindex><p>Un instant<script>document.cookie='a=1'</script>",
            8,
        ),
        ("<script src=/cdn/challenge.js></script><script>location.reload()</script>", 8),
        ("<meta name=robots content=noindex><div id=app></div><script src=/app.js></script>", 0),
        ("<p>My one page<script>document.cookie='seen=1'</script>", 0),
    ],
)
def test_a_first_run_tells_a_bot_check_from_a_small_site(serve, crawl, body, code):
    summary = crawl(serve({"/": body, "/app.js": ""}))
    assert summary.exit_code == code
    assert any("blocks automated clients" in each.reason for each in summary.failures) == bool(code)


@pytest.mark.parametrize("ending", ["png", "json"])
def test_files_that_become_one_placeholder_are_kept(serve, crawl, ending):
    files = {f"/{name}.{ending}": text for name, text in TOPICS.items()}
    site = serve({"/": page(*files), **files})
    before = tree(crawl(site).folder)
    site.routes |= dict.fromkeys(files, "No hotlinking")
    summary = crawl(site)
    assert (summary.exit_code, tree(summary.folder)) == (8, before)


@pytest.mark.parametrize("answer", [Reply("No", 404), redirect("/", 301), redirect("/soon", 301)])
def test_every_inner_page_vanishing_in_one_night_is_an_outage(serve, crawl, answer):
    site = serve(manual() | {"/soon": page(text="Soon")})
    before = tree(crawl(site).folder)
    site.routes |= {f"/d/{name}.html": answer for name in TOPICS}
    summary = crawl(site, prune=True)
    assert (summary.exit_code, tree(summary.folder)) == (8, before)
    summary = crawl(site, prune=True, accept_changes=True)
    assert summary.exit_code == 0 and "d/tides.html" not in tree(summary.folder)


def test_scattered_notices_are_told_on_a_night_when_every_page_changes(serve, crawl):
    def publish(news):
        texts = {f"/{n}": f"{TOPICS['tides']} {'x' * (n + 1)} {news}" for n in range(60)}
        return {"/": page(*texts)} | {path: page(text=text) for path, text in texts.items()}

    site = serve(publish("storm"))
    crawl(site)
    site.routes = publish("regatta") | {f"/{n}": STAND_INS["notice"] for n in (3, 28, 55)}
    summary = crawl(site, jobs=1)
    assert (len(summary.failures), summary.changed) == (3, 57)


def test_a_temporary_redirect_of_a_saved_page_is_named_and_can_be_accepted(serve, crawl):
    site = serve(manual())
    crawl(site)
    site.routes["/d/tides.html"] = redirect("/d/knots.html", 302)
    assert "tides.html now redirects" in crawl(site).notices[0]
    summary = crawl(site, accept_changes=True)
    assert not summary.notices and "d/tides.html" not in tree(summary.folder)
