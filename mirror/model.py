"""The values that pass between stages."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Final, NamedTuple

from mirror.errors import Exit
from mirror.urls import media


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

    NEEDED: Final = ASSET | FRAME
    CERTAIN: Final = LINK | NEEDED
    BITS: Final = 12


Links = dict[str, int]
"""Each URL that a document refers to, with its `Use` bits."""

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
    stamp: str = ""
    uses: int = 0
    novelty: int = 0
    added_in: int = 0
    changed_in: int = 0

    @property
    def kind(self) -> media.Kind:
        return media.kind_of(self.media_type)

    @property
    def charset(self) -> str:
        return media.charset(self.headers.get("content-type", ""))


class Attempt(NamedTuple):
    """What happened the last time that a URL was asked for."""

    url: str
    state: str  # "saved", "redirected", "failed", or "missed" for a wrong guess
    referrer: str = ""
    status: int = 0
    detail: str = ""  # A redirect's target, or a failure's reason
    fault: str = ""
    round: int = 0


class Trail(NamedTuple):
    """What the chain of pages that led to a URL brought. `policy.traps` judges by it."""

    barren: int = 0  # Pages in a row with nothing new.
    echoes: int = 0  # Pages in a row with the very bytes of the one before.
    digest: str = ""


@dataclass(frozen=True, slots=True)
class Job:
    """One request. `url` names the resource; `via` is the alias to ask for, if it differs."""

    url: str
    referrer: str = ""
    via: str = ""
    use: int = Use.LINK
    attempt: int = 1
    hops: int = 0
    nesting: int = 0
    trail: Trail = Trail()  # noqa: RUF009
    start: bool = False  # A start URL, or where one redirects.
    etag: str = ""
    modified: str = ""
    robots_of: str = ""  # The origin whose rules this request is for.
    probe: bool = False  # Asked only to learn whether the host still answers.

    @property
    def address(self) -> str:
        return self.via or self.url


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


Outcome = Body | Unchanged | Redirected | Failed | Unread
