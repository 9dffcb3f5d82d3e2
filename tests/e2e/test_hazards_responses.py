"""Servers that stall, lie, cut bodies short and push back."""

import gzip
import hashlib
import os
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import brotli
import pytest

from mirror.store.tree import digest_of
from tests.sites.copies import tree
from tests.sites.faults import drip, head, in_turn, noise, ranged, raw, stall, tag_of
from tests.sites.server import Reply, page

MEGABYTES = int(os.environ.get("MIRROR_LARGE_MB", "80"))
FILE, OTHER = noise(1000), noise(1000, seed=1)


def reasons(summary):
    return {failure.url.rpartition("/")[2]: failure.reason for failure in summary.failures}


def test_early_hints_do_not_shift_bodies(serve, crawl):
    def hinted(request):
        request.wfile.write(head(103, Link="</s.css>; rel=preload"))
        return f"body of {request.path}"

    site = serve({"/": page("/a.txt", "/b.txt", "/c.txt"), "/a.txt": hinted, "/b.txt": hinted})
    site.routes["/c.txt"] = hinted
    files = tree(crawl(site, jobs=1).folder)
    assert [files[f"{n}.txt"].decode() for n in "abc"] == [f"body of /{n}.txt" for n in "abc"]


@pytest.mark.parametrize(("name", "compress"), [("gzip", gzip.compress), ("br", brotli.compress)])
def test_a_cut_compressed_stream_is_a_failure(serve, crawl, name, compress):
    text = noise(20_000).hex().encode()
    packed, headers = compress(text), {"Content-Encoding": name}
    cut = Reply(packed[: len(packed) // 2], headers=headers)
    site = serve({"/": page("/cut.txt", "/whole.txt"), "/cut.txt": cut})
    site.routes["/whole.txt"] = Reply(packed, headers=headers)
    summary = crawl(site)
    assert set(tree(summary.folder)) == {"index.html", "whole.txt"}
    assert tree(summary.folder)["whole.txt"] == text
    assert (list(reasons(summary)), summary.exit_code) == (["cut.txt"], 4)


def test_silence_stalls_and_dripping_headers_time_out(serve, crawl):
    bad = {
        "/silent": stall(),
        "/stalls": stall(head(Content_Length=100) + b"12345"),
        "/drips": drip(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x", 0.05),
    }
    site = serve({"/": page(*bad, "/fine"), "/fine": page(), **bad})
    summary = crawl(site, timeout=1, tries=1)
    assert reasons(summary) == dict.fromkeys(["silent", "stalls", "drips"], "timed out")
    assert set(tree(summary.folder)) == {"index.html", "fine/index.html"}
    assert not [thread for thread in threading.enumerate() if thread.name == "mirror-worker"]


def test_endless_streams_are_cut_and_a_slow_file_is_not(serve, crawl):
    def slowly():
        yield head(Content_Length=len(FILE), Content_Type="application/octet-stream")
        for at in range(0, len(FILE), 25):
            time.sleep(0.06)
            yield FILE[at : at + 25]

    gzipped = head(Content_Encoding="gzip") + gzip.compress(b"")[:10]
    routes = {
        "/": "<audio src=/live></audio>" + page("/slow.bin", "/ticker", "/nothing", "/events"),
        "/live": drip(head(Content_Type="audio/mpeg"), noise(4000), 0.02),
        "/ticker": drip(head(Content_Type="text/html"), b"<p>tick", 0.02),
        "/nothing": drip(gzipped, b"\0\0\0\xff\xff", 0.02),  # Empty blocks.
        "/events": drip(head(Content_Type="text/event-stream"), b"data: 1\n\n", 0.02),
        "/slow.bin": raw(slowly),
    }
    summary = crawl(serve(routes), timeout=0.7, tries=1)
    assert set(reasons(summary)) == {"live", "ticker", "nothing", "events"}
    assert "cut off" in reasons(summary)["live"]
    assert tree(summary.folder).keys() == {"index.html", "slow.bin"}
    assert tree(summary.folder)["slow.bin"] == FILE


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.slow
def test_huge_files_are_exact_in_flat_memory(serve, tmp_path):
    """MIRROR_LARGE_MB=1024 runs it at a gigabyte each."""
    block, expected = noise(1 << 20), hashlib.sha256()
    for _ in range(MEGABYTES):
        expected.update(block)

    def huge(label):
        start = head(Content_Type=label, Content_Length=MEGABYTES << 20)
        return raw(lambda: [start, *[block] * MEGABYTES])

    files = {"/a.bin": huge("application/octet-stream"), "/b.dat": huge("text/html")}
    site = serve({"/": page(*files), "/small": page(), **files})
    script = (
        "import mirror, sys; mirror.Crawler(sys.argv[1], host_directory=False).go();"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    small, large = (
        int(subprocess.check_output([sys.executable, "-c", script, url], cwd=tmp_path))
        for url in (site.url + "small", site.url)
    )
    assert large - small < 40 * 1024
    for name in ("a.bin", "b.dat"):
        assert digest_of(tmp_path / name) == expected.hexdigest()
        (tmp_path / name).unlink()


def partial(body, start, etag):
    span = f"bytes {start}-{len(body) - 1}/{len(body)}"
    return Reply(body[start:], 206, {"Content-Range": span, "ETag": etag})


@pytest.mark.parametrize(
    ("retry", "current", "requests"),
    [
        (ranged(FILE), FILE, 2),
        (Reply(status=416), OTHER, 3),
        (partial(FILE, 256, tag_of(FILE)), FILE, 2),
        (partial(FILE, 600, tag_of(FILE)), FILE, 3),
        (Reply(OTHER), OTHER, 2),
        (partial(OTHER, 400, tag_of(OTHER)), OTHER, 3),
    ],
    ids=["206", "416", "206 from earlier", "206 from later", "200", "changed tag"],
)
def test_a_cut_download_ends_as_the_current_bytes(serve, crawl, retry, current, requests):
    site = serve({"/f.bin": in_turn(ranged(FILE, cut=400), retry, Reply(current))})
    assert tree(crawl(site.url + "f.bin").folder) == {"f.bin": current}
    assert len(site.asked) == requests
    assert site.log[2].headers["Range"] == "bytes=400-"
    assert site.log[2].headers["If-Range"] == tag_of(FILE)


def test_tries_do_not_count_while_a_download_gets_further(serve, crawl):
    site = serve({"/f.bin": ranged(FILE, cut=100)})
    assert tree(crawl(site.url + "f.bin", tries=2).folder) == {"f.bin": FILE}


def test_a_byte_for_each_request_is_not_getting_further(serve, crawl):
    site = serve({"/f.bin": in_turn(ranged(FILE, cut=400), ranged(FILE, cut=1))})
    assert crawl(site.url + "f.bin").exit_code == 4
    assert len(site.asked) == 4


@pytest.mark.parametrize("form", ["seconds", "date", "nonsense"])
def test_retry_after_pauses_the_whole_host(serve, crawl, form):
    paths = [f"/{name}.txt" for name in "abcdefghijklmnop"]
    site = serve({"/": page(*paths)})
    refusals = []

    def answer(request):
        now = time.monotonic()
        if len(site.asked) > 4 and (not refusals or now < refusals[0] + 0.9):
            refusals.append(now)
            dated = {"Retry-After": formatdate(time.time() + 2, usegmt=True)}
            plain = {"Retry-After": "1" if form == "seconds" else "soon"}
            return Reply("refusal", 503, dated) if form == "date" else Reply("refusal", 429, plain)
        return "content"

    site.fallback = answer
    summary = crawl(site, jobs=3)
    assert 1 <= len(refusals) <= 4  # Only those that were already on their way.
    assert [tree(summary.folder)[path[1:]] for path in paths] == [b"content"] * len(paths)
    assert summary.exit_code == 0
