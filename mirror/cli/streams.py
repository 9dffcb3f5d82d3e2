"""Standard streams that may be closed, full or in a legacy encoding, and never end a command."""

import errno
import io
import os
import sys
from typing import TextIO

# The reader has left, as after `| head`. Windows reports that as EINVAL.
_READER_LEFT = (errno.EPIPE, errno.EINVAL)


class Output(io.TextIOWrapper):
    """Once a write has failed, the rest is dropped. `error` is why, unless nobody was reading."""

    error: OSError | None = None

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if error.errno not in _READER_LEFT:
            self.error = self.error or error
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())


def install() -> Output:
    """Replace the process's streams, and return its standard output."""
    # In this order, as a file that is opened takes the lowest free number.
    sys.stdin = sys.stdin or _nowhere("r")
    sys.stdout = output = _output(sys.stdout or _nowhere("w"))
    sys.stderr = _output(sys.stderr or _nowhere("w"))
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding=_encoding(sys.stdin), errors="replace")
    return output


def _nowhere(mode: str) -> TextIO:
    """Holds a closed stream's number, or a file of the copy would get it and be written to."""
    number = os.open(os.devnull, os.O_RDWR)
    os.set_inheritable(number, True)
    return io.TextIOWrapper(open(number, f"{mode}b", closefd=False), "utf-8")


def _encoding(stream: TextIO) -> str:
    """A path in a pipe must name its file. Windows would use a code page that cannot."""
    return stream.encoding if stream.isatty() else sys.getfilesystemencoding()


def _output(stream: TextIO) -> Output:
    buffer = open(stream.fileno(), "wb", closefd=False)  # noqa: SIM115
    return Output(buffer, _encoding(stream), "backslashreplace", line_buffering=True)
