"""The one place where other threads leave things for the crawl's owner."""

import queue
import threading
from collections.abc import Callable

from mirror.crawl.result import Result

Message = Result | Callable[[], None]

# This bounds memory, and what a kill can lose. A parsed page is many times the size of its body.
_RESULTS = 3


class Inbox:
    """Holds workers' results, and calls that the owner is to make, in the order they came."""

    def __init__(self) -> None:
        self._messages: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._room = threading.Semaphore(_RESULTS)

    def __bool__(self) -> bool:
        return not self._messages.empty()

    def deliver(self, result: Result, timeout: float) -> bool:
        """Returns False if there was no room in time."""
        has_room = self._room.acquire(timeout=timeout)
        if has_room:
            self._messages.put(result)
        return has_room

    def post(self, call: Callable[[], None]) -> None:
        self._messages.put(call)

    def take(self, timeout: float) -> Message | None:
        try:
            message = self._messages.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(message, Result):
            self._room.release()
        return message
