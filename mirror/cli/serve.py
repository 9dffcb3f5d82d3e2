"""`mirror serve DIR`."""

import argparse
import contextlib
import signal
import threading
import webbrowser
from collections.abc import Iterator, Sequence

from mirror.cli import display
from mirror.cli.parser import ACCESS, Parser, add_options, given_options
from mirror.cli.terminal import say
from mirror.errors import Exit, UsageError
from mirror.serve import gaps, serve
from mirror.store.snapshot import find_copy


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
    add("--fill", action="store_true", help="Fetch and keep whatever you ask for that it lacks.")
    add_options(parser, ACCESS)
    arguments = parser.parse(words)
    with (
        _filling(arguments) as fetch,
        serve.listening(arguments.folder, arguments.port, fetch) as (origin, run),
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):  # The usual way to end, so no failure.
            say(f"Open:   {origin}/")
            say(f"Search: {origin}{serve.SEARCH}")
            say(f"Report: {origin}{serve.REPORT}")
            if fetch:
                say("What the copy lacks is fetched from the site as you browse, and kept.")
            say("Press Ctrl-C to stop.")
            if arguments.open:  # A text browser would not return until it had its page.
                threading.Thread(target=webbrowser.open, args=(f"{origin}/",), daemon=True).start()
            run()
    return Exit.OK


@contextlib.contextmanager
def _filling(arguments: argparse.Namespace) -> Iterator[gaps.Fetch | None]:
    given = given_options(arguments)
    if not arguments.fill:
        if given:
            raise UsageError("A login or a connection's options are of use only with --fill.")
        yield None
        return
    from mirror.fill import Filler

    with (
        display.listening(quiet=False, verbose=False, as_json=False, plain=True) as listener,
        contextlib.closing(Filler(find_copy(arguments.folder), given, listener)) as filler,
    ):
        yield filler.fetch


def port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 5 and int(text) <= 65535):
        raise argparse.ArgumentTypeError("expected a number from 0 to 65535")
    return int(text)
