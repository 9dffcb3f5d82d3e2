"""The requests that a tab has under way, from the events of the DevTools Network domain."""

from collections.abc import Callable
from typing import NamedTuple

from mirror.browser.devtools import Message, Session


class Load(NamedTuple):
    """A request that the browser has begun, whether or not it is answered from its cache."""

    url: str
    kind: str  # A DevTools resource type, in lower case.


class Traffic:
    """One for a page and its workers, since a worker's script ends in the worker's session."""

    def __init__(
        self, on_begin: Callable[[Load], None], on_end: Callable[[Load, str], None]
    ) -> None:
        """`on_end` is also given the browser's name for the error, if there was one."""
        self._on_begin = on_begin
        self._on_end = on_end
        self._under_way: dict[str, Load] = {}

    def __bool__(self) -> bool:
        return bool(self._under_way)

    def watch(self, session: Session) -> None:
        session.on("Network.requestWillBeSent", self._began)
        session.on("Network.loadingFinished", self._ended)
        session.on("Network.loadingFailed", self._ended)
        session.post("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)

    def forget(self) -> None:
        self._under_way.clear()

    def _began(self, event: Message) -> None:
        self._ended(event)  # A redirect goes on under the same id.
        request = event["request"]
        load = Load(request["url"], event.get("type", "other").lower())
        if load.url.startswith("about:"):
            load = load._replace(url=load.url + request.get("urlFragment", ""))
        self._on_begin(load)
        is_browsers_own = load.kind == "preflight" or load.url.endswith("/favicon.ico")
        if load.url.startswith(("http", "file:")) and not is_browsers_own:
            self._under_way[event["requestId"]] = load

    def _ended(self, event: Message) -> None:
        if load := self._under_way.pop(event["requestId"], None):
            self._on_end(load, event.get("errorText", ""))
