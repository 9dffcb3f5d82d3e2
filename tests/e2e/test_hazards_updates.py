"""A second run brings what changed, and nothing that goes wrong in it costs a good file."""

import pytest

from mirror import Crawler, Fetched
from tests.sites.copies import tree
from tests.sites.faults import colliding, hang_up, head, raw
from tests.sites.server import Reply, page, png, redirect

HUB = {"/": page("/hub"), "/hub": page("/x", "/y.png"), "/x": page(text="x"), "/y.png": png()}


def stamps(folder):
    return {name: (s := (folder / name).stat()).st_ino + s.st_mtime_ns for name in tree(folder)}


def test_changes_are_found_beneath_an_unchanged_page(serve, crawl):
    site = serve({"/": page("/a.php", "/later"), "/a.php": page(text="old")})
    assert f"{site.url}later".encode() in tree(crawl(site).folder)["index.html"]
    site.routes |= {"/a.php": page("/b.php", text="new"), "/b.php": page(), "/later": page()}
    site.log.clear()
    summary = crawl(site)
    files = tree(summary.folder)
    assert set(files) == {"index.html", "a.php.html", "b.php.html", "later/index.html"}
    assert b'href="later/index.html"' in files["index.html"] and b"new" in files["a.php.html"]
    assert sorted(site.asked) == ["/", "/a.php", "/b.php", "/later"]
    assert site.log[1].status == 304
    assert (summary.update, summary.added, summary.changed, summary.gone) == (True, 2, 1, 0)


def test_an_unchanged_site_costs_no_body_and_rewrites_no_file(serve, crawl):
    site = serve(colliding())
    before = stamps(crawl(site).folder)
    first = sorted(site.asked)
    site.log.clear()
    summary = crawl(site)
    assert sorted(site.asked) == first
    assert {entry.status for entry in site.log} == {301, 304, 404}
    assert stamps(summary.folder) == before
    assert (summary.added, summary.changed, summary.gone) == (0, 0, 0)


def test_a_server_with_no_validators_rewrites_no_file_either(serve, crawl):
    site = serve({path: Reply(body, headers={"ETag": None}) for path, body in HUB.items()})
    before = stamps(crawl(site).folder)
    assert stamps(crawl(site).folder) == before


@pytest.mark.parametrize(
    "fault",
    [raw(head(Content_Length=900) + b"<p>Cut"), hang_up, Reply("Oops", 500), Reply("No", 403)],
    ids=["cut", "closed", "500", "403"],
)
def test_a_failing_hub_keeps_itself_and_its_children(serve, crawl, fault):
    site = serve(HUB)
    before = tree(crawl(site).folder)
    site.routes |= {"/hub": fault, "/x": page(text="changed")}
    summary = crawl(site, prune=True)
    assert summary.exit_code != 0 and summary.pruned == 0
    assert tree(summary.folder) == before | {"x/index.html": page(text="changed").encode()}


def test_an_update_stopped_after_its_first_page_keeps_everything(serve, crawl, tmp_path):
    site = serve(HUB)
    before = tree(crawl(site).folder)

    def listen(event):
        if isinstance(event, Fetched):
            crawler.stop()

    crawler = Crawler(site.url, directory=tmp_path / "out", prune=True, on_event=listen)
    summary = crawler.go()
    assert (summary.exit_code, summary.gone) == (130, 0)
    assert "Nothing was pruned" in summary.notices[-1]
    assert tree(summary.folder) == before


def test_a_page_that_has_gone_is_kept_until_a_complete_prune(serve, crawl):
    site = serve(HUB)
    before = tree(folder := crawl(site).folder)
    del site.routes["/x"]
    summary = crawl(site)
    assert (summary.gone, summary.exit_code, tree(folder)) == (1, 0, before)
    site.routes["/y.png"] = Reply("Oops", 500)
    assert crawl(site, prune=True).pruned == 0
    site.routes["/y.png"] = HUB["/y.png"]
    assert crawl(site, prune=True, max_pages=1).pruned == 0
    assert tree(folder) == before

    (folder / "x" / "notes.txt").write_text("mine")
    assert crawl(site, prune=True).pruned == 1
    assert set(tree(folder)) == {"index.html", "hub/index.html", "y.png", "x/notes.txt"}
    assert f"{site.url}x".encode() in tree(folder)["hub/index.html"]


def test_prune_takes_what_is_unlinked_but_not_what_was_only_not_asked_for(serve, crawl):
    site = serve(HUB | {"/sitemap.xml": "", "/alone": page(text="alone")})
    entry = f"<url><loc>{site.url}alone</loc></url>"
    site.routes["/sitemap.xml"] = f"<urlset>{entry}</urlset>"
    folder = crawl(site, sitemaps=True).folder
    assert crawl(site, prune=True, level=1, sitemaps=False).pruned == 0
    site.routes["/"] = page()
    assert crawl(site, prune=True, accept_changes=True).pruned == 3
    assert set(tree(folder)) == {"index.html", "alone/index.html"}
    assert not (folder / "hub").exists()


def test_damaged_files_are_restored_and_the_users_are_left_alone(serve, crawl):
    site = serve(HUB | {"/x": page("/z.png"), "/z.png": png(9)})
    before = tree(folder := crawl(site).folder)
    for name in ("index.html", "y.png"):
        (folder / name).unlink()
    for name in ("hub/index.html", "z.png"):
        (folder / name).write_bytes(before[name][:10])
    (folder / "notes.txt").write_text("mine")
    assert tree(crawl(site, prune=True).folder) == before | {"notes.txt": b"mine"}


@pytest.mark.parametrize("parked", [False, True], ids=["maintenance", "parking"])
def test_a_site_that_redirects_everything_away_costs_nothing(serve, crawl, parked):
    site, elsewhere = serve(HUB), serve({"/": page(text="For sale")})
    before = tree(crawl(site).folder)
    site.routes = {"/robots.txt": "", "/closed": page(text="Back soon")}
    site.fallback = redirect(elsewhere.url, 301) if parked else redirect("/closed")
    summary = crawl(site, prune=True)
    assert tree(summary.folder).items() >= before.items()
    assert summary.home == summary.folder / "index.html"
