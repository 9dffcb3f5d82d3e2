"""A copy's pages as articles: the main content of each, for the formats that are only to read."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote
from urllib.request import DataHandler, Request

from mirror import urls
from mirror.assets.words import counted
from mirror.export.task import Task, title_of
from mirror.links.document import Document
from mirror.links.html import Page
from mirror.links.markup import Element, TextNode
from mirror.model import Capture, Use
from mirror.readable import pictures, tree
from mirror.readable.content import main_content
from mirror.search import text as search_text
from mirror.search.terms import tidy

_SAMPLE = 100  # Pages, from which to learn what the site repeats.
_LINES = f"p, li, div, td, th, address, center, {tree.HEADINGS}"
_OUTLINE_NAME = re.compile(r"(?<![a-z])(?:page|local|mini|sub)?toc(?:tree)?(?![a-z])|contents")
_LONGEST_DESCRIPTION = 300
_OTHER_SCHEMES = re.compile(r"(?:mailto|ftps?|tel|sms|ircs?|news|magnet):", re.I)


class Found(NamedTuple):
    """A saved page."""

    capture: Capture
    html: bytes
    first_url: str  # Of the first page with these very contents, which may be this one.


class Article(NamedTuple):
    """A page's main content, and what the page says of itself."""

    title: str
    description: str
    next: str  # The URL of the page that follows, if the page says.
    up: str  # The URL of the page that this one is part of, if the page says.
    content: Element


def survey(task: Task) -> Iterator[Found]:
    copy, firsts = task.copy, dict[str, str]()
    found = [url for url, _, _ in copy.captures.pages() if copy.place(url).url == url]
    for url in task.counting("Reading", found, len(found)):
        capture = copy.captures.get(url)
        if capture and not capture.is_parsed:
            task.note(f"{url} is too large to convert.")
        elif capture and (html := _html(task, capture)[0]) is not None:
            yield Found(capture, html, firsts.setdefault(hashlib.sha256(html).hexdigest(), url))


def _html(task: Task, capture: Capture) -> tuple[bytes | None, str]:
    """With its encoding. A page that scripts filled is read as a browser showed it."""
    rendered = task.copy.rendered(capture)
    return (rendered, "utf-8") if rendered else (task.read(capture), capture.charset)


def parse(task: Task, capture: Capture) -> Page | None:
    data, charset = _html(task, capture)
    return None if data is None else Document(data, capture.address, capture.kind, charset).page


def repeated(task: Task, page_urls: Sequence[str]) -> search_text.Common:
    sample = map(task.copy.captures.get, page_urls[:: len(page_urls) // _SAMPLE + 1])
    found = filter(None, (parse(task, capture) for capture in sample if capture))
    return search_text.repeated(search_text.read(page.markup, "", ()) for page in found)


def linked_pages(task: Task, url: str) -> Iterator[str]:
    links = task.copy.captures.links(url).items()
    return (target for target, use in links if Use.is_shown_page(use))


def note_empty(task: Task, empty: Sequence[str]) -> None:
    if empty:
        task.note(
            f"{counted(len(empty), 'page has', 'pages have')} no text, such as {empty[0]}. "
            "If scripts fill them, mirror the site again with --render."
        )


def read(page: Page, removed: Sequence[str], common: search_text.Common) -> Article:
    """Changes the page's tree. `removed` has the selectors of `--remove`."""
    title = tidy(title_of(page))
    described = [tidy(meta.attr("content") or "") for meta in page.meta("name", "description")]
    following = _related(page, ":is(link, a)[rel~=next i]")
    up = _related(page, ":is(link, a)[rel~=up i], a[accesskey=u i]")
    content = main_content(page.markup, removed)
    for outline in content.select("[class*=toc i], [id*=toc i], .contents"):
        if _is_own_outline(outline):
            outline.extract()
    if content.tag == "body":  # Nothing marks the content, so drop what the site puts around it.
        _trim(content, {text for _, text in common})
    heading = content.select_one("h1")
    title = search_text.entry(search_text.Source("", title, []), common).title
    title = title or (tidy(heading.text) if heading else "")
    return Article(title, "".join(described[:1])[:_LONGEST_DESCRIPTION], following, up, content)


def _related(page: Page, selector: str) -> str:
    hrefs = (link.attr("href") for link in page.markup.select(selector))
    href = next(filter(None, hrefs), "")
    return (href and urls.resolve(page.base, href, page.encoding)) or ""


def _is_own_outline(element: Element) -> bool:
    """Whether it only lists places in this page, as the headings do."""
    if not _OUTLINE_NAME.search(tree.names(element)):
        return False
    links = element.select("a[href]")
    targets = {(link.attr("href") or "").partition("#")[0] for link in links}
    linked = sum(len(tidy(link.text)) for link in links)
    return len(links) > 1 and len(targets) == 1 and linked > 0.7 * len(tidy(element.text))


def _trim(content: Element, common: set[str]) -> None:
    titles = content.select("h1")
    if len(titles) > 1 and tidy(titles[0].text) in common:  # The site's name, above the page's.
        titles[0].extract()
    lines = content.select(f":is({_LINES}):not(:has({_LINES}, pre))")
    for edge in (lines, reversed(lines)):
        for line in edge:
            if (text := tidy(line.text)) and (text not in common or line.tag == "h1"):
                break
            if text:
                line.clear()


def is_saved(task: Task, url: str) -> bool:
    return bool(task.copy.place(url).path)


def image_urls(image: Element, page: Page, is_saved: Callable[[str], bool]) -> list[str]:
    """What an `img` may show, best first. Of several sizes, the copy may hold only one."""
    found = [
        source if source.startswith("data:") else urls.resolve(page.base, source)
        for source in pictures.sources(image)
    ]
    return sorted(filter(None, found), key=lambda url: not is_saved(url))


def replace_with_its_text(image: Element) -> None:
    image.replace_with(TextNode(image.attr("alt") or ""))


def embedded(url: str) -> bytes:
    """The bytes of a data: URL, or none if it is broken."""
    try:
        data: bytes = DataHandler().data_open(Request(url)).read()
    except ValueError:
        return b""
    return data


def rewrite_links(
    links: Iterable[Element], page: Page, reference: Callable[[str, str], str]
) -> set[str]:
    """`reference` takes a URL and its fragment. Returns the fragments that the links name."""
    named = set()
    for link in links:
        href = (link.attr("href") or "").strip()
        url, fragment = urls.resolve(page.base, href, page.encoding), href.partition("#")[2]
        marks = "¶§#🔗" if fragment else ""
        is_seen = link.text.strip(f"{marks}\u200b \n\t") or link.select_one("img, math")
        if is_seen and _is_own_heading(link):
            del link.attrs["href"]
        elif url and is_seen:
            link.attrs["href"] = reference(url, fragment)
            named.add(unquote(fragment))
        elif fragment and not is_seen:  # A heading's link to itself.
            link.clear()
            del link.attrs["href"]
        elif not _OTHER_SCHEMES.match(href) or not is_seen:
            del link.attrs["href"]
    return named


def _is_own_heading(link: Element) -> bool:
    """Whether it is most of a heading, and leads to that heading."""
    heading = link.closest(tree.HEADINGS) if link.matches("[href^='#']") else None
    return heading is not None and 2 * len(link.text) > len(heading.text)
