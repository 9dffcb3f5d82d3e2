from mirror.links.markup import Markup
from mirror.links.text import splice
from mirror.offline.page import removals


def test_removing_works_among_conditional_comments():
    text = "<![if !IE]><nav>a</nav><![ endif ]><p>b<nav>c</nav>"
    assert splice(text, removals(Markup(text), ("nav",))) == "<![if !IE]><![ endif ]><p>b"


def test_the_url_that_the_site_wrote_is_kept_without_its_secrets(serve, crawl):
    links = '<a href="/a?x=1#f">a</a><a href="/b?PHPSESSID=secret">b</a><script>1</script>'
    site = serve({"/": links, "/a?x=1": "a", "/b": "b"})
    text = crawl(site).home.read_text()
    assert 'data-mirror-url="/a?x=1#f"' in text
    assert f'data-mirror-url="{site.url}b"' in text
    assert "secret" not in text
