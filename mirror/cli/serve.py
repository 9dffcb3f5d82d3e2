"""`mirror serve DIR`."""

import argparse
import contextlib
import signal
import threading
import webbrowser
from collections.abc import Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import say
from mirror.errors import Exit
from mirror.serve import serve


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror serve",
        usage="mirror serve DIR [OPTION]...",
        description="Browse a copy at the site's own URLs, from this computer only.",
    )
    add = parser.add_argument
    add("folder", metavar="DIR", help="The copy.")
    add("--port", type=port, metavar="N", help="Listen here (default: 8000, or any free port).")
    add("--open", action="store_true", help="Open the copy in the browser.")
    arguments = parser.parse(words)
    with serve.listening(arguments.folder, arguments.port) as (origin, run):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):  # The usual way to end, so no failure.
            say(f"Open:   {origin}/")
            say(f"Search: {origin}{serve.SEARCH}")
            say(f"Report: {origin}{serve.REPORT}")
            say("Press Ctrl-C to stop.")
            if arguments.open:  # A text browser would not return until it had its page.
                threading.Thread(target=webbrowser.open, args=(f"{origin}/",), daemon=True).start()
            run()
    return Exit.OK


def port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) <= 65535):
        raise argparse.ArgumentTypeError("expected a number from 0 to 65535")
    return int(text)
