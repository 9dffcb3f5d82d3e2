from mirror.links.document import Document
from mirror.urls.media import Kind


def test_pages_are_named_by_the_hash_map():
    page = rb"""<script type=module src=/assets/app.1.js></script>
    <script>window.__VP_HASH_MAP__=JSON.parse("{\"a_b.md\":\"DYmw-H6X\"}")</script>"""
    assert "http://h/assets/a_b.md.DYmw-H6X.js" in Document(page, "http://h/a/b", Kind.HTML).links
