"""A served copy, used in a browser one step off the main paths."""

import pytest

from mirror import Copy
from tests.sites.server import page

POST = page("/", text="The tide turns at noon.", head='<link rel=shortlink href="/?p=12">')


@pytest.mark.parametrize("method", ["get", "post"])
def test_the_sites_search_box_leads_to_the_copys_search(serve, crawl, tab, method):
    box = f"<form role=search method={method} action=/><input name=s></form>"
    folder = crawl(serve({"/": page("post/") + box, "/post/": POST})).folder
    with Copy(folder).serve(0) as origin:
        tab.goto(origin)
        tab.fill("[name=s]", "tide & noon")
        tab.keyboard.press("Enter")
        tab.locator("#results a").first.wait_for()
        assert tab.input_value("input") == "tide & noon"


def test_a_page_opens_by_its_short_link_and_with_tracking(serve, crawl, tab):
    folder = crawl(serve({"/": page("post/"), "/post/": POST})).folder
    with Copy(folder).serve(0) as origin:
        for target in ("/?p=12", "/post/?utm_source=x", "/post?fbclid=1"):
            assert tab.goto(origin + target).status == 200
            assert "The tide turns" in tab.inner_text("body")


def test_a_permalink_that_was_skipped_opens_the_saved_page_at_its_anchor(serve, crawl, tab):
    replies = "".join(
        f'<p id=c{n}><a href="?comment={n}#c{n}">{"word " * 30}</a>' for n in range(30)
    )
    site = serve({"/": page("topic")})
    site.fallback = page(text="A topic") + replies
    site.routes["/robots.txt"] = ""
    summary = crawl(site)
    assert "/topic?comment=29" not in site.asked
    with Copy(summary.folder).serve(0) as origin:
        for start in (f"{origin}/topic", (summary.folder / "topic/index.html").as_uri()):
            tab.goto(start)
            tab.click("#c29 a")
            tab.locator("#c29:target").wait_for()


def test_a_large_form_gets_the_usual_page(serve, crawl, tab):
    form = "<form method=post action=/send><input type=file name=f><button>Send</button></form>"
    form = form.replace("method=post", "method=post enctype=multipart/form-data")
    with Copy(crawl(serve({"/": page(text="home") + form})).folder).serve(0) as origin:
        tab.goto(origin)
        upload = {"name": "a.bin", "mimeType": "application/zip", "buffer": bytes(3 << 20)}
        tab.set_input_files("input", upload)
        tab.click("button")
        tab.get_by_text("This form cannot be sent from a copy").wait_for()
        tab.click("text=Home page")
        tab.get_by_text("home").wait_for()
