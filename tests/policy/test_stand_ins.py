import pytest

from mirror.links.document import Document
from mirror.model import Body, Capture
from mirror.policy import stand_ins
from mirror.policy.stand_ins import PageChange
from mirror.urls.media import Kind

MENU = "<a href=/a>a</a> <a href=/b>b</a> <a href=/c>c</a> <a href=/d>d</a>"
TIDES = "The tide rises twice each day and leaves pools among the rocks where anemones wait"
BIRDS = "Oystercatchers probe wet sand for worms while gulls circle above our harbour wall"
NOTICE = "Wartungsarbeiten bitte versuchen Sie es später noch einmal vielen Dank für Geduld"


def document(html, path="/"):
    return Document(html.encode(), f"http://h{path}", Kind.HTML, "utf-8")


def change(old, new, path="/"):
    return PageChange(*(stand_ins.outline_of_page(document(html, path)) for html in (old, new)))


@pytest.mark.parametrize(
    ("new", "lost_anything", "lost_nearly_all", "is_dead_end"),
    [
        (f"<p>Sale today</p>{MENU}<p>{TIDES}", False, False, False),
        (f"{MENU}<p>{TIDES.replace('twice', 'once')}", True, False, False),
        (f"{MENU}<p>{BIRDS}", True, False, False),
        (f"<p>{NOTICE}", True, True, True),
        (f"<a href=/x>x</a> <a href=/y>y</a><p>{BIRDS}", True, True, False),
    ],
)
def test_what_one_page_has_lost(new, lost_anything, lost_nearly_all, is_dead_end):
    found = change(f"{MENU}<p>{TIDES}", new)
    assert stand_ins.has_lost_anything(found) is lost_anything
    assert stand_ins.has_lost_nearly_all(found) is lost_nearly_all
    assert stand_ins.is_dead_end(found) is is_dead_end


@pytest.mark.parametrize(
    ("tides", "birds", "have_merged"),
    [
        (NOTICE, NOTICE, True),
        (f"{NOTICE} 1842", f"{NOTICE} 9313", True),
        (f"{NOTICE} /tides", f"{NOTICE} /birds", True),
        (f"{TIDES} today", f"{BIRDS} today", False),
        (f"{NOTICE} anemones", f"{NOTICE} gulls", False),
    ],
)
def test_whether_two_pages_have_become_one(tides, birds, have_merged):
    first, second = change(TIDES, tides, "/tides"), change(BIRDS, birds, "/birds")
    assert stand_ins.have_merged(first, second) is have_merged


@pytest.mark.parametrize(
    ("old_type", "new_type", "content", "loss"),
    [
        ("text/html", "text/html", b" \n", "it now comes empty"),
        ("image/png", "text/html", b"<p>Sorry", "it now comes as a web page"),
        ("application/pdf", "application/json", b'{"error": 1}', "it now comes as a short message"),
        ("application/json", "application/json", b'{"error": 1}', ""),
        ("image/png", "image/svg+xml", b"<svg/>", ""),
        ("image/png", "image/webp", b"RIFF", ""),
    ],
)
def test_plain_losses(old_type, new_type, content, loss):
    old = Capture("http://h/x", "http://h/x", {}, 0, old_type, 5000, "old", "x")
    assert stand_ins.plain_loss(old, Body({}, new_type, len(content), "new", content)) == loss


@pytest.mark.parametrize(
    ("html", "headers", "is_check"),
    [
        ("One moment<script>document.cookie='a=1'</script>", {"cache-control": "no-store"}, True),
        ("<meta name=robots content=noindex><script src=/challenge.js></script>", {}, True),
        ("One moment<script>document.cookie='a=1'</script>", {}, False),
        (f"{MENU}<script>document.cookie='a=1'</script>", {"cache-control": "no-store"}, False),
        (
            "<meta name=robots content=noindex><script src=/app.js></script>",
            {"cache-control": "no-store"},
            False,
        ),
    ],
)
def test_bot_checks(html, headers, is_check):
    body = Body(headers, "text/html", len(html), "", html.encode())
    assert stand_ins.is_bot_check(document(html), body) is is_check
