import re
from unittest import mock
from urllib.parse import unquote, urljoin

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mirror.policy import claims
from mirror.urls import media, naming
from tests.invariants import check_name
from tests.sites.copies import tree
from tests.sites.server import page

PIECES = [
    *("/", "/", "/", "..", ".", "%2e", "%2f", "%5c", "\\", "%00", "%ff", "%20", "?", "&", "=", ":"),
    *(".mirror", "_MIRROR", "_external", "con", "NUL", "com1", ".html", ".php", "a", "A", "é", "ß"),
    *(
        "ΐ" * 100,
        "😀" * 45,
        "y" * 70,
        "x" * 300,
        "//other.test",
        ";jsessionid=1",
        "~1",
        "%E2%80%AE",
        "\U000e0080",
    ),
]
REFERENCES = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()
LAYOUTS = st.fixed_dictionaries(
    {
        "flat": st.booleans(),
        "cut_dirs": st.integers(0, 2),
        "use_offered": st.booleans(),
        "restrict": st.sampled_from([(), ("ascii",), ("lowercase",), ("uppercase",)]),
    }
)


@settings(max_examples=400)
@given(REFERENCES, st.sampled_from([*media.EXTENSIONS, media.BINARY]), REFERENCES, LAYOUTS)
@example("/" + "ΐ" * 100, media.HTML, "", {"restrict": ("uppercase",)})
@example("//;jsessionid=", media.HTML, "", {})
@example("/a/..;jsessionid=1/b", media.HTML, "", {})
def test_any_url_gets_a_valid_name_inside_the_copy(reference, media_type, offered, layout):
    check_name(reference, media_type, offered, **layout)


@pytest.mark.parametrize(
    ("url", "media_type", "name"),
    [
        ("http://h/a.php?x=1", media.HTML, "a.php@x=1.html"),
        ("http://h/style?v=2", "text/css", "style@v=2.css"),
        ("https://www.h/caf%C3%A9.png", "image/png", "café.png"),
        ("http://h/README", "text/plain", "README"),
        ("http://h/aux.txt", "text/plain", "aux_.txt"),
        ("http://h/a:b.txt", "text/plain", "a%3Ab.txt"),
        ("http://h/_mirror/x.js", "text/javascript", "_mirror_/x.js"),
        ("http://h/MIRROR~1/x.js", "text/javascript", "MIRROR~1_/x.js"),
        ("http://cdn:81/x.js", "text/javascript", "_external/cdn_81/x.js"),
    ],
)
def test_names_are_readable(url, media_type, name):
    assert naming.Layout("h").preferred(url, media_type) == name


def test_long_paths_stay_apart_and_keep_their_folder_and_type():
    folder = "http://h/img/" + "f" * 200
    first, second, third = (
        naming.Layout("h").preferred(f"{folder}{end}.png", "image/png")
        for end in (f"/{'n' * 200}1", f"/{'n' * 200}2", "2/short")
    )
    assert re.fullmatch(r"img/~\w{8}/n+~\w{8}\.png", first)
    assert re.fullmatch(r"img/~\w{8}/short\.png", third)
    assert first != second
    assert first.split("/")[1] == second.split("/")[1] != third.split("/")[1]


def test_a_long_name_from_an_older_release_stays(serve, crawl, monkeypatch):
    old, new = (f"/{letter * 170}.txt" for letter in "ab")
    site = serve({"/": page(old), old: "one", new: "new"})
    with monkeypatch.context() as older:
        older.setattr(naming, "fitted", lambda path: path)
        crawl(site)
    site.routes |= {"/": page(old, new), old: "two"}
    files = tree(crawl(site).folder)
    assert files.pop(old[1:]) == b"two"
    assert sorted(map(len, files)) == [len("index.html"), 162]


PATHS = st.lists(st.sampled_from(["a", "A", "b", "a.html", "É", "é"]), min_size=1, max_size=3)


@given(st.lists(PATHS.map("/".join), max_size=8), st.randoms())
def test_settled_names_never_clash_and_ignore_the_order_of_arrival(paths, chance):
    def settle():
        return claims.settle(wishes, (), lambda *_: False, lambda *_: False)

    wishes = [claims.Wish(f"http://h/{path}?{n}", path, "", str(n)) for n, path in enumerate(paths)]
    names = settle()
    folded = {naming.fold(name) for name in names.values()}
    assert len(folded) == len(paths)
    assert not any(one.startswith(other + "/") for one in folded for other in folded)
    chance.shuffle(wishes)
    assert settle() == names


@given(PATHS.map("/".join), PATHS.map("/".join))
def test_a_relative_reference_leads_to_its_target(source, target):
    assert (
        unquote(urljoin(f"http://h/{source}", naming.relative(source, target)))
        == f"http://h/{target}"
    )


PLAIN_PIECES = ["/", "/", "a", "B-1", "con", "Lpt1", "_mirror", "-", "_", ".html", ".css", "x" * 80]


@settings(max_examples=3000, derandomize=True, deadline=None)
@given(
    st.sampled_from(["http://site.test/", "https://www.site.test/", "http://other.test/"]),
    st.lists(st.sampled_from(PLAIN_PIECES), max_size=6).map("".join),
    st.sampled_from([".html", ".HTML", ".css", ".php", ""]),
    st.sampled_from(["text/html", "text/css", "text/plain"]),
)
def test_the_quick_way_to_a_plain_name_gives_the_same_name(origin, stem, extension, media_type):
    layout, url = naming.Layout("site.test"), origin + stem + extension
    with mock.patch.object(naming.Layout, "_plain_path", return_value=""):
        the_long_way = layout.preferred(url, media_type)
    assert layout.preferred(url, media_type) == the_long_way
