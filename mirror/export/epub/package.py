"""The zip file, with the files that describe a book to an EPUB reader."""

import uuid
import zipfile
from datetime import UTC, datetime
from importlib import resources
from typing import NamedTuple

from mirror.export.epub.xhtml import escaped

_FOLDER = "EPUB"
_XHTML = "application/xhtml+xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_CONTAINER = f"""{_DECLARATION}\
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles>
<rootfile full-path="{_FOLDER}/package.opf" media-type="application/oebps-package+xml"/>
</rootfiles>
</container>
"""


class Entry(NamedTuple):
    """A line in the table of contents."""

    title: str
    href: str
    children: list["Entry"]


class Metadata(NamedTuple):
    """What a library shows of a book."""

    title: str
    description: str
    language: str
    is_right_to_left: bool
    source: str  # The URL of the first page.
    modified: float


def document(title: str, body: str, language: str, is_right_to_left: bool) -> str:
    attributes = f' lang="{language}" xml:lang="{language}"' if language else ""
    if is_right_to_left:
        attributes += ' dir="rtl"'
    return f"""{_DECLARATION}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"{attributes}>
<head>
<title>{escaped(title)}</title>
<link rel="stylesheet" type="text/css" href="book.css"/>
</head>
<body>{body}</body>
</html>
"""


class Package:
    """Writes files into the zip, and lists them in the manifest."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._items: list[str] = []
        self._spine: list[str] = []
        # A reader knows an EPUB by this file, which must be first and not compressed.
        self._write("mimetype", b"application/epub+zip", is_compressed=False)
        self._write("META-INF/container.xml", _CONTAINER.encode())
        style = resources.files(__package__).joinpath("book.css").read_bytes()
        self.add("book.css", style, "text/css")

    def add(self, name: str, data: bytes, media_type: str, properties: str = "") -> str:
        """Returns the file's id in the manifest."""
        item = f"item-{len(self._items) + 1}"
        extra = f' properties="{properties}"' if properties else ""
        self._items.append(f'<item id="{item}" href="{name}" media-type="{media_type}"{extra}/>\n')
        is_text = media_type.endswith(("+xml", "/css"))
        self._write(f"{_FOLDER}/{name}", data, is_compressed=is_text)
        return item

    def add_chapter(self, name: str, text: str, *, has_formulas: bool) -> None:
        """It is read after those that were added before."""
        item = self.add(name, text.encode(), _XHTML, "mathml" if has_formulas else "")
        self._spine.append(f'<itemref idref="{item}"/>\n')

    def finish(self, about: Metadata, contents: list[Entry]) -> None:
        body = f'<nav epub:type="toc">{_nested_list(contents)}</nav>'
        navigation = document(about.title, body, about.language, about.is_right_to_left)
        self.add("contents.xhtml", navigation.encode(), _XHTML, "nav")
        self._write(f"{_FOLDER}/package.opf", self._package_document(about).encode())

    def _package_document(self, about: Metadata) -> str:
        # It stays the same for a site, so that a reader takes a later export for a new edition.
        identifier = uuid.uuid5(uuid.NAMESPACE_URL, escaped(about.source))
        modified = datetime.fromtimestamp(about.modified, UTC)
        description = escaped(about.description).strip()
        described = f"<dc:description>{description}</dc:description>\n" if description else ""
        direction = ' page-progression-direction="rtl"' if about.is_right_to_left else ""
        return f"""{_DECLARATION}\
<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="identifier">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="identifier">urn:uuid:{identifier}</dc:identifier>
<dc:title>{escaped(about.title)}</dc:title>
<dc:language>{about.language}</dc:language>
<dc:source>{escaped(about.source)}</dc:source>
{described}<meta property="dcterms:modified">{modified:%Y-%m-%dT%H:%M:%SZ}</meta>
</metadata>
<manifest>
{"".join(self._items)}</manifest>
<spine{direction}>
{"".join(self._spine)}</spine>
</package>
"""

    def _write(self, path: str, data: bytes, *, is_compressed: bool = True) -> None:
        entry = zipfile.ZipInfo(path)  # With no date, so that one copy always gives one book.
        entry.external_attr = 0o644 << 16
        entry.compress_type = zipfile.ZIP_DEFLATED if is_compressed else zipfile.ZIP_STORED
        self._archive.writestr(entry, data)


def _nested_list(entries: list[Entry]) -> str:
    items = []
    for title, href, children in entries:
        label = escaped(title).strip() or "Untitled"
        items.append(f'<li><a href="{href}">{label}</a>{_nested_list(children)}</li>\n')
    return f"<ol>\n{''.join(items)}</ol>" if items else ""
