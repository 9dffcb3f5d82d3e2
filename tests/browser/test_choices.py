"""What is decided with no browser: which pages to run, which requests to take, and families."""

import pytest

from mirror.browser import requests, series
from mirror.browser.sampling import Sampler
from mirror.browser.visits import Act, Request, Step
from mirror.links import traits
from mirror.links.document import Document
from mirror.urls.media import Kind

SITE = "http://site.test"


def traits_of(html):
    return traits.of(Document(f"<a href=/>Home</a>{html}".encode(), f"{SITE}/", Kind.HTML))


def visits(pages, finds=lambda url: False, loads_all=False):
    sampler, done = Sampler(explores=True, loads_all=loads_all), []
    found = {url: traits_of(html) for url, html in pages.items()}
    for url, each in found.items():
        sampler.offer(url, each)
    while choice := sampler.next():
        done.append(choice)
        sampler.begin(found[choice.url], choice.uses_controls)
        sampler.learn(choice.url, found[choice.url], finds(choice.url), False)
    return done


def articles(count):
    return {f"/{n}": f"<p class=post-{n}><script>show('{n}x', {n})</script>" for n in range(count)}


def test_pages_that_differ_only_in_data_are_sampled():
    assert len(visits(articles(300))) == 2
    assert len(visits(articles(300), loads_all=True)) == 300
    assert traits_of("<p>No scripts") is None


def test_pages_with_data_of_their_own_are_all_loaded_with_no_clicking():
    done = visits(articles(300), finds=lambda url: True)
    assert (len(done), sum(each.uses_controls for each in done)) == (300, 2)


def test_one_odd_page_is_run_and_does_not_cost_the_whole_kind():
    pages = articles(300)
    pages["/150"] += "<table class=sortable></table>"
    done = [each.url for each in visits(pages, finds=lambda url: url == "/150")]
    assert "/150" in done
    assert len(done) < 10


def test_a_script_for_each_page_does_not_make_each_a_visit():
    pages = {
        f"/{n}": f"<script src=/a.js></script><script src=/{n}.js></script>" for n in range(99)
    }
    assert len(visits(pages)) < 15


@pytest.mark.parametrize(
    ("url", "kind", "step", "taken"),
    [
        ("/api/update", "fetch", Step(Act.OPEN), "/api/update"),
        ("/icons/delete.svg", "image", Step(Act.CLICK), "/icons/delete.svg"),
        ("/find?q=tide", "fetch", Step(Act.TYPE, "tide"), None),
        ("/find/ti.json", "fetch", Step(Act.TYPE, "tide"), "/find/ti.json"),
        ("/all_3.html?tide", "document", Step(Act.TYPE, "tide"), "/all_3.html"),
        ("/matomo.js", "script", Step(Act.OPEN), None),
    ],
)
def test_which_requests_are_taken(url, kind, step, taken):
    asked = requests.wanted(Request(SITE + url, kind, step))
    assert (asked and asked[0]) == (taken and SITE + taken)


def test_neighbours_in_a_series_and_on_a_map():
    def near(path):
        return {url.removeprefix(SITE) for url in series.neighbours(SITE + path)}

    assert near("/s/all_9.js") == {"/s/all_8.js", "/s/all_10.js", "/s/all_a.js"}
    assert near("/t/0/0/0.png") == {f"/t/1/{x}/{y}.png" for x in (0, 1) for y in (0, 1)}
    assert near("/jquery-3.6.0.js") == near("/7.5c1e9a.js") == set()


def test_a_table_gives_its_other_names_until_they_prove_wrong():
    names = ["lua", "zig", "ada", "rust", "go", "nim", "elm"]
    script = f"say('hello'); modes = {names}"
    (table,) = series.tables(f"{SITE}/modes/mode-rust.min.js", [script])
    first = set(table.guesses())
    assert f"{SITE}/modes/mode-go.min.js" in first
    assert len(first) < len(names)
    table.reward()
    assert first | set(table.guesses()) == {f"{SITE}/modes/mode-{name}.min.js" for name in names}


def test_pages_whose_like_need_no_data_are_passed_over_within_a_kind():
    pages = {
        f"/{name}/{n}": f"<p class={name}><script src=/app.js></script>"
        for n in range(40)
        for name in ("log", "file")
    }
    done = [choice.url for choice in visits(pages, finds=lambda url: "file" in url)]
    assert sum("file" in url for url in done) == 40
    assert sum("log" in url for url in done) <= 4


@pytest.mark.parametrize(
    ("name", "is_series"),
    [
        *((name, True) for name in ("searchindex4", "level1part2", "htmlpage1", "mp3track1")),
        *((name, False) for name in ("index.a9e3e9a4", "e6gf9tpqqbm7", "xkcdwzptma3")),
    ],
)
def test_a_hash_that_ends_in_a_digit_starts_no_series(name, is_series):
    assert series.starts_series(f"{SITE}/data/{name}.js") == is_series
