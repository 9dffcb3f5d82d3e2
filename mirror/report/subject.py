"""The copy that is reported on, with what several sections need to know of it."""

from collections import Counter
from functools import cached_property

from mirror.options import Options
from mirror.report import archive, failures, sizes
from mirror.report.names import Names
from mirror.store.snapshot import Snapshot

# Every run waits for the report, and it must open at once, so each list has a bound.
LISTED = 500
EXAMPLES = 20


class Subject:
    """What every section of the report is given."""

    def __init__(
        self, copy: Snapshot, options: Options | None = None, is_exported: bool = False
    ) -> None:
        """`options` are the last run's, with those that the copy does not remember."""
        self.copy = copy
        self.is_exported = is_exported  # Then no command could act on it.
        self.options = options or copy.options
        self.names = Names(copy)
        self.attachments: dict[str, bytes] = {}  # Files that the report links to, by name.
        self.failures = failures.failures(copy)
        self.folders = sizes.folders(copy.captures.folders())
        self.types = sizes.by_type(self.folders)
        self.skips: Counter[str] = Counter()  # By rule.
        for rule, count, _ in copy.skips.counts():
            self.skips[rule.partition(" ")[0]] += count

    @cached_property
    def provenance(self) -> str:
        return archive.provenance(self.copy)

    @cached_property
    def usage(self) -> sizes.Usage:
        return sizes.usage(self.copy, site=sum(bar.sizes.total() for bar in self.types))
