import base64
import gzip
import hashlib
import io
import json
import zipfile

import pytest
from warcio.archiveiterator import ArchiveIterator

from mirror.errors import DiskError, MirrorError, UsageError
from mirror.export.wacz import sort_key
from mirror.tools.export import export
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

HOME = page("/old", "/a?x=1", "/pic.png", "/dead", head="<title> A\n&amp; B </title>")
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
    with zipfile.ZipFile(export(folder, folder / "Site.ZIP")) as archive:
        archive.extractall(tmp_path / "unpacked")
    unpacked = tmp_path / "unpacked" / folder.name
    assert tree(unpacked) == expected
    assert (unpacked / "_mirror/report.html").is_file()
    assert not (unpacked / ".mirror").exists()
    assert not (unpacked / "_mirror/link").exists()


def test_a_warc_holds_the_originals_under_headers_that_fit_them(site, folder, tmp_path):
    data = export(folder, tmp_path / "new/site.warc.gz").read_bytes()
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
    with zipfile.ZipFile(export(folder, tmp_path / "site.wacz")) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        assert archive.getinfo("archive/data.warc.gz").compress_type == zipfile.ZIP_STORED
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


@pytest.mark.parametrize("extension", [".zip", ".warc.gz", ".wacz"])
def test_a_damaged_copy_never_replaces_a_good_export(folder, tmp_path, extension):
    good = export(folder, tmp_path / f"site{extension}").read_bytes()
    (folder / "pic.png").write_bytes(png()[::-1])
    with pytest.raises(MirrorError, match=r"pic\.png"):
        export(folder, tmp_path / f"site{extension}")
    assert (tmp_path / f"site{extension}").read_bytes() == good
    assert (tmp_path / f"site.incomplete{extension}").stat().st_size
    assert not list(tmp_path.glob("*.part"))


def test_targets_that_cannot_be_used(folder, tmp_path):
    (tmp_path / "folder.zip").mkdir()
    (tmp_path / "file").touch()
    for target in (tmp_path / "a.tar", tmp_path / "folder.zip", folder / ".mirror/a.zip"):
        with pytest.raises(UsageError):
            export(folder, target)
    with pytest.raises(DiskError):
        export(folder, tmp_path / "file/a.zip")


def test_the_command(folder, command, tmp_path):
    result = command("export", folder, "a.zip")
    assert (result.returncode, result.stdout[:11]) == (0, "Wrote a.zip")
    assert zipfile.is_zipfile(tmp_path / "a.zip")
