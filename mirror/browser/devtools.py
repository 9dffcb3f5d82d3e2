"""The Chrome DevTools Protocol over a pair of pipes: JSON messages, each ended by a zero byte.

Playwright would do this too, but through a Node.js process and with a watch of its own on every
page. Without it, the benchmark of the Python manual takes a sixth less processor time.
"""

import asyncio
import contextlib
import itertools
import json
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any

Message = dict[str, Any]

_END = b"\0"
_PIECE = 65_536


class BrowserError(Exception):
    """The browser refused a command, a script threw, or the page or the browser has gone."""


class Session:
    """The commands and events of one target: the browser itself, a page or a worker."""

    def __init__(self, connection: "Connection", name: str) -> None:
        self._connection = connection
        self._name = name
        self._listeners: dict[str, Callable[[Message], object]] = {}
        self._unanswered: dict[int, asyncio.Future[Message]] = {}
        self.is_closed = False

    async def send(self, method: str, **parameters: object) -> Message:
        if self.is_closed:
            raise BrowserError("closed")
        answer: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        number = self._connection.write(self._name, method, parameters)
        self._unanswered[number] = answer
        try:
            return await answer
        finally:
            del self._unanswered[number]

    def post(self, method: str, **parameters: object) -> None:
        """Send a command whose answer does not matter. A target takes its commands in order."""
        self._connection.write(self._name, method, parameters)

    def on(self, event: str, listener: Callable[[Message], object]) -> None:
        """An event has one listener."""
        self._listeners[event] = listener

    def attached(self, event: Message) -> "Session":
        """The session that a `Target.attachedToTarget` event announces."""
        return self._connection.session(event["sessionId"])

    def receive(self, message: Message) -> None:
        if "method" in message:
            if listener := self._listeners.get(message["method"]):
                listener(message.get("params", {}))
        elif (answer := self._unanswered.get(message["id"])) and not answer.done():
            if "error" in message:
                answer.set_exception(BrowserError(message["error"]["message"]))
            else:
                answer.set_result(message["result"])

    def close(self) -> None:
        self.is_closed = True
        self._listeners.clear()
        for answer in self._unanswered.values():
            if not answer.done():
                answer.set_exception(BrowserError("closed"))


class Connection:
    """It belongs to the running event loop. A thread reads, as Windows cannot poll a pipe."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands = commands
        self._numbers = itertools.count(1)
        self._sessions: dict[str, Session] = {}
        self._loop = asyncio.get_running_loop()
        self.browser = self.session("")
        reader = threading.Thread(target=self._read, args=[answers], name="mirror-devtools")
        reader.daemon = True
        reader.start()

    def session(self, name: str) -> Session:
        if name not in self._sessions:
            self._sessions[name] = Session(self, name)
        return self._sessions[name]

    def write(self, session: str, method: str, parameters: Message) -> int:
        """Returns the command's number. The browser reads on its own thread, so this is quick."""
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters}
        if session:
            message["sessionId"] = session
        with contextlib.suppress(OSError, ValueError):  # The reader will find that it has ended.
            self._commands.write(json.dumps(message).encode() + _END)
            self._commands.flush()
        return number

    def close(self) -> None:
        """A browser ends when its pipe does, so it also cannot outlive a killed parent."""
        with contextlib.suppress(OSError):
            self._commands.close()
        while self._sessions:
            self._sessions.popitem()[1].close()

    def _read(self, answers: IO[bytes]) -> None:
        with answers, contextlib.suppress(RuntimeError):  # The loop has ended.
            try:
                for text in _messages(answers):
                    # A script's text may hold half a character.
                    message = json.loads(text.decode(errors="replace"))
                    self._loop.call_soon_threadsafe(self._receive, message)
            finally:
                self._loop.call_soon_threadsafe(self.close)

    def _receive(self, message: Message) -> None:
        if message.get("method") == "Target.detachedFromTarget":
            if ended := self._sessions.pop(message["params"]["sessionId"], None):
                ended.close()
        elif session := self._sessions.get(message.get("sessionId", "")):
            session.receive(message)


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    """`pipe` has no buffer, so each read returns what has come so far."""
    pieces: list[bytes] = []
    while data := pipe.read(_PIECE):
        *last_pieces, rest = data.split(_END)
        for last in last_pieces:
            yield b"".join([*pieces, last])
            pieces.clear()
        pieces.append(rest)
