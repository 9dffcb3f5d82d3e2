import contextlib
import gzip
import io
import json
import socket
import zipfile

import pytest

from mirror import Copy, Crawler, MirrorError
from mirror.library.fill import Filler
from mirror.model import Use
from mirror.results.status import Action
from mirror.ui import form
from tests.archives import warcs
from tests.archives.warcs import SITE, message, record, response, write
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

TEXT = {"Content-Type": "text/plain"}
THREE_PAGES = [
    response("/", page("a.html", "b.html", text="front")),
    response("/a.html", page(text="first")),
    response("/b.html", page(text="second")),
]


@pytest.fixture
def restore(tmp_path, monkeypatch):
    """Make a copy with the network off. `restore.notices` has what the run said."""

    def run(*starts, **options):
        def listen(event):
            run.notices += getattr(event, "message", "")

        def refuse(*_):
            pytest.fail("The network was used.")

        with monkeypatch.context() as patch:
            patch.setattr(socket, "getaddrinfo", refuse)
            return Crawler(starts, directory=tmp_path / "back", on_event=listen, **options).go()

    run.notices = ""
    return run


def test_a_warc_becomes_a_whole_copy_with_its_dates(tmp_path, restore):
    file = write(
        tmp_path / "old.warc.gz",
        response("/robots.txt", "User-agent: *\nDisallow: /", headers=TEXT),
        *THREE_PAGES,
        response("/orphan.html", page(text="alone"), date="2016-01-02T00:00:00Z"),
    )
    summary = restore(file)
    assert sorted(tree(summary.folder)) == ["a.html", "b.html", "index.html", "orphan.html"]
    assert summary.status.whole
    dates = "It comes from old.warc.gz, and was captured between 2015-06-01 and 2016-01-02."
    assert dates in summary.report.read_text("utf-8")
    assert Copy(summary.folder).update().gone == 0


def test_bodies_are_decoded_however_they_were_recorded(tmp_path, restore):
    packed = gzip.compress(b"words")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    as_gzip = {**TEXT, "Content-Encoding": "gzip"}
    same = {"Payload_Digest": warcs.digest(packed)}
    first = write(
        tmp_path / "1.warc",
        response("/", page()),
        response("/chunked.txt", chunked, headers={**as_gzip, "Transfer-Encoding": "chunked"}),
        record("revisit", f"<{SITE}/again.txt>", message("HTTP/1.1 200 OK", TEXT), **same),
        response("/decoded.txt", "words", headers=as_gzip),
        response("/cut.txt", "wor", headers={**TEXT, "Content-Length": 5}),
    )
    second = write(tmp_path / "2.warc.gz", response("/packed.txt", packed, headers=as_gzip))
    files = tree(restore(first, second).folder)
    del files["index.html"]
    names = ("chunked.txt", "again.txt", "decoded.txt", "packed.txt")
    assert files == dict.fromkeys(names, b"words")


def test_the_newest_good_capture_wins_under_any_alias(tmp_path, restore):
    secure = "https://www.gone.example"
    file = write(
        tmp_path / "old.warc",
        response("/", page("a.txt")),
        response("/a.txt", status=301, headers={"Location": f"{secure}/a.txt"}),
        response("/a.txt", "old", headers=TEXT, site=secure, date="2014-01-01T00:00:00Z"),
        response("/a.txt", "new", headers=TEXT, site=secure, date="2015-01-01T00:00:00Z"),
        response("/a.txt", "busy", 503, site=secure, date="2016-01-01T00:00:00Z"),
    )
    assert tree(restore(file).folder)["a.txt"] == b"new"


def test_what_the_archive_lacks_is_a_gap_and_a_dead_link_is_not(tmp_path, command):
    file = write(
        tmp_path / "old.warc",
        response("/", page("dead.html", "lost.html", "busy.html")),
        response("/dead.html", "Not found", 404),
        response("/busy.html", "Later", 503),
    )
    done = command(file.name)
    assert done.returncode == 0
    assert "The archive lacks 2 pages of the site." in done.stdout
    assert "live site either: 1\n" in done.stdout
    assert Copy(tmp_path / "gone.example").status().next_step.action is Action.READ


@pytest.mark.parametrize("name", ["old.warc", "old.warc.gz"])
def test_a_cut_file_gives_what_it_holds(tmp_path, restore, name):
    whole = write(tmp_path / name, *THREE_PAGES[:2]).stat().st_size
    file = write(tmp_path / name, *THREE_PAGES)
    file.write_bytes(file.read_bytes()[:-30])
    assert sorted(tree(restore(file).folder)) == ["a.html", "index.html"]
    assert f"{name} is cut or damaged at byte {whole:,}." in restore.notices


def test_reading_goes_on_after_a_damaged_record(tmp_path, restore, capfd):
    members = [bytearray(gzip.compress(each)) for each in THREE_PAGES]
    members[1][-40] ^= 0xFF
    (file := tmp_path / "old.warc.gz").write_bytes(b"".join(members))
    assert sorted(tree(restore(file).folder)) == ["b.html", "index.html"]
    assert f"damaged at byte {len(members[0]):,}." in restore.notices
    assert capfd.readouterr() == ("", "")


def test_a_file_that_was_compressed_as_a_whole(tmp_path, restore):
    (file := tmp_path / "old.warc.gz").write_bytes(gzip.compress(b"".join(THREE_PAGES)))
    assert len(tree(restore(file).folder)) == 3
    assert "damaged" not in restore.notices


