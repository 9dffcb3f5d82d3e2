import json

import pytest

from mirror.cli.main import main
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store
from mirror.verify.check import verify
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect


def found(folder, group="lost"):
    with Snapshot.read(folder) as copy:
        return {(each.kind, each.subject) for each in verify(copy).findings if each.group == group}


def meta(folder):
    with Snapshot.read(folder) as copy:
        kept = [getattr(copy.facts, key) for key in ("state", "round", "gone", "latest_starts")]
        return kept, list(copy.skips)


def repair(folder, *words):
    return main(["verify", str(folder), "--repair", *words])


def convert_wrongly(folder, url, old, new):
    """Leave a file as a faulty converter would have: wrong, but with the right digest."""
    with Store.open(folder) as store:
        capture = store.captures.get(url)
        data = (folder / capture.path).read_bytes()
        assert old in data
        store.put(store.write(capture, data.replace(old, new)), store.captures.links(url))


@pytest.fixture
def site(serve):
    head = "<link rel=stylesheet href=/a.css>"
    return serve(
        {
            "/": page("a#here", "old", "dead", "https://elsewhere.example/", "b.bin", head=head),
            "/a": '<h1 id="here">A</h1><img src="/p.png"><a href="/#nowhere">x</a>',
            "/old": redirect("/a", 301),
            "/a.css": "p { background: url(q.png) }",
            "/p.png": png(),
            "/q.png": png(9),
            "/b.bin": b"0123456789",
        }
    )


def test_the_sites_own_faults_leave_a_copy_whole(site, crawl):
    folder = crawl(site).folder
    assert found(folder) == set()
    assert found(folder, "site") == {
        ("failed", site.url + "dead"),
        ("anchor", "index.html#nowhere"),
    }
    assert found(folder, "network") == {("host", "elsewhere.example")}


