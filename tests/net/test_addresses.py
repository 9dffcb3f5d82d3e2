import ssl

import pytest
import trustme

from mirror.net.addresses import AddressGuard, PrivateAddressError, is_public
from tests.sites.copies import tree
from tests.sites.resolver import resolver as resolver
from tests.sites.server import page, png, redirect
from tests.sites.system import needs_verifier

PUBLIC = "93.184.216.34"  # Only a label: the stand-in sends every connection to loopback.


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1"),
        *("169.254.1.1", "224.0.0.1", "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "2002:a00:1::", "64:ff9b::10.0.0.1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800::1", f"64:ff9b::{PUBLIC}"])
def test_addresses_that_are(address):
    assert is_public(address)


@pytest.mark.parametrize("allow", [False, True])
def test_a_public_site_cannot_lead_to_a_private_address(serve, crawl, resolver, allow):
    inner = serve({"/i.png": png()})
    sources = ["http://inner.test/i.png", f"{inner.url}i.png", "/hop.png"]
    images = "".join(f'<img src="{source}">' for source in sources)
    site = serve({"/": images, "/hop.png": redirect(f"http://0x7f.1:{inner.server_port}/i.png")})
    resolver.host("site.test", site, PUBLIC)
    resolver.host("inner.test", inner, "10.0.0.5")
    summary = crawl("http://site.test/", allow_private=allow)
    if allow:
        assert (summary.files, summary.failures) == (3, ())
    else:
        assert (set(resolver.dialled), inner.log) == ({(PUBLIC, 80)}, [])
        assert ["--allow-private" in each.reason for each in summary.failures] == [True] * 2


def test_a_start_host_cannot_turn_private_later(serve, resolver):
    site, guard = serve(), AddressGuard(["site.test"], allow_private=False)
    resolver.host("site.test", site, PUBLIC)
    assert guard.resolve("site.test", 80) == [PUBLIC]
    resolver.host("site.test", site, "10.0.0.5")
    with pytest.raises(PrivateAddressError):
        guard.resolve("site.test", 80)


def test_a_start_host_decides_even_if_it_has_not_been_asked_for(serve, resolver):
    resolver.host("inner.test", serve(), "10.0.0.5")
    resolver.host("site.test", serve(), PUBLIC)
    assert AddressGuard(["127.0.0.1"], False).resolve("inner.test", 80) == ["10.0.0.5"]
    for start in ("site.test", "unknown.test"):
        with pytest.raises(PrivateAddressError):
            AddressGuard([start], False).resolve("inner.test", 80)


def test_a_site_typed_with_no_scheme_falls_back_to_http(serve, crawl, resolver):
    resolver.host("site.test", serve({"/": page("/a"), "/a": page()}))
    summary = crawl("site.test")
    assert set(tree(summary.folder)) == {"index.html", "a/index.html"}
    assert summary.notices == ("site.test does not answer on https, so http is used.",)
    assert (crawl("site.test").added, summary.exit_code) == (0, 0)


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("https://site.test", {}),
        ("site.test:443", {}),
        ("me:secret@site.test", {}),
        ("site.test", {"user": "me", "password": "secret"}),
        ("site.test", {"headers": ["X-Token: secret"]}),
        ("site.test", {"load_cookies": "cookies.txt"}),
    ],
)
def test_no_fallback_when_https_was_meant_or_a_secret_was_given(
    serve, crawl, resolver, monkeypatch, tmp_path, typed, options
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cookies.txt").write_text("site.test\tFALSE\t/\tFALSE\t0\tid\tsecret\n")
    resolver.host("site.test", serve({"/": page()}))
    assert crawl(typed, **options).exit_code == 4
    assert {port for _, port in resolver.dialled} == {443}


@needs_verifier
def test_no_fallback_from_a_bad_certificate_or_for_a_copy_made_over_https(serve, crawl, resolver):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("site.test").configure_cert(context)
    plain, secure = serve({"/": page()}), serve({"/": page()}, tls=context)
    resolver.host("site.test", plain)
    resolver.host("site.test", secure)
    assert crawl("site.test").exit_code == 5
    assert crawl("site.test", check_certificate=False).exit_code == 0
    secure.close()
    assert crawl("site.test").exit_code == 4
    assert plain.log == []
