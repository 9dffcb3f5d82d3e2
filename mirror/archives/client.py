"""What the clients of all archives share."""

from mirror.model import Failed, Fault
from mirror.net import failures
from mirror.net.body import BodyError
from mirror.net.client import Client
from mirror.net.recorded import Response
from mirror.urls import archived

DATE = "Memento-Datetime"  # RFC 7089: when the response was captured.
DEAD = (404, 410)  # These say that a link was dead. Any other error says nothing of the page.


class LackingError(BodyError):
    """The archive has no good capture. Asking again would not help, so it is not retried."""

    def __init__(self) -> None:
        super().__init__(Failed(Fault.GONE, archived.NOT_ARCHIVED, 404))


class ArchiveClient(Client):
    """A subclass answers `open` from its archive, and never asks the site."""

    def captured_at(self, raw: Response) -> float | None:
        return failures.http_date(raw.headers.get(DATE, ""))
