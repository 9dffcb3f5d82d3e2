"""The values that pass between stages."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Final, NamedTuple

from mirror import limits
from mirror.errors import Exit
from mirror.model.use import Links as Links
from mirror.model.use import Use as Use
from mirror.model.use import merged_links as merged_links
from mirror.urls import media
from mirror.urls.exchanges import Request

Headers = dict[str, str]
"""Response headers that are safe to store, with names in lower case."""

STATUS: Final = ":status"  # Among the headers, as HTTP/2 has it, unless it is 200.


class Capture(NamedTuple):
    """The last good response for a URL, and the file made from it."""

    url: str
    address: str  # The alias that answered, which its links are relative to.
    headers: Headers
    fetched_at: float
    media_type: str
    size: int
    digest: str
    preferred: str
    path: str = ""  # Empty when it was read only for its links.
    file_size: int = 0
    file_digest: str = ""
    conversion: str = ""  # A digest of what the file was made with, or UNCONVERTED.
    uses: int = 0
    fingerprint: int = 0  # Equal for pages that differ only in numbers.
    added_in: int = 0
    changed_in: int = 0
    is_exact: bool = False  # The file stays as it came, as a download does.
    has_runtime: bool = False  # The page loads the runtime.
    search_boxes: str = ""  # A digest of the page's search boxes, if it has any.

    @property
    def kind(self) -> media.Kind:
        return media.kind_of(self.media_type)

    @property
    def is_page(self) -> bool:
        return self.kind in media.PAGES

    @property
    def status(self) -> int:
        return int(self.headers.get(STATUS, 200))

    @property
    def charset(self) -> str:
        return media.charset(self.headers.get("content-type", ""))

    @property
    def is_parsed(self) -> bool:
        return is_parsed(self.media_type, self.size)

    @property
    def needs_converting(self) -> bool:
        return bool(self.path) and not self.conversion

    def of_file(self) -> dict[str, Any]:
        """The fields that describe the browsable file, and not the response."""
        names = (
            "file_size",
            "file_digest",
            "conversion",
            "is_exact",
            "has_runtime",
            "search_boxes",
        )
        return {name: getattr(self, name) for name in names}


UNCONVERTED: Final = "!"  # The file is as it came, because converting it failed.


def is_parsed(media_type: str, size: int) -> bool:
    """Whether a response's original is in the journal. Otherwise its file is the original."""
    return media.kind_of(media_type) in media.REWRITTEN and size <= limits.PARSED_SIZE


class Place(NamedTuple):
    """Where a URL leads. `url` is the end of its redirects, and `path` is empty if not saved."""

    url: str
    path: str
    fragment: str = ""


PERMANENT: Final = (301, 308)


class Change(StrEnum):
    """How a response compares with the one that the copy had."""

    ADDED = "added"
    CHANGED = "changed"
    UNCHANGED = "unchanged"


class Redirect(NamedTuple):
    """A stored redirect."""

    status: int
    location: str  # With any fragment.

    @property
    def target(self) -> str:
        return self.location.partition("#")[0]

    @property
    def is_permanent(self) -> bool:
        return self.status in PERMANENT


class Ancestry(NamedTuple):
    """What the chain of pages that led to a URL brought. `policy.traps` judges by it."""

    nothing_new: int = 0  # Pages in a row with nothing new.
    duplicates: int = 0  # Pages in a row with the very bytes of the one before.
    digest: str = ""  # The last page's.
    fingerprint: int = 0


@dataclass(frozen=True, slots=True)
class Job:
    """A URL that a link led to. `url` names the resource; `via` is the alias to ask for."""

    url: str
    referrer: str = ""
    via: str = ""
    use: int = Use.LINK
    attempt: int = 1
    hops: int = 0
    nesting: int = 0
    ancestry: Ancestry = Ancestry()  # noqa: RUF009
    depth: int = 0
    etag: str = ""
    modified: str = ""
    charset: str = ""  # The referrer's, for a style sheet that may have none of its own.
    sent_from: str | None = None  # The page for the Referer header, if that is not `referrer`.
    page_origin: str = ""  # Of the page or frame that needs it. Empty for a link.
    request: Request | None = None  # What a script sent with it.
    may_be_route: bool = False  # Whether a 404 may yet be a page, as an app's routes can be.

    @property
    def address(self) -> str:
        return self.via or self.url

    @property
    def referring_page(self) -> str:
        """After a redirect, `referrer` is the URL that redirected, which no browser would send."""
        if self.sent_from is not None:
            return self.sent_from
        return "" if self.hops else self.referrer


