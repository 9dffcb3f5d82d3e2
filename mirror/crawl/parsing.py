"""The work on a body that needs no network and no store. It may run in a worker process."""

import zlib
from typing import NamedTuple

from mirror.links import reading, traits
from mirror.links.reading import Reading
from mirror.links.traits import Traits
from mirror.model import Body, Job, Links, is_parsed
from mirror.offline import converter
from mirror.policy import traps
from mirror.urls import media


class Parsed(NamedTuple):
    """The fields of a `Result` that come of reading its body."""

    links: Links
    dates: dict[str, str]
    original: bytes  # Compressed, for the journal.
    fingerprint: int
    traits: Traits | None
    is_too_large: bool = False


def summarise(body: Body, job: Job, read: Reading, with_traits: bool) -> Parsed:
    document, links, dates = read
    if not (document and is_parsed(body.media_type, body.size)):
        return Parsed(links, dates, b"", 0, None)
    page = document.page if document.kind in media.PAGES else None
    fingerprint = traps.fingerprint(job.url, lambda: page.words, links) if page else 0
    found = traits.of(document) if with_traits else None
    is_too_large = bool(document.script and document.script.is_too_large)
    return Parsed(
        links=links,
        dates=dates,
        original=compressed(document.data),
        fingerprint=fingerprint,
        traits=found,
        is_too_large=is_too_large,
    )


def compressed(original: bytes) -> bytes:
    return zlib.compress(original, 1)


def parse_elsewhere(body: Body, job: Job, with_traits: bool) -> Parsed:
    read = reading.read(body, job)
    if read.document:
        converter.keep(read.document)
    return summarise(body, job, read, with_traits)
