from unittest import mock

import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror import urls
from mirror.links import css
from mirror.links.document import Document
from mirror.urls.media import Kind
from tests.invariants import BASE, check_document

PIECES = [
    *(
        "url(",
        "URL( ",
        "\\75rl(",
        "url(a.png)",
        'url("b c.png")',
        "url('d\\'.png')",
        "url(\\65 .png)",
    ),
    *("@import ", "image-set(", "-webkit-image-set(", '"s.css"', "'t.png'", "myurl(", "type("),
    *(
        "/*",
        "*/",
        "/**/",
        ")",
        ")",
        "(",
        '"',
        "'",
        "\\",
        " ",
        "\n",
        "\r\n",
        ";",
        "{",
        "}",
        "é",
        "x",
    ),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def url_tokens(tokens):
    for token in tokens:
        if token.type == "url":
            yield token.value
        elif token.type == "function" and token.lower_name == "url":
            inner = [each for each in token.arguments if each.type != "whitespace"]
            yield from (each.value for each in inner[:1] if each.type == "string")
        else:
            yield from url_tokens(
                getattr(token, "arguments", None) or getattr(token, "content", [])
            )


def links(text):
    return {
        url.removeprefix("http://example.org/a/") for url in check_document(text.encode(), Kind.CSS)
    }


@settings(max_examples=400)
@given(SOUP)
def test_tinycss2_finds_no_url_that_we_miss(soup):
    text = "p { background: " + soup.replace("@import", "") + " ; }"
    theirs = filter(str.strip, url_tokens(tinycss2.parse_component_value_list(text)))
    expected = {urls.resolve(BASE, each) for each in theirs} - {None}
    assert check_document(text.encode(), Kind.CSS) >= expected


@given(SOUP, st.binary(max_size=4), st.sampled_from(["", "shift_jis", "windows-1252"]))
def test_any_sheet_can_be_scanned_and_converted(soup, junk, charset):
    check_document(junk + soup.encode(), Kind.CSS, charset)


@given(
    st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1),
    st.sampled_from(["", '"', "'"]),
)
def test_whatever_we_write_stays_one_url(written, quote):
    document = Document(f"url({quote}a{quote})".encode(), BASE, Kind.CSS)
    text = document.text.edited(document.edits(lambda url, use: written)).decode()
    assert list(url_tokens(tinycss2.parse_component_value_list(text))) == [written]
    assert "<" not in text and text.isascii()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('@import "a" supports(content: "no"); @IMPORT url(b);', {"a", "b"}),
        ('p { x: image-set("a" 1x type("image/png"), url(b) 2x); content: "no" }', {"a", "b"}),
        ('/* url(no) */ p { content: "url(no)"; fill: url(#no); x: myurl(no) }', set()),
        ("@namespace url(http://no/); p { x: url(data:,no) url(a) }", {"a"}),
        ('p { x: ) "no" }', set()),
        ('image-set("a#)\n"b', {"a", "b"}),
        ("p { x: url(it's bad) } a { x: url(a) }", {"a"}),
    ],
)
def test_what_is_a_reference(text, found):
    assert links(text) == found


@settings(max_examples=2000, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_passing_over_plain_statements_finds_the_same_references(text):
    with mock.patch.object(css, "_tokens", css._TOKEN.finditer):
        from_every_token = list(css._references(text))
    assert list(css._references(text)) == from_every_token
