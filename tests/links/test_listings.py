from tests.sites.server import Reply, png

FEED = """<feed><entry><link href="/no"/><link href='/a.mp3?x&amp;y' rel="enclosure"/>
<media:content medium="image" url="b.png"/></entry></feed>"""
MASTER = '#EXTM3U\r\n#EXT-X-MEDIA:TYPE=AUDIO,URI="en.m3u8"\r\n#EXT-X-STREAM-INF:\r\nlow/v.m3u8\r\n'


def asked(site):
    return {request.path for request in site.log} - {"/", "/robots.txt", "/sitemap.xml"}


def test_a_feed_leads_to_its_enclosures(serve, crawl):
    feed = Reply(FEED, headers={"Content-Type": "application/atom+xml"})
    site = serve({"/": "<a href=feed>", "/feed": feed, "/a.mp3?x&y": b"ID3", "/b.png": png(1)})
    crawl(site)
    assert asked(site) == {"/feed", "/a.mp3?x&y", "/b.png"}


def test_a_stream_leads_to_its_parts(serve, crawl):
    lists = {"/m.m3u8": MASTER, "/en.m3u8": "#EXTM3U", "/low/v.m3u8": "#EXTINF:4,\n0.ts\n"}
    kind = {"Content-Type": "application/vnd.apple.mpegurl"}
    routes = {path: Reply(text, headers=kind) for path, text in lists.items()}
    site = serve({"/": "<video src=m.m3u8>", "/low/0.ts": b"G", **routes})
    assert crawl(site).exit_code == 0
    assert asked(site) == {*lists, "/low/0.ts"}


def test_markdown_leads_to_its_images_only_when_a_script_shows_it(serve, crawl):
    kind = {"Content-Type": "text/markdown"}
    routes = {f"/{name}.md": Reply(f"![]({name}.png)", headers=kind) for name in "ab"}
    site = serve({"/": "<script>fetch('a.md').then(show)</script><a href=b.md>", **routes})
    crawl(site)
    assert asked(site) == {"/a.md", "/b.md", "/a.png"}
