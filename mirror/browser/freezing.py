"""A visit that reads a page to its end, and then writes it out as it is shown."""

import contextlib
from typing import Any

from playwright.async_api import Error, Frame

from mirror import assets, limits
from mirror.browser.open_page import OpenPage
from mirror.browser.visits import Act, Report, Step, Visit

_PASSES = 5  # Down the page, which may grow each time.


class Freezing:
    """It takes the place of a `Tour`, and uses no control. Its tab is not fit for other visits."""

    def __init__(self, page: OpenPage, visit: Visit) -> None:
        self._page = page
        self._visit = visit

    async def run(self) -> Report:
        page = self._page
        try:
            await page.tab.add_script(assets.own_scope(assets.read("browser/page/freeze.js")))
            await page.open()
            await page.settle()
            await self._show_all()
            is_blank = not await page.call("showsSomething")
            html = await self._html(page.tab.main_frame, nesting=0)
        except TimeoutError:
            return Report(self._visit.url, f"froze on {page.step}")
        except (Error, TypeError, ValueError):  # A page can also answer with nonsense.
            return Report(self._visit.url, f"crashed on {page.step}")
        html = html.encode(errors="replace").decode()  # A script's text may hold half a character.
        return Report(self._visit.url, trouble="", is_blank=is_blank, html=html)

    async def _show_all(self) -> None:
        page = self._page
        page.step = Step(Act.SCROLL)
        for _ in range(_PASSES):
            loads = page.loads
            await self._call(page.tab.main_frame, "showAll")
            await page.settle()
            if page.loads == loads or page.seconds > limits.PAGE_SECONDS:
                break
        await self._call(page.tab.main_frame, "backToTop")
        await page.settle()

    async def _html(self, frame: Frame, nesting: int) -> str:
        """A frame from another site is closed to its parent, so each one is asked by itself."""
        for child in frame.child_frames if nesting < limits.SRCDOC_NESTING else ():
            if not child.url.startswith(("http", "about:", "blob:", "data:")):
                continue  # It has not loaded, or shows the browser's own error.
            with contextlib.suppress(Error):  # It has been removed meanwhile.
                html = await self._html(child, nesting + 1)
                element = await self._page.patiently(child.frame_element())
                fill = "(frame, html) => __mirrorFreezer.fillFrame(frame, html)"
                await self._page.patiently(element.evaluate(fill, html))
        return str(await self._call(frame, "documentHtml"))

    async def _call(self, frame: Frame, action: str) -> Any:
        return await self._page.patiently(frame.evaluate(f"__mirrorFreezer.{action}()"))
