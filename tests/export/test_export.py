import base64
import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from mirror import Copy
from mirror.errors import DiskError, MirrorError, UsageError
from mirror.export.formats import FORMATS
from mirror.export.wacz import sort_key
from tests.export import zims
from tests.sites.copies import tree
from tests.sites.resolver import resolver  # noqa: F401
from tests.sites.server import Reply, page, png, redirect

HOME = page(
    "/old",
    "/a?x=1",
    "/dead",
    text='Look <img src="/pic.png" alt="">',
    head="<title> A\n&amp; B </title>",
)
OFFER = 'attachment; filename="café.png"'.encode().decode("latin-1")


@pytest.fixture
def site(serve):
    packed = {"Content-Encoding": "gzip", "Set-Cookie": "token=hunter2", "X-Token": "hunter2"}
    return serve(
        {
            "/": Reply(gzip.compress(HOME.encode()), headers=packed),
            "/old": redirect("/a?x=1#part", 301),
            "/a?x=1": page("/"),
            "/pic.png": Reply(png(), headers={"Content-Disposition": OFFER}),
        }
    )


@pytest.fixture
def folder(site, crawl):
    return crawl(site, user="me", password="hunter2", headers=["X-Key: hunter2"]).folder


def responses(data):
    found = {}
    for record in ArchiveIterator(io.BytesIO(data), check_digests="raise"):
        body = record.raw_stream.read()
        assert record.rec_headers.protocol == "WARC/1.1"
        assert record.digest_checker.passed
        if record.rec_type == "response":
            found[record.rec_headers["WARC-Target-URI"]] = record.http_headers, body
    return found


def test_a_zip_holds_the_browsable_copy_and_nothing_else(folder, tmp_path):
    expected = tree(folder)
    (folder / "diary.txt").write_text("mine")
    (tmp_path / "secret").write_text("mine")
    (folder / "_mirror/link").symlink_to(tmp_path / "secret")
    with zipfile.ZipFile(Copy(folder).export(folder / "Site.ZIP").path) as archive:
        archive.extractall(tmp_path / "unpacked")
    unpacked = tmp_path / "unpacked" / folder.name
    assert tree(unpacked) == expected
    assert (unpacked / "_mirror/report.html").is_file()
    assert not (unpacked / ".mirror").exists()
    assert not (unpacked / "_mirror/link").exists()


def test_a_warc_holds_the_originals_under_headers_that_fit_them(site, folder, tmp_path):
    data = Copy(folder).export(tmp_path / "new/site.warc.gz").path.read_bytes()
    found = responses(data)
    assert found.keys() == {site.origin + path for path in site.routes}
    assert found[site.url][1] == HOME.encode()
    assert found[site.url + "pic.png"][1] == png()
    for headers, body in found.values():
        assert headers["Content-Length"] == str(len(body))
        assert headers["Content-Encoding"] is None
    moved = found[site.url + "old"][0]
    assert (moved.get_statuscode(), moved["Location"]) == ("301", site.url + "a?x=1#part")
    plain = gzip.decompress(data)
    assert OFFER.encode("latin-1") in plain
    assert b"hunter2" not in plain
    assert base64.b64encode(b"me:hunter2") not in plain


