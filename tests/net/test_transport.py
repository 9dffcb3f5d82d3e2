"""One test for each private name of urllib3 or http.client that net/ leans on."""

import gzip
import socket
import ssl
import sys
import threading
import time
import zlib

import brotli
import pytest
import trustme
from urllib3.response import zstd

from mirror import limits, urls
from mirror.model import Fault, Job
from mirror.net import download, transport
from mirror.net.client import Client
from mirror.options import Options
from mirror.store.spool import Spool
from tests.sites.faults import drip, head, noise, raw, stall
from tests.sites.resolver import resolver as resolver
from tests.sites.server import Reply

TEXT = noise(5000).hex().encode()
CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


@pytest.fixture
def connect(tmp_path):
    clients = []

    def make(url, **options):
        clients.append(client := Client(Options(**options), [urls.parse_typed(url)]))

        def get(path=""):
            return download.fetch(client, Job(url + path), Spool(tmp_path, url + path))

        get.client = client
        return get

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def tls():
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test", "localhost").configure_cert(context)
    with authority.cert_pem.tempfile() as file:
        yield context, file


@pytest.mark.parametrize("target", ["%7Eu/%41", "a%2fb?q=%e9", "100%", "a[1]?x[]=1", "a//b;p=1"])
def test_the_target_goes_out_as_a_browser_sends_it(serve, connect, target):
    site = serve()
    connect(site.url)(target)
    assert site.asked == ["/" + target]


def test_informational_answers_are_skipped_and_the_connection_is_kept(serve, connect):
    ports = []

    def answer(request):
        ports.append(request.client_address[1])
        request.wfile.write(head(100) + head(102) + head(103, Link="</a>"))
        return request.path

    get = connect(serve({"/a": answer, "/b": answer}).url)
    assert (get("a").content, get("b").content) == (b"/a", b"/b")
    assert ports[0] == ports[1]


@pytest.mark.parametrize("piece", [b"x", b"\r\n\r\nHTTP/1.1 103 More"])
def test_headers_have_a_deadline(serve, connect, piece):
    site = serve({"/": drip(b"HTTP/1.1 103 Hints\r\nLink: ", piece, 0.02)})
    assert connect(site.url, timeout=0.3)().fault is Fault.TIMEOUT


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.1 200 OK\r\n", head() + b"part of a body"])
@pytest.mark.parametrize("secure", [False, True])
def test_an_abort_wakes_the_reader_and_never_looks_like_success(serve, connect, tls, sent, secure):
    def answer(request):
        request.wfile.write(sent)
        threading.Timer(0.05, get.client.abort).start()
        request.server.closing.wait()

    site = serve({"/": answer}, tls=tls[0] if secure else None, host="localhost")
    get = connect(site.url, timeout=30, ca_certificate=tls[1])
    assert get().fault is Fault.BROKEN


def test_polling_for_an_abort_keeps_the_timeout(serve, connect, monkeypatch):
    monkeypatch.setattr(transport, "_MUST_POLL", True)
    monkeypatch.setattr(transport, "_POLL_SECONDS", 0.01)
    site = serve({"/late": lambda _: time.sleep(0.05) or "late", "/never": stall(head())})
    assert connect(site.url)("late").content == b"late"
    assert connect(site.url, timeout=0.1)("never").fault is Fault.TIMEOUT


def test_a_kept_connection_that_the_server_closed_is_no_failure(serve, connect):
    def once(request):
        request.count = getattr(request, "count", 0) + 1
        return "fine" if request.count == 1 else raw(b"")(request)

    get = connect(serve({"/": once}).url)
    assert get().content == get().content == b"fine"


def test_the_vetted_address_is_dialled_and_the_name_is_verified(
    serve, connect, resolver, tls, monkeypatch
):
    site, names = serve({"/": "secure"}, tls=tls[0]), []
    resolver.host("dead.test", serve(), "10.0.0.1")
    resolver.host("site.test", site, "10.0.0.2")

    def two_addresses(host, *args, **kwargs):
        names.append(host)
        hosts = ["dead.test", host] if host == "site.test" else [host]
        return [answer for each in hosts for answer in resolver.getaddrinfo(each, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", two_addresses)
    assert connect("https://site.test/", ca_certificate=tls[1])().content == b"secure"
    assert resolver.dialled == [("10.0.0.1", 443), ("10.0.0.2", 443)]
    assert names.count("site.test") == 1
    assert site.log[0].headers["Host"] == "site.test"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system verifies")
def test_authorities_are_not_loaded_for_each_connection(serve, connect, tls):
    site = serve({"/": Reply("x", headers={"Connection": "close"})}, tls=tls[0], host="localhost")
    get = connect(site.url, ca_certificate=tls[1])
    loads = []
    get.client._tls.get().load_verify_locations = lambda *args, **kwargs: loads.append(args)
    assert (get().content, get().content, loads) == (b"x", b"x", [])


@pytest.mark.parametrize("coding", CODINGS)
def test_a_compressed_body_is_whole_or_a_failure(serve, connect, coding):
    packed, headers = CODINGS[coding](TEXT), {"Content-Encoding": coding}
    bodies = {"/": packed, "/half": packed[: len(packed) // 2], "/most": packed[:-1], "/not": TEXT}
    get = connect(serve({path: Reply(body, headers=headers) for path, body in bodies.items()}).url)
    assert get().content == TEXT
    assert [get(path).fault for path in ("half", "most", "not")] == [Fault.BROKEN] * 3


@pytest.mark.parametrize("padding", [b"\n", bytes(9)])
def test_padding_after_gzip_is_ignored(serve, connect, padding):
    reply = Reply(gzip.compress(TEXT) + padding, headers={"Content-Encoding": "gzip"})
    assert connect(serve({"/": reply}).url)().content == TEXT


@pytest.mark.parametrize(
    "sent", [head(Content_Length=9) + b"1234", head(Transfer_Encoding="chunked") + b"4\r\n1234\r\n"]
)
def test_cut_framing_is_a_failure(serve, connect, sent):
    assert connect(serve({"/": raw(sent)}).url)().fault is Fault.BROKEN


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, lambda data: gzip.compress(data) + b"junk"])
def test_an_archive_called_encoded_is_saved_as_the_archive(serve, connect, wrap):
    archive = gzip.compress(noise(3 << 20), 0)
    reply = Reply(wrap(archive), headers={"Content-Encoding": "gzip", "Content-Type": None})
    assert connect(serve({"/a.tar.gz": reply}).url)("a.tar.gz").read() == archive


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
def test_a_bomb_is_refused_and_leaves_no_file(serve, connect, monkeypatch, tmp_path, coding):
    monkeypatch.setattr(limits, "COMPRESSION_FREE", 5 << 20)
    reply = Reply(CODINGS[coding](bytes(9 << 20)), headers={"Content-Encoding": coding})
    assert connect(serve({"/": reply}).url)().fault is Fault.LIMIT
    assert list(tmp_path.iterdir()) == []


def test_a_fast_stream_with_no_length_is_cut_by_its_size(serve, connect, monkeypatch):
    monkeypatch.setattr(limits, "UNSIZED_BODY", 100_000)
    site = serve({"/": drip(head(), bytes(10_000), 0)})
    assert connect(site.url)().fault is Fault.LIMIT


def test_a_trickle_that_would_take_for_ever_is_cut(serve, connect):
    site = serve({"/": drip(head(Content_Length=10**12), b"x", 0.02)})
    assert "too slow" in connect(site.url, timeout=0.4)().reason
