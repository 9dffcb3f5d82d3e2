"""The frames of a tab: where each one is, and running code in it."""

from typing import Any, NamedTuple

from mirror import urls
from mirror.browser.devtools import BrowserError, Message, Session


class Frame(NamedTuple):
    """A frame as it was when the tree was read."""

    id: str
    url: str
    children: list["Frame"]


class Frames:
    """Follows the events of the DevTools Page and Runtime domains."""

    def __init__(self, session: Session) -> None:
        self.top = ""  # The id of the page's own frame.
        self.url = "about:blank"  # The page's, without its fragment.
        self._session = session
        self._origins: dict[str, str] = {}
        self._contexts: dict[str, int] = {}  # Where each frame's scripts run.
        session.on("Page.frameAttached", self._attached)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Page.navigatedWithinDocument", self._moved)
        session.on("Runtime.executionContextsCleared", lambda event: self._contexts.clear())
        session.on("Runtime.executionContextCreated", self._context_created)

    async def begin(self) -> None:
        self.top = (await self.tree()).id

    async def tree(self) -> Frame:
        return _frame((await self._session.send("Page.getFrameTree"))["frameTree"])

    def origin_of(self, frame: str) -> str:
        """The origin of an inner frame's document. Nothing for the page itself."""
        return self._origins.get(frame, "")

    async def evaluate(self, code: str, frame: str = "", is_gesture: bool = False) -> Any:
        """The value of an expression or of its promise. By default it runs in the page itself."""
        where = {"contextId": self._context_of(frame)} if frame else {}
        answer = await self._session.send(
            "Runtime.evaluate",
            expression=code,
            awaitPromise=True,
            returnByValue=True,
            userGesture=is_gesture,
            **where,
        )
        return _value(answer)

    async def call_on_element(self, frame: str, function: str, argument: str) -> None:
        """Call a function in a frame's parent, with the frame's element as `this`."""
        owner = await self._session.send("DOM.getFrameOwner", frameId=frame)
        element = await self._session.send("DOM.resolveNode", backendNodeId=owner["backendNodeId"])
        answer = await self._session.send(
            "Runtime.callFunctionOn",
            objectId=element["object"]["objectId"],
            functionDeclaration=function,
            arguments=[{"value": argument}],
        )
        _value(answer)

    def _context_of(self, frame: str) -> int:
        if frame not in self._contexts:
            raise BrowserError("the frame runs no scripts")
        return self._contexts[frame]

    def _attached(self, event: Message) -> None:
        """A frame that is blank, or written by its parent, acts for that parent."""
        self._origins[event["frameId"]] = self.origin_of(event["parentFrameId"])

    def _navigated(self, event: Message) -> None:
        frame = event["frame"]
        if frame["id"] == self.top:
            self.url = frame["url"]
            self._origins.clear()
        elif frame["url"].startswith("http"):
            self._origins[frame["id"]] = urls.origin(frame["url"])

    def _moved(self, event: Message) -> None:
        if event["frameId"] == self.top:
            self.url = event["url"].partition("#")[0]

    def _context_created(self, event: Message) -> None:
        context = event["context"]
        if context["auxData"]["isDefault"]:
            self._contexts[context["auxData"]["frameId"]] = context["id"]


def _frame(tree: Message) -> Frame:
    children = [_frame(child) for child in tree.get("childFrames", ())]
    return Frame(tree["frame"]["id"], tree["frame"]["url"], children)


def _value(answer: Message) -> Any:
    if failure := answer.get("exceptionDetails"):
        raise BrowserError(failure.get("exception", {}).get("description", ""))
    return answer["result"].get("value")
