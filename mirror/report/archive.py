"""What is said of a copy that came from an archive."""

from datetime import UTC, datetime
from pathlib import PurePath

from mirror import urls
from mirror.assets.words import counted
from mirror.model import Attempt
from mirror.store.snapshot import Snapshot
from mirror.urls import archived


def is_lacking(attempt: Attempt) -> bool:
    return attempt.reason == archived.NOT_ARCHIVED


def provenance(copy: Snapshot) -> str:
    """Which archive it came from, and the dates of its captures. Empty for any other copy."""
    if not (sources := copy.options.archive):
        return ""
    if archived.wayback(sources[0]):
        name = urls.authority(sources[0])
    else:
        name = counted(len(sources), "archive file") if sources[1:] else PurePath(sources[0]).name
    days = {datetime.fromtimestamp(each.fetched_at, UTC).date() for each in copy.captures}
    if not days:
        return f"It comes from {name}."
    when = f"between {min(days)} and {max(days)}" if len(days) > 1 else f"on {min(days)}"
    return f"It comes from {name}, and was captured {when}."
