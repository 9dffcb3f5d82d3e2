"""Text on its way to a terminal."""

import re
import sys
from typing import TextIO

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Control characters from a site could rewrite the screen, so show them as escapes."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def say(text: object = "", file: TextIO | None = None) -> None:
    print(safe(text), file=file or sys.stdout, flush=True)


def complain(text: object) -> None:
    say(f"mirror: {text}", sys.stderr)
