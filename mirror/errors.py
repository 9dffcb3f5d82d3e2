"""What ends a run. One bad URL never does: it is a `model.Failed` value."""

import errno
from collections.abc import Iterable
from enum import IntEnum
from os import PathLike


class Exit(IntEnum):
    """wget's exit codes, since scripts test for them."""

    OK = 0
    OTHER = 1
    USAGE = 2
    DISK = 3
    NETWORK = 4
    TLS = 5
    AUTH = 6
    SERVER = 8
    INTERRUPTED = 130


def combined(codes: Iterable[int]) -> int:
    """As in wget, the lower code wins, apart from the general one."""
    failures = set(codes) - {Exit.OK}
    return int(min(failures - {Exit.OTHER} or failures, default=Exit.OK))


class MirrorError(Exception):
    """A run that cannot start or go on. The message is one line, fit to show to a user."""

    exit_code: int = Exit.OTHER


class UsageError(MirrorError, ValueError):
    """A URL, an option or a file that was given cannot be used."""

    exit_code = Exit.USAGE


class DiskError(MirrorError):
    """The copy cannot be read or written."""

    exit_code = Exit.DISK


class LoginError(MirrorError):
    """The site did not accept a login."""

    exit_code = Exit.AUTH


class InterruptedRun(MirrorError):
    """Work that has no partial result was stopped at the user's wish."""

    exit_code = Exit.INTERRUPTED


DISK_FULL = "The disk is full (no space left for {}). Free some and run the same command again."


def disk_error(error: OSError, folder: str | PathLike[str]) -> DiskError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskError(DISK_FULL.format(folder))
    return DiskError(f"Cannot write to {error.filename or folder}: {error.strerror or error}.")
