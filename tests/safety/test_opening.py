"""What a copy can and cannot do in its reader's browser."""

import base64
import json

import pytest

from tests.sites.server import Reply, page
from tests.sites.serving import served


def calls_out(url):
    address = f"{json.dumps(list(url))}.join('')"
    form = "<form method=post><button id=b>Go</button></form>"
    return {
        "posted form": f"{form}<script>b.form.action = {address}; b.click()</script>",
        "handler": f"<body onload=b.click()><form action={url}><input name=q><button id=b></form>",
        "drawing": "<object data=/chart.svg></object>",
        "sheet": f'<link rel=stylesheet href="data:text/css;base64,{_sheet(url)}"><p>A',
        "socket": f"<script>new WebSocket({address}.replace('http', 'ws'))</script>",
        "refresh": f'<meta http-equiv=refresh content="0;url={url}">',
        "link": f"<a id=a>A</a><script>a.href = {address}; a.click()</script>",
        "location": f"<script>window['loca' + 'tion'].href = {address}</script>",
    }


def _sheet(url):
    return base64.b64encode(f"p{{background:url({url})}}".encode()).decode()


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize("way", calls_out(""))
def test_an_opened_copy_sends_nothing_with_no_click(serve, crawl, tab, way, is_served):
    other = serve()
    url = f"{other.url}called"
    code = f"fetch({json.dumps(list(url))}.join(''))"
    drawing = f'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><script>{code}</script></svg>'
    summary = crawl(serve({"/": calls_out(url)[way], "/chart.svg": drawing}))
    other.log.clear()
    with served(summary.folder) as origin:
        tab.goto(origin if is_served else summary.home.as_uri(), wait_until="commit")
        tab.wait_for_timeout(500)
    assert other.log == []


def test_the_readers_own_click_may_leave(serve, crawl, tab):
    other = serve({"/find?q=tide": "Found"}, host="localhost")
    forms = f"<form action={other.url}find><input name=q value=tide><button>Find</button></form>"
    forms += "<form method=post action=/order><button>Order</button></form>"
    site = serve({"/": f"{forms}<script>0</script>"})
    home = crawl(site).home.as_uri()
    tab.goto(home)
    tab.get_by_text("Find").click()
    tab.get_by_text("Found").wait_for()
    tab.goto(home)
    tab.get_by_text("Order").click()
    tab.get_by_text("This form cannot be sent from a copy").wait_for()
    assert {entry.method for entry in site.log} == {"GET"}


def test_another_website_can_link_to_a_served_copy_but_not_read_it(serve, crawl, tab):
    site = serve({"/": "<p>Home<script src=/me.js></script>", "/me.js": Reply("var name7 = 'Ann'")})
    with served(crawl(site).folder) as origin:
        other = serve({"/": page(origin, text=f"<script src={origin}/me.js></script>")})
        tab.goto(other.url)
        assert tab.evaluate("window.name7") is None
        tab.get_by_role("link").click()
        tab.wait_for_function("window.name7 == 'Ann'")
