"""Passwords, tokens, certificates and proxies."""

import base64
import hashlib
import http.client
import ssl
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import trustme
from requests.utils import parse_dict_header

from mirror.errors import Exit, UsageError
from tests.sites.server import Reply, page, png, redirect
from tests.sites.system import needs_verifier

BASIC = "Basic " + base64.b64encode("ada:pä:ss@1".encode()).decode()


def basic(request):
    if request.headers["Authorization"] == BASIC:
        return page("/a", "/b")
    return Reply("", 401, {"WWW-Authenticate": 'Basic realm="x"'})


@pytest.mark.parametrize("source", ["url", "options", "netrc"])
def test_basic(serve, crawl, tmp_path, source):
    site = serve()
    site.fallback = basic
    url = site.url.replace("//", "//ada:pä%3Ass%401@") if source == "url" else site.url
    if source == "netrc":
        (tmp_path / "no-netrc").write_text("machine 127.0.0.1 login ada password pä:ss@1\n")
    result = crawl(url, **({"user": "ada", "password": "pä:ss@1"} if source == "options" else {}))
    assert (result.exit_code, result.files) == (0, 3)
    assert [entry.status for entry in site.log].count(401) == 1
    assert b"ada" not in (result.folder / ".mirror/journal.sqlite").read_bytes()


def test_a_wrong_password_is_exit_6_and_netrcs_default_is_not_used(serve, crawl, tmp_path):
    site = serve({"/": basic})
    assert crawl(site, user="ada", password="no").exit_code == Exit.AUTH
    assert site.asked == ["/", "/"]
    (tmp_path / "no-netrc").write_text("default login ada password pä:ss@1\n")
    assert crawl(site).exit_code == Exit.AUTH


def test_ask_password_reads_a_pipe(serve, tmp_path):
    site = serve()
    site.fallback = basic
    argv = [sys.executable, "-m", "mirror", site.url, "--user=ada", "--ask-password"]
    streams = {"input": "pä:ss@1\r\n", "capture_output": True, "encoding": "utf-8"}
    # In a session of its own, it has no terminal to ask.
    done = subprocess.run(argv, cwd=tmp_path, start_new_session=True, timeout=60, **streams)
    assert done.returncode == 0
    assert "pä:ss" not in done.stdout + done.stderr


@pytest.mark.parametrize("algorithm", ["MD5", "SHA-256"])
def test_digest_with_a_nonce_that_changes(serve, crawl, algorithm):
    def digest(*parts):
        return hashlib.new(algorithm.replace("-", ""), ":".join(parts).encode()).hexdigest()

    def answer(request):
        nonce = f"n{len(site.log) // 4}"
        sent = parse_dict_header(request.headers.get("Authorization", "").removeprefix("Digest "))
        middle = (nonce, sent.get("nc", ""), sent.get("cnonce", ""), "auth")
        if sent.get("response") == digest(
            digest("ada", "r", "pw"), *middle, digest("GET", request.path)
        ):
            return page("/a?x=1", "/b;c", "/%7Ed e")
        challenge = f'Digest realm="r", nonce="{nonce}", qop="auth", algorithm={algorithm}'
        return Reply("", 401, {"WWW-Authenticate": f'Basic realm="r", {challenge}'})

    site = serve()
    site.fallback = answer
    result = crawl(site, user="ada", password="pw", jobs=1)
    assert (result.exit_code, result.files) == (0, 4)
    assert not any("Basic" in entry.headers.get("Authorization", "") for entry in site.log)


def test_no_other_origin_gets_a_password_or_a_header(serve, crawl):
    other = serve({"/a.png": png(), "/b.png": basic})
    home = page(text=f"<img src={other.url}a.png><img src=/b.png>")
    site = serve({"/robots.txt": basic, "/": home, "/b.png": redirect(other.url + "b.png")})
    crawl(site, user="ada", password="pä:ss@1", headers=["X-Token: abc"])
    assert site.log[-1].headers["Authorization"] == BASIC
    assert site.log[-1].headers["X-Token"] == "abc"
    assert sorted(other.asked) == ["/a.png", "/b.png"]
    assert not any(each.headers["Authorization"] or each.headers["X-Token"] for each in other.log)


@pytest.fixture
def authority(tmp_path):
    issuer = trustme.CA()
    issuer.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("localhost").configure_cert(context)  # Wine matches none to an address.
    return issuer, context


@needs_verifier
def test_a_private_authority(serve, crawl, tmp_path, authority):
    site = serve({"/": page()}, tls=authority[1], host="localhost")
    assert crawl(site).exit_code == Exit.TLS
    assert crawl(site, check_certificate=False).exit_code == 0
    assert crawl(site, ca_certificate=tmp_path / "ca.pem").exit_code == 0
    misnamed = site.url.replace("localhost", "127.0.0.1")
    assert crawl(misnamed, ca_certificate=tmp_path / "ca.pem").exit_code == Exit.TLS
    with pytest.raises(UsageError, match="CA certificate"):
        crawl(site, ca_certificate=tmp_path / "none.pem")


@needs_verifier
def test_a_client_certificate(serve, crawl, tmp_path, authority):
    issuer, context = authority
    issuer.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    ours = issuer.issue_cert("ada@example.org")
    ours.cert_chain_pems[0].write_to_path(certificate := tmp_path / "me.pem")
    ours.private_key_pem.write_to_path(key := tmp_path / "me.key")
    site = serve({"/": page()}, tls=context, host="localhost")
    trust = {"ca_certificate": tmp_path / "ca.pem"}
    assert crawl(site, **trust).exit_code in (Exit.TLS, Exit.NETWORK)
    assert crawl(site, certificate=certificate, private_key=key, **trust).exit_code == 0
    with pytest.raises(UsageError, match="client certificate"):
        crawl(site, certificate=certificate, **trust)


def test_a_proxy_from_the_environment(serve, crawl, monkeypatch):
    site, proxy = serve({"/": page("/a"), "/a": page()}), serve()

    def forward(request):
        if request.headers["Proxy-Authorization"] != "Basic dTpw":
            return Reply("", 407)
        connection = http.client.HTTPConnection("127.0.0.1", site.server_port)
        connection.request("GET", urlsplit(request.path).path)
        answer = connection.getresponse()
        reply = Reply(answer.read(), answer.status)
        connection.close()
        return reply

    proxy.fallback = forward
    monkeypatch.setenv("http_proxy", proxy.origin)
    assert crawl(site).exit_code == Exit.AUTH
    assert crawl(site, proxy=False).files == 2
    monkeypatch.setenv("http_proxy", proxy.origin.replace("http://", "u:p@"))
    assert crawl(site).exit_code == 0
    assert proxy.asked[-1] == site.url + "a"
