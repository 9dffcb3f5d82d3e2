import io
import random
import struct

import pytest
from PIL import Image

from mirror import Copy
from mirror.errors import UsageError
from tests.export import zims
from tests.sites.server import Reply, page, png, redirect

HOME = """<html lang="de-AT"><title>Ein Handbuch mit einem sehr langen Titel</title>
<link rel="icon" href="small.png"><link rel="apple-touch-icon" href="large.png">
<a href="z.html">z</a> <a href="old">old</a> <a href="film.mp4">film</a>
<code>&lt;a href="sample.html"&gt;</code><script>x = '&lt;a href="kept.html"'</script>"""
FILM = random.Random(1).randbytes(3 << 20)


def test_a_zim_holds_the_site_and_describes_it(serve, crawl, tmp_path):
    routes = {
        "/": HOME,
        "/z.html": page(head='<meta charset="utf-8"><title>Ärger</title>'),
        "/old": redirect("/z.html", 301),
        "/small.png": png(16, shade=0),
        "/large.png": png(96, shade=200),
        "/film.mp4": Reply(FILM, headers={"Content-Type": "video/mp4"}),
    }
    zim = zims.read(Copy(crawl(serve(routes)).folder).export(tmp_path / "a.zim").path)
    entries = zim.entries
    assert zim.name(entries[zim.name(zim.main)].redirect) == "C/index.html"
    assert zim.name(entries["C/old/index.html"].redirect) == "C/z.html"
    assert entries["C/film.mp4"][1:3] == ("video/mp4", FILM)
    assert b"href=&#34;sample" in entries["C/index.html"].body
    assert b'href="kept' in entries["C/index.html"].body
    assert entries["C/_mirror/runtime.js"].type == "text/javascript"
    listed = struct.iter_unpack("<I", entries["X/listing/titleOrdered/v1"].body)
    titles = [entries[zim.name(number)].title for (number,) in listed]
    assert titles == ["Ein Handbuch mit einem sehr langen Titel", "Search this site", "Ärger"]
    assert entries["M/Title"].body.decode() == "Ein Handbuch mit einem sehr l…"
    assert entries["M/Language"].body == b"deu"
    assert all(
        entries[f"M/{n}"].body for n in ("Name", "Creator", "Publisher", "Date", "Description")
    )
    icon = Image.open(io.BytesIO(entries["M/Illustration_48x48@1"].body))
    assert (icon.format, icon.size, icon.getpixel((24, 24))[0]) == ("PNG", (48, 48), 200)
    assert not [name for name, entry in entries.items() if str(tmp_path).encode() in entry.body]


def test_a_copy_with_no_page_is_refused(serve, crawl, tmp_path):
    folder = crawl(serve({"/a.png": png()}).url + "a.png").folder
    with pytest.raises(UsageError, match="main page"):
        Copy(folder).export(tmp_path / "to/a.zim")
    assert not list((tmp_path / "to").iterdir())
