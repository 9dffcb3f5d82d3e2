"""Whether to try a URL again, and when."""

from mirror.model import Failed, Fault
from mirror.options import DEFAULTS, Options

TRANSIENT = frozenset({Fault.BUSY, Fault.SERVER, Fault.UNREACHABLE, Fault.TIMEOUT, Fault.BROKEN})


def delay(failed: Failed, attempt: int, options: Options) -> float | None:
    """Seconds until the next try, or None to give up."""
    if failed.fault not in TRANSIENT:
        return None
    if failed.progressed:
        return 0.0
    tries = options.tries
    if tries == DEFAULTS["tries"]:
        if failed.fault is Fault.TIMEOUT:
            tries = 2  # Each of these has already cost a whole timeout.
        elif failed.retry_after is not None:
            tries = 6  # The server has said that it will answer later.
    if 0 < tries <= attempt:
        return None
    if failed.retry_after is not None:
        return max(failed.retry_after, 0.25)
    return min(2.0 ** min(attempt - 1, 20), options.wait_retry)
