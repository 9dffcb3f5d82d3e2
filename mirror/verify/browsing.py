"""Opens pages from file:// in a browser that has no network, and notes what goes wrong."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote

from mirror import assets
from mirror.browser import chromium
from mirror.links.document import Document
from mirror.model import Capture, Use
from mirror.store.files import Files
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.verify.findings import Finding, Group, Problem, Verification

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Request

_LOAD_MS = 30_000
_SHOW_MS = 5_000
_SETTLE_MS = 300  # For what scripts ask for once the page has loaded.


def browse(
    copy: Snapshot, result: Verification, most: int, tick: Callable[[int, int], None]
) -> None:
    """Add to `result` what the browser finds in `most` pages, or with 0 in all."""
    stored = Files(copy)
    pages = [each for each in sample(copy, most) if stored.find(each.path)]
    check = _Check(copy)
    with chromium.launched(chromium.OFFLINE) as browser:
        for capture in pages:
            check.visit(browser, capture)
            result.opened += 1
            tick(result.opened, len(pages))
    named = {each.subject for each in result.findings if each.kind is not Problem.HOST}
    result.findings += (
        each
        for each in check.found.values()
        if each.subject not in named or each.kind in (Problem.SCRIPT, Problem.BLANK)
    )


def sample(copy: Snapshot, most: int) -> list[Capture]:
    """The home page, then pages spread evenly over the sorted paths: the same ones each time."""
    pages = {
        capture.path: capture
        for capture in copy.captures
        if capture.path and capture.kind in media.PAGES and capture.uses & (Use.LINK | Use.FORM)
    }
    first = [pages.pop(copy.home)] if copy.home in pages else []
    paths = sorted(pages)
    count = min(most - len(first), len(paths)) if most else len(paths)
    return first + [pages[paths[n * len(paths) // count]] for n in range(count)]


class _Check:
    def __init__(self, copy: Snapshot) -> None:
        self.found: dict[tuple[Problem, str, str], Finding] = {}
        self._files = Files(copy)
        self._root = copy.root.resolve()
        self._shown = assets.read("verify/shown.js")

    def visit(self, browser: "Browser", capture: Capture) -> None:
        from playwright.sync_api import Error

        path = capture.path
        with contextlib.closing(browser.new_context(accept_downloads=False)) as context:
            tab = context.new_page()
            tab.on("requestfailed", lambda request: self._failed(request, path))
            tab.on("pageerror", lambda error: self._script_failed(error.message, path))
            try:
                tab.goto((self._root / path).as_uri(), timeout=_LOAD_MS)
            except Error as error:
                if "interrupted by another navigation" not in error.message:
                    detail = f"does not load ({_first_line(error.message)})"
                    self._note(Finding(Group.LOST, Problem.BLANK, path, detail))
                    return
            if self._is_blank(tab, capture):
                self._note(Finding(Group.LOST, Problem.BLANK, path, "blank, or frozen"))

    def _is_blank(self, tab: "Page", capture: Capture) -> bool:
        from playwright.sync_api import Error

        try:
            tab.wait_for_timeout(_SETTLE_MS)
            if self._should_show(capture):
                tab.wait_for_function(self._shown, timeout=_SHOW_MS, polling=100)
        except Error:
            return tab.url.startswith("file:")  # Otherwise it forwards the reader to the web.
        return False

    def _should_show(self, capture: Capture) -> bool:
        """A page that came with no text and no script was blank on the site too."""
        if (body := self._files.original(capture)) is None:
            return True
        with body:
            page = Document(body.read(), capture.address, capture.kind, capture.charset).page
        if page is None:
            return True
        has_text = any(each.text.strip() for each in page.markup.select("body"))
        return has_text or bool(page.all("script"))

    def _failed(self, request: "Request", source: str) -> None:
        url, reason = request.url, request.failure or ""
        if url.startswith(("http:", "https:")):
            self._note(Finding(Group.NETWORK, Problem.ASSET, url, "asked of the network", source))
        elif url.startswith("file:") and reason != "net::ERR_ABORTED":
            path = unquote(url.partition("?")[0].removeprefix(self._root.as_uri() + "/"))
            self._note(
                Finding(Group.LOST, Problem.LOAD, path, f"failed to load ({reason})", source)
            )

    def _script_failed(self, message: str, path: str) -> None:
        # The site may have had it too, so it is no proof of a loss.
        finding = Finding(
            Group.WARNING, Problem.SCRIPT, path, f"script error: {_first_line(message)}"
        )
        self.found.setdefault((finding.kind, "", finding.detail), finding)

    def _note(self, finding: Finding) -> None:
        self.found.setdefault((finding.kind, finding.subject, ""), finding)


def _first_line(message: str) -> str:
    return message.partition("\n")[0][:200]
