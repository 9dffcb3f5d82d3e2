"""Starting another Python, and talking to it in pickles over its standard streams.

The child is a fresh interpreter, so it never imports the user's script, and may be started from any
kind of process. Its input ends when its parent does, so it can tell when it is left alone.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator

from mirror.system import cores

Child = subprocess.Popen[bytes]

# For a process that is ours alone: threads that wait on sockets get the interpreter back sooner.
SWITCH_INTERVAL = 0.0005

_WINDOWS_FLAGS = ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")


def start(module: str, function: str, own_session: bool = False) -> Child:
    """Call a module's function in a new process. With `own_session`, Ctrl-Z does not reach it."""
    with _terminal_signals_blocked():
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {module} import {function}; {function}()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=own_session,
            creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
        )
    cores.release(child.pid)
    return child


def take_output() -> int:
    """In the child: the pipe to the parent, out of reach of whatever a library prints."""
    pipe = os.dup(1)
    os.dup2(2, 1)
    return pipe


@contextlib.contextmanager
def _terminal_signals_blocked() -> Iterator[None]:
    """Ctrl-C and a hangup reach a terminal's every process, but only the parent may act on them."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield  # A child inherits the mask.
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
