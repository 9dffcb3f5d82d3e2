"""Taking a part out of a copy."""

import zipfile

import pytest

from mirror import Copy, MirrorError
from tests.sites.copies import holders, tree
from tests.sites.server import Reply, page, png

SECRET = "zanzibar"
MINUTES = f"The board resolved to sell the {SECRET} office, and to tell nobody before the spring."


@pytest.fixture
def site(serve):
    shared = "<link rel=stylesheet href=/s.css><img src=/logo.png>"
    own = "<img src=/img/chart.png><a href=/files/pay.txt></a>"
    own += "<script>fetch('/d.json').then(answer => answer.json())</script>"
    return serve(
        {
            "/": page("/board", "/boardroom", text="Welcome") + shared,
            "/boardroom": page(text="Book it here"),
            "/board": page("/board/may", "/", "/board/broken", text=f"{SECRET} agenda"),
            "/board/may": page(text=MINUTES, head=f"<title>{SECRET}</title>") + shared + own,
            "/board/broken": Reply("busy", 503),
            "/s.css": "p { background: url(/paper.png) }",
            "/logo.png": png(1),
            "/paper.png": png(2),
            "/img/chart.png": png(3),
            "/files/pay.txt": f"{SECRET} salaries",
            "/d.json": f'["{SECRET}"]',
        }
    )


@pytest.fixture
def copy(site, crawl):
    """Its history has an earlier version of a page, and a file that only that version used."""
    may = site.routes["/board/may"]
    site.routes |= {"/board/may": f"{may}<a href=/draft.txt>old</a>", "/draft.txt": f"{SECRET} 1"}
    copy = Copy(crawl(site, search_page=True).folder)
    site.routes["/board/may"] = may
    del site.routes["/draft.txt"]
    site.routes["/files/pay.txt"] += " and bonuses"
    (copy.folder / "board/may/index.html").write_text(f"my notes on {SECRET}")
    copy.update()
    return copy


STAYING = {"index.html", "boardroom/index.html", "s.css", "logo.png", "paper.png"}


@pytest.mark.parametrize("typed", ["/board", "/board/", "board", "{url}board"])
def test_a_removal_is_a_run_that_updates_keep_to(copy, site, tmp_path, typed):
    before = tree(copy.folder)
    removed = copy.remove(typed.format(url=site.url))
    assert removed.pages == (f"{site.url}board", f"{site.url}board/may") and len(removed.files) == 3
    assert set(tree(copy.folder)) == STAYING | {"draft.txt"}
    assert not copy.search(SECRET) and copy.verify().whole
    with zipfile.ZipFile(copy.export(tmp_path / "a.zip")) as archive:
        names = [name for name in archive.namelist() if not name.endswith("draft.txt")]
        assert not [name for name in names if SECRET.encode() in archive.read(name)]

    site.log.clear()
    assert copy.update().exit_code == 0 and "/board" not in site.asked
    assert "removed" in copy.why("/board").left_out.reason

    copy.restore(removed.run.number - 1)
    assert tree(copy.folder) == before and not copy.settings().removed


@pytest.mark.parametrize("removed_first", [False, True])
def test_a_purge_leaves_no_byte(copy, site, removed_first):
    if removed_first:
        copy.remove("/board")
    assert holders(copy.folder, SECRET)
    assert copy.remove("/board", purge=True).run is None
    assert holders(copy.folder, SECRET) == []
    assert not copy.restore(1).failures
    copy.update()
    assert set(tree(copy.folder)) == STAYING and holders(copy.folder, SECRET) == []


def test_the_command_lists_and_asks(copy, site, command):
    refused = command("remove", copy.folder, "/board", input="")
    assert refused.returncode == 1 and f"  {site.url}img/chart.png\n" in refused.stdout
    assert "board/index.html" in tree(copy.folder)
    agreed = command("remove", copy.folder, "board/may/index.html", input="y\n")
    assert "Removed 1 page and 3 other files" in agreed.stdout and "--to 2" in agreed.stdout
    assert command("remove", copy.folder, "/board", "--yes").returncode == 0
    assert "board/index.html" not in tree(copy.folder)


@pytest.mark.parametrize("typed", ["/", "/nothing", "/boar"])
def test_what_cannot_be_removed(copy, typed):
    before = tree(copy.folder)
    with pytest.raises(MirrorError):
        copy.remove("/boardroom", typed)
    assert tree(copy.folder) == before


def test_a_file_that_quotes_the_pages_is_named(site, crawl):
    site.routes["/"] += "<a href=/feed.json>"
    site.routes["/feed.json"] = f'["{MINUTES}"]'
    (notice,) = Copy(crawl(site).folder).remove("/board", purge=True).notices
    assert notice.startswith(f"{site.url}feed.json also has text")


def test_a_removal_can_be_taken_back_for_updates(copy):
    copy.remove("/board", purge=True)
    copy.forget("/board")
    copy.update()
    assert "board/may/index.html" in tree(copy.folder)


def test_an_exclusion_with_prune_takes_the_section_out(copy, site):
    site.routes["/"] = site.routes["/"].replace('"/board"', '"/board/"')
    site.routes["/board/"] = site.routes["/board"]
    copy.update()
    assert "--prune takes such files out" in copy.update(exclude_directories=["/board"]).notices[-1]
    assert copy.update(prune=True).exit_code == 0
    assert set(tree(copy.folder)) == STAYING and not copy.search(SECRET)
