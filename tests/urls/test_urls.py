import pytest

from mirror import MirrorError, urls


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.ORG", "https://example.org/"),
        (' "example.org/a b" \n', "https://example.org/a%20b"),
        ("'http://example.org/a'", "http://example.org/a"),
        ("http://example.org/rockin'", "http://example.org/rockin'"),
        ("<HTTP://example.org:80/#top>", "http://example.org/"),
        ("faß.de/é", "https://xn--fa-hia.de/%C3%A9"),
        ("localhost:8000", "http://localhost:8000/"),
        ("me:secret@example.org", "https://example.org/"),
    ],
)
def test_urls_as_people_type_them(typed, url):
    assert urls.parse_typed(typed).url == url


@pytest.mark.parametrize("typed", ["", "two words", "file:///x", "ftp://me:secret@h/", "http://["])
def test_what_is_not_a_web_address_is_refused_without_its_password(typed):
    with pytest.raises(MirrorError) as caught:
        urls.parse_typed(typed)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("", "http://h/d/p?q"),
        ("?r#top", "http://h/d/p?r"),
        ("\\x\n\ty", "http://h/xy"),
        ("x?a=1&PHPSESSID=abc&b=2", "http://h/d/x?a=1&b=2"),
        ("/(S(abcdefghijklmnopqrstuvwx))", "http://h/"),
        ("/?sid=12345", "http://h/?sid=12345"),
        ("é?é中", "http://h/d/%C3%A9?%E9%26%2320013%3B"),
        ("javascript:x", None),
        ("file:///x", None),
    ],
)
def test_references_on_a_windows_1252_page(reference, url):
    assert urls.resolve("http://h/d/p?q", reference, "cp1252") == url


def test_a_base_too_long_to_fetch_resolves_nothing():
    assert urls.resolve("http://h/" + "a/" * 5000, "x") is None


@pytest.mark.parametrize(
    "site",
    [
        "http://a.test",
        "https://A.test",
        "http://a.test:80",
        "http://127.1",
        "http://u:p@a.test",
        "a.test",
    ],
)
@pytest.mark.parametrize("path", ["/a/b.html", "/a/../b", "/a/", "//a", "/a?sid=1#b", "/é"])
def test_a_plain_url_is_read_the_same_with_or_without_quotes(site, path):
    assert urls.parse_typed(site + path) == urls.parse_typed(f'"{site}{path}"')