class StartJob(Job):
    """A URL that was asked for by name, or where one redirects. No rule refuses it."""

    __slots__ = ()


class Revisit(Job):
    """A URL that is done, and has since gained a use or a shorter way. It needs no request."""

    __slots__ = ()


class Inquiry(Job):
    """A request that the crawl makes for its own sake. Its answer is not saved."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class RobotsJob(Inquiry):
    """A request for a robots.txt."""

    origin: str = ""  # Whose rules it is for, wherever it has been redirected.


class HostCheck(Inquiry):
    """Whether a host still answers at all."""

    __slots__ = ()


class LoginCheck(Inquiry):
    """Whether a page that was fine before now asks for a login."""

    __slots__ = ()


class PageCheck(Inquiry):
    """Whether a saved page now gives what another one has turned into."""

    __slots__ = ()


class Fault(StrEnum):
    """The kinds of failure. The kind decides about retries and the exit code."""

    GONE = "gone"
    REFUSED = "refused"
    AUTH = "auth"
    BUSY = "busy"
    SERVER = "server"
    UNREACHABLE = "unreachable"
    TLS = "tls"
    TIMEOUT = "timeout"
    BROKEN = "broken"
    LIMIT = "limit"
    PRIVATE = "private"
    FATAL = "fatal"  # It ends the run, and `status` is the exit code.
    BUG = "bug"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self, Exit.SERVER)


_EXIT_CODES = {
    Fault.AUTH: Exit.AUTH,
    Fault.UNREACHABLE: Exit.NETWORK,
    Fault.TIMEOUT: Exit.NETWORK,
    Fault.BROKEN: Exit.NETWORK,
    Fault.TLS: Exit.TLS,
    Fault.LIMIT: Exit.OTHER,
    Fault.PRIVATE: Exit.OTHER,
    Fault.BUG: Exit.OTHER,
}


@dataclass(frozen=True, slots=True)
class Body:
    """A whole response: in memory when small, otherwise in a file of its own."""

    headers: Headers
    media_type: str
    size: int
    digest: str
    content: bytes | Path
    offered_name: str = ""

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()

    def discard(self) -> None:
        if isinstance(self.content, Path):
            self.content.unlink(missing_ok=True)


@dataclass(frozen=True, slots=True)
class Unchanged:
    """The server says that the saved response is still current."""


@dataclass(frozen=True, slots=True)
class Redirected:
    """The server sends us to another URL."""

    status: int
    target: str
    fragment: str = ""
    set_cookie: bool = False


@dataclass(frozen=True, slots=True)
class Failed:
    """One try has failed. `reason` is fit to show to a user."""

    fault: Fault
    reason: str
    status: int = 0
    retry_after: float | None = None
    progressed: bool = False  # A resumable download got further, so the try does not count.


@dataclass(frozen=True, slots=True)
class Unread:
    """A response whose body was not wanted, as for a file in a dry run."""

    media_type: str
    size: int | None


@dataclass(frozen=True, slots=True)
class Stored:
    """No request was made, as the copy's own answer is current."""


@dataclass(frozen=True, slots=True)
class Refused:
    """No request was made, as a `policy.rules.Rule` forbids it."""

    rule: str


@dataclass(frozen=True, slots=True)
class Abandoned:
    """No request was made, as it would fail in the way that an earlier one did."""

    failed: Failed


Outcome = Body | Unchanged | Redirected | Failed | Unread | Stored | Refused | Abandoned


class Unreached(StrEnum):
    """Why a browser's visit left out something that a reader of the site can get."""

    POST = "post"  # It comes by a POST that is not known only to read.
    STREAM = "stream"  # It comes by a socket, or by server-sent events.
    FORBIDDEN = "forbidden"  # The site answered a script with 401 or 403.
    PRESSES = "presses"  # A control was still loading more when the visit had to end.
    TILES = "tiles"  # A picture can be zoomed, and has thousands of parts.


class State(StrEnum):
    """How the last request for a URL ended."""

    SAVED = "saved"
    REDIRECTED = "redirected"
    FAILED = "failed"
    MISSED = "missed"  # A wrong guess.


class Attempt(NamedTuple):
    """What happened the last time that a URL was asked for."""

    url: str
    state: State
    referrer: str = ""
    status: int = 0
    reason: str = ""  # Why it failed.
    fault: Fault | None = None
    round: int = 0