def test_a_wacz_indexes_its_warc_and_lists_its_pages(site, folder, tmp_path):
    with zipfile.ZipFile(Copy(folder).export(tmp_path / "site.wacz").path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        assert archive.getinfo("archive/data.warc.gz").compress_type == zipfile.ZIP_STORED
        # Without one, ReplayWeb.page takes the local header to have no extra field either.
        assert all(member.extra for member in archive.infolist())
    package = json.loads(members["datapackage.json"])
    assert len(package["resources"]) == 3
    for resource in [*package["resources"], json.loads(members["datapackage-digest.json"])]:
        assert resource["hash"] == "sha256:" + hashlib.sha256(members[resource["path"]]).hexdigest()
    lines = members["indexes/index.cdx"].decode().splitlines()
    assert lines == sorted(lines)
    assert len(lines) == len(site.routes)
    for entry in (json.loads(line.split(" ", 2)[2]) for line in lines):
        record = members["archive/data.warc.gz"][int(entry["offset"]) :][: int(entry["length"])]
        assert list(responses(record)) == [entry["url"]]
    _, *pages = map(json.loads, members["pages/pages.jsonl"].splitlines())
    titles = {each["url"]: each["title"] for each in pages}
    assert titles == {site.url: "A & B", site.url + "a?x=1": site.url + "a?x=1"}


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.example.org/", "org,example)/"),
        ("http://docs.example.org:8080/A/b/?z=1&a=2", "org,example,docs:8080)/a/b?a=2&z=1"),
        ("http://example.org/a//b%7Ec%20d%2Fe?q=%C3%A9", "org,example)/a/b~c%20d/e?q=%c3%a9"),
    ],
)
def test_index_keys(url, key):
    assert sort_key(url) == key


@pytest.mark.parametrize("extension", [row.suffix for row in FORMATS.values() if row.suffix])
def test_a_damaged_copy_never_replaces_a_good_export(folder, tmp_path, extension):
    good = Copy(folder).export(tmp_path / f"site{extension}").path.read_bytes()
    (folder / "pic.png").write_bytes(png()[::-1])
    with pytest.raises(MirrorError, match=r"pic\.png"):
        Copy(folder).export(tmp_path / f"site{extension}")
    assert (tmp_path / f"site{extension}").read_bytes() == good
    assert (tmp_path / f"site.incomplete{extension}").stat().st_size
    assert not list(tmp_path.glob("*.part"))


def test_targets_that_cannot_be_used(folder, tmp_path):
    (tmp_path / "folder.zip").mkdir()
    (tmp_path / "file").touch()
    for target in (tmp_path / "a.odd", tmp_path / "folder.zip", folder / ".mirror/a.zip"):
        with pytest.raises(UsageError):
            Copy(folder).export(target)
    with pytest.raises(DiskError):
        Copy(folder).export(tmp_path / "file/a.zip")


def test_a_page_is_found_with_and_without_www(serve, crawl, resolver, tmp_path):  # noqa: F811
    twin = "http://www.a.test"
    routes = {"/": page("/a", f"{twin}/a", f"{twin}/old"), "/a": page(), "/old": redirect("/a")}
    resolver.host("a.test", site := serve(routes))
    resolver.host("www.a.test", site)
    found = responses(
        Copy(crawl("http://a.test/").folder).export(tmp_path / "a.warc.gz").path.read_bytes()
    )
    for url in ("http://a.test/a", f"{twin}/a", f"{twin}/old"):
        for _ in range(3):
            url = found[url][0]["Location"] or url
        assert found[url][1] == page().encode()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name")
def test_a_zip_of_a_folder_whose_name_is_not_unicode(folder, tmp_path):
    renamed = folder.rename(tmp_path / os.fsdecode(b"caf\xe9"))
    with zipfile.ZipFile(Copy(renamed).export(tmp_path / "a.zip").path) as archive:
        assert "caf_/index.html" in archive.namelist()


def test_a_folder_takes_another_format_but_not_every_folder_will_do(folder, tmp_path):
    out = Copy(folder).export(tmp_path / "to/out", format="site").path
    assert Copy(folder).export(out, format="markdown").path == out
    assert not (out / "index.html").exists()
    for target in (folder, folder / "site", tmp_path, out / "index.md", tmp_path / "a.zip"):
        with pytest.raises(UsageError):
            Copy(folder).export(target, format="site")
    assert list(out.parent.iterdir()) == [out]


