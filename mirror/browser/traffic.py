"""The requests that a tab has under way, from the events of the DevTools Network domain."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mirror.browser.devtools import Message, Session


class Load(NamedTuple):
    """A request that the browser has begun, whether or not it is answered from its cache."""

    url: str
    kind: str  # A DevTools resource type, in lower case.


class _UnderWay(NamedTuple):
    load: Load
    frame: str
    session: Session


class Traffic:
    """One for a page and its workers. It is true while any request is under way."""

    def __init__(
        self, on_begin: Callable[[Load], None], on_end: Callable[[Load, str], None]
    ) -> None:
        """`on_end` is also given the browser's name for the error, if there was one."""
        self._on_begin = on_begin
        self._on_end = on_end
        self._under_way: dict[str, _UnderWay] = {}

    def __bool__(self) -> bool:
        """The browser tells no end of a request whose worker has ended."""
        return any(not each.session.is_closed for each in self._under_way.values())

    def watch(self, session: Session) -> None:
        session.on("Network.requestWillBeSent", partial(self._began, session))
        session.on("Network.loadingFinished", self._ended)
        session.on("Network.loadingFailed", self._ended)
        session.on("Page.frameDetached", self._frame_removed)
        session.post("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)

    def forget(self) -> None:
        self._under_way.clear()

    def _began(self, session: Session, event: Message) -> None:
        self._ended(event)  # A redirect goes on under the same id.
        request = event["request"]
        load = Load(request["url"], event.get("type", "other").lower())
        if load.url.startswith("about:"):
            load = load._replace(url=load.url + request.get("urlFragment", ""))
        self._on_begin(load)
        is_browsers_own = load.kind == "preflight" or load.url.endswith("/favicon.ico")
        # If a worker never starts, no end is told of its script. `page/watch.js` waits for workers.
        is_worker = event.get("loaderId") == "" and load.kind in ("script", "other")
        if load.url.startswith(("http", "file:")) and not (is_browsers_own or is_worker):
            self._under_way[event["requestId"]] = _UnderWay(load, event.get("frameId", ""), session)

    def _ended(self, event: Message) -> None:
        if ended := self._under_way.pop(event["requestId"], None):
            self._on_end(ended.load, event.get("errorText", ""))

    def _frame_removed(self, event: Message) -> None:
        """The browser tells no end of these either, so the page would never seem calm."""
        for name, each in list(self._under_way.items()):
            if each.frame == event["frameId"]:
                del self._under_way[name]
