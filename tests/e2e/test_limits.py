"""Past a limit, one URL is refused or left unparsed, and the crawl goes on."""

import pytest

from mirror import limits
from tests.sites.copies import tree
from tests.sites.server import page, redirect


def test_a_long_url_is_left_out(serve, crawl):
    site = serve({"/": page("/." + "/" * 200_000, "/" + "x" * 9000, "/a"), "/a": ""})
    summary = crawl(site, no_parent=True)
    assert site.asked == ["/", "/a"]
    assert "length" in [each.rule for each in summary.left_out]


@pytest.mark.parametrize("kind", ["endless", "loop", "self", "cookie"])
def test_redirects_end(serve, crawl, kind):
    site = serve({"/": page("/r", "/a"), "/a": "", "/robots.txt": ""})
    site.fallback = {
        "endless": lambda request: redirect(request.path + "r"),
        "loop": lambda request: redirect("/s" if request.path == "/r" else "/r"),
        "self": redirect("/r"),
        "cookie": redirect("/r", **{"Set-Cookie": "a=1"}),
    }[kind]
    summary = crawl(site)
    assert [each.reason for each in summary.failures] == ["too many redirects"]
    assert summary.files == 2 and len(site.asked) <= limits.REDIRECTS + 3


def test_a_huge_page_is_saved_as_it_came(serve, crawl, monkeypatch):
    monkeypatch.setattr(limits, "PARSED_SIZE", 1000)
    site = serve({"/": page("/huge"), "/huge": page("/unseen", text="x" * 1000)})
    summary = crawl(site)
    assert tree(summary.folder)["huge/index.html"] == site.routes["/huge"].encode()
    assert site.asked == ["/", "/huge"] and "too large to parse" in summary.notices[0]


def test_a_chain_of_imports_ends(serve, crawl):
    site = serve({"/": "<link rel=stylesheet href=0.css>", "/robots.txt": ""})
    site.fallback = lambda request: f'@import "{int(request.path[1:-4]) + 1}.css";'
    summary = crawl(site)
    assert (summary.files, summary.left_out[0].rule) == (limits.ASSET_NESTING + 1, "nesting")
