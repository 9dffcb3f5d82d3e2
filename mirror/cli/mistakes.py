"""Words that would pass for a host's name, and that the user surely meant otherwise."""

import os
import re
from collections.abc import Sequence

from mirror import urls
from mirror.assets.words import command_line
from mirror.cli.commands import COMMANDS
from mirror.errors import UsageError
from mirror.urls import archived

_LIST = re.compile(r".*\.(txt|csv|tsv|lst|list|urls)", re.I)  # None of these is a top-level domain.
_OTHER_NAMES = {
    "check": "verify",
    "repair": "verify",
    "delete": "remove",
    "rm": "remove",
    "log": "history",
    "find": "search",
    "help": "--help",
}


def check(starts: Sequence[str]) -> None:
    """Raises UsageError. With a scheme in front, any word is taken for a host."""
    for word in starts:
        if urls.has_scheme(word) or archived.is_file(word):
            continue
        if os.path.isfile(word) or ("/" not in word and _LIST.fullmatch(word)):
            listed = command_line("mirror", "-i", word)
            raise UsageError(f"{word} looks like a file. Did you mean `{listed}`, for its URLs?")
        if word.isalpha() and (command := _nearest_command(word.lower())):
            raise UsageError(
                f"Did you mean `mirror {command}`? A command comes first. If {word} is a host, "
                f"write http://{word}/."
            )


def _nearest_command(word: str) -> str:
    from difflib import get_close_matches

    matches = get_close_matches(word, COMMANDS, n=1, cutoff=0.75)
    return matches[0] if matches else _OTHER_NAMES.get(word, "")
