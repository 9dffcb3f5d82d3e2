import pytest

from mirror.links.sitemap import entries

SITE = "http://a.example/"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("?a=1&amp;b=2", "?a=1&b=2"),
        ("?a=1&#038;b=2&#x26;c=3", "?a=1&b=2&c=3"),
        ("?a=1&copy=2&reg", "?a=1&copy=2&reg"),
        ("?a=&amp;lt;", "?a=&lt;"),
        ("caf&#233;&#x2F;menu", "caf%C3%A9/menu"),
    ],
)
def test_only_the_references_of_xml_are_decoded(written, meant):
    sitemap = f"<urlset><url><loc>{SITE}{written}</loc></url></urlset>"
    assert [entry.url for entry in entries(sitemap.encode(), SITE)] == [SITE + meant]
