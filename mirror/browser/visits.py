"""The values that pass between a browser and whoever directs it."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from mirror.errors import MirrorError
from mirror.urls import exchanges

TABS = 3  # Visits at once.


class Content(NamedTuple):
    """A response to give the browser."""

    content_type: str
    body: bytes
    url: str = ""  # Where it came from, after any redirects. Empty if the site refused it.
    headers: Mapping[str, str] = {}  # The server's own: who may read it, and what scripts read.
    status: int = 200
    is_find: bool = False  # Nothing but this request led to it.


YES = Content("", b"")


class Act(StrEnum):
    """What is done to a page, in words that follow "on"."""

    OPEN = "opening it"
    SCROLL = "scrolling"
    ROUTE = "going to"
    KEYS = "pressing the arrow keys"
    CLICK = "clicking"
    CHOOSE = "choosing in"
    TYPE = "typing"
    SCROLL_ON = "scrolling once its controls were used"
    FOLLOW = "following the link"
    NARROW = "narrowing the window"
    DARKEN = "turning to a dark theme"

    @property
    def is_passive(self) -> bool:
        """Whether it happens to anyone who only reads."""
        return self in (Act.OPEN, Act.SCROLL, Act.ROUTE)


class Step(NamedTuple):
    """What was being done to a page when something happened."""

    act: Act
    subject: str = ""  # A control's name, a route, or the text that was typed.

    def __str__(self) -> str:
        return f'{self.act} "{self.subject}"' if self.subject else self.act.value


class Visit(NamedTuple):
    """A page to run. With no `content`, the browser reads it from a file under `folder`."""

    url: str
    content: Content | None = None
    uses_controls: bool = False
    tried: frozenset[str] = frozenset()  # What was tried on pages like it, and need not be again.
    words: tuple[str, ...] = ()  # To type in search boxes.
    folder: Path | None = None
    is_app: bool = False  # Its scripts make all its links, which may lead to routes with no file.
    is_shifted: bool = False  # It runs on another day and in another window, to show what varies.
    awaited: str = ""  # Words that its original shows. It is given time to show them too.
    freezes: bool = False  # It is only read, and then written out with all that it shows.


class Request(NamedTuple):
    """Something that a page asks for, or does with a URL.

    `kind` is a DevTools resource type, or one of these:

    - "link": the page goes there.
    - "post": it sends a form, or something whose answer it does not read.
    - "stream": it opens a socket, or listens for events.
    - "pixels": it reads an image's.
    - "blocking": it reads a file at once, with no time to load it.
    """

    url: str
    kind: str
    step: Step
    is_read: bool = True  # Whether the page uses the answer.
    frame_origin: str = ""  # Empty when the page itself asks.
    sent: exchanges.Request = exchanges.Request()


class Wanted(NamedTuple):
    """A page waits for a call of `answer`, which any thread may make.

    For a request that is not read, it only asks whether that may be made: any content means yes.
    """

    page: str
    request: Request
    answer: Callable[[Content | None], None]


class Report(NamedTuple):
    """All that one visit learnt."""

    page: str
    trouble: str  # Why the visit was cut short.
    is_blank: bool = True
    words: str = ""  # As `html`, from before any control was used.
    html: str = ""
    links: Sequence[str] = ()
    unanswered: Sequence[Request] = ()  # What was not put to the director, and came to nothing.
    errors: Sequence[tuple[str, Step]] = ()
    tried: frozenset[str] = frozenset()
    useless: frozenset[str] = frozenset()  # Of those, what never loaded anything.
    controls: int = 0
    unfinished: str = ""  # A control that was still loading more when the visit had to end.


class Original(NamedTuple):
    """How a page did when it was run as the site sent it, and only read."""

    report: Report
    is_starved: bool  # It asked for something that the copy lacks.


News = Wanted | Report | MirrorError
"""What a visit tells its director. It ends with a report, or with an error if the browser fails."""
