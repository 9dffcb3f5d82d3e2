"""A request that the browser holds until we answer it, through the DevTools Fetch domain.

Playwright's own routing turns the browser's cache off, so every page would be sent the site's
scripts again, and compile them again. That is a fifth of a page's cost.
"""

import base64
from typing import Any

from playwright.async_api import CDPSession

from mirror import urls
from mirror.browser.visits import Content

_CACHED = ("script", "stylesheet", "font", "image")


class Paused:
    """One held request. The browser applies its own rules to what we answer, CORS among them."""

    def __init__(self, session: CDPSession, event: dict[str, Any], top_frame: str) -> None:
        request = event["request"]
        self._session = session
        self._id = event["requestId"]
        self._headers = {name.lower(): value for name, value in request["headers"].items()}
        self.url: str = request["url"]
        self.method: str = request["method"]
        self.kind: str = event["resourceType"].lower()
        if self._headers.get("accept") == "text/event-stream":
            self.kind = "eventsource"
        self.frame: str = event["frameId"]
        self.is_navigation = self.kind == "document" and self.frame == top_frame

    @property
    def is_preflight(self) -> bool:
        return self.method == "OPTIONS" and "access-control-request-method" in self._headers

    async def abort(self) -> None:
        await self._send("failRequest", errorReason="Failed")

    async def proceed(self) -> None:
        await self._send("continueRequest")

    async def answer(self, content: Content | None) -> None:
        if content is None:
            await self._fulfil(404, self._readable_by_asker())
            return
        # With no-store, a fetch whose body is never read would never count as finished.
        caching = "max-age=86400" if self.kind in _CACHED and content.url else "no-cache"
        headers = {"Content-Type": content.content_type, "Cache-Control": caching}
        await self._fulfil(200, headers | self._sharing(content), content.body)

    async def redirect(self, location: str) -> None:
        await self._fulfil(302, {"Location": location, **self._readable_by_asker()})

    async def answer_with_nothing(self) -> None:
        """It satisfies a preflight, and keeps a page that would leave where it is."""
        allowed = {
            f"Access-Control-Allow-{what}s": self._headers.get(asked, "")
            for what, asked in (
                ("Method", "access-control-request-method"),
                ("Header", "access-control-request-headers"),
            )
        }
        await self._fulfil(204, allowed | self._readable_by_asker())

    def _sharing(self, content: Content) -> dict[str, str]:
        """A copy files a site under one name, with or without `www.`, over http or https."""
        if urls.domain(self._headers.get("origin", "")) == urls.domain(self.url):
            return self._readable_by_asker()
        return dict(content.headers)

    def _readable_by_asker(self) -> dict[str, str]:
        return {
            "Access-Control-Allow-Origin": self._headers.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
        }

    async def _fulfil(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        await self._send(
            "fulfillRequest",
            responseCode=status,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(body).decode(),
        )

    async def _send(self, command: str, **parameters: object) -> None:
        await self._session.send(f"Fetch.{command}", {"requestId": self._id, **parameters})
