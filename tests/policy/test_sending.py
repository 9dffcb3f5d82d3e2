import pytest

from mirror.links.document import Document
from mirror.model import Use, merged_links
from mirror.policy import secrets
from mirror.policy.rules import Rule
from mirror.policy.sending import Initiator, Login, refusal
from mirror.urls.media import Kind

SITE = "http://a.org"
STRANGER, MEMBER = Login(), Login(is_signed_in=True)


@pytest.mark.parametrize(
    ("target", "initiator", "as_stranger", "as_member"),
    [
        ("/news", Initiator.MARKUP, None, None),
        ("/docs/delete/", Initiator.MARKUP, None, Rule.ACTION),
        ("/posts/3/delete", Initiator.MARKUP, Rule.ACTION, Rule.ACTION),
        ("/a?action=trash", Initiator.MARKUP, Rule.ACTION, Rule.ACTION),
        ("/topics/3/edit", Initiator.MARKUP, None, Rule.ACTION),
        ("/posting.php?mode=reply&t=3", Initiator.MARKUP, None, Rule.ACTION),
        ("/newreply.php?t=3", Initiator.MARKUP, None, Rule.ACTION),
        ("/viewtopic.php?t=3&watch=topic", Initiator.MARKUP, None, Rule.ACTION),
        ("/viewforum.php?f=2&mark=topics", Initiator.MARKUP, None, Rule.ACTION),
        ("/forums/mark-read", Initiator.MARKUP, None, Rule.ACTION),
        ("/index.php?action=markasread", Initiator.MARKUP, None, Rule.ACTION),
        ("/threads/tides.7/subscribe", Initiator.MARKUP, None, Rule.ACTION),
        ("/guide/edit.html", Initiator.MARKUP, None, None),
        ("/blog/how-to-edit-a-chart", Initiator.MARKUP, None, None),
        ("/api/update", Initiator.OPENED, None, None),
        ("/user/logout", Initiator.OPENED, Rule.ACTION, Rule.ACTION),
        ("/api/page/2", Initiator.PRESSED, None, Rule.SIGNED_IN),
        ("/api/update", Initiator.PRESSED, Rule.ACTION, Rule.ACTION),
        ("/cart/addItem?id=3", Initiator.PRESSED, Rule.ACTION, Rule.ACTION),
        ("/icons/delete.svg", Initiator.PRESSED, None, None),
        ("/api/rows", Initiator.GUESS, None, Rule.SIGNED_IN),
        ("/relais.xml?etat=0", Initiator.GUESS, None, Rule.SIGNED_IN),
        ("/chunk.js?v=3", Initiator.GUESS, None, None),
        ("/commandes/12/rembourser", Initiator.UNPROVEN, Rule.UNPROVEN, Rule.UNPROVEN),
        ("/rpc/Door.Open", Initiator.UNPROVEN, Rule.UNPROVEN, Rule.UNPROVEN),
        ("/a.png", Initiator.UNPROVEN, None, None),
    ],
)
def test_what_may_be_sent(target, initiator, as_stranger, as_member):
    decided = [refusal(SITE + target, initiator, login, False) for login in (STRANGER, MEMBER)]
    assert decided == [as_stranger, as_member]


def test_what_a_member_can_ask_for_and_what_not():
    allowed = MEMBER._replace(may_press=True, may_edit=True)
    assert refusal(f"{SITE}/api/page/2", Initiator.PRESSED, allowed, False) is None
    assert refusal(f"{SITE}/topics/3/edit", Initiator.MARKUP, allowed, False) is None
    assert refusal(f"{SITE}/topics/3/watch", Initiator.MARKUP, allowed, False) is Rule.ACTION
    assert refusal(f"{SITE}/a.png", Initiator.MARKUP, allowed, True) is Rule.CROSS_SITE


def test_the_strongest_initiator_of_a_link_counts():
    def merged(*uses):
        return Initiator.of(merged_links({"u": uses[0]}, {"u": uses[1]})["u"])

    pressed, opened = Use.ASSET | Use.PRESSED, Use.ASSET | Use.OPENED
    assert merged(Use.ASSET, pressed) is merged(pressed, Use.LINK) is Initiator.MARKUP
    assert merged(pressed, opened) is Initiator.OPENED
    assert merged(Use.DATA, Use.ASSET | Use.UNPROVEN) is Initiator.UNPROVEN


