"""Ctrl-C, a closing terminal and `kill`, while a crawl runs."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator

from mirror.cli.terminal import hangup_signals
from mirror.system import cores
from mirror.system.children import SWITCH_INTERVAL


@contextlib.contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C winds down. The second ends at once, which is only a crash.

    Other signals always wind down: a closing terminal and its shell each send a hangup.
    """

    def first(number: int, frame: object) -> None:
        stop()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    numbers = (signal.SIGINT, signal.SIGTERM, *hangup_signals())
    before = {number: signal.signal(number, first) for number in numbers}
    interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        with cores.gathering_allowed():
            yield
    finally:
        sys.setswitchinterval(interval)
        for number, handler in before.items():
            signal.signal(number, handler)
