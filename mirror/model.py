"""The values that pass between stages."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from mirror import limits
from mirror.errors import Exit
from mirror.urls import media

if TYPE_CHECKING:
    from mirror.browser.traits import Traits
    from mirror.links.document import Document


class Use:
    """Bits for how a URL is referred to. Plain integers, as they are combined for every link."""

    LINK: Final = 1
    ASSET: Final = 2  # Needed to show the page.
    FRAME: Final = 4  # A page inside the page.
    DATA: Final = 8  # A script may read it. With no other bit, it is a guess.
    FORM: Final = 16  # Where a GET form leads.
    INLINE: Final = 32  # file:// blocks it unless its content is put in the page.
    SCRIPT: Final = 64  # Run as a classic script.
    MODULE: Final = 128
    NOFOLLOW: Final = 256  # The page asks robots not to follow it.
    DROPPED: Final = 512  # A Retriever subclass left it out.
    BEACON: Final = 1024  # An image too small to see, there to count visits.
    SITEMAP: Final = 2048
    IMPORTED: Final = 4096  # By an `import` statement, so it runs before the module that names it.
    REFRESH: Final = 8192  # The browser goes there with no click.
    OBSERVED: Final = 16384  # Only running a page in a browser showed it.
    NO_REFERRER: Final = 32768  # The page asks that the request not name it.
    FOREIGN: Final = 65536  # A linked file on a host whose pages are not taken.
    # For a request that a browser made, what started it. `policy.sending` decides by these.
    OPENED: Final = 1 << 17
    PRESSED: Final = 1 << 18
    UNPROVEN: Final = 1 << 19
    THIRD_PARTY: Final = 1 << 20  # A frame from another site asks for it.

    NEEDED: Final = ASSET | FRAME
    CERTAIN: Final = LINK | NEEDED
    NAVIGATION: Final = LINK | FORM
    INITIATORS: Final = OPENED | PRESSED | UNPROVEN
    # These are said of one link, and not of its URL.
    MARKS: Final = NOFOLLOW | DROPPED | NO_REFERRER | REFRESH | INITIATORS | THIRD_PARTY
    BITS: Final = 24


Links = dict[str, int]
"""Each URL that a document refers to, with its `Use` bits."""


def merged_links(links: Links, more: Links) -> Links:
    """Both sets of links. A URL that markup refers to needs no other initiator."""
    merged = dict(links)
    for url, use in more.items():
        known = links.get(url, 0)
        merged[url] = known | use
        if _is_in_markup(known) or _is_in_markup(use):
            merged[url] &= ~(Use.INITIATORS | Use.THIRD_PARTY)
    return merged


def _is_in_markup(use: int) -> bool:
    return bool(use & Use.CERTAIN) and not use & Use.INITIATORS


Headers = dict[str, str]
"""Response headers that are safe to store, with names in lower case."""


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
    conversion: str = ""  # A digest of what the file was made with, and the marks below.
    uses: int = 0
    fingerprint: int = 0  # Equal for pages that differ only in numbers.
    added_in: int = 0
    changed_in: int = 0

    @property
    def kind(self) -> media.Kind:
        return media.kind_of(self.media_type)

    @property
    def is_page(self) -> bool:
        return self.kind in media.PAGES

    @property
    def charset(self) -> str:
        return media.charset(self.headers.get("content-type", ""))

    @property
    def is_parsed(self) -> bool:
        return is_parsed(self.media_type, self.size)

    @property
    def needs_converting(self) -> bool:
        return bool(self.path) and not self.conversion

    @property
    def has_runtime(self) -> bool:
        return self.conversion.endswith(HAS_RUNTIME)


# Marks in `Capture.conversion`.
EXACT: Final = "-"  # First: the file stays as it came.
UNCONVERTED: Final = "!"  # Alone: it is as it came, because converting it failed.
HAS_SEARCH_BOX: Final = "?"  # After the digest, and followed by a digest of the page's boxes.
HAS_RUNTIME: Final = "+"  # Last: the page loads the runtime.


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
    digest: str = ""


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
    pass


@dataclass(frozen=True, slots=True)
class Redirected:
    status: int
    target: str
    fragment: str = ""
    set_cookie: bool = False


@dataclass(frozen=True, slots=True)
class Failed:
    fault: Fault
    reason: str
    status: int = 0
    retry_after: float | None = None
    progressed: bool = False  # A resumable download got further, so the try does not count.


@dataclass(frozen=True, slots=True)
class Unread:
    """A response whose body was not wanted: too large, or a file in a dry run."""

    media_type: str
    size: int | None
    too_large: bool = False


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


@dataclass(slots=True)
class Result:
    """A job's outcome and, for a body, what was read in it."""

    job: Job
    outcome: Outcome
    document: "Document | None" = None
    links: Links = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)  # From a sitemap.
    original: bytes = b""  # Compressed, for the journal.
    fingerprint: int = 0
    traits: "Traits | None" = None  # For a page with scripts, if a browser may run it.
    is_too_large: bool = False  # A script that cannot be adapted.
    name: str = ""  # The path that a Retriever subclass asks for.

    def discard(self) -> None:
        if isinstance(self.outcome, Body):
            self.outcome.discard()


class State(StrEnum):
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
