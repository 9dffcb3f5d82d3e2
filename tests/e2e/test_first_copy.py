from tests.sites.copies import tree
from tests.sites.server import page, png


def test_a_copy_opens_from_disk_and_asks_the_network_for_nothing(serve, crawl, tab):
    cdn = serve({"/logo.png": png(30)})
    site = serve(
        {
            "/": page("/guide", head='<link rel=stylesheet href="/site.css">'),
            "/site.css": "p { color: rgb(1, 2, 3) }",
            "/guide": f'<h1>Guide</h1><img src="{cdn.url}logo.png"><img src="/missing.png">',
        }
    )
    summary = crawl(site)
    logo = f"_external/{cdn.folder_name}/logo.png"
    assert set(tree(summary.folder)) == {"index.html", "site.css", "guide/index.html", logo}

    tab.goto(summary.home.as_uri())
    assert tab.evaluate("getComputedStyle(document.querySelector('p')).color") == "rgb(1, 2, 3)"
    tab.click("a")
    tab.wait_for_function("document.images[0]?.naturalWidth == 30")
    assert tab.online == []
