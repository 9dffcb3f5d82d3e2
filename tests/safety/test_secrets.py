"""Where a login may travel, and that none of it stays in a copy."""

import ssl

import pytest
import trustme

from mirror import Retriever
from tests.sites.copies import holders, tree
from tests.sites.resolver import resolver as resolver
from tests.sites.server import Reply, page, png, redirect

SECRET = "k7Qm2Zx9Lp4Vt8Rw3Yb6"


@pytest.fixture
def secure(serve, resolver, tmp_path):
    """One name that answers on both ports, and the options that trust its certificate."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("ann@site.test").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "ann.pem"
    )
    site, plain = serve(tls=context), serve()
    resolver.host("site.test", site)
    resolver.host("site.test", plain)
    resolver.host("img.site.test", plain)
    return site, plain, {"ca_certificate": tmp_path / "ca.pem"}


def test_an_https_sites_http_links_are_asked_for_over_https(secure, crawl, tmp_path):
    site, plain, options = secure
    image = "<img src=http://img.site.test/a.png>"
    site.routes |= {"/": page("http://site.test/a", "http://www.site.test/b", text=image)}
    site.routes |= {"/a": page(), "/b": page()}
    plain.routes["/a.png"] = png()
    (tmp_path / "c.txt").write_text(f".site.test\tTRUE\t/\tFALSE\t0\tsession\t{SECRET}\n")
    crawl("https://site.test/", load_cookies=tmp_path / "c.txt", **options)
    assert (sorted(site.asked), plain.asked) == (["/", "/a", "/b"], ["/a.png"])
    assert not any(entry.headers["Cookie"] for entry in plain.log)


@pytest.mark.parametrize("login", [{}, {"headers": [f"X-Key: {SECRET}"]}])
def test_a_site_that_insists_on_http_gets_it_only_with_no_login(secure, crawl, login):
    site, plain, options = secure
    site.fallback = lambda request: redirect(f"http://site.test{request.path}", 301)
    plain.routes["/"] = page()
    summary = crawl("https://site.test/", robots=False, **options, **login)
    assert (summary.files, plain.asked) == ((0, []) if login else (1, ["/"]))


def test_a_client_certificate_is_a_login(secure, crawl, tmp_path):
    site, _, options = secure
    site.routes["/"] = page("/logout")
    crawl("https://site.test/", certificate=tmp_path / "ann.pem", **options)
    assert site.asked == ["/"]


def test_a_token_is_never_sent_over_http_for_want_of_https(serve, crawl, resolver):
    resolver.host("site.example.org", plain := serve({f"/?token={SECRET}": page()}))
    assert crawl(f"site.example.org/?token={SECRET}").exit_code
    assert plain.log == []


@pytest.mark.parametrize("sets_cookie", [False, True])
def test_a_token_in_the_start_url_signs_in_and_is_not_stored(serve, crawl, sets_cookie):
    def guarded(request):
        path, _, query = request.path.partition("?")
        if sets_cookie and query:
            return redirect(path, **{"Set-Cookie": "session=1"})
        if query != f"token={SECRET}" and not request.headers["Cookie"]:
            return Reply("No", 403)
        return page("/logout", f"/a?token={SECRET}", text=path)

    site = serve({"/robots.txt": ""})
    site.fallback = guarded
    for _ in ("copy", "update"):
        summary = crawl(f"{site.url}?token={SECRET}")
        assert (summary.exit_code, summary.files, summary.home.name) == (0, 2, "index.html")
    assert "/logout" not in site.asked
    assert holders(summary.folder, SECRET) == []


def test_a_lone_retriever_overwrites_nothing(serve, crawl, tmp_path, monkeypatch):
    site = serve({"/": page("/a"), "/a": page()})
    before = tree(folder := crawl(site).folder)
    monkeypatch.chdir(folder.parent)
    assert Retriever(site.url).download()
    assert tree(folder) == before

    monkeypatch.chdir(tmp_path)
    own = tmp_path / site.folder_name / "index.html"
    own.parent.mkdir()
    own.write_text("My notes")
    for _ in range(2):
        retriever = Retriever(site.url)
        assert retriever.download()
    assert own.read_text() == "My notes"
    assert (tmp_path / retriever.file).read_text() == page("/a")
    assert len(list(own.parent.iterdir())) == 2
