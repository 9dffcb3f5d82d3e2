"""One URL to one file and its links."""

import os
import shutil
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mirror import limits, urls
from mirror.errors import disk_error
from mirror.model import Body, Failed, Fault, Job, Outcome, Redirected, Use
from mirror.net import download
from mirror.net.client import Client
from mirror.options import Options
from mirror.store.spool import Spool
from mirror.urls import media, naming

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

    from mirror.links.reading import Reading


class Assignment(NamedTuple):
    """What a Crawler gives its Retrievers: the shared connections, and a place for large bodies."""

    job: Job
    client: Client
    partial_folder: Path


class Retriever:
    """Downloads one URL and finds its links. Subclass it to change what a Crawler does."""

    def __init__(self, url: str) -> None:
        self._typed = urls.parse_typed(url)
        self.url = self._typed.url
        self.error: str | None = None
        self._assignment: Assignment | None = None
        self._outcome: Outcome | None = None
        self._job = Job(self.url, use=Use.LINK | Use.SITEMAP)
        self._reading: Reading | None = None

    @cached_property
    def file(self) -> str:
        """Where `download` writes when the Retriever works alone."""
        return self.filename(self.url)

    def filename(self, url: str | None = None, deffile: str = "index.html") -> str:
        """The relative path for a URL, starting with its host. Makes no folders."""
        url = urls.parse_typed(url).url if url else self.url
        layout = naming.Layout(urls.domain(url), index=deffile)
        return f"{naming.host_folder(url)}/{layout.preferred(url, media.expected(url))}"

    def download(self) -> bool:
        """Fetch the URL. Returns whether a body arrived; if the fetch failed, `error` says why.

        Alone, it follows redirects and writes the body to `file`. In a crawl, the Crawler does.
        """
        self._reading = None
        vars(self).pop("soup", None)
        if assignment := self._assignment:
            spool = Spool(assignment.partial_folder, assignment.job.url)
            spool.recover()
            self._outcome = download.fetch(assignment.client, assignment.job, spool)
        else:
            self._outcome = self._download_alone()
        self.error = self._outcome.reason if isinstance(self._outcome, Failed) else None
        return isinstance(self._outcome, Body)

    def parseAndGetLinks(self) -> list[str]:
        """The links of what was downloaded, as absolute URLs with no fragments, each once."""
        links = self._read().links
        return [url for url, use in links.items() if use & (Use.CERTAIN | Use.BEACON)]

    @cached_property
    def soup(self) -> "BeautifulSoup":
        """The downloaded page as a tree; an empty one when there is no page."""
        from bs4 import BeautifulSoup

        document = self._read().document
        return BeautifulSoup(
            document.text.value if document and document.page else "", "html.parser"
        )

    def _read(self) -> "Reading":
        from mirror.links import reading  # The first request does not wait for the parsers.

        if not isinstance(self._outcome, Body):
            return reading.Reading(None, {}, {})
        job = self._assignment.job if self._assignment else self._job
        self._reading = self._reading or reading.read(self._outcome, job)
        return self._reading

    def _download_alone(self) -> Outcome:
        client = Client(Options(), [self._typed])
        job = Job(self.url)
        try:
            with tempfile.TemporaryDirectory() as folder:
                for _ in range(limits.REDIRECTS + 1):
                    outcome = download.fetch(client, job, Spool(Path(folder), job.url))
                    if not isinstance(outcome, Redirected):
                        self._job = replace(self._job, url=job.url)
                        return self._write(outcome) if isinstance(outcome, Body) else outcome
                    job = Job(outcome.target)
        finally:
            client.close()
        return Failed(Fault.REFUSED, "too many redirects")

    def _write(self, body: Body) -> Body:
        file = Path(self.file)
        draft = file.with_name(f".{naming.short_hash(self.url)}.part")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(body.content, bytes):
                draft.write_bytes(body.content)
            else:
                shutil.move(body.content, draft)
                body = replace(body, content=file.absolute())
            os.replace(draft, file)
        except OSError as error:
            raise disk_error(error, file.parent) from None
        return body
