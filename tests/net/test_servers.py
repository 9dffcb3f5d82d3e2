"""Old and sloppy servers, and requests as a browser makes them."""

import socket
import ssl
import threading
import warnings

import pytest
import trustme

from mirror import limits
from mirror.errors import Exit
from mirror.net import tls, transport
from mirror.policy import robots
from tests.sites.copies import tree
from tests.sites.faults import raw
from tests.sites.resolver import resolver as resolver
from tests.sites.server import Reply, page, png, redirect
from tests.sites.system import needs_verifier

HOST = "localhost"  # Wine matches no certificate to an address.
CLOSE = {"Connection": "close"}


@pytest.fixture
def secure(tmp_path):
    """A server's context, and the options that trust it."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issued = authority.issue_cert(HOST, key_type=trustme.KeyType.RSA)
    issued.configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, {"ca_certificate": tmp_path / "ca.pem"}


def sent(site, name):
    return {entry.path: entry.headers[name] for entry in site.log if entry.path != "/robots.txt"}


@pytest.mark.parametrize("newest", [ssl.TLSVersion.TLSv1, ssl.TLSVersion.TLSv1_2])
def test_old_encryption_is_refused_until_the_named_flag_allows_it(serve, crawl, secure, newest):
    context, trust = secure
    context.set_ciphers("AES128-SHA:@SECLEVEL=0")
    with warnings.catch_warnings(action="ignore"):
        context.minimum_version = context.maximum_version = newest
    site = serve({"/": page()}, tls=context, host=HOST)
    refused = crawl(site, **trust)
    assert (refused.exit_code, site.log) == (Exit.TLS, [])
    assert "--secure-protocol=TLSv1 " in refused.failures[0].reason
    assert crawl(site, secure_protocol="TLSv1", **trust).files == 1


@needs_verifier
def test_allowing_old_encryption_does_not_trust_strangers(serve, crawl, secure):
    site = serve({"/": page()}, tls=secure[0], host=HOST)
    assert crawl(site, secure_protocol="TLSv1").exit_code == Exit.TLS


def test_handshakes_overlap_with_the_systems_store(serve, crawl, secure, monkeypatch):
    monkeypatch.setattr(tls, "_has_bundle", lambda: False)
    (context, trust), both = secure, threading.Barrier(2)
    site = serve({"/": Reply(page("/a", "/b"), headers=CLOSE), "/a": page(), "/b": page()})
    answer = site.finish_request

    def greet(connection, address):
        if "/" in site.asked:  # Answer neither hello until both have come.
            connection.recv(1, socket.MSG_PEEK)
            both.wait(10)
        with context.wrap_socket(connection, server_side=True) as wrapped:
            answer(wrapped, address)

    site.finish_request = greet
    assert crawl(f"https://{HOST}:{site.server_port}/", **trust).files == 3


@pytest.mark.parametrize(("slow", "tried"), [(False, "1222"), (True, "121")])
def test_a_silent_address_gets_a_moment_and_is_the_last_resort(
    serve, crawl, resolver, monkeypatch, slow, tried
):
    site, tries = serve(), []
    site.fallback = Reply(page(*["/a"] * (not slow)), headers={} if slow else CLOSE)
    resolver.host("one.test", site, "10.0.0.1")
    resolver.host("two.test", serve(tls=None) if slow else site, "10.0.0.2")
    connect = socket.socket.connect

    def both(host, *args, **kwargs):
        hosts = ["one.test", "two.test"] if host == "site.test" else [host]
        return [answer for each in hosts for answer in resolver.getaddrinfo(each, *args, **kwargs)]

    def dial(sock, target):
        tries.append(target[0][-1])
        if slow and target[0] == "10.0.0.2":
            raise ConnectionRefusedError
        if target[0] == "10.0.0.1" and sock.gettimeout() < 20:
            raise TimeoutError
        connect(sock, target)

    monkeypatch.setattr(socket, "getaddrinfo", both)
    monkeypatch.setattr(socket.socket, "connect", dial)
    assert crawl("http://site.test/", jobs=1).exit_code == 0
    assert "".join(tries) == tried


def test_idle_connections_are_bounded_over_all_hosts(serve, crawl, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_CONNECTIONS", 2)
    opened, counts, connect = [], [], transport._Hooks.connect

    def counting(connection):
        connect(connection)
        opened.append(connection.sock)
        counts.append(sum(each.fileno() >= 0 for each in opened))

    monkeypatch.setattr(transport._Hooks, "connect", counting)
    hosts = [serve({"/i.png": png()}) for _ in range(8)]
    site = serve({"/": "".join(f"<img src={host.url}i.png>" for host in hosts)})
    assert crawl(site, jobs=1).files == 9
    assert max(counts) <= 3
    assert all(each.fileno() < 0 for each in opened)


@pytest.mark.parametrize(
    "lines",
    [
        b"X-Frame-Options : DENY\r\n",
        b"no colon\r\n: no name\r\nA B: c\r\n\xff: d\r\n",
        b" folded: first\r\nA: b\r\n\tContent-Length: 1\n",
        b"Link: </a>\r\n" * 150,
    ],
    ids=["space", "junk", "folded", "many"],
)
def test_odd_header_lines_cost_nothing(serve, crawl, lines):
    end = b"Content-Type : text/plain \r\nTransfer-Encoding: chunked \r\n\r\n2\r\nok\r\n0\r\n\r\n"
    site = serve({"/a.txt": raw(b"HTTP/1.1 200 OK\r\n" + lines + end, close=False)})
    assert tree(crawl(site.url + "a.txt").folder)["a.txt"] == b"ok"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [(b"A: b\r\n" * 50_000 + b"\r\n", "256 KB of headers"), (b"Content-Ty", "closed")],
    ids=["endless", "cut"],
)
def test_headers_that_do_not_end_are_a_failure(serve, crawl, lines, reason):
    site = serve({"/": raw(b"HTTP/1.1 200 OK\r\n" + lines)})
    assert reason in crawl(site).failures[0].reason


def test_a_refresh_header_is_followed_and_works_in_the_copy(serve, crawl):
    site = serve({"/": Reply(page(), headers={"Refresh": "0; URL=/new?a=1#b"}), "/new?a=1": page()})
    files = tree(crawl(site).folder)
    (new,) = set(files) - {"index.html"}
    assert f'<meta http-equiv="refresh" content="0; URL={new}#b">' in files["index.html"].decode()


@pytest.mark.parametrize(
    ("offer", "name"),
    [
        ("filename=\"??.pdf\"; filename*=UTF-8''%E6%8A%A5.pdf", "报.pdf"),
        ("FILENAME*=iso-8859-1'fr'caf%E9.pdf; filename=cafe.pdf", "café.pdf"),
        ("filename*=a; filename*0=b", "get.pdf"),
    ],
)
def test_the_extended_file_name_wins(serve, crawl, offer, name):
    headers = {"Content-Type": "application/pdf", "Content-Disposition": f"attachment; {offer}"}
    site = serve({"/": page("/get"), "/get": Reply("%PDF-", headers=headers)})
    assert set(tree(crawl(site, content_disposition=True).folder)) == {"index.html", name}


@pytest.mark.parametrize(
    ("lines", "ours"),
    [
        (["max-image-preview:none, NOFOLLOW"], "max-image-preview:none, nofollow"),
        (["otherbot: noindex, nofollow", "noarchive"], "noarchive"),
        (["otherbot: none, Mirror: nofollow"], "nofollow"),
        (
            ["unavailable_after: Fri, 25 Jun 2040 15:00:00 GMT, none"],
            "unavailable_after: fri, 25 jun 2040 15:00:00 gmt, none",
        ),
    ],
)
def test_which_robots_tags_are_ours(lines, ours):
    assert robots.own_tags(lines) == ours


def test_nofollow_counts_after_another_robots_line(serve, crawl):
    headers = {"X-Robots-Tag": "otherbot: noindex", "x-robots-tag": "max-snippet: 5, nofollow"}
    site = serve({"/": Reply(page("/a"), headers=headers)})
    crawl(site)
    assert site.asked == ["/"]


@pytest.mark.parametrize(("host", "token"), [("www.site.test", "abc"), ("docs.site.test", None)])
def test_a_header_follows_to_the_www_twin_alone(serve, crawl, resolver, host, token):
    moved = serve({"/": page()})
    resolver.host("site.test", serve({"/": redirect(f"http://{host}/", 301)}), "10.0.0.1")
    resolver.host(host, moved, "10.0.0.2")
    crawl("http://site.test/", headers=["X-Token: abc"])
    assert sent(moved, "X-Token") == {"/": token}


def test_a_linked_image_is_not_asked_for_as_a_page(serve, crawl):
    site = serve({"/": page("/a.png"), "/a.png": png()})
    crawl(site)
    assert [value[:4] for value in sent(site, "Accept").values()] == ["text", "*/*"]
    assert set(sent(site, "Accept-Language").values()) == {"*"}


@pytest.mark.parametrize(
    ("header", "meta", "attribute", "own", "foreign"),
    [
        ("", "", "", True, True),
        ("no-referrer", "", "", False, False),
        ("no-referrer, same-origin, unknown", "", "", True, False),
        ("no-referrer", "Origin-When-Cross-Origin", "", True, True),
        ("", "no-referrer", "strict-origin-when-cross-origin", True, True),
        ("", "", "no-referrer", False, False),
    ],
)
def test_referer_obeys_the_page_and_names_it_after_a_redirect(
    serve, crawl, header, meta, attribute, own, foreign
):
    other = serve({"/b.png": redirect("/c.png"), "/c.png": png()})
    sources = ("/old.png", f"{other.url}b.png")
    text = "".join(f'<img src={each} referrerpolicy="{attribute}">' for each in sources)
    home = page(head=f'<meta name=referrer content="{meta}">', text=text)
    site = serve({"/": redirect("/p"), "/old.png": redirect("/a.png"), "/a.png": png()})
    site.routes["/p"] = Reply(home, headers={"Referrer-Policy": header})
    assert crawl(site).files == 3
    images = dict.fromkeys(("/old.png", "/a.png"), f"{site.url}p" if own else None)
    assert sent(site, "Referer") == {"/": None, "/p": None, **images}
    assert sent(other, "Referer") == dict.fromkeys(other.routes, site.url if foreign else None)


def test_plain_http_is_told_nothing_of_a_secure_page(serve, crawl, secure):
    other = serve({"/a.png": png()})
    crawl(serve({"/": f"<img src={other.url}a.png>"}, tls=secure[0], host=HOST), **secure[1])
    assert sent(other, "Referer") == {"/a.png": None}
