"""On Windows a file that an editor or a virus scanner holds open cannot be replaced or removed."""

import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1.0)
_MOST_IN_VAIN = 5  # After this many it is a matter of permissions, which no wait will change.


class LockedFiles:
    """Waits for locks to clear, until that has proved useless several times."""

    def __init__(self) -> None:
        self._in_vain = 0

    def retry_if_locked(self, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call `action`, and again for a moment while it is denied."""
        for pause in _PAUSES if self._in_vain < _MOST_IN_VAIN else ():
            try:
                return action(*args, **kwargs)
            except PermissionError:
                time.sleep(pause)
        try:
            return action(*args, **kwargs)
        except PermissionError:
            self._in_vain += 1
            raise
