"""One page as a chapter."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from mirror import urls
from mirror.export import articles
from mirror.export.epub import package, xhtml
from mirror.export.epub.pictures import Pictures
from mirror.export.task import Task, title_of
from mirror.links.html import Page
from mirror.links.markup import Element
from mirror.readable.tree import HEADINGS, holding, length
from mirror.search.terms import tidy
from mirror.search.text import Common

_LINKED_SHARE = 0.25
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z]{4})?(?:-(?:[A-Za-z]{2}|[0-9]{3}))?(?![^\s,-])")


class Heading(NamedTuple):
    """A section of a chapter, for the table of contents."""

    text: str
    id: str


class Chapter(NamedTuple):
    """What the rest of the book needs to know of a chapter."""

    name: str  # Of its file.
    url: str
    title: str
    full_title: str  # With the parts that the site repeats, such as its name.
    description: str
    language: str
    is_right_to_left: bool
    fetched_at: float
    next: str  # The name of the chapter that follows, if the page says.
    above: list[str]  # The names of those that it may be part of, the likeliest first.
    linked: frozenset[str]  # The names of those that its text links to.
    is_listing: bool  # Whether much of its text is such links.
    headings: list[Heading]
    ids: frozenset[str]
    has_formulas: bool


class Converter:
    """Makes the chapters of one book. `names` has the file for the URL of each page."""

    def __init__(
        self, task: Task, names: dict[str, str], pictures: Pictures, repeated: Common
    ) -> None:
        self._task = task
        self._names = names
        self._pictures = pictures
        self._repeated = repeated

    def name_of(self, url: str) -> str:
        return self._names.get(self._task.copy.place(url).url, "") if url else ""

    def convert(self, name: str, url: str) -> tuple[Chapter, str] | None:
        """The chapter and its XHTML. None if the page shows nothing."""
        capture = self._task.copy.captures.get(url)
        if capture is None or (page := articles.parse(self._task, capture)) is None:
            return None
        root = page.markup.select("html")[0]
        language = _language(root.attr("lang") or capture.headers.get("content-language") or "")
        is_right_to_left = bool(page.markup.select("html[dir=rtl i], body[dir=rtl i]"))
        full_title = tidy(title_of(page))
        article = articles.read(page, self._task.copy.options.remove, self._repeated)
        content = article.content
        articles.rewrite_links(content.select("a[href]"), page, self._link)
        self._rewrite_images(content, page)
        if not content.text.strip() and content.select_one("img, math") is None:
            return None
        title = article.title or unquote(urls.target(url))
        if content.select_one(HEADINGS) is None:
            content.insert(0, holding("h1", title))
        headings = _headings(content)
        body = xhtml.body(content)
        links = content.select(f"a[href^=page-]:not([href^='{name}'])")
        above = map(self.name_of, [article.up, *_folders(url)])
        chapter = Chapter(
            name=name,
            url=capture.address,
            title=title,
            full_title=full_title,
            description=article.description,
            language=language,
            is_right_to_left=is_right_to_left,
            fetched_at=capture.fetched_at,
            next=self.name_of(article.next),
            above=[each for each in above if each not in ("", name)],
            linked=frozenset((link.attr("href") or "").partition("#")[0] for link in links),
            is_listing=sum(map(length, links)) > _LINKED_SHARE * length(content),
            headings=[heading for heading in headings if heading.id in body.ids],
            ids=body.ids,
            has_formulas=body.has_formulas,
        )
        return chapter, package.document(title, body.text, language, is_right_to_left)

    def _link(self, url: str, fragment: str) -> str:
        place = self._task.copy.place(url)
        if place.url not in self._names:
            return f"{url}#{fragment}" if fragment else url
        name, fragment = self._names[place.url], place.fragment or fragment
        return f"{name}#{xhtml.identifier(unquote(fragment))}" if fragment else name

    def _rewrite_images(self, content: Element, page: Page) -> None:
        for image in content.select("img"):
            found = articles.image_urls(image, page, lambda url: articles.is_saved(self._task, url))
            if name := self._pictures.add_one_of(found):
                image.attrs["src"] = name
            elif found and not found[0].startswith("data:") and image.closest("a[href]") is None:
                image.replace_with(holding("a", image.attr("alt") or "Picture", {"href": found[0]}))
            else:
                articles.replace_with_its_text(image)


def _language(declared: str) -> str:
    found = _LANGUAGE.match(declared.strip().replace("_", "-"))
    return found[0] if found else ""


def _folders(url: str) -> list[str]:
    """The addresses that the front pages of the folders around a page may have, nearest first."""
    found = []
    parts = urls.path(url).split("/")
    for depth in range(len(parts) - 1, 1, -1):
        folder = urls.resolve(url, "/".join(parts[:depth])) or ""
        found += [f"{folder}/", f"{folder}/index.html", folder, f"{folder}.html"]
    return found


def _headings(content: Element) -> list[Heading]:
    """Those of the highest level below the chapter's title. Each is given an id if it has none."""
    below = [heading for heading in content.select(HEADINGS)[1:] if heading.text.strip()]
    below = [heading for heading in below if heading.closest(xhtml.NOTE) is None]
    level = min((heading.tag for heading in below), default="")
    found = []
    for number, heading in enumerate(each for each in below if each.tag == level):
        heading.attrs["id"] = name = heading.attr("id") or f"mirror-section-{number + 1}"
        found.append(Heading(tidy(heading.text), xhtml.identifier(name)))
    return found
