"""Whether to try a URL again, and when."""

from mirror.model import Failed, Fault
from mirror.options import Options

TRANSIENT = frozenset({Fault.BUSY, Fault.SERVER, Fault.UNREACHABLE, Fault.TIMEOUT, Fault.BROKEN})


def delay(failed: Failed, attempt: int, options: Options) -> float | None:
    """Seconds until the next try, or None to give up."""
    if failed.fault not in TRANSIENT:
        return None
    if failed.progressed:
        return 0.0
    tries = options.tries if isinstance(options.tries, int) else _usual_tries(failed)
    if 0 < tries <= attempt:
        return None
    if failed.retry_after is not None:
        return max(failed.retry_after, 0.25)
    return min(2.0 ** min(attempt - 1, 20), options.wait_retry)


def _usual_tries(failed: Failed) -> int:
    if failed.fault is Fault.TIMEOUT:
        return 2  # Each of these has already cost a whole timeout.
    if failed.retry_after is not None:
        return 6  # The server has said that it will answer later.
    return 4
