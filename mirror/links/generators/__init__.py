"""Rules for single site generators: files whose names exist only at run time.

Each module of this package lists its rules in `RULES`, and is found by being here.
"""

import contextlib
import pkgutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from mirror import urls


class Code(NamedTuple):
    """A script for a generator's rule to look at."""

    text: str
    url: str  # The script's own, or the base of the page that it is in.
    scripts: Sequence[str]  # The page's script files, or just this one.


class CodeRule(NamedTuple):
    """For a script that holds `marker`. The names are relative to `Code.url`."""

    marker: str
    names: Callable[[Code], Iterable[str]]


class FileRule(NamedTuple):
    """For a data file whose path has this ending, if a page loads it and does not just link to it.

    `names` gets its bytes and its URL, and gives references relative to it.
    """

    ending: str
    names: Callable[[bytes, str], Iterable[str]]


# What reading somebody else's file of the same name can raise.
_MISREAD = (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error)


@cache
def _rules() -> list[CodeRule | FileRule]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return [rule for module in modules for rule in module.RULES]


def from_code(code: Code) -> Iterator[str]:
    for rule in _rules():
        if isinstance(rule, CodeRule) and rule.marker in code.text:
            with contextlib.suppress(*_MISREAD):
                yield from rule.names(code)


def reads(url: str) -> bool:
    return bool(_file_rules(url))


def from_file(data: bytes, url: str) -> Iterator[str]:
    for rule in _file_rules(url):
        with contextlib.suppress(*_MISREAD):
            yield from rule.names(data, url)


def _file_rules(url: str) -> list[FileRule]:
    path = urls.path(url)
    return [rule for rule in _rules() if isinstance(rule, FileRule) and path.endswith(rule.ending)]
