"""What worker threads do with a job. Every job gives one result, even if a Retriever has a bug."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mirror import urls
from mirror.errors import MirrorError
from mirror.model import Body, Failed, Fault, Job, Links, Outcome, Use
from mirror.net.client import Client
from mirror.policy import traps
from mirror.retriever import Assignment, Retriever
from mirror.store.snapshot import is_parsed
from mirror.urls import media

if TYPE_CHECKING:
    from mirror.links.document import Document


@dataclass(slots=True)
class Result:
    job: Job
    outcome: Outcome | None = None  # None when a subclass chose not to download.
    retriever: Retriever | None = None
    document: "Document | None" = None
    links: Links = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)
    original: bytes = b""  # Compressed, for the journal.
    novelty: int = 0
    name: str = ""  # The path that a subclass asks for.


class Worker:
    def __init__(self, retriever_class: type[Retriever], client: Client, partial: Path) -> None:
        self._class = retriever_class
        self._client = client
        self._partial = partial

    def fetch(self, job: Job) -> tuple[Result, Outcome | None]:
        result = Result(job)
        try:
            is_ours = job.robots_of or job.probe
            result.retriever = retriever = (Retriever if is_ours else self._class)(job.address)
            retriever._assignment = Assignment(job, self._client, self._partial)
            retriever.download()
            result.outcome = retriever._outcome
        except BaseException as error:
            result.outcome = _failure(error)
        return result, result.outcome

    def parse(self, result: Result) -> Result:
        retriever, result.retriever = result.retriever, None
        if retriever and isinstance(body := result.outcome, Body) and not result.job.robots_of:
            try:
                self._read(result, retriever, body)
            except BaseException as error:
                body.discard()
                result.outcome = _failure(error)
        return result

    def _read(self, result: Result, retriever: Retriever, body: Body) -> None:
        result.document, result.links, result.dates = retriever._read()
        if self._class.parseAndGetLinks is not Retriever.parseAndGetLinks:
            result.links = _chosen(retriever)
        if self._class.filename is not Retriever.filename:
            result.name = retriever.filename(retriever.url)
        if (document := result.document) and is_parsed(body.media_type, body.size):
            result.original = zlib.compress(document.text.data, 1)
            if (
                document.page
                and document.kind in media.PAGES
                and traps.could_be_series(result.job.url)
            ):
                result.novelty = traps.fingerprint(document.page.words, result.links)


def _chosen(retriever: Retriever) -> Links:
    """A link that a subclass leaves out is kept, marked, as the page must still be converted."""
    links = retriever._read().links
    offered = Retriever.parseAndGetLinks(retriever)
    resolved = (urls.resolve(retriever.url, url) for url in retriever.parseAndGetLinks())
    chosen = {url: links.get(url, Use.LINK) for url in resolved if url}
    dropped = {url: links[url] | Use.DROPPED for url in offered}
    return {**links, **dropped, **chosen}


def _failure(error: BaseException) -> Failed:
    if isinstance(error, KeyboardInterrupt):  # Only `getPage` works on the main thread.
        raise error
    if isinstance(error, MirrorError):
        return Failed(Fault.FATAL, str(error), error.exit_code)
    return Failed(Fault.BUG, f"{type(error).__name__} in the Retriever: {error}")
