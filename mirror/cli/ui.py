"""`mirror ui [DIR]`."""

import contextlib
import signal
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from mirror.cli.parser import Parser
from mirror.cli.serve import port
from mirror.cli.terminal import say
from mirror.errors import Exit, disk_error
from mirror.store.snapshot import is_copy
from mirror.ui.app import Application
from mirror.ui.loopback import Server


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror ui",
        usage="mirror ui [DIR] [OPTION]...",
        description="Make, read and update copies from a page in your browser.",
    )
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="DIR", help="Holds the copies (default: here).")
    add("--port", type=port, default=0, metavar="N", help="Listen here (default: any free port).")
    add("--no-open", action="store_true", help="Print the address, but open no browser.")
    arguments = parser.parse(words)
    folder = _shelf(arguments.folder)
    with contextlib.closing(Application(folder)) as application:
        address = Server(application.respond, arguments.port).address
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):  # The usual way to end, so no failure.
            say(f"Open:   {address}")
            say(f"Copies: {folder}")
            say("Press Ctrl-C to stop. Unfinished copies can be carried on later.")
            if not arguments.no_open:  # A text browser would not return until it had its page.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            while True:
                time.sleep(60)
    return Exit.OK


def _shelf(typed: str) -> Path:
    """New copies must not go inside one, so a copy stands for the folder that holds it."""
    folder = Path(typed).expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return folder.parent if is_copy(folder) else folder
    except OSError as error:
        raise disk_error(error, folder) from None
