"""The process for one site. It reads a Site from standard input and writes News, both pickled.

The end of its input tells it to wind down, so it also stops when its parent is killed.
"""

import contextlib
import os
import pickle
import sys
import threading

from mirror.batch.sites import News, Outcome
from mirror.batch.task import mirror_site
from mirror.errors import Exit
from mirror.system import children


def main() -> None:
    try:
        site = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return  # The parent has gone already.
    pipe = children.take_output()
    watcher = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    watcher.start()

    def send(news: News) -> None:
        with contextlib.suppress(OSError), open(pipe, "wb", closefd=False) as stream:
            pickle.dump(news, stream)

    sys.setswitchinterval(children.SWITCH_INTERVAL)
    try:
        send(mirror_site(site, send, lambda: not watcher.is_alive()))
    except Exception as error:
        send(Outcome(site.name, Exit.OTHER, error=f"{type(error).__name__}: {error}"))
