"""What is done on a page, in order. Anything is repeated only while it makes the page load more."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from mirror import limits
from mirror.browser.devtools import BrowserError
from mirror.browser.open_page import OpenPage
from mirror.browser.replay import lacks_most
from mirror.browser.tab import PHONE
from mirror.browser.visits import Act, Report, Step, Visit

_ROUTE = re.compile(r"#[/!][^?#]*")
_IDLE_ROUTES = 8
_IDLE_WORDS = 12
_IDLE_KEYS = 3
_SCROLLS = 100
_SCROLLING = "scrolling"
_KEY_PRESSES = 200
_SHOWING = 3.0  # Seconds that a blank page has to show something.
_ACTS = {"click": Act.CLICK, "choose": Act.CHOOSE, "type": Act.TYPE}


class Tour:
    """One visit: read the page, scroll it, follow its routes, and then use its controls."""

    def __init__(self, page: OpenPage, visit: Visit) -> None:
        self._page = page
        self._visit = visit
        self._is_blank = True
        self._words = self._html = ""
        self._links: list[str] = []
        self._tried: set[str] = set()
        self._useless: set[str] = set()
        self._controls = self._idle_controls = 0
        self._unfinished = ""

    async def run(self) -> Report:
        """What was learnt before any trouble still counts."""
        page, trouble = self._page, ""
        try:
            await self._read()
            was_loaded = page.is_loaded
            await self._follow_routes()
            if self._visit.uses_controls:
                await self._use()
            if self._visit.content is None:
                await self._look_again()
            trouble = "" if was_loaded else "was slow to load"
        except TimeoutError:
            trouble = f"froze on {page.step}"
        except (BrowserError, TypeError, ValueError):  # A page can also answer with nonsense.
            trouble = f"crashed on {page.step}"
        return Report(
            page=self._visit.url,
            trouble=trouble,
            is_blank=self._is_blank,
            words=self._words,
            html=self._html,
            links=self._links,
            unanswered=list(page.unanswered.values()),
            errors=list(page.errors.items()),
            tried=frozenset(self._tried),
            useless=frozenset(self._useless),
            controls=self._controls,
            unfinished=self._unfinished,
        )

    @property
    def _has_time(self) -> bool:
        return self._page.seconds < limits.PAGE_SECONDS

    async def _read(self) -> None:
        page = self._page
        await page.open()
        await page.settle()
        deadline = page.seconds + _SHOWING * (2 if self._visit.content is None else 1)
        while not (is_shown := await page.call("showsSomething")) and page.seconds < deadline:
            if any(kind == "link" for _, kind in page.unanswered):
                break
            await asyncio.sleep(0.1)
            await page.settle()
        self._is_blank = not is_shown
        # A copy's words are compared with its original's, and scrolling may show more of them.
        if self._visit.content:
            await page.call("skip", list(self._visit.tried))
        page.step = Step(Act.SCROLL)
        await self._scroll()
        if not self._visit.content:
            await page.call("skip", list(self._visit.tried))
        self._words = _text(await page.call("words"))
        self._html = _text(await page.call("html")) if self._visit.content else ""
        await self._collect_links()

    async def _look_again(self) -> None:
        """A copy is not to be blamed for what it shows late."""
        page = self._page
        deadline = page.seconds + 2 * _SHOWING
        words = _text(await page.call("words"))
        while lacks_most(self._visit.awaited, words) and page.seconds < deadline:
            await asyncio.sleep(0.1)
            words = _text(await page.call("words"))
        self._words += "\n" + words
        self._is_blank = self._is_blank and not await page.call("showsSomething")

    async def _scroll(self) -> None:
        page = self._page
        for count in range(_SCROLLS):
            loads = page.loads
            if not await page.call("scrollDown", count > 0):
                break
            await page.settle()
            if page.loads == loads or not self._has_time:
                break
        else:
            self._unfinished = _SCROLLING

    async def _collect_links(self) -> None:
        found = list(map(_text, await self._page.call("links")))
        if not self._page.step.act.is_passive:  # Such a query holds the state that we left it in.
            found = [link for link in found if not _is_variant(link, self._visit.url)]
        self._links = list(dict.fromkeys([*self._links, *found]))

    async def _follow_routes(self) -> None:
        """Routes such as #/guide are all in this one page, so no other visit would load them."""
        page, visited, idle = self._page, set[str](), 0
        while idle < _IDLE_ROUTES and len(visited) < limits.PAGE_ROUTES:
            here = page.tab.frames.url
            own = (_ROUTE.match(link, len(here)) for link in self._links if link.startswith(here))
            if not (route := next((m[0] for m in own if m and m[0] not in visited), "")):
                break
            visited.add(route)
            page.step, loads = Step(Act.ROUTE, route), page.loads
            await page.call("goTo", route)
            await page.settle(with_timers=False)
            await self._scroll()
            await self._collect_links()
            idle = idle + 1 if page.loads == loads else 0

    async def _use(self) -> None:
        page = self._page
        await page.call("startPressing")
        await self._once(Act.KEYS, self._press_keys)
        await self._use_controls()
        await self._scroll_on()
        if self._visit.is_app:
            await self._follow_links()
        await self._once(Act.DARKEN, self._darken)
        await self._once(Act.NARROW, self._narrow)
        self._unfinished = self._unfinished or _text(await page.call("unfinished"))
        for likeness, has_loaded in await page.call("tried"):
            self._tried.add(_text(likeness))
            if not has_loaded:
                self._useless.add(_text(likeness))
        await self._collect_links()
        await page.note_unread()

    async def _scroll_on(self) -> None:
        """A notice may have kept the page from scrolling, and a control may have lengthened it."""
        page = self._page
        page.step, loads = Step(Act.SCROLL_ON), page.loads
        await self._scroll()
        await page.load_shown()
        if page.loads != loads:
            await self._use_controls()

    async def _follow_links(self) -> None:
        """An app's router may show routes that its server lacks, so no other visit would."""
        page, idle = self._page, 0
        for _ in range(limits.PAGE_ROUTES):
            if not (path := _text(await page.call("chooseLink"))):
                break
            page.step, loads = Step(Act.FOLLOW, path[:60]), page.loads
            is_routed = await page.call("followLink")
            await page.settle(with_timers=False)
            await page.load_shown()
            await self._collect_links()
            idle = idle + 1 if page.loads == loads else 0
            if idle >= _IDLE_ROUTES or not (is_routed and self._has_time):
                break

    async def _once(self, act: Act, work: Callable[[], Awaitable[None]]) -> None:
        """Unless it loaded nothing on a page like this one."""
        page = self._page
        if act.name not in self._visit.tried:
            page.step, loads = Step(act), page.loads
            await work()
            if page.loads == loads:
                self._tried.add(act.name)
                self._useless.add(act.name)

    async def _press_keys(self) -> None:
        page, idle = self._page, 0
        for _ in range(_KEY_PRESSES if await page.call("listensToKeys") else 0):
            loads = page.loads
            for key in ("ArrowDown", "ArrowRight"):
                await page.patiently(page.tab.keyboard.press_arrow(key))
            await page.settle(with_timers=False)
            idle = idle + 1 if page.loads == loads else 0
            if idle >= _IDLE_KEYS or not self._has_time:
                break

    async def _darken(self) -> None:
        self._page.tab.darken()
        await self._page.settle(with_timers=False)

    async def _narrow(self) -> None:
        page = self._page
        await page.patiently(page.tab.resize(PHONE))
        await page.settle()
        await self._use_controls()

    async def _use_controls(self) -> None:
        """What a control shows may come late, so there is one more look after waiting."""
        page, has_loaded, is_settled = self._page, False, True
        while self._idle_controls < limits.PAGE_CONTROLS and self._has_time:
            if not (choice := await page.call("choose", has_loaded)):
                if is_settled:
                    return
                await page.settle()
                has_loaded, is_settled = False, True
                continue
            act, loads = _ACTS.get(choice[0], Act.CLICK), page.loads
            page.step = Step(act, _text(choice[1])[:60])
            has_asked = await page.call("use")
            if act is Act.TYPE:
                await self._type()
            elif has_asked or page.is_loading or page.loads != loads:
                await page.settle()
                await self._collect_links()
            await page.load_shown()
            self._controls += 1
            has_loaded, is_settled = page.loads != loads, False
            self._idle_controls += not has_loaded
        if has_loaded:
            self._unfinished = page.step.subject
        await page.settle()

    async def _type(self) -> None:
        """One word never loads the whole of an index that comes in parts."""
        page, idle = self._page, 0
        await page.settle()
        patience = 3 if page.finds else 2
        for count, word in enumerate(self._visit.words):
            page.step, finds = Step(Act.TYPE, word), page.finds
            await page.call("select")
            await page.patiently(page.tab.keyboard.type(word))
            await page.settle()
            idle = idle + 1 if page.finds == finds else 0
            if not idle:
                patience = _IDLE_WORDS if count else 3
            if idle >= patience or not self._has_time:
                break


def _is_variant(link: str, page: str) -> bool:
    path, mark, _ = link.partition("?")
    return bool(mark) and (path == page.partition("?")[0] or path.endswith(".html"))


def _text(value: object) -> str:
    """JavaScript's strings may hold half a character."""
    return str(value).encode(errors="replace").decode()
