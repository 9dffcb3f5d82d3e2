import pytest

from mirror.model import Ancestry, Capture, Use
from mirror.policy import traps
from mirror.policy.traps import Traps

LIMIT = 5


def walk(path_of, words_of, most=2000, limit=LIMIT):
    """Follow a chain in which each page links to the next. Returns its length and what cut it."""
    guard, ancestry = Traps(limit), Ancestry()
    for n in range(most):
        url, words = f"http://h{path_of(n)}", words_of(n)
        if cut := guard.cuts(url, Use.LINK, ancestry):
            return n, cut
        links = {f"http://h{path_of(n + 1)}": Use.LINK}
        capture = Capture(url, url, {}, 0, "text/html", 1000, f"digest of {words}", "")
        found = traps.fingerprint(url, lambda words=words: words, links)
        ancestry = guard.observe(capture._replace(fingerprint=found), ancestry, links)
    return most, ""


def figures(n):
    return f"Day {n}: nothing on"


def prose(n):
    return " ".join("abcdefghij"[int(digit)] for digit in str(n))


@pytest.mark.parametrize(
    ("path_of", "words_of", "length", "cut"),
    [
        ("/cal?month={}".format, figures, LIMIT + 1, "trap /cal?month=*"),
        ("/item?n={}".format, figures, 20 * LIMIT + 1, "trap /item?n=*"),
        ("/item/{}".format, figures, 20 * LIMIT + 1, "trap /item/N"),
        ("/list?page={}".format, figures, 100 * LIMIT + 1, "trap /list?page=*"),
        ("/cal?month={}".format, prose, 2000, ""),
        ("/item/{}".format, lambda n: "Not found", 3, "loop every path gives the same page"),
        (lambda n: "/a" * (n + 1) + "/x.html", prose, 12, "loop /a/x.html…"),
    ],
)
def test_how_far_a_series_is_followed(path_of, words_of, length, cut):
    assert walk(path_of, words_of) == (length, cut)


def test_a_limit_of_nought_never_cuts():
    assert walk("/cal?month={}".format, figures, most=300, limit=0) == (300, "")


def test_an_asset_of_a_repeated_page_is_still_taken():
    assert Traps(1).cuts("http://h/cal/2031-01.png", Use.ASSET, Ancestry(nothing_new=99)) == ""


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("http://h/cal?y=2031&m=4", "/cal?m=*&y=*"),
        ("http://h/a/a/a/1", "/a/N"),
        ("http://h/v2/post-17.html", "/vN/post-N.html"),
    ],
)
def test_patterns(url, pattern):
    assert traps.pattern(url) == pattern


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        (("Seen 12 times", {}), ("Seen 9a3 times", {}), True),
        (("Seen 12 times", {}), ("Read 12 times", {}), False),
        (
            ("Photo 1", {"http://h/1.jpg": Use.ASSET}),
            ("Photo 2", {"http://h/2.jpg": Use.ASSET}),
            False,
        ),
    ],
)
def test_fingerprints(first, second, are_alike):
    one, two = (
        traps.fingerprint("http://h/1", lambda w=w: w, links) for w, links in (first, second)
    )
    assert (one == two) is are_alike