def test_damage_is_named_and_only_the_gaps_are_fetched(site, crawl, capsys):
    folder = crawl(site).folder
    before, state = tree(folder), meta(folder)
    (folder / "p.png").unlink()
    (folder / "a/index.html").write_bytes(before["a/index.html"][:9])
    (folder / "b.bin").write_bytes(b"9876543210")
    assert main(["verify", str(folder), "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    lost = {each["subject"]: each["kind"] for each in result["findings"] if each["group"] == "lost"}
    assert lost == {"p.png": "missing", "a/index.html": "cut-short", "b.bin": "altered"}
    assert result["whole"] is False
    site.log.clear()
    assert repair(folder) == 0
    assert sorted(site.asked) == ["/b.bin", "/p.png"]
    assert (tree(folder), meta(folder)) == (before, state)
    assert (folder / ".mirror/replaced/b.bin").read_bytes() == b"9876543210"


def test_a_repair_keeps_every_edit_that_it_replaces(site, crawl):
    folder = crawl(site).folder
    for edit in ("first", "second"):
        (folder / "a.css").write_text(edit)
        assert repair(folder) == 0
    kept = (folder / ".mirror/replaced").rglob("a.css")
    assert sorted(file.read_text() for file in kept) == ["first", "second"]


def test_verify_and_the_report_agree_that_a_depth_limit_cuts_a_copy(serve, crawl):
    summary = crawl(serve({"/": page("a"), "/a": page("b"), "/b": page()}), level=1)
    with Snapshot.read(summary.folder) as copy:
        assert verify(copy).cut == 1
    assert "not whole" in summary.report.read_text()


def test_converted_files_are_mended_with_no_network(site, crawl):
    folder = crawl(site).folder
    before = tree(folder)
    (folder / "index.html").unlink()
    (folder / "a.css").write_text("edited")
    site.log.clear()
    assert repair(folder) == 0
    assert (tree(folder), site.log) == (before, [])


def test_a_repair_that_cannot_reach_the_site_changes_nothing(site, crawl):
    folder = crawl(site).folder
    picture = (folder / "p.png").read_bytes()
    (folder / "p.png").unlink()
    before, state = tree(folder), meta(folder)
    site.close()
    assert repair(folder) == 1
    assert (tree(folder), meta(folder)) == (before, state)
    assert found(folder) == {("missing", "p.png")}
    (folder / "p.png").write_bytes(picture)
    assert found(folder) == set()


def test_a_failed_fetch_is_a_gap_that_repair_fills(serve, crawl):
    site = serve({"/": page("a"), "/a": Reply(status=500), "/b": page()})
    folder = crawl(site, tries=1).folder
    assert found(folder) == {("failed", site.url + "a")}
    site.routes["/a"] = page("b")
    site.log.clear()
    assert repair(folder) == 0
    assert site.asked == ["/a", "/b"]
    assert 'href="a/index.html"' in (folder / "index.html").read_text()


def test_an_old_failure_counts_only_while_something_links_to_it(serve, crawl):
    site = serve({"/": page("a"), "/a": Reply(status=500), "/other": page()})
    folder = crawl(site, tries=1).folder
    crawl(site.url + "other")
    assert found(folder) == {("failed", site.url + "a")}
    site.routes["/"] = page()
    crawl(site, accept_changes=True)
    assert found(folder) == set()


def test_a_failed_update_leaves_no_gap(site, crawl):
    crawl(site)
    site.routes["/a"] = Reply(status=500)
    folder = crawl(site, tries=1).folder
    assert (found(folder), found(folder, "warning")) == (set(), {("failed", site.url + "a")})


def test_an_unfinished_run_is_finished(serve, crawl):
    site = serve({f"/{n or ''}": page(str(n + 1), text="x" * 500) for n in range(20)})
    folder = crawl(site, quota=1000).folder
    assert found(folder) == {("unfinished", site.origin)}
    assert repair(folder) == 0
    assert len(tree(folder)) == 20


def test_repair_keeps_to_the_copys_limit_and_takes_a_login(serve, crawl):
    def guarded(request):
        return png() if request.headers.get("X-Key") == "k" else Reply(status=403)

    site = serve({"/": '<img src="p.png"><a href="a">a</a>', "/a": page(), "/p.png": guarded})
    folder = crawl(site, max_pages=1, headers=["X-Key: k"]).folder
    (folder / "p.png").unlink()
    assert repair(folder) == 1
    assert repair(folder, "--header", "X-Key: k") == 0
    assert tree(folder).keys() == {"index.html", "p.png"}


def test_a_lost_original_is_fetched_again(site, crawl):
    folder = crawl(site).folder
    with Store.open(folder) as store:
        digest = store.captures.get(site.url + "a").digest
        store.originals.drop(digest)
        store.originals.put(digest, b"rotten")
    assert found(folder) == {("original", site.url + "a")}
    site.log.clear()
    assert repair(folder) == 0
    assert site.asked == ["/a"]


def test_a_file_that_nothing_links_to_any_more_is_fetched_too(site, crawl):
    crawl(site)
    site.routes["/"] = page()
    folder = crawl(site, accept_changes=True).folder
    (folder / "b.bin").unlink()
    assert repair(folder) == 0
    assert (folder / "b.bin").read_bytes() == b"0123456789"


def test_what_scripts_need_is_checked_and_rebuilt(serve, crawl):
    site = serve({"/": "<script>fetch('/a.json').then(show)</script>", "/a.json": "[1]"})
    folder = crawl(site).folder
    (sidecar,) = (folder / "_mirror/data").iterdir()
    files = [sidecar, folder / "_mirror/runtime.js", folder / "_mirror/files.js"]
    before = [file.read_bytes() for file in files]
    files[0].write_text("edited")
    files[1].write_bytes(before[1][:100])
    files[2].unlink()
    assert found(folder) == {
        ("altered", f"_mirror/data/{sidecar.name}"),
        ("altered", "_mirror/runtime.js"),
        ("missing", "_mirror/files.js"),
    }
    assert repair(folder) == 0
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("site_is_up", [True, False])
def test_damage_does_not_spread_to_what_is_made_from_a_file(serve, crawl, site_is_up):
    home = "<p style='mask:url(m.png)'><script>fetch('/a.json').then(show)</script>"
    site = serve({"/": home, "/a.json": "[1]", "/m.png": png()})
    folder = crawl(site).folder
    made = [*(folder / "_mirror/data").iterdir(), folder / "index.html"]
    before = [file.read_bytes() for file in made]
    (folder / "a.json").write_text("[2]")
    (folder / "m.png").write_bytes(png()[::-1])
    assert found(folder) == {("altered", "a.json"), ("altered", "m.png")}
    if site_is_up:
        for file in made:
            file.unlink()
    else:
        site.close()
    assert repair(folder) == (not site_is_up)
    assert [file.read_bytes() for file in made] == before


def test_a_file_that_two_urls_share(serve, crawl):
    site = serve({"/": page("a//b.bin", "a/b.bin"), "/a//b.bin": "same", "/a/b.bin": "same"})
    folder = crawl(site).folder
    before = tree(folder)
    (folder / "a/b.bin").unlink()
    assert repair(folder) == 0
    assert tree(folder) == before


@pytest.mark.parametrize("links", [("d/", "d/index.html"), ("d/index.html", "d/")])
def test_a_page_with_scripts_that_two_urls_share_is_whole(serve, crawl, links):
    twin = page("/", head="<script>go()</script>")
    site = serve({"/": page(*links), "/d/": twin, "/d/index.html": twin})
    folder = crawl(site, jobs=1).folder
    assert found(folder) == set()
    assert 'data-url="/d/"' in (folder / "d/index.html").read_text()
    written = (folder / "d/index.html").stat().st_ino
    assert crawl(site, jobs=1).notices == ()
    assert (folder / "d/index.html").stat().st_ino == written

    site.routes["/d/"] = twin + "<p>New"
    assert crawl(site, jobs=1).notices == ()
    assert found(folder) == set()


@pytest.mark.parametrize(
    ("path", "old", "new", "problem"),
    [
        ("a", "../p.png", "p.png", ("link", "a/p.png")),
        ("a", "../p.png", "/p.png", ("link", "/p.png")),
        ("a", "../p.png", "../../p.png", ("link", "../../p.png")),
        ("a", "../p.png", "{site}p.png", ("link", "{site}p.png")),
        ("a", "../p.png", "about:invalid#{site}p.png", ("link", "{site}p.png")),
        ("a", "../p.png", "../_mirror/x.js", ("missing", "_mirror/x.js")),
        ("a", 'id="here"', "", ("anchor", "a/index.html#here")),
        ("a.css", "q.png", "Q.gif", ("link", "Q.gif")),
        ("", "a/index.html#", "a/#", ("link", "a/")),
    ],
)
def test_a_faulty_conversion_is_seen_and_redone(site, crawl, path, old, new, problem):
    folder = crawl(site).folder
    convert_wrongly(folder, site.url + path, old.encode(), new.format(site=site.url).encode())
    assert found(folder) == {(problem[0], problem[1].format(site=site.url))}
    assert repair(folder) == 0


def test_what_only_looks_like_a_broken_link_is_not(serve, crawl):
    text = """<title><a href="x"></title><textarea><img src="x.png"></textarea>
        <!-- <a href="x"> --><a href="javascript:go()">a</a><a href="mailto:a@b.c">a</a>
        <a href="file:///etc/x">a</a><a href="http://">a</a><a href="//[">a</a><a href>a</a>
        <a href="#top">a</a><a href="#/route">a</a><a href="#caf%C3%A9" name="café">a</a>
        <a href="b c.html" href="x">a</a><a href="100%25.html#:~:text=a">a</a>
        <img src="gone.png" srcset="data:image/gif;base64,AA 1x"><a href="plain.css">a</a>
        <img src="https://cdn.example/p.png"><svg><use href="#i"/></svg>"""
    routes = {"/": text, "/b%20c.html": "<p>", "/100%25.html": "<p>", "/plain.css": "p{x:url(/y)}"}
    site = serve(routes)
    folder = crawl(site, external_assets=False).folder
    assert found(folder) == set()
    assert found(folder, "site") == {("failed", site.url + "gone.png")}
    assert found(folder, "network") == {("asset", "https://cdn.example/p.png")}


def test_what_the_user_left_out_is_no_loss(site, crawl):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /b.bin"
    folder = crawl(site, reject=["q.png"], remove=["h1"]).folder
    assert found(folder) == set()
    assert {("rule", site.url + "b.bin"), ("anchor", "a/index.html#here")} < found(
        folder, "left-out"
    )


def test_the_output_says_what_to_do(site, crawl, capsys):
    folder = crawl(site).folder
    assert main(["verify", str(folder)]) == 0
    assert capsys.readouterr().out.endswith("The copy is whole.\n")
    (folder / "p.png").unlink()
    assert main(["verify", str(folder)]) == 1
    printed = capsys.readouterr().out
    assert "Lost or damaged:\n  p.png: missing\n" in printed
    assert "mirror verify --repair" in printed
    assert main(["verify", str(folder), "-q"]) == 1
    assert capsys.readouterr() == ("", "mirror: p.png: missing\n")
