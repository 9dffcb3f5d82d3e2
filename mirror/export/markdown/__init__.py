"""A Markdown file for each page. `llms.txt` lists them, and `llms-full.txt` holds them all."""

import json
import re
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote, unquote

from mirror import urls
from mirror.assets.words import counted
from mirror.errors import MirrorError
from mirror.export import articles
from mirror.export.markdown.files import FULL, INDEX, Files, as_written_in, with_fragment
from mirror.export.markdown.page import Site, convert
from mirror.export.order import in_order
from mirror.export.task import Task, create
from mirror.model import Capture

_FRAGMENT = re.compile(rb"""href\s*=\s*["']?[^"'\s<>#]{1,2000}+#([^"'\s<>]{1,300})""", re.I)


class _Entry(NamedTuple):
    """A page's line in `llms.txt`, and where its text waits for `llms-full.txt`."""

    title: str
    description: str
    start: int  # Where its text lies in the spool.
    size: int


def write(task: Task, draft: Path) -> None:
    copy, files = task.copy, Files(task, draft)
    pages, fragments = _survey(task, files)
    site = Site(
        removed=copy.options.remove,
        repeated=articles.repeated(task, list(pages.values())),
        fragments=fragments,
        link=files.link,
        image=files.image,
        is_saved=partial(articles.is_saved, task),
    )
    entries, following, empty = dict[str, _Entry](), dict[str, str](), list[str]()
    with tempfile.TemporaryFile(dir=draft) as spool:
        for path, url in task.counting("Converting", pages.items(), len(pages)):
            capture = copy.captures.get(url)
            if capture is None or (page := articles.parse(task, capture)) is None:
                continue
            converted = convert(page, site)
            title = converted.title or unquote(urls.target(url))
            text = f"{_front_matter(capture, title)}\n{converted.text}\n"
            with create(draft / path) as file:
                file.write(_encoded(as_written_in(path, text)))
            start, size = spool.tell(), spool.write(_encoded(as_written_in(FULL, text)))
            entries[path] = _Entry(title, converted.description, start, size)
            following[path] = converted.next and files.page(converted.next)
            if not converted.text:
                empty.append(url)
        order = [path for path in _order(task, files, pages, following) if path in entries]
        _write_full(draft / FULL, spool, [entries[path] for path in order])
    lines = _index(urls.authority(copy.origin), [(path, entries[path]) for path in order])
    (draft / INDEX).write_bytes(_encoded("".join(f"{line}\n" for line in lines)))
    articles.note_empty(task, empty)


def page_text(task: Task, capture: Capture) -> str:
    """One page by itself, with its links and pictures leading to the web."""
    if (page := articles.parse(task, capture)) is None:
        raise MirrorError(f"{capture.address} cannot be read as a page.")
    site = Site(
        removed=task.copy.options.remove,
        repeated=articles.repeated(task, [url for url, _, _ in task.copy.captures.pages()]),
        fragments=(),
        link=with_fragment,
        image=lambda url: "" if url.startswith("data:") else url,
        is_saved=partial(articles.is_saved, task),
    )
    converted = convert(page, site)
    if not converted.text:
        articles.note_empty(task, [capture.url])
    title = converted.title or unquote(urls.target(capture.url))
    return _encoded(f"{_front_matter(capture, title)}\n{converted.text}\n").decode()


def _survey(task: Task, files: Files) -> tuple[dict[str, str], set[str]]:
    """Name the pages. Returns the URL for each file, and the fragments that links name."""
    pages: dict[str, str] = {}
    redirects = task.copy.redirects.values()
    fragments = {unquote(each.location.partition("#")[2]) for each in redirects}
    for capture, html, first_url in articles.survey(task):
        files.name_page(capture, first_url)
        pages.setdefault(files.page(capture.url), capture.url)
        fragments.update(unquote(name) for name in set(_FRAGMENT.findall(html)))
    return pages, fragments


def _front_matter(capture: Capture, title: str) -> str:
    """A JSON string is a YAML string too."""
    title = "".join(filter(str.isprintable, title))
    date = datetime.fromtimestamp(capture.fetched_at, UTC).date()
    fields = f"title: {json.dumps(title, ensure_ascii=False)}\nurl: {json.dumps(capture.address)}"
    return f"---\n{fields}\ndate: {date}\n---\n"


def _order(task: Task, files: Files, pages: dict[str, str], following: dict[str, str]) -> list[str]:
    def links(path: str) -> Iterator[str]:
        return filter(None, map(files.page, articles.linked_pages(task, pages[path])))

    return in_order([*filter(None, map(files.page, task.copy.starts))], links, following, pages)


def _write_full(file: Path, spool: IO[bytes], entries: list[_Entry]) -> None:
    with create(file) as full:
        for entry in entries:
            spool.seek(entry.start)
            full.write(spool.read(entry.size) + b"\n")


def _index(host: str, entries: list[tuple[str, _Entry]]) -> Iterator[str]:
    """As llmstxt.org has it: a name, a summary, and a list of links."""
    title, summary = entries[0][1][:2] if entries else (host, "")
    summary = summary or f"{counted(len(entries), 'page')} from {host}, as Markdown."
    yield from (f"# {_plain(title)}", "", f"> {_plain(summary)}", "", "## Pages", "")
    for path, entry in entries:
        about = entry.description if entry.description != summary else ""
        yield f"- [{_plain(entry.title)}]({quote(path, '/@=')})" + (about and f": {_plain(about)}")


def _plain(text: str) -> str:
    return re.sub(r"[\\`*\[\]<&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
