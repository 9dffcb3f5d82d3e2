import pytest

from mirror import MirrorError
from mirror.offline import security
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png

SCRIPTED = {
    "/": '<body onload="go()"><script src="a.js"></script><noscript><p>plain</p></noscript>',
    "/a.js": "location.hash; fetch('/d.json').then(show)",
    "/d.json": "1",
}


def added(folder):
    files = (path for path in (folder / "_mirror").rglob("*.js"))
    return sorted(path.parent.name if path.parent.name == "data" else path.name for path in files)


def test_a_page_with_no_scripts_gets_no_runtime_and_keeps_its_bytes(serve, crawl):
    body = (
        b"<!DOCTYPE html>\r\n<P CLASS=x>caf\xc3\xa9 &copy <meta charset=utf-8><A HREF='b.html'>\r\n"
    )
    summary = crawl(serve({"/": body, "/b.html": "b"}))
    assert tree(summary.folder)["index.html"] == body
    assert added(summary.folder) == ["guide.js"]


def test_the_script_mode_changes_with_no_network_and_changes_back(serve, crawl, command):
    site = serve(SCRIPTED)
    folder = crawl(site).folder
    adapted = tree(folder)
    assert added(folder) == ["data", "files.js", "guide.js", "runtime.js"]
    site.log.clear()

    assert command("convert", folder, "--scripts", "keep").returncode == 0
    assert tree(folder)["index.html"].decode() == SCRIPTED["/"]
    assert tree(folder)["a.js"].decode() == SCRIPTED["/a.js"]
    assert added(folder) == []

    command("convert", folder, "--scripts", "drop")
    assert (
        tree(folder)["index.html"]
        == security.policy_tag(restricts_forms=False).encode() + b"<body ><p>plain</p>"
    )

    command("convert", folder, "--scripts", "adapt")
    assert tree(folder) == adapted
    assert site.log == []


def test_a_crawl_with_another_mode_rebuilds_unchanged_pages(serve, crawl):
    site = serve(SCRIPTED)
    crawl(site)
    assert b"script" not in tree(crawl(site, scripts="drop").folder)["index.html"]


def test_convert_restores_altered_files_and_sidecars(serve, crawl, command):
    folder = crawl(serve(SCRIPTED)).folder
    files = [folder / "index.html", *(folder / "_mirror").rglob("*.js")]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.write_bytes(file.read_bytes().swapcase())
    command("convert", folder)
    assert [file.read_bytes() for file in files] == before


def test_remove_cuts_what_matches_and_nothing_else(serve, crawl):
    body = (
        "<p>a\r\n<div id=cookie><div>We <b>track</div></div><ul><li class=ad>x<li>y</ul><hr id=z>"
    )
    summary = crawl(serve({"/": body}), remove=["#cookie", "li.ad, #z"])
    assert tree(summary.folder)["index.html"] == b"<p>a\r\n<ul><li>y</ul>"


def test_a_bad_selector_is_refused_before_anything_is_fetched(serve, crawl):
    site = serve({"/": "a"})
    with pytest.raises(MirrorError, match="not a CSS selector"):
        crawl(site, remove=["div["])
    assert site.log == []


def test_guesses_are_no_failures_and_never_actions(serve, crawl):
    code = "a = '/gone.json'; b = '/broken.json'; c = '/shell.js'; fetch('/account/logout')"
    site = serve(
        {
            "/": f"<script>{code}</script>",
            "/broken.json": Reply(status=403),
            "/shell.js": Reply(page(), headers={"Content-Type": "text/html"}),
        }
    )
    summary = crawl(site)
    assert (summary.exit_code, summary.failures) == (0, ())
    assert sorted(site.asked) == ["/", "/broken.json", "/gone.json", "/shell.js"]
    assert list(tree(summary.folder)) == ["index.html"]


def test_a_mask_is_inlined_and_follows_its_file_in_an_update(serve, crawl):
    site = serve({"/": "<style>p{mask:url(m.png)}</style>", "/m.png": png(3)})
    first = tree(crawl(site).folder)["index.html"]
    assert b"mask:url(data:image/png;base64," in first
    site.routes["/m.png"] = png(4)
    assert tree(crawl(site).folder)["index.html"] != first


def test_a_script_that_is_only_linked_to_stays_exact(serve, crawl):
    files = {"/a.js": "location.href", "/a.css": "a{background:url(/x.png)}"}
    saved = tree(crawl(serve({"/": page("a.js", "a.css"), **files})).folder)
    assert {f"/{name}": saved[name].decode() for name in ("a.js", "a.css")} == files


def test_with_the_index_pages_rejected_every_file_stays_exact(serve, crawl, command):
    files = {"/a.html": '<script>location.href</script><a href="/b.svg">', "/b.svg": "<svg/>"}
    folder = crawl(serve({"/": page("a.html"), **files}), reject="index.html*").folder
    saved = tree(folder)
    assert command("verify", folder).returncode == 0
    assert {f"/{name}": data.decode() for name, data in saved.items()} == files


@pytest.mark.parametrize(("exist", "asked"), [(True, 900), (False, 100)])
@pytest.mark.slow
def test_wrong_guesses_are_bounded_and_right_ones_are_not(exist, asked, serve, crawl):
    names = [f"/data/{n}.json" for n in range(900)]
    site = serve({"/": f"<script>files = {names}</script>"} | dict.fromkeys(names * exist, "1"))
    crawl(site)
    assert len(site.asked) - 1 == asked
