"""Start URLs that lead elsewhere, and sites that ask robots to stay away."""

import ssl
from itertools import pairwise

import pytest
import trustme

from tests.sites.copies import tree
from tests.sites.resolver import resolver as resolver
from tests.sites.server import Reply, page, png, redirect


def test_http_to_https_and_www_is_one_copy(serve, crawl, resolver, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("www.site.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    plain = serve()
    plain.fallback = lambda request: redirect("https://www.site.test" + request.path, 301)
    links = page("http://site.test/a", "https://www.site.test/a", "http://site.test/b")
    secure = serve({"/": links, "/a": page("http://site.test/"), "/b": page()}, tls=context)
    resolver.host("site.test", plain)
    resolver.host("www.site.test", secure)
    summary = crawl("http://site.test/", ca_certificate=tmp_path / "ca.pem")
    files = tree(summary.folder)
    assert set(files) == {"index.html", "a/index.html", "b/index.html"}
    assert not any(b"site.test" in data for data in files.values())
    assert sorted(secure.asked) == ["/", "/a", "/b"]
    assert summary.exit_code == 0


@pytest.mark.parametrize("way", [["/alice"], ["/alice/"], ["/u", "/alice"], ["/alice", "/alice/"]])
def test_a_redirect_to_a_profile_keeps_to_its_path(serve, crawl, way):
    profile = page("/alice/post", *(f"/user{n}" for n in range(999)))
    host = serve({path: redirect(to) for path, to in pairwise(way)})
    host.routes |= {way[-1]: profile, "/alice/post": page("/")}
    summary = crawl(serve({"/": redirect(host.origin + way[0])}))
    assert host.asked == [*way, "/alice/post"]
    assert "keeping to /" in summary.notices[0]
    assert summary.home.is_file()


def test_a_redirect_to_the_root_of_a_new_domain_takes_all_of_it(serve, crawl):
    new = serve({"/": page("/a"), "/a": page()})
    summary = crawl(serve({"/": redirect(new.url, 301)}))
    assert set(tree(summary.folder)) == {"index.html", "a/index.html"}


def test_robots_txt_that_redirects_to_the_other_alias(serve, crawl, resolver):
    def robots(request):
        if request.headers["Host"].startswith("www."):
            return redirect("http://site.test/robots.txt", 301)
        return "User-agent: *\nDisallow: /no"

    links = page("/no", "http://site.test/no2", "http://site.test/yes")
    site = serve({"/robots.txt": robots, "/": links, "/yes": page()})
    resolver.host("site.test", site)
    resolver.host("www.site.test", site)
    crawl("http://www.site.test/")
    assert [entry.path for entry in site.log] == ["/robots.txt", "/robots.txt", "/", "/yes"]


def test_robots_txt_with_a_bom_a_blank_line_and_wildcards(serve, command, tmp_path):
    rules = "\ufeffUser-agent: *\n\nDisallow: /d/\nAllow: /d/open/\nDisallow: /*.zip$\n"
    site = serve({"/robots.txt": rules, "/": page("/d/open/y", "/a.zip.html", "/d/x", "/a.zip")})
    site.fallback = page()
    done = command(site.url, "-nH")
    assert set(tree(tmp_path)) == {"index.html", "d/open/y/index.html", "a.zip.html"}
    assert "2 URLs forbidden by robots.txt" in done.stdout
    assert "--no-robots" in done.stdout


def test_a_nofollow_start_page_is_saved_whole_and_explained(serve, crawl):
    head = '<meta name=robots content="noindex,nofollow"><link rel=stylesheet href=s.css>'
    start = page("/a", head=head) + "<img src=i.png>"
    site = serve({"/": start, "/s.css": "p{}", "/i.png": png(), "/a": page()})
    summary = crawl(site)
    assert set(tree(summary.folder)) == {"index.html", "s.css", "i.png"}
    assert [(each.rule, each.flag) for each in summary.left_out] == [("nofollow", "--no-robots")]
    assert "a/index.html" in tree(crawl(site, robots=False).folder)


def test_a_challenge_page_is_reported_and_not_evaded(serve, crawl):
    site = serve()
    site.fallback = Reply("Checking your browser", 403)
    summary = crawl(site)
    assert summary.exit_code == 8
    assert "blocks automated clients" in summary.failures[0].reason
    assert site.asked == ["/"]
    assert all(entry.headers["User-Agent"].startswith("mirror/") for entry in site.log)
    assert not summary.folder.exists()
