"""Option values as they are typed. Each reader raises ValueError with what it expected."""

import math
import os
import re
from collections.abc import Callable

_SIZES = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_TIMES = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"\s*(\d{1,15}\.?\d*|\.\d+)\s*"
_POSIX_CLASSES = {
    "alpha": "A-Za-z",
    "digit": "0-9",
    "alnum": "A-Za-z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "xdigit": "0-9A-Fa-f",
    "space": r"\s",
    "blank": r" \t",
    "punct": r"!-/:-@\[-`{-~",
}


def count(text: str) -> int:
    if not re.fullmatch(r"\s*\d{1,15}\s*", text, re.A):
        raise ValueError("expected a whole number")
    return int(text)


def limit(text: str) -> int:
    """A count in which 0 and `inf` mean no limit."""
    return 0 if text.strip().lower() == "inf" else count(text)


def connections(text: str) -> int | str:
    return "auto" if text.strip().lower() == "auto" else count(text)


def tries(text: str) -> int | str:
    return "auto" if text.strip().lower() == "auto" else limit(text)


def size(text: str) -> int:
    if text.strip().lower() == "inf":
        return 0
    if not (match := re.fullmatch(_NUMBER + r"([kmgt]?)i?b?\s*", text.lower(), re.A)):
        raise ValueError("expected a size such as 500k, 20m or 1.5g")
    return math.ceil(float(match[1]) * _SIZES[match[2]])


def seconds(text: str) -> float:
    if not (match := re.fullmatch(_NUMBER + r"([smhd]?)\s*", text.lower(), re.A)):
        raise ValueError("expected a time such as 0.5, 30 or 2m")
    return float(match[1]) * _TIMES[match[2]]


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def one_item(text: str) -> list[str]:
    return [text]


def paths_as_text(value: object) -> object:
    if isinstance(value, tuple | list):
        return [paths_as_text(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def choice(*allowed: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in allowed:
            raise ValueError(f"expected one of {', '.join(allowed)}")
        return text.lower()

    return read


def pattern(text: str) -> re.Pattern[str]:
    """A regular expression, with POSIX classes such as `[[:digit:]]` as wget has them."""
    text = re.sub(r"\[:(\w+):\]", lambda match: _POSIX_CLASSES.get(match[1], match[0]), text)
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error})") from None


def selector(text: str) -> None:
    import soupsieve

    try:
        soupsieve.compile(text)
    except (soupsieve.SelectorSyntaxError, NotImplementedError, ValueError):
        raise ValueError(f"{text!r} is not a CSS selector") from None


def header(text: str) -> tuple[str, str]:
    """The message never repeats the text, which may hold a token."""
    match = re.fullmatch(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:[ \t]*([^\0\r\n]*)", text.rstrip(), re.A)
    if not match:
        raise ValueError("expected 'Name: value' on one line")
    return match[1], match[2].encode("utf-8", "surrogateescape").decode("latin-1")
