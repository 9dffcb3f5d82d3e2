"""Commands that a reader can paste. They are saved with the copy, so they hold no secret."""

import os
from collections.abc import Iterator

from mirror.assets.words import command_line
from mirror.options import DEFAULTS, SPECS, Options, as_flags, long_flag
from mirror.store.snapshot import Snapshot

# The limits that cut the run short, what the copy's folder settles, and what was for one run.
_DROPPED = {
    "max_pages",
    "max_file_size",
    "quota",
    "directory",
    "host_directory",
    "forget",
    "verbose",
}
_FILES = {"load_cookies", "save_cookies", "ca_certificate", "certificate", "private_key"}
_PUBLIC = {"secure_protocol", *_FILES}
_BLANKS = {"password": ["--ask-password"]}


def carry_on(copy: Snapshot, options: Options) -> str:
    """`options` are the last run's, of which the copy remembers only some."""
    folder = os.path.abspath(copy.root)
    return command_line("mirror", "update", folder, *_forgotten(options))


def blanks(options: Options) -> list[str]:
    """The words in that command that stand for something secret."""
    names = (name for name in _unremembered(options) if _is_secret(options, name))
    return [_blank(name) for name in names if name not in _BLANKS]


def _forgotten(options: Options) -> Iterator[str]:
    for name in _unremembered(options):
        value = getattr(options, name)
        if _is_secret(options, name):
            yield from _BLANKS.get(name, [long_flag(SPECS[name]), _blank(name)])
        else:
            is_file = name in _FILES
            yield from as_flags({name: os.path.abspath(value) if is_file else value})


def _unremembered(options: Options) -> list[str]:
    names = (name for name, spec in SPECS.items() if not spec.remembered and name not in _DROPPED)
    return [name for name in names if getattr(options, name) != DEFAULTS[name]]


def _is_secret(options: Options, name: str) -> bool:
    """Any text may be, unless it is known not to be."""
    return isinstance(getattr(options, name), str | tuple) and name not in _PUBLIC


def _blank(name: str) -> str:
    return SPECS[name].metavar.strip("'")
