"""Asking for the start URL when none was given, and for a password."""

import getpass
import sys
import warnings

from mirror import urls
from mirror.cli.terminal import complain, safe
from mirror.errors import UsageError
from mirror.urls import archived


def ask(ask_folder: bool) -> tuple[str, bool] | None:
    """The URL, and whether to keep to its folder. None when the user leaves instead."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    try:
        while answer := _line("Enter starting URL: ", at_terminal):
            if archived.is_file(path := answer.strip("\"'")):  # A dropped file comes in quotes.
                return path, False
            try:
                url = urls.parse_typed(answer).url
                if capture := archived.typed_capture(answer):
                    url = urls.parse_typed(capture.url).url
            except UsageError as error:
                if not at_terminal:
                    raise
                complain(error)
                continue
            return _with_folder(answer, url) if at_terminal and ask_folder else (answer, False)
    except (EOFError, KeyboardInterrupt):
        print()
    return None


def ask_password(user: str) -> str:
    """At the terminal with no echo. With no terminal, it is a line of standard input."""
    try:
        if sys.platform == "win32" and not sys.stdin.isatty():  # getpass would wait for a key.
            return input().removesuffix("\r")
        with warnings.catch_warnings(action="ignore", category=getpass.GetPassWarning):
            answer = getpass.getpass(f"Password for {safe(user)}: " if user else "Password: ")
    except EOFError:
        raise UsageError("--ask-password was given no password.") from None
    return answer.removesuffix("\r")


def _line(question: str, at_terminal: bool) -> str:
    answer = input(question).strip("\ufeff \t\r")
    if not at_terminal:
        print()  # Nothing echoed the end of the line.
    return answer


def _with_folder(answer: str, url: str) -> tuple[str, bool]:
    folder = urls.path(urls.folder(url))
    if folder == "/":
        if urls.extension(url) or urls.path(url) == "/":
            return answer, False
        folder = urls.path(url) + "/"
    reply = _line(f"Keep to {safe(folder)} and leave out the rest of the site? [Y/n] ", True)
    keeps = not reply.lower().startswith("n")
    if keeps and folder == urls.target(url) + "/":
        before, found, after = answer.rpartition(urls.path(url))
        answer = before + folder + after if found else url + "/"
    return answer, keeps


def agrees(question: str) -> bool:
    """Anything but a yes is a no, and so is the end of the input."""
    try:
        return _line(f"{question} [y/N] ", sys.stdin.isatty()).lower() in ("y", "yes")
    except EOFError:
        print()
        return False
