"""What a worker hands to the crawl's owner."""

from dataclasses import dataclass, field

from mirror.links.document import Document
from mirror.links.traits import Traits
from mirror.model import Body, Job, Links, Outcome


@dataclass(slots=True)
class Result:
    """A job's outcome and, for a body, what was read in it."""

    job: Job
    outcome: Outcome
    document: Document | None = None
    links: Links = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)  # From a sitemap.
    original: bytes = b""  # Compressed, for the journal.
    fingerprint: int = 0
    traits: Traits | None = None  # For a page with scripts, if a browser may run it.
    is_too_large: bool = False  # A script that cannot be adapted.
    name: str = ""  # The path that a Retriever subclass asks for.

    def discard(self) -> None:
        if isinstance(self.outcome, Body):
            self.outcome.discard()
