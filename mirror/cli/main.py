"""The entry point: choose the command, and turn what ends it into a line and an exit code."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mirror.cli import streams
from mirror.cli.commands import COMMANDS
from mirror.cli.terminal import complain, hangup_signals
from mirror.errors import Exit, MirrorError

_OPEN_FILES = 1024


def main(words: Sequence[str]) -> int:
    is_command = bool(words) and words[0] in COMMANDS
    try:
        command = import_module(f"mirror.cli.{words[0] if is_command else 'crawl'}")
        return int(command.main(words[1:] if is_command else words))
    except MirrorError as error:
        complain(error)
        return error.exit_code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED


def _allow_more_files() -> None:
    """macOS begins with 256, which the connections and downloads of a high -j would pass."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def run() -> NoReturn:
    output = streams.install()
    for number in hangup_signals():
        signal.signal(number, signal.default_int_handler)
    _allow_more_files()
    # A crawl makes few cycles, and looking for them while importing takes a tenth of the start.
    gc.set_threshold(50_000, 20, 100)
    code: int = Exit.OTHER
    # Registered first, so it runs last: freeing every object one by one would only cost time.
    atexit.register(lambda: os._exit(code))
    try:
        code = main(sys.argv[1:])
    except SystemExit as leaving:  # After --help.
        code = leaving.code if isinstance(leaving.code, int) else Exit.OTHER
    output.flush()
    if output.error:
        complain(f"Cannot write to standard output: {output.error.strerror}.")
        code = code or Exit.DISK
    sys.exit(code)
