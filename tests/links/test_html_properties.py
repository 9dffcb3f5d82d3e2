from html import escape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror import urls
from mirror.links.document import Document
from mirror.links.text import Edit, Text
from mirror.urls.media import Kind
from tests.invariants import BASE, check_document

PLACES = {"a": "href", "area": "href", "img": "src", "video": "poster", "object": "data"}
WRAPPERS = ["{}", "<div>{}</div>", "<noscript>{}</noscript>", "<template>{}</template>", "<b>{}"]
WRAPPERS += ["<table><tr><td>{}</table>", "<!-- <a href=no> -->{}", "日本\r\n{}\r", "<p>a &lt b{}"]
VALUES = st.lists(st.sampled_from([*"ab/.?=&'\"<> é#", "%20", "//h/"]), min_size=1).map("".join)
VALUES = VALUES.filter(lambda value: value[0] != "=")  # html.parser misreads `href==`.


@st.composite
def elements(draw):
    tag, value = draw(st.sampled_from(list(PLACES))), escape(draw(VALUES))
    form = draw(st.sampled_from(['{}="{}"', "{} =\r\n'{}'", "id=x {}={}"]))
    attribute = form.format(
        draw(st.sampled_from([str, str.upper]))(PLACES[tag]), value.replace(" ", "&#32;")
    )
    return draw(st.sampled_from(WRAPPERS)).format(f"<{tag} {attribute} >x</{tag}>")


def soup_values(data):
    found = BeautifulSoup(data.decode(), "html.parser").find_all(list(PLACES))
    return [element[PLACES[element.name]] for element in found]


def resolved(value):
    return urls.resolve(BASE, value) if value.partition("#")[0].strip() else None


@given(st.lists(elements(), max_size=5).map("".join).map(str.encode))
def test_beautifulsoup_agrees_before_and_after_conversion(data):
    before = soup_values(data)
    assert check_document(data, Kind.HTML, "utf-8") == set(map(resolved, before)) - {None}

    document = Document(data, BASE, Kind.HTML, "utf-8")
    converted = document.text.edited(document.edits(lambda url, use: "it's \"<&amp;>"))
    expected = [
        "it's \"<&amp;>" + "".join(value.partition("#")[1:]) if resolved(value) else value
        for value in before
    ]
    assert soup_values(converted) == expected
    assert converted.count("日本\r\n".encode()) == data.count("日本\r\n".encode())


PIECES = b"""<a| href=|<img| src=| srcset=|a.png 1x,| style=|url(x)|<style>|</style>|<svg>|<use
|<base|<iframe| srcdoc=|<meta http-equiv=refresh content=|0;url=|<table>|<script>|<!--|-->
|&quot;|"|'|>|/>|\r\n|\0|\xff|\x81\x40|\x1b$B|x| """.split(b"|")


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join),
    st.sampled_from([Kind.HTML, Kind.XHTML, Kind.SVG]),
    st.sampled_from(["", "shift_jis", "euc-kr", "utf-16", "iso-2022-jp", "nonsense"]),
)
def test_any_bytes_can_be_scanned_and_converted(data, kind, charset):
    check_document(data, kind, charset)


@pytest.mark.parametrize(
    "label", ["utf-8", "windows-1252", "shift_jis", "euc-jp", "gbk", "big5", "euc-kr"]
)
@given(before=st.binary(), after=st.binary())
@settings(max_examples=50)
def test_an_edit_leaves_all_other_bytes_alone(label, before, after):
    data = b" " + before + b"    <MARK>" + after
    text = Text(data, label)
    at = text.value.index("<MARK>")
    assert text.edited([Edit(at, at + 6, "new")]) == data.replace(b"<MARK>", b"new")


def test_iso_2022_jp_keeps_characters_that_python_lacks():
    circled_one, japan = b"\x1b$B-!\x1b(J", "日本".encode("iso-2022-jp")
    data = b"%s\xff<a href='%s'>%s%s" % (circled_one, japan, japan, circled_one)
    document = Document(data, BASE, Kind.HTML, "iso-2022-jp")
    assert list(document.links) == [urls.resolve(BASE, "日本")]
    converted = document.text.edited(document.edits(lambda url, use: "new"))
    assert converted == data.replace(japan, b"new", 1)
