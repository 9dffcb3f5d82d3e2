"""A request that the browser holds until we answer it, through the DevTools Fetch domain."""

import base64

from werkzeug.http import parse_range_header

from mirror import urls
from mirror.browser.devtools import Message, Session
from mirror.browser.visits import Content
from mirror.urls import exchanges

# So that each page need not be sent the site's scripts, and compile them, again.
_CACHED = ("script", "stylesheet", "font", "image")
_READ_MARK = "x-mirror-read"  # `page/reading.js` adds it once the page has touched the answer.


class Paused:
    """One held request. The browser applies its own rules to what we answer, CORS among them."""

    def __init__(self, session: Session, event: Message, top_frame: str) -> None:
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
        self.is_scripts = self.kind in ("fetch", "xhr")
        self.is_read = _READ_MARK in self._headers
        parts = request.get("postDataEntries", ())
        self._body = b"".join(base64.b64decode(part.get("bytes", "")) for part in parts)

    @property
    def sent(self) -> exchanges.Request:
        """The browser gets no cookie from a server, so any that it sends is a script's."""
        if not self.is_scripts:
            return exchanges.Request()
        headers = exchanges.scripts_headers(self._headers)
        for name in ("content-type", "cookie") if self._body else ("cookie",):
            if name in self._headers:
                headers[name] = self._headers[name]
        method = "GET" if self.method == "HEAD" else self.method
        return exchanges.Request(method, headers, self._body)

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
        headers |= self._sharing(content)
        status, body = content.status, content.body
        wanted = parse_range_header(self._headers.get("range")) if self.is_scripts else None
        if wanted and (span := wanted.range_for_length(len(body))):
            headers["Content-Range"] = f"bytes {span[0]}-{span[1] - 1}/{len(body)}"
            status, body = 206, body[span[0] : span[1]]
        await self._fulfil(status, headers | {"Content-Length": str(len(body))}, body)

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
        headers = {"access-control-expose-headers": "*", **content.headers}
        if urls.domain(self._headers.get("origin", "")) == urls.domain(self.url) or not content.url:
            return headers | self._readable_by_asker()
        return headers

    def _readable_by_asker(self) -> dict[str, str]:
        return {
            "access-control-allow-origin": self._headers.get("origin", "*"),
            "access-control-allow-credentials": "true",
        }

    async def _fulfil(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        await self._send(
            "fulfillRequest",
            responseCode=status,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(body).decode(),
        )

    async def _send(self, command: str, **parameters: object) -> None:
        await self._session.send(f"Fetch.{command}", requestId=self._id, **parameters)