def test_a_stopped_export_leaves_the_earlier_one(folder, tmp_path):
    def stop(stage, done, total):
        if stage in ("Indexing", "Packing"):
            raise KeyboardInterrupt

    written = tree(out := Copy(folder).export(tmp_path / "to/out", format="markdown").path)
    for target, name in ((out, "site"), (out.with_suffix(".zim"), "zim")):
        with pytest.raises(KeyboardInterrupt):
            Copy(folder).export(target, format=name, progress=stop)
    assert tree(out) == written
    assert list(out.parent.iterdir()) == [out]


def test_only_a_draft_that_nobody_is_writing_is_removed(folder, tmp_path):
    script = (
        "import sys; from mirror import Copy;"
        "Copy(sys.argv[1]).export(sys.argv[2], format='site', progress=lambda *_: input('ready'))"
    )
    command = [sys.executable, "-c", script, folder, tmp_path / "to/slow"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as slow:
        assert slow.stdout.read(5) == b"ready"
        out = Copy(folder).export(tmp_path / "to/a.zip").path
        assert len(list(out.parent.glob("*.part"))) == 1
        slow.kill()
    Copy(folder).export(out)
    assert list(out.parent.iterdir()) == [out]


def test_an_earlier_run_in_each_format(serve, crawl, tmp_path):
    site = serve({"/": page(text='Once upon <img src="a.png">'), "/a.png": png(3)})
    crawl(site)
    site.routes |= {"/": page(text='Later on <img src="a.png">'), "/a.png": png(4)}
    folder = crawl(site).folder
    for row in FORMATS.values():
        out = Copy(folder).export(tmp_path / f"{row.name}{row.suffix}", format=row.name, at=1).path
        held = b"".join(contents(out))
        assert (b"Once upon" in held, png(3) in held) == (True, True), row.name
        assert (b"Later on" in held, png(4) in held) == (False, False), row.name
    with pytest.raises(UsageError, match="Run 3"):
        Copy(folder).export(tmp_path / "a.zip", at=3)


@pytest.mark.parametrize("row", FORMATS.values(), ids=FORMATS)
def test_a_section_in_each_format(serve, crawl, tmp_path, row, monkeypatch):
    monkeypatch.setenv("MIRROR_BROWSER", "none")
    routes = {
        "/": page("/docs/", "/docs2", text='Yonder <img src="/out.png">'),
        "/docs2": page(text="Yonder too"),
        "/docs/": page("/", "/docs/a", text='Hither <img src="/in.png">'),
        "/docs/a": page("/docs2", text="Deeper"),
        "/in.png": png(3),
        "/out.png": png(4),
    }
    copy, out = Copy(crawl(serve(routes)).folder), tmp_path / f"part{row.suffix}"
    held = b"".join(contents(copy.export(out, format=row.name, section="/docs").path))
    assert (b"Hither" in held, png(3) in held, b"Deeper" in held) == (
        True,
        True,
        not row.is_one_page,
    )
    assert (b"Yonder" in held, png(4) in held) == (False, False)
    held = b"".join(contents(copy.export(out, format=row.name, page="/").path))
    assert (b"Yonder" in held, b"Hither" in held) == (True, False)
    with pytest.raises(UsageError, match="no page at or under /doc"):
        copy.export(out, format=row.name, section="/doc")


def contents(out):
    if out.suffix == ".html":
        html = out.read_bytes()
        return [html, *map(base64.b64decode, re.findall(rb"base64,([\w+/=]+)", html))]
    if out.is_dir():
        return [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    if out.suffix == ".zim":
        return [entry.body for entry in zims.read(out).entries.values()]
    if out.suffix == ".gz":
        return [gzip.decompress(out.read_bytes())]
    assert zipfile.is_zipfile(out), f"`contents` cannot read {out.suffix} yet"
    with zipfile.ZipFile(out) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return [gzip.decompress(data) if name[-3:] == ".gz" else data for name, data in members.items()]


def test_the_command(folder, command, tmp_path):
    result = command("export", folder, "a.zip")
    assert (result.returncode, result.stdout[:11]) == (0, "Wrote a.zip")
    assert zipfile.is_zipfile(tmp_path / "a.zip")
