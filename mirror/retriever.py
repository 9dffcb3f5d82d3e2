"""One URL to one file and its links."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from mirror import limits, urls
from mirror.errors import disk_error
from mirror.links import inherited
from mirror.model import Body, Failed, Fault, Job, Links, Outcome, Redirected, Use
from mirror.net import download
from mirror.net.client import Client
from mirror.options import Options
from mirror.policy import secrets
from mirror.store.spool import Spool
from mirror.store.tree import digest_of
from mirror.urls import media, naming

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

    from mirror.links.reading import Reading


class Download:
    """One job's request, and what came of it. A Retriever and its worker share it."""

    def __init__(self, job: Job, request: Callable[[Job], tuple[Job, Outcome]]) -> None:
        """`request` also returns the job that was answered, in case it follows redirects."""
        self.job = job
        self.outcome: Outcome | None = None
        self._request = request
        self._answered = job
        self._reading: Reading | None = None

    def run(self) -> Outcome:
        self._reading = None
        self._answered, self.outcome = self._request(self.job)
        if self.job.charset not in ("", "utf-8") and isinstance(self.outcome, Body):
            self.outcome = inherited.with_charset(self.outcome, self.job.charset)
        return self.outcome

    def read(self) -> "Reading":
        from mirror.links import reading  # The first request does not wait for the parsers.

        if not isinstance(self.outcome, Body):
            return reading.Reading(None, {}, {})
        self._reading = self._reading or reading.read(self.outcome, self._answered)
        return self._reading


def followable(links: Links) -> list[str]:
    return [url for url, use in links.items() if Use.is_certain(use) or Use.is_beacon(use)]


class Retriever:
    """Downloads one URL and finds its links. Subclass it to change what a Crawler does."""

    def __init__(self, url: str) -> None:
        self._typed = urls.parse_typed(url)
        self.url = self._typed.url
        self.error: str | None = None
        self._download = Download(Job(self.url, use=Use.LINK | Use.SITEMAP), self._request_alone)

    @classmethod
    def of(cls, download: Download) -> Self:
        """A Retriever that works for a Crawler, with its connections and its files."""
        retriever = cls(download.job.address)
        retriever._download = download
        return retriever

    @cached_property
    def file(self) -> str:
        """Where `download` writes when the Retriever works alone.

        It is never among the files of a Crawler's copy. If another file has the name, `download`
        writes beside that, and changes this to match.
        """
        name = self.filename(secrets.without_tokens(self.url))
        top, slash, rest = str(name).partition("/")
        is_in_copy = slash and Path(top, naming.STATE).is_dir()
        return f"{top}/{naming.STATE}/retrieved/{rest}" if is_in_copy else name

    def filename(self, url: str | None = None, deffile: str = "index.html") -> str:
        """The relative path for a URL, starting with its host. Makes no folders."""
        url = urls.parse_typed(url).url if url else self.url
        layout = naming.Layout(urls.domain(url), index=deffile)
        return f"{naming.host_folder(url)}/{layout.preferred(url, media.expected(url))}"

    def download(self) -> bool:
        """Fetch the URL. Returns whether a body arrived; if the fetch failed, `error` says why.

        Alone, it follows redirects and writes the body to `file`. In a crawl, the Crawler does.
        """
        vars(self).pop("soup", None)
        outcome = self._download.run()
        self.error = outcome.reason if isinstance(outcome, Failed) else None
        return isinstance(outcome, Body)

    def parseAndGetLinks(self) -> list[str]:
        """The links of what was downloaded, as absolute URLs with no fragments, each once."""
        return followable(self._download.read().links)

    @cached_property
    def soup(self) -> "BeautifulSoup":
        """The downloaded page as a tree; an empty one when there is no page."""
        from bs4 import BeautifulSoup

        document = self._download.read().document
        text = document.text.value if document and document.page else ""
        return BeautifulSoup(text, "html.parser")

    def _request_alone(self, job: Job) -> tuple[Job, Outcome]:
        with closing(Client(Options(), [self._typed])) as client, TemporaryDirectory() as folder:
            for _ in range(limits.REDIRECTS + 1):
                outcome = download.fetch(client, job, Spool(Path(folder), job.url))
                if not isinstance(outcome, Redirected):
                    return job, self._write(outcome) if isinstance(outcome, Body) else outcome
                job = replace(job, url=outcome.target)
        return job, Failed(Fault.REFUSED, "too many redirects")

    def _write(self, body: Body) -> Body:
        folder = Path(self.file).parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".mirror-", dir=folder) as drafts:
                draft = Path(drafts, "body")
                if isinstance(body.content, bytes):
                    draft.write_bytes(body.content)
                else:
                    shutil.move(body.content, draft)
                self.file = _place(draft, self.file, body.digest)
        except OSError as error:
            raise disk_error(error, folder) from None
        if isinstance(body.content, Path):
            return replace(body, content=Path(self.file).absolute())
        return body


def _place(draft: Path, wanted: str, digest: str) -> str:
    """Give a draft a name that no other content has, and return it. Nothing is overwritten."""
    name, salt = wanted, digest
    while digest_of(name) != digest:
        try:
            Path(name).touch(exist_ok=False)
        except (FileExistsError, IsADirectoryError):
            name, salt = naming.hashed(wanted, salt), salt + "#"
        else:
            os.replace(draft, name)
            break
    return name
