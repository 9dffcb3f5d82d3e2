"""`mirror serve DIR`."""

import argparse
import contextlib
import signal
import threading
import time
import webbrowser
from collections.abc import Sequence

from mirror.cli import display
from mirror.cli.parser import ACCESS, Parser, add_options, given_options
from mirror.cli.terminal import say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.urls.naming import ADDED


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror serve",
        usage="mirror serve DIR [OPTION]...",
        description="Browse a copy at the site's own URLs, from this computer only.",
    )
    add = parser.add_argument
    parser.add_copy()
    add("--port", type=port, metavar="N", help="Listen here (default: 8000, or any free port).")
    add("--open", action="store_true", help="Open the copy in the browser.")
    add("--fill", action="store_true", help="Fetch and keep whatever you ask for that it lacks.")
    add("--json", action="store_true", help="Print the address, and any events, as JSON lines.")
    add_options(parser, ACCESS)
    arguments = parser.parse(words)
    copy, given = Copy(arguments.folder), given_options(arguments)
    with (
        display.listening(
            quiet=False, verbose=False, as_json=arguments.json, plain=True
        ) as listener,
        copy.serve(arguments.port, fill=arguments.fill, on_event=listener, **given) as origin,
    ):
        lines = [] if arguments.json else _greeting(origin, arguments.fill)
        wait_for_ctrl_c(f"{origin}/", lines, arguments.open)
    return Exit.OK


def _greeting(origin: str, fills: bool) -> list[str]:
    lines = [
        f"Open:   {origin}/",
        f"Search: {origin}/{ADDED}/search",
        f"Report: {origin}/{ADDED}/report.html",
    ]
    if fills:
        lines.append("What the copy lacks is fetched from the site as you browse, and kept.")
    return [*lines, "Press Ctrl-C to stop."]


def wait_for_ctrl_c(address: str, greeting: Sequence[str], opens: bool) -> None:
    """Announce a server, in JSON if there is no greeting. Ctrl-C is its usual end."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        for line in greeting:
            say(line)
        if not greeting:
            say_json({}, event="listening", address=address)
        if opens:  # A text browser would not return until it had its page.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(60)


def port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) <= 65535):
        raise argparse.ArgumentTypeError("expected a number from 0 to 65535")
    return int(text)
