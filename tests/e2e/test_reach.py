"""Each start URL has its own reach, and a run that fails leaves the copy's settings alone."""

import pytest

from mirror import Copy, Crawler, Fetched, MirrorError
from mirror.assets.words import command_line
from mirror.cli.main import main
from tests.sites.copies import tree
from tests.sites.server import Reply, page


@pytest.fixture
def site(serve):
    links = {
        "/": ["/docs/", "/blog/", "/dead"],
        "/docs/": ["/", "/docs/api/a", "/docs/guide/b"],
        "/docs/api/a": ["/docs/api/deep"],
        "/blog/": ["/blog/post"],
        "/orphan": ["/", "/orphan/child"],
    }
    ends = ("/docs/api/deep", "/docs/guide/b", "/blog/post", "/orphan/child")
    links |= {path: [] for path in ends}
    return serve({path: page(*to, text=f"The page at {path}") for path, to in links.items()})


def reaches(folder):
    return {
        "/" + s.url.split("/", 3)[3]: (s.reach, s.level) for s in Copy(folder).settings().starts
    }


def updated(site, folder, **options):
    site.log.clear()
    assert Copy(folder).update(**options).exit_code == 0
    return set(site.asked)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("orphan", {"page": True}),
        ("", {"page": True}),
        ("docs/", {"no_parent": True}),
        ("", {"level": 1}),
    ],
)
def test_adding_a_part_never_narrows_the_copy(site, crawl, path, options):
    first = crawl(site)
    site.log.clear()
    added = crawl(site.url + path, **options)
    assert "/blog/post" not in site.asked and added.gone == 0 and added.status.whole
    assert added.home == first.folder / path / "index.html" and added.status.home == "index.html"
    assert {"/blog/post", f"/{path}"} <= updated(site, first.folder)


@pytest.mark.parametrize("path", ["", "blog/post"])
def test_a_page_does_not_stick(site, crawl, path):
    crawl(site.url + path, page=True)
    assert "docs/api/deep/index.html" in tree(crawl(site).folder)


def test_each_start_keeps_its_own_reach(site, crawl):
    crawl(site.url + "docs/", no_parent=True, level=1)
    crawl(site.url + "blog/", no_parent=True)
    folder = crawl(site.url + "orphan", page=True).folder
    assert reaches(folder) == {
        "/docs/": ("folder", 1),
        "/blog/": ("folder", 0),
        "/orphan": ("page", 0),
    }
    expected = {"/docs/", "/docs/api/a", "/docs/guide/b", "/blog/", "/blog/post", "/orphan"}
    assert updated(site, folder) == expected
    assert updated(site, folder, level=0) == expected | {"/docs/api/deep"}


def test_a_run_that_was_too_wide_can_be_narrowed(site, crawl):
    folder = crawl(site.url + "docs/", quota=1).folder
    assert crawl(site.url + "docs/", no_parent=True).status.whole
    assert reaches(folder) == {"/docs/": ("folder", 0)}


def test_a_page_does_not_finish_an_unfinished_copy(site, crawl):
    crawl(site, quota=1)
    summary = crawl(site.url + "orphan", page=True)
    assert summary.exit_code == 0 and not summary.status.finished
    assert Copy(summary.folder).update().status.whole


@pytest.mark.parametrize("path", ["dcos/", "dead", "busy"])
def test_a_wrong_start_url_changes_nothing(site, crawl, path):
    site.routes["/busy"] = Reply("busy", 503)
    copy = Copy(crawl(site).folder)
    before = copy.settings(), tree(copy.folder), copy.history(), copy.why("/dead")
    summary = crawl(site.url + path, no_parent=True, remove=["p"], headers=["Authorization: a b"])
    assert summary.exit_code == 8 and summary.status.whole and not summary.status.signed_in
    assert (copy.settings(), tree(copy.folder), copy.history(), copy.why("/dead")) == before
    assert f"/{path}" not in updated(site, copy.folder) - {"/dead"}


def test_a_dead_link_among_good_start_urls_is_not_remembered(site, crawl):
    summary = crawl([site.url, site.url + "dead"])
    assert summary.exit_code == 8 and list(reaches(summary.folder)) == ["/"]
    assert "/blog/post" in updated(site, summary.folder)


def test_an_added_page_that_the_site_drops_fails_no_update(site, crawl):
    crawl(site)
    copy = Copy(crawl(site.url + "orphan", page=True).folder)
    del site.routes["/orphan"]
    summary = copy.update()
    assert (summary.exit_code, summary.gone, summary.status.whole) == (0, 1, True)


def test_carrying_on_keeps_to_the_limit_on_pages(site, tmp_path):
    def stop(event):
        if isinstance(event, Fetched):
            crawler.stop()

    crawler = Crawler(site.url, directory=tmp_path, max_pages=3, on_event=stop)
    copy = Copy(crawler.go().folder)
    assert copy.update().status.pages == 3
    assert copy.update().status.whole


def test_a_dry_run_has_the_folders_under_the_start_url(site, crawl):
    sizes = crawl(site.url + "docs/", no_parent=True, dry_run=True).sizes
    found = {each.section: each.files for each in sizes}
    assert found == {"/docs/": 1, "/docs/api/": 2, "/docs/guide/": 1}


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["verfiy", "example.org"], "Did you mean `mirror verify`?"),
        (["-q", "update", "example.org"], "Did you mean `mirror update`?"),
        (["urls.txt"], "`mirror -i urls.txt`"),
        (["my list"], f"`{command_line('mirror', '-i', 'my list')}`"),
    ],
)
def test_a_word_that_is_no_host(tmp_path, monkeypatch, capsys, words, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my list").touch()
    assert main(words) == 2 and advice in capsys.readouterr().err


def test_each_setting_is_shown_and_can_be_taken_back(site, crawl, command):
    crawl(site, exclude_directories=["/blog"], remove=["p"], cut_dirs=0, level=2)
    copy = Copy(crawl(site.url + "orphan", page=True).folder)
    said = command("settings", copy.folder).stdout
    assert f"{site.url}  (the whole site, to a depth of 2)\n" in said
    assert f"{site.url}orphan  (this page only)\n" in said and "--exclude-directories /blog" in said

    with pytest.raises(MirrorError, match="not a start URL"):
        copy.forget("remove", "nonsense")
    assert "remove" in copy.settings().options
    names = ("exclude-directories", "remove", "level", f"{site.url}orphan")
    assert command("settings", copy.folder, *(f"--forget={name}" for name in names)).returncode == 0
    assert b"The page at" in tree(copy.folder)["index.html"]
    asked = updated(site, copy.folder)
    assert {"/blog/post", "/docs/api/deep"} <= asked and "/orphan" not in asked
    with pytest.raises(MirrorError, match="only start URL"):
        copy.forget(site.url)
