"""A Markdown file for each page. `llms.txt` lists them, and `llms-full.txt` holds them all."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote, unquote

from mirror import urls
from mirror.assets.words import counted
from mirror.export.markdown.files import FULL, INDEX, Files, as_written_in
from mirror.export.markdown.order import in_order
from mirror.export.markdown.page import Site, convert
from mirror.export.task import Task, create
from mirror.links.document import Document
from mirror.links.html import Page
from mirror.model import Capture, Use
from mirror.search import text as search_text

_SAMPLE = 100  # Pages, from which to learn what the site repeats.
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
    site = Site(copy.options.remove, _repeated(task, pages), fragments, files.link, files.image)
    entries, following, empty = dict[str, _Entry](), dict[str, str](), list[str]()
    with tempfile.TemporaryFile(dir=draft) as spool:
        for path, url in task.counting("Converting", pages.items(), len(pages)):
            capture = copy.captures.get(url)
            if capture is None or (page := _page(task, capture)) is None:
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
    if empty:
        task.note(
            f"{counted(len(empty), 'page has', 'pages have')} no text, such as {empty[0]}. "
            "If scripts fill them, mirror the site again with --render."
        )


def _survey(task: Task, files: Files) -> tuple[dict[str, str], set[str]]:
    """Name the pages. Returns the URL for each file, and the fragments that links name."""
    copy = task.copy
    pages, firsts = dict[str, str](), dict[str, str]()
    fragments = {unquote(each.location.partition("#")[2]) for each in copy.redirects.values()}
    found = [url for url, _, _ in copy.captures.pages() if copy.place(url).url == url]
    for url in task.counting("Reading", found, len(found)):
        capture = copy.captures.get(url)
        if capture and not capture.is_parsed:
            task.note(f"{url} is too large to convert.")
        elif capture and (data := _html(task, capture)[0]) is not None:
            files.name_page(capture, firsts.setdefault(hashlib.sha256(data).hexdigest(), url))
            pages.setdefault(files.page(url), url)
            fragments.update(unquote(name) for name in set(_FRAGMENT.findall(data)))
    return pages, fragments


def _html(task: Task, capture: Capture) -> tuple[bytes | None, str]:
    """With its encoding. A page that scripts filled is read as a browser showed it."""
    rendered = task.copy.rendered(capture)
    return (rendered, "utf-8") if rendered else (task.read(capture), capture.charset)


def _page(task: Task, capture: Capture) -> Page | None:
    data, charset = _html(task, capture)
    return None if data is None else Document(data, capture.address, capture.kind, charset).page


def _repeated(task: Task, pages: dict[str, str]) -> set[tuple[str, str]]:
    copy = task.copy
    sample = map(copy.captures.get, list(pages.values())[:: len(pages) // _SAMPLE + 1])
    found = filter(None, (_page(task, capture) for capture in sample if capture))
    return search_text.repeated(search_text.read(page.markup, "", ()) for page in found)


def _front_matter(capture: Capture, title: str) -> str:
    """A JSON string is a YAML string too."""
    title = "".join(filter(str.isprintable, title))
    date = datetime.fromtimestamp(capture.fetched_at, UTC).date()
    fields = f"title: {json.dumps(title, ensure_ascii=False)}\nurl: {json.dumps(capture.address)}"
    return f"---\n{fields}\ndate: {date}\n---\n"


def _order(task: Task, files: Files, pages: dict[str, str], following: dict[str, str]) -> list[str]:
    def links(path: str) -> Iterator[str]:
        found = task.copy.captures.links(pages[path]).items()
        return filter(None, (files.page(url) for url, use in found if Use.is_shown_page(use)))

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
