"""An EPUB 3 book, with a chapter for each page: https://www.w3.org/TR/epub-33/"""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from mirror import urls
from mirror.assets.words import counted
from mirror.errors import MirrorError
from mirror.export import articles
from mirror.export.epub import package, xhtml
from mirror.export.epub.chapter import Chapter, Converter
from mirror.export.epub.contents import gathered, outline
from mirror.export.epub.pictures import Pictures
from mirror.export.order import in_order
from mirror.export.task import Task

# In a chapter's XHTML, where a quotation mark in the text is always escaped.
_INNER_LINK = re.compile(r' href="(page-[0-9]+\.xhtml)(?:#([^"]*))?"')


def write(task: Task, draft: Path) -> None:
    names, pages = _name_pages(task)
    with (
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
        tempfile.TemporaryFile(dir=draft.parent) as spool,
    ):
        book = package.Package(archive)
        pictures = Pictures(task, book)
        converter = Converter(task, names, pictures, articles.repeated(task, list(pages.values())))
        chapters: dict[str, Chapter] = {}
        extents: dict[str, tuple[int, int]] = {}  # Where each text lies in the spool.
        empty = []
        for name, url in task.counting("Converting", pages.items(), len(pages)):
            if converted := converter.convert(name, url):
                chapters[name], text = converted
                extents[name] = spool.tell(), spool.write(text.encode())
            else:
                empty.append(url)
        if not chapters:
            raise MirrorError(
                "No page has any text to put in a book. "
                "If scripts fill the pages, mirror the site again with --render."
            )
        ordered = gathered([chapters[name] for name in _order(task, converter, pages, chapters)])
        for chapter in task.counting("Packing", ordered, len(ordered)):
            text = _settle_links(_read(spool, *extents[chapter.name]), chapters, pages)
            book.add_chapter(chapter.name, text, has_formulas=chapter.has_formulas)
        book.finish(_describe(task, ordered), outline(ordered))
    articles.note_empty(task, empty)
    if left_out := pictures.left_out:
        task.note(
            f"{counted(len(left_out), 'picture is', 'pictures are')} not in the book, such as "
            f"{left_out[0]}. It takes only saved PNG, JPEG, GIF, WebP and SVG files."
        )


def _name_pages(task: Task) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the file for each URL, and the first URL of each file."""
    names: dict[str, str] = {}
    pages: dict[str, str] = {}
    for capture, _, first_url in articles.survey(task):
        # Padded, since pages that nothing leads to are sorted by these names.
        name = names.get(first_url) or f"page-{len(pages) + 1:06}.xhtml"
        names[capture.url] = name
        pages.setdefault(name, capture.url)
    return names, pages


def _order(
    task: Task, converter: Converter, pages: dict[str, str], chapters: dict[str, Chapter]
) -> list[str]:
    def links(name: str) -> Iterator[str]:
        return filter(None, map(converter.name_of, articles.linked_pages(task, pages[name])))

    starts = [name for name in map(converter.name_of, task.copy.starts) if name]
    following = {name: chapter.next for name, chapter in chapters.items()}
    order = in_order(starts or list(pages)[:1], links, following, pages)
    return [name for name in order if name in chapters]


def _read(spool: IO[bytes], start: int, size: int) -> str:
    spool.seek(start)
    return spool.read(size).decode()


def _settle_links(text: str, chapters: dict[str, Chapter], pages: dict[str, str]) -> str:
    """Only now is it known which pages and places the book has. A link may name no others."""

    def settled(link: re.Match[str]) -> str:
        name, place = link.groups()
        if name not in chapters:
            return f' href="{xhtml.escaped(xhtml.web_address(pages[name]))}"'
        return link[0] if place in chapters[name].ids else f' href="{name}"'

    return _INNER_LINK.sub(settled, text)


def _describe(task: Task, chapters: list[Chapter]) -> package.Metadata:
    first = chapters[0]
    return package.Metadata(
        title=first.full_title or unquote(urls.authority(task.copy.origin)),
        description=first.description,
        language=first.language or "und",
        is_right_to_left=first.is_right_to_left,
        source=first.url,
        modified=max(chapter.fetched_at for chapter in chapters),
    )
