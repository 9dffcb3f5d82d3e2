"""What the benchmark serves: a folder, or generated pages."""

import mimetypes
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

# Where Debian's postgresql-doc-15, python3.11-doc, sqlite3-doc and python-django-doc install.
MANUALS = {
    "postgres": ("PostgreSQL manual", "/usr/share/doc/postgresql-doc-15/html"),
    "python": ("Python manual", "/usr/share/doc/python3.11/html"),
    "sqlite": ("SQLite manual", "/usr/share/doc/sqlite3"),
    "django": ("Django manual", "/usr/share/doc/python-django-doc/html"),
}
_CHILDREN = 8
_CROSS_LINKS = 30
_WORDS = re.findall(r"\w+", "tide rock pool sand kelp wave shore crab gull salt reef cove drift")


class Resource(NamedTuple):
    status: int
    body: bytes = b""
    media_type: str = "text/html"
    location: str = ""


Site = Callable[[str], Resource]
NOT_FOUND = Resource(404, b"Not found")


def folder(root: Path) -> Site:
    def find(path: str) -> Resource:
        parts = unquote(path).split("/")
        file = root.joinpath(*parts)
        try:
            if ".." in parts:
                return NOT_FOUND
            if file.is_dir():
                if not path.endswith("/"):
                    return Resource(301, location=path + "/")
                file /= "index.html"
            media_type, encoding = mimetypes.guess_type(file.name)
            is_plain = media_type and not encoding
            return Resource(
                200, file.read_bytes(), str(media_type) if is_plain else "application/octet-stream"
            )
        except (OSError, ValueError):
            return NOT_FOUND

    return find


def generated(count: int) -> Site:
    """A tree of pages of 2 to 3 KB, each with its own text and links across the tree."""

    def find(path: str) -> Resource:
        match = re.fullmatch(r"/section\d+/page(\d{1,9})\.html", path)
        number = int(match[1]) if match else 0
        if number >= count or path != _path(number):
            return NOT_FOUND
        dice = random.Random(number)
        children = range(number * _CHILDREN + 1, min((number + 1) * _CHILDREN + 1, count))
        targets = [0, *children, *dice.choices(range(count), k=_CROSS_LINKS)]
        links = "".join(f'<li><a href="{_path(each)}">Page {each}</a>' for each in targets)
        text = " ".join(dice.choices(_WORDS, k=200))
        page = f"<!doctype html><meta charset=utf-8><title>Page {number}</title><p>{text}<ul>"
        return Resource(200, f"{page}{links}</ul>".encode())

    return find


def _path(number: int) -> str:
    return f"/section{number // 500}/page{number}.html" if number else "/"