def guesses(markup):
    return set(Document(markup.encode(), f"{SITE}/", Kind.HTML).links)


@pytest.mark.parametrize(
    "code",
    [
        'fetch("/api/x", {method: "POST"}).then(show)',
        'fetch("/api/x.json", {headers: {a: 1}, "method": "put"}).then(show)',
        'const url = "/api/x.json"; fetch(url, {method}).then(show)',
        '$.post("/api/x.json", show)',
        '$.ajax({url: "/api/x.json", type: "POST", success: show})',
        'x.open("POST", "/api/x.json"); show(x.responseText)',
        'navigator.sendBeacon("/api/x.json")',
        'fetch("/api/x")',
        'void fetch("/api/x.json").catch(warn)',
        'b.onclick = () => fetch("/api/x")',
        'b.addEventListener("click", () => fetch("/api/x"))',
        'fetch("/api/x").then(() => toast("ok"))',
        'fetch("/api/x").then(r => r.ok && toast("ok"))',
        'async function f() { const r = await fetch("/api/x"); if (r.ok) toast() }',
        '$.get("/api/x")',
        '$.get("/api/x", function () { toast() })',
        'function f() { x.open("GET", "/api/x"); x.send() }',
    ],
)
def test_a_url_that_a_script_posts_to_or_ignores_is_no_guess(code):
    assert guesses(f"<script>{code}</script>") == set()


@pytest.mark.parametrize(
    "code",
    [
        'fetch("/api/x").then(r => r.json()).then(show)',
        'fetch("/api/x", {method: "GET"}).catch(warn).then(show)',
        'async function f() { const r = await fetch("/api/x"); show(await r.text()) }',
        'async function f() { show(await (await fetch("/api/x")).json()) }',
        'const load = () => fetch("/api/x")',
        '$.get("/api/x", function (rows) { show(rows) })',
        '$("#a").load("/api/x")',
        'function f() { x.open("GET", "/api/x"); x.onload = () => show(x.responseText) }',
    ],
)
def test_a_url_that_a_script_reads_is_a_guess(code):
    assert guesses(f"<script>{code}</script>") == {f"{SITE}/api/x"}


def test_an_address_on_a_button_is_left_to_the_browser():
    buttons = """<button data-url=/a/1>€</button><button onclick="act('/a/2')">€</button>"""
    assert guesses(f"{buttons}<div data-href=/a/3></div><script>0</script>") == {f"{SITE}/a/3"}


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("?token=abc", ""),
        ("?lang=fr&access_token=a1b2c3d4&p=2", "?lang=fr&p=2"),
        ("?jeton=k7Qm2Zx9Lp4Vt8Rw3Yb6", ""),
        ("?key=0f3a9c1e7b5d2468ace0", ""),
        ("?key=chapter-12", "?key=chapter-12"),
        ("?author=ann&id=k7Qm2Zx9Lp4Vt8Rw3Yb6", "?author=ann&id=k7Qm2Zx9Lp4Vt8Rw3Yb6"),
    ],
)
def test_which_parts_of_a_start_url_are_tokens(query, kept):
    assert secrets.without_tokens(f"{SITE}/{query}") == f"{SITE}/{kept}"


@pytest.mark.parametrize(
    "spelling",
    [
        *("k7Qm2/a+9=", r"k7Qm2\/a+9=", r"k7Qm2\\\/a+9=", r"k7Qm2\u002Fa\u002b9\x3d"),
        *("k7Qm2%2fa%2B9%3D", "k7Qm2%252Fa%252B9%253D", "k7Qm2&#x2F;a&#43;9&equals;"),
    ],
)
def test_a_secret_is_masked_however_it_is_escaped(spelling):
    assert secrets.masked(f'"{spelling}" k7Qm2', "k7Qm2/a+9=", "*") == '"*" k7Qm2'
