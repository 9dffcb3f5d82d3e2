"""The script that leads from a page to our own: the search, and the one for unsaved links.

It is a part of the runtime. A page with no scripts loads it alone, and only if it has a use for it.
"""

import json
from collections.abc import Collection
from importlib import resources
from typing import NamedTuple, Self

from mirror.links.html import Page
from mirror.links.text import Edit
from mirror.offline import notice, search_boxes
from mirror.options import Options
from mirror.store.snapshot import Snapshot
from mirror.urls import naming

FILE = "guide.js"
_PARTS = ("patch", "table", "found", "guide")


def edits(page: Page, path: str, options: Options, unsaved: Collection[str]) -> list[Edit]:
    """For a page without the runtime. `unsaved` has the URLs that the copy lacks."""
    links_out = unsaved and any(url in unsaved for url in page.anchor_targets())
    if not (options.search_page or links_out or search_boxes.boxes(page)):
        return []
    at, script = page.markup.head_start(), naming.relative(path, f"{naming.ADDED}/{FILE}")
    return [Edit(at, at, f'<script src="{script}"></script>')]


class Settings(NamedTuple):
    """What runtime/guide-settings.d.ts declares."""

    origin: str
    fields: list[str]
    spared: list[str]
    control: bool

    @classmethod
    def of(cls, copy: Snapshot) -> Self:
        options = copy.options
        leads = options.scripts == "adapt" and not copy.facts.declines_search
        fields, spared = search_boxes.judge(copy) if leads else ([], [])
        return cls(copy.origin, fields, spared, options.search_page)

    @property
    def has_search_page(self) -> bool:
        """It was asked for, or takes the place of a search that ran on the site's server."""
        return self.control or bool(self.fields)

    @property
    def declaration(self) -> str:
        frames = {"noticePrefix": notice.PREFIX, "noticeTemplate": notice.TEMPLATE}
        return f"const guide = {json.dumps(self._asdict() | frames)};\n"


def script(settings: Settings) -> bytes:
    folder = resources.files("mirror.offline") / "runtime"
    parts = "".join((folder / f"{name}.js").read_text("utf-8") for name in _PARTS)
    code = f"{settings.declaration}{parts}installGuide();\n"
    return f'\ufeff(() => {{\n"use strict";\n{code}}})();\n'.encode()
