"""One URL to one file and its links."""

import os
import shutil
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mirror import limits, media, naming, urls
from mirror.errors import disk_error
from mirror.links import generators, sitemap
from mirror.links.document import SCANNED, Document, mark_nofollow, says_nofollow
from mirror.model import Body, Failed, Fault, Job, Links, Outcome, Redirected, Use
from mirror.net import download
from mirror.net.client import Client
from mirror.options import Options
from mirror.store.spool import Spool

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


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
        self._address = self.url
        self._dates: dict[str, str] = {}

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
        for stale in ("soup", "_document", "_links"):
            vars(self).pop(stale, None)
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
        return [url for url, use in self._links.items() if use & (Use.CERTAIN | Use.BEACON)]

    @cached_property
    def soup(self) -> "BeautifulSoup":
        """The downloaded page as a tree; an empty one when there is no page."""
        from bs4 import BeautifulSoup

        document = self._document
        return BeautifulSoup(
            document.text.value if document and document.page else "", "html.parser"
        )

    @cached_property
    def _document(self) -> Document | None:
        body = self._outcome
        if not isinstance(body, Body) or body.size > limits.PARSED_SIZE:
            return None
        if (kind := media.kind_of(body.media_type)) not in SCANNED:
            return None
        charset = media.charset(body.headers.get("content-type", ""))
        referrer = self._assignment.job.referrer if self._assignment else ""
        return Document(body.read(), self._address, kind, charset, referrer)

    @cached_property
    def _links(self) -> Links:
        body = self._outcome
        if not isinstance(body, Body):
            return {}
        if generators.reads_binary(self._address) and body.size <= limits.PARSED_SIZE:
            named = (
                urls.resolve(self._address, name) for name in generators.from_binary(body.read())
            )
            return dict.fromkeys(filter(None, named), Use.DATA)
        if self._document is None:
            return self._listed(body)
        links = self._document.links
        return mark_nofollow(links) if says_nofollow(body.headers) else links

    def _listed(self, body: Body) -> Links:
        use = self._assignment.job.use if self._assignment else Use.SITEMAP
        is_xml = media.kind_of(body.media_type) is media.Kind.XML or ".xml" in self._address
        is_wanted = use == Use.SITEMAP or (use & Use.SITEMAP and is_xml)
        if not is_wanted or body.size > limits.SITEMAP_SIZE:
            return {}
        entries = sitemap.entries(body.read(), self._address) or []
        self._dates = {entry.url: entry.modified for entry in entries}
        return {entry.url: Use.SITEMAP if entry.is_sitemap else Use.LINK for entry in entries}

    def _download_alone(self) -> Outcome:
        client = Client(Options(), [self._typed])
        job = Job(self.url)
        try:
            with tempfile.TemporaryDirectory() as folder:
                for _ in range(limits.REDIRECTS + 1):
                    outcome = download.fetch(client, job, Spool(Path(folder), job.url))
                    if not isinstance(outcome, Redirected):
                        self._address = job.url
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
