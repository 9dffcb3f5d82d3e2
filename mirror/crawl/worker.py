"""What a worker does with a job: it makes a Retriever, and calls what a user would.

Every job gives one result, even if a Retriever has a bug.
"""

import threading
from pathlib import Path
from typing import NamedTuple

from mirror import urls
from mirror.crawl.result import Result
from mirror.crawl.routes import Routes
from mirror.errors import MirrorError
from mirror.model import (
    STATUS,
    Body,
    Failed,
    Fault,
    Inquiry,
    Job,
    Links,
    Outcome,
    Refused,
    RobotsJob,
    Use,
    is_parsed,
)
from mirror.net import download, failures
from mirror.net.client import Client
from mirror.policy.rules import Rule
from mirror.retriever import Download, Retriever, followable
from mirror.store.spool import Spool
from mirror.system.processes import CallError, Processes

_PARSERS_HERE = 2


class Fetch(NamedTuple):
    """A job between its two stages."""

    job: Job
    outcome: Outcome
    download: Download
    retriever: Retriever | None = None


class Worker:
    """The two stages of a job, which the pool runs on different threads."""

    def __init__(
        self, retriever_class: type[Retriever], client: Client, partial: Path, processes: Processes
    ) -> None:
        self._class = retriever_class
        self._client = client
        self._partial = partial
        self._routes = Routes(client)
        self._with_traits = bool(client.options.explores or client.options.render)
        self._processes = processes
        self._parsing_here = threading.Semaphore(_PARSERS_HERE)

    def fetch(self, job: Job) -> Fetch:
        download = Download(job, self._request)
        try:
            retriever = (Retriever if isinstance(job, Inquiry) else self._class).of(download)
            retriever.download()
        except BaseException as error:
            return Fetch(job, _failure(error), download)
        return Fetch(job, download.outcome or Refused(Rule.RETRIEVER), download, retriever)

    def parse(self, fetch: Fetch) -> Result:
        job, body, download, retriever = fetch
        if not (retriever and isinstance(body, Body)) or isinstance(job, RobotsJob):
            return Result(job, body)
        try:
            # The usual Retriever's answers are known, so another process can work them out.
            is_usual = type(retriever) is Retriever
            if is_usual and self._processes.is_ready and is_parsed(body.media_type, body.size):
                return self._parse_elsewhere(job, body)
            with self._parsing_here:
                result = self._parse_here(job, body, download)
                if not is_usual:
                    result.links = _chosen(retriever, result.links)
                    result.name = _chosen_name(retriever)
        except BaseException as error:
            body.discard()
            return Result(job, _failure(error))
        return result

    def _parse_here(self, job: Job, body: Body, download: Download) -> Result:
        from mirror.crawl import parsing  # The first request does not wait for the parsers.

        read = download.read()
        return Result(
            job, body, read.document, *parsing.summarise(body, job, read, self._with_traits)
        )

    def _parse_elsewhere(self, job: Job, body: Body) -> Result:
        """A body that crashes the parser is still saved: it has an original, and no document."""
        from mirror.crawl import parsing
        from mirror.links.reading import document_of

        try:
            parsed = self._processes.submit(
                job.address, parsing.parse_elsewhere, body, job, self._with_traits
            ).result()
        except CallError:
            return Result(job, body, original=parsing.compressed(body.read()))
        return Result(job, body, document_of(body, job), *parsed)

    def _request(self, job: Job) -> tuple[Job, Outcome]:
        spool = Spool(self._partial, job.url)
        spool.recover()
        outcome = download.fetch(self._client, job, spool)
        is_missing = isinstance(outcome, Body) and outcome.headers.get(STATUS) == "404"
        if isinstance(outcome, Body) and is_missing and not self._routes.is_page(job, outcome):
            outcome.discard()
            return job, failures.from_status(404, {})
        return job, outcome


def _chosen(retriever: Retriever, links: Links) -> Links:
    """A link that a subclass leaves out is kept, marked, as the page must still be converted."""
    offered, wanted = followable(links), retriever.parseAndGetLinks()
    if wanted == offered:
        return links
    resolved = (urls.resolve(retriever.url, url) for url in wanted)
    chosen = {url: links.get(url, Use.LINK) for url in resolved if url}
    dropped = {url: links[url] | Use.DROPPED for url in offered}
    return {**links, **dropped, **chosen}


def _chosen_name(retriever: Retriever) -> str:
    """Nothing for the usual name, which the crawl can better once it knows the type."""
    name = retriever.filename(retriever.url)
    return "" if name == Retriever.filename(retriever, retriever.url) else name


def _failure(error: BaseException) -> Failed:
    if isinstance(error, KeyboardInterrupt):  # Only `getPage` works on the main thread.
        raise error
    if isinstance(error, MirrorError):
        return Failed(Fault.FATAL, str(error), error.exit_code)
    return Failed(Fault.BUG, f"{type(error).__name__} in the Retriever: {error}")
