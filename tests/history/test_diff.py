import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror.results.passages import Passage, excerpt, passages
from tests.sites.server import page, png

LINES = st.lists(st.lists(st.sampled_from(["ab", "cd", "ef", "gh"]), min_size=1).map(" ".join))


@given(LINES, LINES)
def test_passages_account_for_every_block(old, new):
    found = list(passages(old, new))
    removed, added = [p.old for p in found if p.old], [p.new for p in found if p.new]
    assert sorted(old + added) == sorted(new + removed)


def test_only_the_changed_words_are_marked():
    filler = "word " * 30
    pieces = Passage(f"{filler}a red boat", f"{filler}a green boat").pieces()
    assert [piece for piece in pieces if piece.mark != "same"] == [
        ("removed", "red"),
        ("added", "green"),
    ]
    assert pieces[0].text == "… " + "word " * 5 + "a "


def test_new_text_is_not_crowded_out_by_what_was_removed():
    found = [*(Passage(f"old {n}", "") for n in range(9)), Passage("", "new")]
    assert excerpt(found, 2) == [found[0], found[-1]]


@pytest.fixture
def folder(serve, crawl):
    def site_with(news, names, tide):
        side = f"<aside>Latest news: {news}</aside>"
        pages = {f"/{name}": side + page(text=f"All about {name}") for name in names}
        pages["/tides"] = side + page(text=f"High water is at <b>{tide}</b> \x1b[2J today")
        return pages | {"/": page(*pages, "/i.png"), "/i.png": png(len(news))}

    site = serve(site_with("regatta", ["ropes", "sails", "oars"], "noon"))
    crawl(site)
    site.routes = site_with("storm", ["ropes", "sails", "masts"], "dusk")
    crawl(site, prune=True)
    return crawl(site).folder


def test_diff_shows_text_and_a_shared_change_once(folder, command):
    shown = command("diff", folder).stdout
    assert "From run 1 to run 2: 1 added, 5 changed, 1 removed" in shown
    assert "High water is at [-noon-]{+dusk+}" in shown
    assert shown.count("[-regatta-]{+storm+}") == 1 and "On 3 pages" in shown
    assert "<b>" not in shown and "\x1b" not in shown


def test_diff_as_json_for_one_url_and_backwards(folder, command):
    found = json.loads(command("diff", folder, "/ropes", "--from", 2, "--to", 1, "--json").stdout)
    [entry] = found["changed"]
    assert entry["passages"] == [{"old": "Latest news: storm", "new": "Latest news: regatta"}]


def test_history_lists_runs_and_a_pruned_pages_versions(folder, command):
    runs = json.loads(command("history", folder, "--json").stdout)["runs"]
    assert [(run["number"], run["added"], run["removed"]) for run in runs] == [(1, 6, 0), (2, 1, 1)]
    rows = command("history", folder, "/oars").stdout.splitlines()[2:]
    assert [(row.split()[0], row.split()[3]) for row in rows] == [("1", "added"), ("2", "removed")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["diff", "--from", "7"], "Run 7 does not exist. The copy has: 1 to 2."),
        (["restore", "--to", "-1"], "Run -1 does not exist"),
        (["history", "/never"], "no version of /never"),
    ],
)
def test_what_is_not_there_is_named(folder, command, words, message):
    done = command(words[0], folder, *words[1:])
    assert done.returncode == 2 and message in done.stderr


def test_the_report_marks_the_changed_words(folder, tab):
    tab.goto((folder / "_mirror/report.html").as_uri())
    assert {"noon", "regatta"} <= set(tab.locator("#history del").all_inner_texts())
    assert tab.locator("#history ins").all_inner_texts().count("storm") == 1
    assert "Earlier versions take" in tab.inner_text("#history")


@given(
    st.lists(st.sampled_from(["the", "of", "a", "tide", "moon"]), min_size=9, max_size=400),
    st.data(),
)
def test_two_small_edits_are_marked_as_just_those_words(words, data):
    first = data.draw(st.integers(0, len(words) - 5))
    second = data.draw(st.integers(first + 3, len(words) - 1))
    words[first], words[second] = "north", "east"
    old = " ".join(words)
    pieces = Passage(old, old.replace("north", "south").replace("east", "west")).pieces()
    marked = [text for mark, text in pieces if mark != "same"]
    assert marked == ["north", "south", "east", "west"]


def test_edits_far_apart_in_a_long_table_are_found():
    old = [f"row {number}" for number in range(50_000)]
    new = ["row one", *old[1:-1], "row last"]
    assert list(passages(old, new)) == [
        Passage("row 0", "row one"),
        Passage("row 49999", "row last"),
    ]
