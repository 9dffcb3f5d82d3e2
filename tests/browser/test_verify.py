import json

import pytest

from mirror.browser.checking import sample
from mirror.browser.judging import Judge
from mirror.browser.visits import Act, Report, Request, Step
from mirror.results.verification import Group
from mirror.store.snapshot import Snapshot
from tests.sites.server import page


@pytest.mark.slow
def test_the_browser_finds_what_reading_cannot(serve, crawl, command):
    other = serve()
    routes = {
        "/blank": "<div id=app></div><script>throw new Error('boom')</script>",
        "/late": "<body><script>setTimeout(() => document.body.append('here'), 500)</script>",
        "/empty": "<title>Nothing</title>",
        "/load": "<p>a<script>new Image().src = String.fromCharCode(120)</script>",
        "/online": f'<p>a<img src="{other.url}p.png">',
        "/forward": f'<meta http-equiv=refresh content="0;url={other.url}"><p>Moved',
    }
    folder = crawl(
        serve({"/": page(*routes), **routes}), external_assets=False, scripts="keep"
    ).folder
    assert command("verify", folder).returncode == 0
    run = command("verify", folder, "--sample", "all", "--json")
    result = json.loads(run.stdout)
    found = {(each["group"], each["kind"], each["subject"]) for each in result["findings"]}
    assert (run.returncode, result["opened"]) == (1, 7)
    assert {each[1:] for each in found if each[0] == "lost"} == {
        ("blank", "blank/index.html"),
        ("load", "load/x"),
    }
    assert ("warning", "script", "blank/index.html") in found
    assert ("network", "asset", other.url + "p.png") in found
    assert other.log == []


@pytest.mark.slow
@pytest.mark.parametrize(("delay", "exit_code"), [(3_000, 0), (600_000, 1)])
def test_a_file_is_blamed_only_for_words_that_never_come(delay, exit_code, serve, crawl, command):
    code = f"""const show = () => document.body.append(' spring tides come twice every month')
      setTimeout(show, location.protocol == 'file:' ? {delay} : 0)"""
    folder = crawl(serve({"/": f"<p>Tides<script>{code}</script>"}), scripts="keep").folder
    run = command("verify", folder, "--browser")
    assert run.returncode == exit_code
    assert ("of the words that the original shows" in run.stdout) == bool(exit_code)


def test_a_sample_starts_at_home_and_is_spread_out(serve, crawl):
    routes = {f"/{letter}.html": page(text=letter) for letter in "abcdef"}
    with Snapshot.read(crawl(serve({"/": page(*routes), **routes})).folder) as copy:
        assert [each.path for each in sample(copy, 3)] == ["index.html", "a.html", "d.html"]
        assert [len(sample(copy, most)) for most in (1, 0, 99)] == [1, 7, 7]


@pytest.mark.slow
def test_a_gap_is_named_and_repair_goes_on_until_there_is_none(serve, crawl, command):
    code = """const get = (...parts) => fetch('/' + parts.join('/')).then(r => r.text())
    more.onclick = () => get('part', 'one').then(get)
    get('gone', 'there'); new Image().src = 'https://www.google-' + 'analytics.com/g'"""
    home = f"<button id=more>More</button><script>{code}</script>"
    site = serve({"/": home, "/part/one": "second", "/second": "end"})
    folder = crawl(site).folder
    run = command("verify", folder, "--browser")
    assert run.returncode == 1
    assert (
        f'{site.url}part/one: not in the copy, and needed on clicking "More" (from index.html)'
        in run.stdout
    )
    run = command("verify", folder, "--browser", "--repair")
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "The copy is whole.")
    assert sorted(site.asked) == ["/", "/gone/there", "/part/one", "/second"]
    site.routes["/"] += "<p>News"
    assert crawl(site).gone == 0


def test_a_cut_copy_is_not_called_whole(serve, crawl, command):
    routes = {f"/{letter}.html": page(text=letter) for letter in "abcdef"}
    folder = crawl(serve({"/": page(*routes), **routes}), max_pages=3).folder
    said = command("verify", folder).stdout
    assert "not whole.\n  At least 4 pages are left out" in said
    assert json.loads(command("verify", folder, "--json").stdout)["whole"] is False


@pytest.mark.parametrize(("images", "group"), [(1, Group.NETWORK), (3, Group.LOST)])
def test_one_image_from_another_host_does_not_fail_a_copy(serve, crawl, images, group):
    site = serve({"/": page()})
    asked = [Request(f"https://cdn.test/{n}.svg", "image", Step(Act.OPEN)) for n in range(images)]
    with Snapshot.read(crawl(site).folder) as copy:
        judge = Judge(copy)
        judge.requests(copy.capture_at(site.url), Report("", "", unanswered=asked), [])
    assert [each.group for each in judge.findings] == [group] * images
    assert len(judge.lacking[site.url]) == images
