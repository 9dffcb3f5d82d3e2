"""The export's files: a name for each page, and a copy of each image that a page shows."""

import hashlib
import re
import shutil
from pathlib import Path
from urllib.parse import quote, unquote

from mirror import urls
from mirror.export import articles
from mirror.export.task import Task, create
from mirror.model import Capture
from mirror.policy.claims import Claims
from mirror.urls import media, naming

INDEX, FULL = "llms.txt", "llms-full.txt"
# Begins a reference from the export's top, until it is known which file it is written into.
# Unicode keeps this character for a program's own use.
ROOT = "\ufdd4"
_FROM_ROOT = re.compile(rf"{ROOT}([\w%/@=.~-]+)")


class Files:
    """Hands out the export's file names, and writes the files."""

    def __init__(self, task: Task, folder: Path) -> None:
        self._task = task
        self._folder = folder
        self._names = naming.Layout(urls.domain(task.copy.origin))
        self._claims = Claims(lambda path, is_folder: path in (INDEX, FULL))
        self._pages: dict[str, str] = {}
        self._images: dict[str, str] = {}  # By digest.

    def name_page(self, capture: Capture, same_as: str) -> None:
        """`same_as` is the URL of the first page with these contents, which may be this one."""
        self._pages[capture.url] = self._pages.get(same_as) or self._claim(capture, ".md")

    def page(self, url: str) -> str:
        return self._pages.get(self._task.copy.place(url).url, "")

    def link(self, url: str, fragment: str) -> str:
        place = self._task.copy.place(url)
        fragment = place.fragment or fragment
        target = _rooted(self._pages[place.url]) if place.url in self._pages else self.image(url)
        return with_fragment(target, fragment)

    def image(self, url: str) -> str:
        """What is not a saved image stays on the web. A broken data: URL gives nothing."""
        if url.startswith("data:"):
            return self._embedded(url)
        capture = self._task.copy.capture_at(url)
        if not (capture and capture.path and capture.media_type.startswith("image/")):
            return url
        if capture.digest not in self._images:
            if (body := self._task.open(capture)) is None:
                return url
            self._images[capture.digest] = path = self._claim(capture)
            with body, create(self._folder / path) as file:
                shutil.copyfileobj(body, file)
        return _rooted(self._images[capture.digest])

    def _embedded(self, url: str) -> str:
        extensions = media.EXTENSIONS.get(media.declared(url[5:100]))
        data = articles.embedded(url)
        if not (data and extensions and url.startswith("data:image/")):
            return ""
        path = f"{naming.ADDED}/images/{hashlib.sha256(data).hexdigest()[:16]}{extensions[0]}"
        with create(self._folder / path) as file:
            file.write(data)
        return _rooted(path)

    def _claim(self, capture: Capture, extension: str = "") -> str:
        path = self._names.preferred(capture.url, capture.media_type)
        path = path.rpartition(".")[0] + extension if extension else path
        return self._claims.claim(path, capture.url)


def as_written_in(path: str, text: str) -> str:
    """A text, with its references leading from the file at a path."""
    own = _rooted(path)

    def relative(match: re.Match[str]) -> str:
        if match[0] == own and text.startswith("#", match.end()):
            return ""
        return naming.relative(path, unquote(match[1]))

    return _FROM_ROOT.sub(relative, text)


def with_fragment(target: str, fragment: str) -> str:
    return f"{target}#{quote(fragment, '%/:@=+,;!$&*?')}" if fragment else target


def _rooted(path: str) -> str:
    return ROOT + quote(path, "/@=")
