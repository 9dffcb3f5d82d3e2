"""What must hold for any input. The property tests and scripts/fuzz both check these."""

import re

from mirror import urls
from mirror.links.document import Document
from mirror.model import Use
from mirror.urls import naming
from mirror.urls.media import Kind

BASE = "http://example.org/a/page"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.I | re.A)


def check_document(data, kind, charset=""):
    """Scanning changes nothing, and a reference that we write reads back as itself."""
    document = Document(data, BASE, kind, charset)
    for url in document.links:
        assert url.startswith(("http://", "https://", "mailto:")) and "#" not in url, url
        url.encode("utf-8")
    assert document.text.edited(document.edits(lambda url, use: None)) == data

    marked = {}

    def mark(url, use):
        return marked.setdefault(url, f"http://copy.example/{len(marked)}.png")

    edits = document.edits(mark)
    assert all(0 <= edit.start <= edit.end <= len(document.text.value) for edit in edits)
    converted = document.text.edited(edits)
    if kind is Kind.CSS:
        again = Document(converted, BASE, kind, document.text.label)
        assert set(again.links) == set(marked.values())
    return {url for url, use in document.links.items() if Use.is_certain(use)}


def check_name(reference, media_type, offered="", **layout):
    """Any URL gets a name inside the copy that Linux, macOS and Windows all accept."""
    url = urls.resolve(BASE, reference)
    if url is None or url.startswith("mailto:"):
        return
    assert urls.resolve(BASE, url) == url
    assert urls.parse_typed(url).url == url or not url[-1].isalnum()
    path = naming.Layout("example.org", **layout).preferred(url, media_type, offered)
    for name in (path, naming.hashed(path, url)):
        _check_path(name, is_own=urls.domain(url) == "example.org")
        reached = urls.resolve("http://h/copy/x/y.html", naming.relative("x/y.html", name))
        assert reached.startswith("http://h/copy/") and "?" not in reached


def _check_path(path, is_own):
    parts = path.split("/")
    ours = {naming.STATE, naming.ADDED, *[naming.EXTERNAL] * is_own}
    assert naming.fold(parts[0]) not in ours, path
    assert len(path.encode("utf-16-le")) <= 2 * 171, path
    for part in parts:
        assert 0 < len(part.encode()) <= 255 and part[-1] not in ". ", path
        assert not re.search(r'[\0-\x1f<>:"\\|?*]', part), path
        assert not _WINDOWS_DEVICE.fullmatch(part), path
