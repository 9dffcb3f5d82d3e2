"""URLs that a page holds outside href and src."""

import base64

import pytest

from mirror.links.document import Document
from mirror.model import Use
from mirror.urls.media import Kind

SCRIPT = "<script>1</script>"
MENU = "<select id=m name=n><option value=1>a<option selected>b c<option disabled>x</select>"


def found(page, url="http://h/d/", charset=""):
    links = Document(page.encode(charset or "utf-8"), url, Kind.HTML, charset).links
    return {link.removeprefix("http://h"): use for link, use in links.items()}


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("""<img ONMOUSEOVER="swap(this, 'on.gif')">""", "/d/on.gif"),
        ("""<li\nonDblClick="show('item.php?id=3')">""", "/d/item.php?id=3"),
        ("""<a href="javascript:pop('/photos/7#big')">""", "/photos/7"),
        ("""<p onclick="window.open('help', 'w')">""", "/d/help"),
        (SCRIPT + "<select><option value='/2019/05/'></select>", "/2019/05/"),
        (SCRIPT + "<tr><div data-href='../row/7'>", "/row/7"),
        (SCRIPT + "<button data-next='?page=2'>", "/d/?page=2"),
        (SCRIPT + "<button hx-get='/parts/more'>", "/parts/more"),
        (SCRIPT + "<section data-markdown='talk.md'>", "/d/talk.md"),
        (SCRIPT + "<img data-src='/a_{width}x.png' data-widths='[9,80]'>", "/a_80x.png"),
        (MENU + "<script>location = '/?cat=' + $('#m').val() + '&a'</script>", "/?cat=1&a"),
        ("<script>$.get('/api/n?a=1&_=' + Date.now(), show)</script>", "/api/n?a=1"),
        ("<script type=a1-text/javascript>fetch('/api/n').then(f)</script>", "/api/n"),
        ("<script type=text/plain data-category=ads>fetch('/api/n').then(f)</script>", "/api/n"),
        (
            f"<script src='data:;base64,{base64.b64encode(b'f(`/a.png`)').decode()}'></script>",
            "/a.png",
        ),
    ],
)
def test_an_address_that_a_script_may_use_is_a_guess(page, expected):
    assert not Use.is_certain(found(page)[expected])


@pytest.mark.parametrize(
    "page",
    [
        "<p data-href='/no/scripts'>",
        SCRIPT + "<a data-url='/cart/3' data-method=put>",
        SCRIPT + "<p data-format='/dd/mm' data-url='a b'>",
        SCRIPT + MENU,
        "<script>fetch('/api/item?id=' + id)</script>",
        "<script type=text/template>fetch('/api/n').then(f)</script>",
    ],
)
def test_other_values_are_not(page):
    assert found(page) == {}


def test_a_plugin_and_a_parked_script_are_assets():
    page = "<object><param name=Movie value=a.swf><param name=quality value=high></object>"
    links = found(page + "<script type=lazyscript data-rocket-src=//cdn/b.js></script>")
    assert [url for url, use in links.items() if use & Use.ASSET] == ["http://cdn/b.js", "/d/a.swf"]


def test_a_viewer_names_its_file_in_its_query():
    assert found(SCRIPT, "http://h/view?file=%2Fa.pdf&back=%2Fb").keys() == {"/a.pdf"}


def test_a_get_form_leads_to_each_choice_and_not_to_each_combination():
    radios = "<input type=radio name=r value=é checked><input type=radio name=r value=z>"
    form = f"<form action='s?old'>{MENU}{radios}<button name=go value=1></form>"
    assert {url for url in found(form, charset="windows-1252") if "go" in url} == {
        "/d/s?n=b+c&r=%E9&go=1",
        "/d/s?n=1&r=%E9&go=1",
        "/d/s?n=b+c&r=z&go=1",
    }
    assert found(form, "http://h/d/s?n=1&r=z&go=1").keys() == {"/d/s?old"}


@pytest.mark.parametrize(
    "start", ["<form method=post>", "<form><input name=q>", "<form><input type=hidden name=nonce>"]
)
def test_a_form_that_posts_or_takes_text_is_not_submitted(start):
    assert found(f"{start}{MENU}</form>") == {}
