"""Numbers, dates and commands, as the terminal and our pages both write them."""

import os
import time

_MONTHS = "January February March April May June July August September October November December"


def amount(size: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TB"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def when(seconds: float | None) -> str:
    """In English whatever the locale, as the sentence around it is."""
    if seconds is None:
        return ""
    at = time.localtime(seconds)
    day = f"{at.tm_mday} {_MONTHS.split()[at.tm_mon - 1]} {at.tm_year}"
    return f"{day}, {time.strftime('%H:%M %Z', at)}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return counted(round(seconds), "second")
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


def command_line(*words: object) -> str:
    """A command that works when it is pasted into this system's shell."""
    import shlex
    import subprocess

    texts = list(map(str, words))
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)