def wacz(compression):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as package:
        package.writestr("archive/1.warc.gz", warcs.compressed(THREE_PAGES[:2]))
        package.writestr("archive/2.warc", THREE_PAGES[2])
        pages = [{"format": "json-pages-1.0"}, {"url": f"{SITE}/a.html"}]
        package.writestr("pages/pages.jsonl", "\n".join(map(json.dumps, pages)))
    return data.getvalue()


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wacz_names_its_start_page(tmp_path, restore, compression):
    (file := tmp_path / "old.wacz").write_bytes(wacz(compression))
    summary = restore(file)
    assert (summary.status.url, summary.status.pages) == (f"{SITE}/a.html", 3)
    assert "damaged" not in restore.notices


def test_a_cut_wacz_gives_what_it_holds(tmp_path, restore):
    data = wacz(zipfile.ZIP_STORED)
    (file := tmp_path / "old.wacz").write_bytes(data[: data.index(b"archive/2.warc")])
    assert restore(file).status.pages == 2
    assert "old.wacz is cut or damaged" in restore.notices


def test_several_sites_are_listed_and_one_can_be_named(tmp_path, command):
    other = response("/docs/", page(text="other"), site="http://other.example")
    write(tmp_path / "old.warc", THREE_PAGES[0], other)
    refused = command("old.warc")
    assert refused.returncode == 2
    assert "gone.example (1 page), other.example (1 page)" in refused.stderr
    assert command("old.warc", "other.example").returncode == 0
    assert "docs/index.html" in tree(tmp_path / "other.example")


@pytest.mark.parametrize("content", [None, b"", b"not an archive", b"PK\3\4", b"\x1f\x8b\x08\0"])
def test_a_file_that_is_no_archive_is_refused(tmp_path, restore, content):
    file = tmp_path / "old.warc.gz"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(MirrorError, match=r"old\.warc\.gz"):
        restore(file)
    assert not (tmp_path / "back").exists()


def test_the_copy_never_turns_to_the_live_site(tmp_path, serve, restore):
    live = serve({"/": page(text="a new owner"), "/lost.html": page()})
    file = write(tmp_path / "old.warc", response("/", page("lost.html"), site=live.origin))
    copy = Copy(restore(file).folder)
    before = tree(copy.folder)
    copy.update()
    copy.update(forget=True)
    (copy.folder / "index.html").unlink()
    copy.repair()
    restore(live.url)
    moved = file.rename(tmp_path / "moved.warc")
    with pytest.raises(MirrorError, match="--archive"):
        copy.update()
    assert copy.update(archive=moved).exit_code == 0
    assert (tree(copy.folder), live.log) == (before, [])
    copy.update(archive="", forget=True, accept_changes=True)
    assert b"a new owner" in tree(copy.folder)["index.html"]


def test_an_archive_does_not_overwrite_a_copy_of_the_live_site(tmp_path, serve, crawl):
    live = serve({"/": page(text="today")})
    crawl(live)
    file = write(tmp_path / "old.warc", response("/", page(), site=live.origin))
    with pytest.raises(MirrorError, match="a copy of the live site"):
        crawl(file)


@pytest.mark.parametrize("name", ["site.warc.gz", "site.wacz"])
def test_our_own_export_gives_the_same_files(tmp_path, serve, crawl, restore, name):
    front = page("moved", "caf%C3%A9.html", "dead.html", head='<link rel=stylesheet href="s.css">')
    site = serve(
        {
            "/": front,
            "/s.css": "p { background: url(i.png) }",
            "/i.png": png(),
            "/moved": redirect("/docs/", 301),
            "/docs/": page("../", "?page=2"),
            "/docs/?page=2": page(text="two"),
            "/caf%C3%A9.html": page(text="café"),
        }
    )
    first = crawl(site).folder
    Copy(first).export(tmp_path / name)
    assert tree(restore(tmp_path / name).folder) == tree(first)


def test_a_browser_is_answered_from_the_archive(tmp_path, serve, crawl, tab):
    script = """<script>for (const n of [1, 2])
        fetch("/api", {method: "POST", headers: {"X-Edition": "e"}, body: JSON.stringify({n})})
        .then(r => r.json()).then(a => document.body.append(a.word))</script>"""

    def api(request):
        word = ["one", "two"][json.loads(request.body)["n"] - 1]
        return Reply(json.dumps({"word": word}), headers={"Content-Type": "application/json"})

    site = serve({"/": page(head=script), "/api": api})
    first = crawl(site, explore=True).folder
    Copy(first).export(tmp_path / "site.warc.gz")
    site.log.clear()
    again = crawl(tmp_path / "site.warc.gz", explore=True, directory=tmp_path / "back")
    assert (tree(again.folder), site.log) == (tree(first), [])
    tab.goto(again.home.as_uri())
    tab.wait_for_function("/onetwo|twoone/.test(document.body.innerText)")


def test_a_path_can_be_pasted_at_the_prompt_and_into_the_form(tmp_path, command):
    file = write(tmp_path / "my site.warc", *THREE_PAGES)
    assert command(input=f"'{file}'\n").returncode == 0
    assert len(tree(tmp_path / "gone.example")) == 3
    order = form.new(tmp_path / "shelf", {"address": f'"{file}"'})
    assert order.root == tmp_path / "shelf" / "gone.example"
    assert Crawler(order.site.starts, **order.site.options).go().status.pages == 3


def test_filling_asks_the_archive(tmp_path, serve, restore):
    live = serve({"/late.txt": "live"})
    file = write(
        tmp_path / "old.warc",
        response("/", page(), site=live.origin),
        response("/late.txt", "archived", headers=TEXT, site=live.origin),
    )
    folder = restore(file, level=1).folder
    assert "late.txt" not in tree(folder)
    with contextlib.closing(Filler(folder, {}, None)) as filler:
        filler.fetch(f"{live.origin}/late.txt", Use.LINK, "")
    assert (tree(folder)["late.txt"], live.log) == (b"archived", [])
