"""`mirror ui [DIR]`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from mirror.cli.parser import Parser
from mirror.cli.serve import port, wait_for_ctrl_c
from mirror.copy import Copy
from mirror.errors import Exit, disk_error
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
    add("--json", action="store_true", help="Print the address as JSON.")
    arguments = parser.parse(words)
    folder = _shelf(arguments.folder)
    with contextlib.closing(Application(folder)) as application:
        address = Server(application.respond, arguments.port).address
        greeting = [
            f"Open:   {address}",
            f"Copies: {folder}",
            "Press Ctrl-C to stop. Unfinished copies can be carried on later.",
        ]
        wait_for_ctrl_c(address, [] if arguments.json else greeting, opens=not arguments.no_open)
    return Exit.OK


def _shelf(typed: str) -> Path:
    """New copies must not go inside one, so a copy stands for the folder that holds it."""
    folder = Path(typed).expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return folder.parent if Copy.exists(folder) else folder
    except OSError as error:
        raise disk_error(error, folder) from None
