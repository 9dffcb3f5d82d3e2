import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror import limits
from mirror.policy.robots import Robots


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: *\nDisallow: /x", False),
        ("USER-AGENT : Mirror/1.0\r\ndisallow: /x # why\r\n", False),
        ("# old Mac\rUser-agent: mirror/1.0\rDisallow: /x\r", False),
        ("User-agent: mir\nDisallow: /", True),
        ("User-agent: mirrorbot\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: mirror\nDisallow:", True),
        ("User-agent: *\nDisallow: /x\nAllow: /x", True),
        ("<html>Not found</html>", True),
        ("User-agent: *\n" + "#\n" * limits.ROBOTS_SIZE + "Disallow: /x", True),
        ("User-agent: *\nDisallow: /" + "*a" * 5000 + "*b$", True),
    ],
    ids=range(10),
)
def test_rules(text, allowed):
    assert Robots(text.encode(), "http://h/robots.txt").allows("http://h/x" + "a" * 8000) is allowed


FIELDS = ["User-agent", "Allow", "Disallow", "Crawl-delay", "Request-rate", "Visit-time", "Sitemap"]
VALUES = st.lists(st.sampled_from([*"*$/%[]-01 é\0", "//", "http://", "inf", "1e999", "%zz"]))


@given(st.lists(st.tuples(st.sampled_from(FIELDS), VALUES.map("".join))))
def test_any_file_can_be_read(lines):
    text = "User-agent: *\n" + "\n".join(map(": ".join, lines))
    robots = Robots(text.encode(), "http://h/robots.txt")
    assert robots.allows("http://h/robots.txt") and 0 <= robots.delay < float("inf")
    assert robots.allows("http://h//[/%?[") in (True, False)
