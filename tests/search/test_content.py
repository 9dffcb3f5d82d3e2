import pytest

from mirror.links.markup import Markup
from mirror.readable.content import main_content
from mirror.search.terms import split
from mirror.search.text import read

MENU = '<a href="/a">Home</a> <a href="/b">About</a>'


@pytest.mark.parametrize(
    "html",
    [
        f"<div>{MENU}</div><main><h1>Title</h1> Words<nav>{MENU}</nav></main><p>Legal",
        f"<header><h1>Title</h1>{MENU}</header><div role=main> Words</div>",
        f"<header>{MENU}</header><article><header><h1>Title</h1></header> Words</article><footer>c",
        f"<div class=navheader>{MENU}</div><h1>Title</h1> <div class=sidebar>Words</div>",
        "<div class=has-sidebar><h1><a href=/>Title</a></h1> Words</div><main></main>",
        "<h1>Title</h1> Words<script>code</script><p class=banner>Cookies",
    ],
)
def test_only_the_pages_own_words_are_left(html):
    assert main_content(Markup(html), [".banner"]).text.split() == ["Title", "Words"]


def test_search_reads_what_the_exports_read():
    html = (
        "<x-a><template shadowrootmode=open><p>Shadow</p></template></x-a><p hidden>Never</p>"
        "<p>Take<math><mfrac><mn>7</mn><mn>9</mn></mfrac></math><pre><i class=ln>1</i>code</pre>"
    )
    words = [split(line.text) for line in read(Markup(html), "", ()).lines]
    assert words == [["shadow"], ["take", "frac", "7", "9"], ["code"]]


def test_content_inside_a_heading_that_is_never_closed():
    assert main_content(Markup("<h1>Title<main>Words</main>")).text == "Words"
