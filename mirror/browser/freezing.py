"""A visit that reads a page to its end, and then writes it out as it is shown."""

import contextlib
from typing import Any

from mirror import assets, limits
from mirror.browser.devtools import BrowserError
from mirror.browser.frames import Frame
from mirror.browser.open_page import OpenPage
from mirror.browser.visits import Act, Report, Step, Visit

_PASSES = 5  # Down the page, which may grow each time.


class Freezing:
    """It takes the place of a `Tour`, and uses no control. Its tab is not fit for other visits."""

    def __init__(self, page: OpenPage, visit: Visit) -> None:
        self._page = page
        self._visit = visit
        self._frames = page.tab.frames

    async def run(self) -> Report:
        page = self._page
        try:
            page.tab.add_script(assets.own_scope(assets.read("browser/page/freeze.js")))
            await page.open()
            await page.settle()
            await self._show_all()
            is_blank = not await page.call("showsSomething")
            html = await self._html(await page.patiently(self._frames.tree()), nesting=0)
        except TimeoutError:
            return Report(self._visit.url, f"froze on {page.step}")
        except (BrowserError, TypeError, ValueError):  # A page can also answer with nonsense.
            return Report(self._visit.url, f"crashed on {page.step}")
        html = html.encode(errors="replace").decode()  # A script's text may hold half a character.
        return Report(self._visit.url, trouble="", is_blank=is_blank, html=html)

    async def _show_all(self) -> None:
        page = self._page
        page.step = Step(Act.SCROLL)
        for _ in range(_PASSES):
            loads = page.loads
            await self._call("showAll")
            await page.settle()
            if page.loads == loads or page.seconds > limits.PAGE_SECONDS:
                break
        await self._call("backToTop")
        await page.settle()

    async def _html(self, frame: Frame, nesting: int) -> str:
        """A frame from another site is closed to its parent, so each one is asked by itself."""
        for child in frame.children if nesting < limits.SRCDOC_NESTING else ():
            if not child.url.startswith(("http", "about:", "blob:", "data:")):
                continue  # It has not loaded, or shows the browser's own error.
            with contextlib.suppress(BrowserError):  # It has been removed meanwhile.
                html = await self._html(child, nesting + 1)
                fill = "function (html) { __mirrorFreezer.fillFrame(this, html) }"
                await self._page.patiently(self._frames.call_on_element(child.id, fill, html))
        return str(await self._call("documentHtml", frame.id))

    async def _call(self, action: str, frame: str = "") -> Any:
        code = f"__mirrorFreezer.{action}()"
        return await self._page.patiently(self._frames.evaluate(code, frame))
